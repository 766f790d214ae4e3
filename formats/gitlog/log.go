package gitlog

import (
	"cmp"
	"sync/atomic"
)

// A Log is the commits of parsed blocks. It is a few flat arrays of numbers,
// however many commits it has.
type Log struct {
	Commits []Commit
	// IDs holds the ids of the commits and their parents, as the dump spells them.
	IDs, Paths Names
	// Number 0 in each of these is the empty string.
	Authors, Tickets, Subjects, Subtrees Names
	// Abbreviated is set if ids that must be compared are of several widths.
	Abbreviated bool

	parents []int32
	changes []Change
	known   atomic.Pointer[snapshot] // As of the last block.
}

type snapshot struct{ paths, authors, tickets Names }

// Parents returns the numbers of the parents that a commit's header names.
// Without [HasParents] only merges name theirs, abbreviated.
func (l *Log) Parents(c *Commit) []int32 { return l.parents[c.parents.from:c.parents.to] }

// Changes returns a commit's listing, which the caller may rewrite.
func (l *Log) Changes(c *Commit) []Change { return l.changes[c.changes.from:c.changes.to] }

// Size returns the number of changes in all commits.
func (l *Log) Size() int { return len(l.changes) }

// Parse reads a block for [Log.Append]. Calls may overlap, also with those of
// that. The block then takes little memory, as it gives up its text.
func (l *Log) Parse(b *Block, opts Options) error {
	if err := b.parse(opts); err != nil {
		return err
	}
	known := cmp.Or(l.known.Load(), &snapshot{})
	p := &b.parser
	p.ids.findIn(&Names{}) // Few are known, and those are mostly from the last block.
	p.subjects.findIn(&Names{})
	p.paths.findIn(&known.paths)
	p.authors.findIn(&known.authors)
	p.tickets.findIn(&known.tickets)
	for _, missing := range [...][]hashed{p.ids.names, p.paths.names, p.authors.names, p.tickets.names, p.subjects.names} {
		for i, h := range missing {
			missing[i].name = view(p.keep([]byte(h.name)))
		}
	}
	b.dropText()
	return nil
}

// Append adds a copy of a parsed block's commits.
func (l *Log) Append(b *Block) {
	p := &b.parser
	if len(p.commits) == 0 {
		return
	}
	if l.Authors.Len() == 0 {
		l.Authors.Add("")
		l.Tickets.Add("")
		l.Subjects.Add("")
		l.Subtrees.Add("")
	}
	p.ids.addTo(&l.IDs)
	p.paths.addTo(&l.Paths)
	p.authors.addTo(&l.Authors)
	p.tickets.addTo(&l.Tickets)
	p.subjects.addTo(&l.Subjects)
	l.known.Store(&snapshot{l.Paths.snapshot(), l.Authors.snapshot(), l.Tickets.snapshot()})
	ids, paths, authors, tickets := p.ids.numbers, p.paths.numbers, p.authors.numbers, p.tickets.numbers

	shift, width := uint32(len(l.changes)), len(l.IDs.At(0))
	l.Commits, l.parents, l.changes = room(l.Commits, len(p.commits)), room(l.parents, len(ids)-len(p.commits)), room(l.changes, len(paths))
	for i, path := range paths {
		l.changes = append(l.changes, NewChange(path, p.kinds[i]))
	}
	for i, c := range p.commits {
		own, from := c.parents.from, uint32(len(l.parents))
		if c.ID = ids[own]; p.ids.names[own].name == "" {
			c.ID = NoID
		}
		// The parents on a "Merge:" line matter only if the merge lists files.
		compared := p.fields.Has(HasParents) || !c.Empty()
		for k := own; k < c.parents.to; k++ {
			l.Abbreviated = l.Abbreviated || len(p.ids.names[k].name) != width && (k == own || compared)
			if k > own {
				l.parents = append(l.parents, ids[k])
			}
		}
		if len(authors) > 0 {
			c.Author = authors[i]
		}
		if len(tickets) > 0 {
			c.Ticket = tickets[i]
		}
		if len(p.subjects.numbers) > 0 {
			c.Subject = p.subjects.numbers[i]
		}
		if c.Subtree > 0 {
			c.Subtree, _ = l.Subtrees.Add(p.subtrees[c.Subtree-1])
		}
		c.parents, c.changes = extent{from, uint32(len(l.parents))}, extent{c.changes.from + shift, c.changes.to + shift}
		l.Commits = append(l.Commits, c)
	}
}

// Grow makes room for factor times what the log holds.
func (l *Log) Grow(factor float64) {
	l.Commits, l.parents, l.changes = grow(l.Commits, factor), grow(l.parents, factor), grow(l.changes, factor)
	l.IDs.reserve(int(factor * float64(l.IDs.Len())))
}

func grow[T any](s []T, factor float64) []T {
	if total := int(factor * float64(len(s))); total > cap(s) {
		return append(make([]T, 0, total), s...)
	}
	return s
}

// room doubles a slice that lacks room for n more, where append would add a quarter.
func room[T any](s []T, n int) []T {
	if len(s)+n > cap(s) {
		return append(make([]T, 0, 2*len(s)+n), s...)
	}
	return s
}
