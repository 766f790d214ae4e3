package history

import "tandem/formats/gitlog"

// A builder gathers the commits of a new history, with each file once in a commit.
type builder struct {
	commits []commit
	changes []change
	start   int32   // Of the changes of the commit at hand.
	places  []int32 // Where each file's last change is, or was until its commit was dropped.
}

func newBuilder(files, commits, changes int) *builder {
	return &builder{commits: make([]commit, 0, commits), changes: make([]change, 0, changes), places: make([]int32, files)}
}

// add gives the commit at hand a change. If it changed two paths of one file,
// the path that it did not delete stays.
func (b *builder) add(c change) {
	place := b.places[c.file]
	if place < b.start || int(place) >= len(b.changes) || b.changes[place].file != c.file {
		b.places[c.file] = int32(len(b.changes))
		b.changes = append(b.changes, c)
	} else if b.changes[place].path.Kind() == gitlog.Deleted {
		b.changes[place] = c
	}
}

// size returns the number of files in the commit at hand.
func (b *builder) size() int { return len(b.changes) - int(b.start) }

// keep ends the commit at hand, and returns it for the caller to fill in.
func (b *builder) keep(c commit) *commit {
	b.commits = append(b.commits, c)
	kept := &b.commits[len(b.commits)-1]
	kept.from = b.start
	kept.to = int32(len(b.changes))
	b.start = kept.to
	return kept
}

// drop forgets the commit at hand.
func (b *builder) drop() { b.changes = b.changes[:b.start] }

// only returns the history of some of its commits, in a new order.
func (h *History) only(commits []commit) *History {
	b := newBuilder(0, len(commits), len(h.changes))
	for _, c := range commits {
		b.changes = append(b.changes, h.changesOf(&c)...)
		b.keep(c)
	}
	part := *h
	part.commits = b.commits
	part.changes = b.changes
	return &part
}
