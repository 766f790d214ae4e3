package gitlog

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
)

// A Log is the commits of one repository's dumps. It is a few flat arrays of
// numbers, however many commits it has. The zero value is empty.
type Log struct {
	Commits []Commit
	// IDs holds the ids of the commits and their parents, as the dump spells them.
	IDs Names
	// Paths holds every path that was listed. That includes the folders of
	// git log -t, to which no change refers.
	Paths Names
	// Number 0 in each of these is the empty string.
	Authors, Tickets, Subjects, Subtrees Names
	// Abbreviated is set if ids that must be compared are of several widths.
	Abbreviated bool

	details  []Details
	parents  []int32 // Each commit's follow their count.
	changes  []Change
	size     int // How many of the changes are still in a commit's listing.
	dump     *openDump
	oddPaths bool
	known    atomic.Pointer[knownNames]
}

// An openDump is what [Log.Finish] needs to know of the blocks since its last call.
type openDump struct {
	from   int // Its first commit.
	style  *style
	fields Fields
	arrows []arrowEntry
}

// knownNames is snapshots of the tables whose names recur, as of the last block.
type knownNames struct {
	paths, authors, tickets Names
	// oddPaths is set if one of paths may be something that git would never print bare.
	oddPaths bool
}

// Parents returns the numbers of the parents that a commit's header names.
// Without [HasParents] only merges that list files have theirs, abbreviated.
func (l *Log) Parents(c *Commit) []int32 {
	if c.parents == 0 {
		return nil
	}
	return l.parents[c.parents:][:l.parents[c.parents-1]]
}

// Details returns the rest of a commit's header.
func (l *Log) Details(c *Commit) Details {
	if c.details == 0 {
		return Details{}
	}
	return l.details[c.details-1]
}

// Changes returns a commit's listing, which the caller may rewrite.
func (l *Log) Changes(c *Commit) []Change { return l.changes[c.changes.from:c.changes.to] }

// Size returns the number of changes in all commits.
func (l *Log) Size() int { return l.size }

// Parse reads a block for [Log.Append]. Calls may overlap with each other and
// with Append. The block then takes little memory, as it gives up its text.
func (l *Log) Parse(b *Block, opts Options) error {
	known := l.known.Load()
	if known == nil {
		known = new(knownNames)
	}
	defer b.dropText()

	// Most paths come many times, and to check that each mention is not stray text
	// would add an eighth to reading. So only new paths are checked. Where that leaves
	// a doubt, a strict pass tells a quoted path from stray text, and finds the line.
	p := &b.parsed
	doubt := known.oddPaths || b.parsePaths(opts, known, false) != nil || p.oddPaths
	if doubt {
		if err := b.parsePaths(opts, known, true); err != nil {
			return err
		}
	}
	p.authors.findIn(&known.authors)
	p.tickets.findIn(&known.tickets)
	p.ids.findIn(&Names{}) // The few ids that are known are mostly from the last block.
	p.subjects.findIn(&Names{})
	return nil
}

// parsePaths parses a block, and looks its paths up.
func (b *Block) parsePaths(opts Options, known *knownNames, strict bool) error {
	if err := b.parse(opts, strict); err != nil {
		return err
	}
	p := &b.parsed
	p.paths.findIn(&known.paths)
	p.oddPaths = slices.ContainsFunc(p.paths.missing, func(h hashed) bool { return isOdd(h.name) })
	return nil
}

// Append adds a copy of a parsed block's commits. Blocks must come in their
// order in the dump. It fails if the log would outgrow its 32-bit numbers.
func (l *Log) Append(b *Block) error {
	p := &b.parsed
	if len(p.commits) == 0 {
		return nil
	}
	if err := l.checkRoom(p); err != nil {
		return err
	}
	if l.dump == nil {
		l.dump = &openDump{from: len(l.Commits), style: b.style, fields: NoCommits}
	}
	l.dump.fields = l.dump.fields.Join(p.fields)
	for _, entry := range p.arrows {
		entry.commit += len(l.Commits)
		l.dump.arrows = append(l.dump.arrows, entry)
	}
	l.makeRoom(p, b.Progress)
	l.addNames(p)
	width := len(l.IDs.At(0))
	l.Abbreviated = l.Abbreviated || p.narrowestID != width || p.widestID != width

	first := len(l.Commits)
	l.Commits = append(l.Commits, p.commits...)
	for i := range p.commits {
		l.adopt(&l.Commits[first+i], p, i)
	}
	for i, path := range p.paths.numbers {
		l.changes = append(l.changes, NewChange(path, p.kinds[i]))
	}
	l.size += len(p.kinds)
	return nil
}

// addNames numbers the names of a block that Parse did not find.
func (l *Log) addNames(p *parsed) {
	if l.Authors.Len() == 0 {
		for _, names := range []*Names{&l.Authors, &l.Tickets, &l.Subjects, &l.Subtrees} {
			names.Add("")
		}
	}
	p.ids.addTo(&l.IDs)
	p.paths.addTo(&l.Paths)
	p.authors.addTo(&l.Authors)
	p.tickets.addTo(&l.Tickets)
	p.subjects.addTo(&l.Subjects)
	l.oddPaths = l.oddPaths || p.oddPaths
	l.known.Store(&knownNames{
		paths:    l.Paths.snapshot(),
		authors:  l.Authors.snapshot(),
		tickets:  l.Tickets.snapshot(),
		oddPaths: l.oddPaths,
	})
}

// adopt completes the copy of a block's i-th commit, whose changes are about to be appended.
func (l *Log) adopt(c *Commit, p *parsed, i int) {
	h := &p.headers[i]
	c.ID = NoID
	if p.ids.missing[h.ids.from].name != "" {
		c.ID = p.ids.numbers[h.ids.from]
	}
	if parents := p.ids.numbers[h.ids.from+1 : h.ids.to]; len(parents) > 0 {
		l.parents = append(l.parents, int32(len(parents)))
		c.parents = uint32(len(l.parents))
		l.parents = append(l.parents, parents...)
	}
	c.changes.from += uint32(len(l.changes))
	c.changes.to += uint32(len(l.changes))

	details := Details{
		Author:    p.authors.numberOrZero(i),
		Ticket:    p.tickets.numberOrZero(i),
		Subject:   p.subjects.numberOrZero(i),
		AuthorDay: h.authorDay,
		Line:      h.line,
	}
	if h.subtree != "" {
		details.Subtree, _ = l.Subtrees.Add(h.subtree)
	}
	if details != (Details{}) {
		l.details = append(l.details, details)
		c.details = uint32(len(l.details))
	}
}

// Finish ends a dump after its last block, and returns what its commits show.
// It decides what no block can by itself: whether " => " marks a rename, whether
// folders are listed among the files, and whether a commit comes in parts. Blocks
// of another dump may follow.
func (l *Log) Finish() (Fields, error) {
	dump := l.dump
	if dump == nil {
		return NoCommits, nil
	}
	l.dump = nil
	if _, ok := dump.style.header.(*sokratesHeader); ok {
		l.gatherCommits(dump.from)
		return dump.fields, l.checkRoom(&parsed{})
	}
	line, oneLine := dump.style.header.(*lineHeader)
	renamed, err := l.settleArrows(dump.arrows, oneLine && line.noRenames && !dump.fields.Has(HasRenames))
	if err != nil {
		return 0, err
	}
	if renamed {
		dump.fields |= HasRenames
	}
	if err := l.checkRoom(&parsed{}); err != nil {
		return 0, err
	}
	l.dropFolders(l.Commits[dump.from:])
	return dump.fields, nil
}

// setChanges gives a commit a new listing, which must not share memory with the log's.
func (l *Log) setChanges(c *Commit, changes []Change) {
	l.size += len(changes) - len(l.Changes(c))
	c.changes.from = uint32(len(l.changes))
	l.changes = append(l.changes, changes...)
	c.changes.to = uint32(len(l.changes))
}

// The most that a log holds. They are variables so that a test can reach them.
var (
	mostNumbers = math.MaxInt32
	mostPaths   = 1 << (32 - kindBits)
)

// checkRoom refuses a block that could take a number or an offset past its type.
func (l *Log) checkRoom(p *parsed) error {
	for _, count := range []struct {
		name       string
		have, adds int
		most       int
	}{
		{"commits", len(l.Commits) + 1, len(p.commits), mostNumbers}, // One more for the empty name.
		{"commit ids", l.IDs.Len(), len(p.ids.numbers), mostNumbers},
		{"parents", len(l.parents), len(p.ids.numbers), mostNumbers},
		{"changes to files", len(l.changes), len(p.kinds), mostNumbers},
		{"different paths", l.Paths.Len(), len(p.paths.missing), mostPaths},
	} {
		if count.adds > count.most-count.have {
			return overLimit(count.name, count.most)
		}
	}
	return nil
}

func overLimit(name string, most int) error {
	return &Error{
		Cause: fmt.Sprintf("the history is over the limit of %d %s", most, name),
		Fix:   "dump part of it, with a range or a pathspec",
	}
}

// makeRoom makes each array that is too small for a block as large as the whole
// dump is likely to need. The first blocks may be unlike the rest, so it trusts
// them only so far. Against doubling, this saves a twentieth of a large run.
func (l *Log) makeRoom(p *parsed, progress float64) {
	const margin, least, most = 1.2, 1.5, 16
	growth := 2.0
	if progress > 0 && l.dump.from == 0 {
		growth = min(max(margin/progress, least), most)
	}
	l.Commits = withRoom(l.Commits, len(p.commits), growth)
	l.details = withRoom(l.details, len(p.authors.numbers), growth)
	if len(p.ids.numbers) > len(p.commits) {
		l.parents = withRoom(l.parents, len(p.ids.numbers), growth)
	}
	l.changes = withRoom(l.changes, len(p.kinds), growth)
	if l.IDs.Len()+len(p.ids.numbers) > cap(l.IDs.places) {
		l.IDs.resize(int(growth*float64(l.IDs.Len()+len(p.commits))) + len(p.ids.numbers))
	}
}

// withRoom returns a slice with room for n more. If s lacks that, the room is some times what is needed.
func withRoom[T any](s []T, n int, growth float64) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return withCapacity(s, int(growth*float64(len(s)+n)))
}

// withCapacity is unlike [slices.Grow] in that it does not touch the spare memory.
func withCapacity[T any](s []T, total int) []T {
	if total <= cap(s) {
		return s
	}
	return append(make([]T, 0, total), s...)
}
