package pipeline_test

import (
	"cmp"
	"slices"
)

// A modelEntry is one path, from the commit that adds it or renames a file to it.
type modelEntry struct {
	path    string
	changes int
	links   []modelLink
	alive   bool
}

type modelLink struct {
	to  *modelEntry
	day string
}

// A modelStay is an entry's presence. start is nil if its addition was not replayed.
type modelStay struct {
	entry *modelEntry
	start *commit
	ends  []modelEnd
}

type modelEnd struct {
	by      *commit
	renamed bool
}

// A namer decides which file is which by searching each commit's whole ancestry.
type namer struct {
	entries   []*modelEntry
	stays     map[string][]*modelStay
	ancestors []*commit // Of the commit at hand, which is the last.
}

func (n *namer) sees(c *commit) bool { return slices.Contains(n.ancestors, c) }

func (n *namer) endOf(s *modelStay) *modelEnd {
	for _, end := range slices.Backward(s.ends) {
		if n.sees(end.by) {
			return &end
		}
	}
	return nil
}

// seen returns the stays at a path that the commit sees, newest first: those
// that it sees present, and those that it sees ended.
func (n *namer) seen(path string) (present, ended []*modelStay) {
	for i, s := range slices.Backward(n.stays[path]) {
		// Where commits are passed over, a path's first stay stands in for one that they started.
		standsIn := i == 0 && present == nil && (ended == nil || s.start == nil)
		switch {
		case !n.sees(s.start) && !standsIn:
		case n.endOf(s) == nil:
			present = append(present, s)
		default:
			ended = append(ended, s)
		}
	}
	return present, ended
}

func (n *namer) start(e *modelEntry, by *commit) *modelEntry {
	if !slices.Contains(n.entries, e) {
		n.entries = append(n.entries, e)
	}
	n.stays[e.path] = append(n.stays[e.path], &modelStay{entry: e, start: by})
	return e
}

func (n *namer) existing(c *commit, path string) *modelEntry {
	switch present, ended := n.seen(path); {
	case present != nil:
		return present[0].entry
	case ended != nil:
		return n.start(ended[0].entry, c)
	}
	return n.start(&modelEntry{path: path}, nil)
}

// leave ends a path's stays, and links their entries to the one that it is renamed to, if any.
func (n *namer) leave(c *commit, path string, link modelLink) {
	present, _ := n.seen(path)
	for _, s := range present {
		s.ends = append(s.ends, modelEnd{c, link.to != nil})
		if link.to != nil {
			s.entry.links = append(s.entry.links, link)
		}
	}
}

// replay returns the entry of each of a commit's changes.
func (n *namer) replay(c *commit, day string) []*modelEntry {
	n.ancestors = ancestry(c)
	changes := c.changes()
	isMerge := len(c.parents) > 1
	entries := make([]*modelEntry, len(changes))
	isThere := func(path string) bool {
		present, _ := n.seen(path)
		return present != nil && n.sees(present[0].start)
	}
	for i, change := range changes {
		present, ended := n.seen(change.path)
		switch {
		case change.status == 'A':
		case change.status == 'M', change.status == 'R' && isMerge && !isThere(change.old) && isThere(change.path):
			entries[i] = n.existing(c, change.path)
		case change.status == 'D' && isMerge && present == nil && ended != nil:
			entries[i] = ended[0].entry
		case change.status == 'D':
			entries[i] = n.existing(c, change.path)
			n.leave(c, change.path, modelLink{})
		default:
			n.existing(c, change.old)
			entries[i] = &modelEntry{path: change.path}
			n.leave(c, change.old, modelLink{entries[i], day})
		}
	}
	for i, change := range changes {
		present, ended := n.seen(change.path)
		switch {
		case change.status == 'R' && entries[i].changes == 0:
			n.start(entries[i], c)
		case change.status != 'A':
		case isThere(change.path):
			entries[i] = present[0].entry
		case present == nil && ended != nil && (isMerge || !n.endOf(ended[0]).renamed):
			entries[i] = n.start(ended[0].entry, c)
		default:
			entries[i] = n.start(&modelEntry{path: change.path}, c)
		}
		entries[i].changes++
	}
	return entries
}

// settle marks the entries that are alive after the head.
func (n *namer) settle(listed []string) {
	for path, stays := range n.stays {
		exists := false
		for _, s := range stays {
			if len(s.ends) == 0 {
				s.entry.alive = true
				exists = true
			}
		}
		if !exists && slices.Contains(listed, path) {
			stays[len(stays)-1].entry.alive = true
		}
	}
}

// last returns the entry that gives e its name, and the changes on the way there.
func (e *modelEntry) last() (last *modelEntry, changes int) {
	last = e
	rank := func(last *modelEntry, changes int) int { return map[bool]int{true: 1000}[last.alive] + changes }
	for _, link := range e.links {
		end, more := link.to.last()
		if more += link.to.changes; !e.alive && rank(end, more) > rank(last, changes) {
			last = end
			changes = more
		}
	}
	return last, changes
}

func (e *modelEntry) name() string {
	last, _ := e.last()
	return last.path
}

// lastNames returns the last name of the file behind each change, and the renames.
func (m *model) lastNames(head *commit) (names map[*commit][]string, renames []renameRow) {
	n := &namer{stays: map[string][]*modelStay{}}
	entries := map[*commit][]*modelEntry{}
	for _, c := range ancestry(head) {
		if !m.NoFollow && (m.listed != nil || m.day(c) <= cmp.Or(m.AsOf, "9999")) {
			entries[c] = n.replay(c, m.day(c))
		}
	}
	n.settle(m.listed)
	names = map[*commit][]string{}
	for _, c := range ancestry(head) {
		for i, change := range c.changes() {
			names[c] = append(names[c], change.path)
			if entries[c] != nil {
				names[c][i] = entries[c][i].name()
			}
		}
	}
	for _, e := range n.entries {
		for _, link := range e.links {
			if e.name() == link.to.name() {
				renames = append(renames, renameRow{Old: e.path, File: e.name(), Day: link.day})
			}
		}
	}
	return names, renames
}
