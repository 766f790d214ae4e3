// Package identity decides which file is which in a history with renames.
//
// Two things always hold. A path that exists at the head keeps its name and the
// commits made to it, and two such paths are never one file.
//
// A [Tracker] replays the commits, parents first. An entry is one path, from the
// commit that adds it or renames a file to it, and each change goes to the entry
// that is present at its path among the commit's own ancestors:
//
//   - Adding a deleted path continues its entry. Adding a path that was renamed
//     away, or copying to it, starts a new one.
//   - A rename links every entry present at the old path to a new entry. There
//     are two if two branches added the path.
//   - A change to a path that an ancestor renamed away or deleted shows that a
//     merge kept the path, so its entry is present again.
//
// [Tracker.Names] then names the entries. One that is present at the head is
// alive, and keeps its path. Any other follows a link: to an entry that ends
// alive if there is one, and among those to the one with the most changes from
// there on. Say that one branch renames big.py to in.py and another renames it
// to out.py, and that their merge keeps both. Both parts are alive and stay
// apart, and the earlier commits of big.py go to the busier one.
package identity

import (
	"slices"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/graph"
)

// A Tracker replays the commits of a graph in its order.
//
// Most paths are never renamed or deleted. They are not tracked, and the number
// of such a path is also that of its one entry. The other entries come after those.
type Tracker struct {
	graph    *graph.Graph
	until    int32
	ancestry *ancestry
	replayed int // How many commits of the graph's order.

	paths     []pathState
	entries   []entry
	presences []presence
	links     []link // In the order of the entries that they lead to.

	changesTracked []bool // Whether each commit changes a tracked path.
	// assigned has the entry of each change of the commits that change a tracked
	// path, and starts has where each commit's start, or none.
	assigned, starts []int32

	present []int32 // Reused by presentAt.
}

const none = -1

// A pathState has a path's first and newest presence, or none.
type pathState struct {
	first, newest int32
	tracked       bool
}

type entry struct {
	path, changes int32
	// doubted marks an entry that came back after a rename, in a dump that
	// cannot show whether a merge really kept it.
	doubted bool
}

// A presence is an entry's stay at its path. A commit sees it if one of its
// ancestors started it, and sees it ended if one of them ended it.
type presence struct {
	entry int32
	// start is beforeDump for a file whose addition the dump does not show.
	start    event
	ends     []end
	previous int32 // The path's presence before this one, or none.
}

type end struct {
	event   event
	renamed bool // And not deleted.
}

type link struct{ from, to, day int32 }

// NewTracker returns a tracker that has yet to replay a commit. It passes over
// the changes of the commits after the day until.
func NewTracker(g *graph.Graph, until int32) *Tracker {
	t := &Tracker{
		graph: g, until: until, ancestry: newAncestry(g),
		paths:   slices.Repeat([]pathState{{first: none, newest: none}}, g.Log.Paths.Len()),
		entries: make([]entry, g.Log.Paths.Len()),
		starts:  slices.Repeat([]int32{none}, len(g.Commits)),
	}
	for path := range t.entries {
		t.entries[path].path = int32(path)
	}
	for commit := range int32(len(g.Commits)) {
		for _, change := range g.Changes(commit) {
			if kind := change.Kind(); kind == gitlog.Deleted || kind == gitlog.RenamedFrom || kind.IsRenameTarget() {
				t.paths[change.Path()].tracked = true
			}
		}
	}
	// In the order of the replay, this would wait for memory at each commit.
	t.changesTracked = make([]bool, len(g.Commits))
	toAssign := 0
	for commit := range t.changesTracked {
		changes := g.Changes(int32(commit))
		if slices.ContainsFunc(changes, t.isTracked) {
			t.changesTracked[commit] = true
			toAssign += len(changes)
		}
	}
	t.assigned = make([]int32, 0, toAssign)
	return t
}

// ReplayThrough replays the commits that are left, up to and including last.
// With [graph.None] it replays them all.
func (t *Tracker) ReplayThrough(last int32) {
	for _, commit := range t.graph.Walk(t.graph.Order[t.replayed:]) {
		t.replayed++
		t.ancestry.enter(commit)
		t.replay(commit)
		t.ancestry.leave(commit)
		if commit == last {
			return
		}
	}
}

// Entry returns the entry that the i-th change of a replayed commit went to.
func (t *Tracker) Entry(commit int32, i int, change gitlog.Change) int32 {
	if start := t.starts[commit]; start != none {
		return t.assigned[int(start)+i]
	}
	return change.Path()
}

// replay deals with the paths that were there before it starts the new ones, so
// that a commit may swap two names.
func (t *Tracker) replay(commit int32) {
	if !t.changesTracked[commit] {
		return
	}
	c := &t.graph.Commits[commit]
	changes := t.graph.Changes(commit)
	// The edge of a shallow clone lists every file as added, though none was.
	if c.Grafted || c.Day() > t.until {
		return
	}
	t.starts[commit] = int32(len(t.assigned))
	for _, change := range changes {
		t.assigned = append(t.assigned, change.Path())
	}
	entries := t.assigned[t.starts[commit]:]
	for i, change := range changes {
		path := change.Path()
		kind := change.Kind()
		switch {
		case !t.isTracked(change), starts(kind):
		case kind == gitlog.RenamedFrom:
			entries[i+1] = t.rename(c, path, changes[i+1].Path())
		case kind == gitlog.Deleted:
			entries[i] = t.remove(c, path)
		default:
			entries[i] = t.modify(c, path, kind)
		}
	}
	for i, change := range changes {
		path := change.Path()
		kind := change.Kind()
		switch {
		case !t.isTracked(change), kind == gitlog.RenamedFrom:
			continue
		case kind.IsRenameTarget():
			t.arrive(entries[i])
		case starts(kind):
			entries[i] = t.add(c, path, kind)
		}
		t.entries[entries[i]].changes++
	}
}

func (t *Tracker) isTracked(change gitlog.Change) bool { return t.paths[change.Path()].tracked }

// starts reports whether a change puts a file at a path that had none.
func starts(kind gitlog.Kind) bool {
	return kind == gitlog.Added || kind == gitlog.Copied || kind.IsRenameTarget()
}

// modify returns the entry of a change to a path that exists.
func (t *Tracker) modify(c *gitlog.Commit, path int32, kind gitlog.Kind) int32 {
	found, ended := t.find(path)
	// Without statuses, this is how an addition looks.
	if kind == gitlog.Touched && !t.graph.Bridged && (c.Root() || ended != nil) {
		return t.add(c, path, gitlog.Added)
	}
	if found == none {
		return t.start(t.newEntry(path), beforeDump)
	}
	entry := t.presences[found].entry
	if ended != nil {
		t.entries[entry].doubted = t.graph.Bridged
		t.start(entry, t.ancestry.event())
	}
	return entry
}

func (t *Tracker) remove(c *gitlog.Commit, path int32) int32 {
	if found, ended := t.find(path); ended != nil && c.Merge { // It repeats what its branch did.
		return t.presences[found].entry
	}
	entry := t.modify(c, path, gitlog.Deleted)
	t.vacate(path, false)
	return entry
}

// rename links the entries at one path to a new entry, which it returns.
func (t *Tracker) rename(c *gitlog.Commit, from, to int32) int32 {
	if c.Merge && len(t.presentAt(from)) == 0 && len(t.presentAt(to)) > 0 { // It repeats what its branch did.
		return t.modify(c, to, gitlog.Modified)
	}
	t.modify(c, from, gitlog.RenamedFrom)
	target := t.newEntry(to)
	for _, p := range t.vacate(from, true) {
		t.links = append(t.links, link{from: t.presences[p].entry, to: target, day: c.Day()})
	}
	return target
}

// arrive puts the entry that a rename leads to at its path, unless it is there.
func (t *Tracker) arrive(entry int32) {
	if t.entries[entry].changes == 0 {
		t.start(entry, t.ancestry.event())
	}
}

// add returns the entry of a path that a commit adds or copies to.
func (t *Tracker) add(c *gitlog.Commit, path int32, kind gitlog.Kind) int32 {
	found, ended := t.find(path)
	switch {
	case found == none:
	case ended == nil && t.ancestry.sees(t.presences[found].start):
		return t.presences[found].entry
	case ended != nil && (c.Merge || !ended.renamed && kind == gitlog.Added): // A merge adds what it kept of its branch.
		return t.start(t.presences[found].entry, t.ancestry.event())
	}
	return t.start(t.newEntry(path), t.ancestry.event())
}

func (t *Tracker) newEntry(path int32) int32 {
	t.entries = append(t.entries, entry{path: path})
	return int32(len(t.entries) - 1)
}

// start makes an entry present at its path, and returns it.
func (t *Tracker) start(entry int32, at event) int32 {
	path := &t.paths[t.entries[entry].path]
	t.presences = append(t.presences, presence{entry: entry, start: at, previous: path.newest})
	path.newest = int32(len(t.presences) - 1)
	if path.first == none {
		path.first = path.newest
	}
	return entry
}

// vacate ends all that is present at a path, and returns those presences.
func (t *Tracker) vacate(path int32, renamed bool) []int32 {
	present := t.presentAt(path)
	if len(present) == 0 {
		present = append(present, t.paths[path].first)
	}
	for _, p := range present {
		t.presences[p].ends = append(t.presences[p].ends, end{event: t.ancestry.event(), renamed: renamed})
	}
	return present
}

// find returns the newest presence at a path that the commit sees and does not
// see ended. Failing that, the path's first presence stands in, since the dump
// may not show how the file reached this branch. If the commit sees that ended
// too, find returns the newest one that ended, with its end.
func (t *Tracker) find(path int32) (found int32, ended *end) {
	found = none
	for p := t.paths[path].newest; p != none; p = t.presences[p].previous {
		isFirst := p == t.paths[path].first
		if !isFirst && !t.ancestry.sees(t.presences[p].start) {
			continue
		}
		seenEnd := t.presences[p].endSeenBy(t.ancestry.current)
		if seenEnd == nil && (found == none || t.presences[p].start == beforeDump || t.ancestry.sees(t.presences[p].start)) {
			return p, nil
		}
		if found == none {
			found = p
			ended = seenEnd
		}
	}
	return found, ended
}

// presentAt returns the presences at a path that the commit sees and does not
// see ended. They are valid until the next call.
func (t *Tracker) presentAt(path int32) []int32 {
	t.present = t.present[:0]
	for p := t.paths[path].newest; p != none; p = t.presences[p].previous {
		if t.ancestry.sees(t.presences[p].start) && t.presences[p].endSeenBy(t.ancestry.current) == nil {
			t.present = append(t.present, p)
		}
	}
	return t.present
}

// endSeenBy returns the last of the presence's ends that is among some events, or nil.
func (p *presence) endSeenBy(events *eventSet) *end {
	for i := range slices.Backward(p.ends) {
		if events.has(p.ends[i].event) {
			return &p.ends[i]
		}
	}
	return nil
}
