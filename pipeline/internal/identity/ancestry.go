package identity

import (
	"math"
	"slices"

	"tandem/pipeline/internal/graph"
)

// The tracker keeps asking whether some earlier commit is an ancestor of the one
// at hand, but only of the few commits that started or ended a presence. Those
// are the events. They are numbered as they happen, and each commit carries the
// set of the events among its ancestors. A commit that is no event shares its
// parent's set, so branches cost nothing unless they rename, add or delete.

// An event is the number of a commit that started or ended a presence.
type event int32

// beforeDump is the start of a presence that no commit of the dump started.
const beforeDump event = math.MaxInt32

// An ancestry carries sets of events from parents to their children.
type ancestry struct {
	graph *graph.Graph
	// current is the set of the commit at hand, or of the last one.
	current *eventSet
	isEvent bool

	sets     []*eventSet // Of the commits that have children to come.
	children []int32     // How many of those each commit has.

	events event // How many there have been.
}

func newAncestry(g *graph.Graph) *ancestry {
	a := &ancestry{graph: g, current: new(eventSet), sets: make([]*eventSet, len(g.Commits)), children: make([]int32, len(g.Commits))}
	for commit := range int32(len(g.Commits)) {
		for _, parent := range g.Parents(commit) {
			if parent != graph.None {
				a.children[parent]++
			}
		}
	}
	return a
}

// enter makes a commit the one at hand. Its parents must have been left.
func (a *ancestry) enter(commit int32) {
	var set *eventSet
	for _, parent := range a.graph.Parents(commit) {
		if parent == graph.None {
			continue
		}
		set = set.union(a.sets[parent])
		a.children[parent]--
		if a.children[parent] == 0 {
			a.sets[parent] = nil
		}
	}
	if a.graph.AfterGap(commit) {
		set = a.everything()
	} else if set == nil {
		set = new(eventSet)
	}
	a.current = set
	a.isEvent = false
}

// leave keeps the set of the commit at hand for its children.
func (a *ancestry) leave(commit int32) {
	if a.children[commit] > 0 {
		a.sets[commit] = a.current
	}
}

// event makes the commit at hand an event, and returns it.
func (a *ancestry) event() event {
	if !a.isEvent {
		a.current = a.current.with(a.events)
		a.isEvent = true
		a.events++
	}
	return a.events - 1
}

// sees reports whether an event is the commit at hand or one of its ancestors.
func (a *ancestry) sees(e event) bool { return a.current.has(e) }

// everything returns the set of all events so far.
func (a *ancestry) everything() *eventSet {
	return &eventSet{full: int(a.events / 64), words: []uint64{1<<(a.events%64) - 1}}
}

// An eventSet is a bit set that never changes. On the mainline a commit descends
// from every event so far, so the leading words that are full are only counted.
type eventSet struct {
	full  int
	words []uint64 // Those after the full ones.
}

func (s *eventSet) word(i int) uint64 {
	switch {
	case i < s.full:
		return math.MaxUint64
	case i < s.len():
		return s.words[i-s.full]
	}
	return 0
}

func (s *eventSet) len() int { return s.full + len(s.words) }

func (s *eventSet) has(e event) bool { return s.word(int(e/64))>>(e%64)&1 == 1 }

// with returns the set and an event that is newer than all in it.
func (s *eventSet) with(e event) *eventSet {
	words := make([]uint64, int(e/64)+1-s.full)
	copy(words, s.words)
	words[len(words)-1] |= 1 << (e % 64)
	return newEventSet(s.full, words)
}

// union takes nil for the empty set.
func (s *eventSet) union(other *eventSet) *eventSet {
	switch {
	case s == nil || s == other:
		return other
	case other == nil || s.includes(other):
		return s
	case other.includes(s):
		return other
	}
	full := max(s.full, other.full)
	words := make([]uint64, max(s.len(), other.len())-full)
	for i := range words {
		words[i] = s.word(full+i) | other.word(full+i)
	}
	return newEventSet(full, words)
}

func (s *eventSet) includes(other *eventSet) bool {
	for i := other.len() - 1; i >= s.full; i-- {
		if other.word(i)&^s.word(i) != 0 {
			return false
		}
	}
	return true
}

func newEventSet(full int, words []uint64) *eventSet {
	partial := slices.IndexFunc(words, func(word uint64) bool { return word != math.MaxUint64 })
	if partial < 0 {
		partial = len(words)
	}
	return &eventSet{full: full + partial, words: words[partial:]}
}
