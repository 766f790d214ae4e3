package shape

import "slices"

// A walk takes each commit after its ancestors.
type walk struct {
	descent  *descent // nil where the order of the dump stands for ancestry.
	left     int32
	previous int32
	children []int32 // For each commit, those that are still to come.
	// kept has the ancestry of each earlier commit that has such children.
	kept    map[int32]ancestry
	at      ancestry
	scratch [3][]run
}

func (g *graph) walk(byOrder bool) *walk {
	w := &walk{left: int32(len(g.Commits)), at: ancestry{run: run{0, -1}}}
	if byOrder {
		return w
	}
	links := g.links()
	w.children, w.kept = make([]int32, len(g.Commits)), map[int32]ancestry{}
	for _, parent := range links.parents {
		w.children[parent]++
	}
	w.descent = links.descend(w.children)
	return w
}

// A stretch is some steps of a walk, in few bytes, as it may pass between cores.
type stretch struct {
	commits []int32 // Their places in the log.
	legs    []leg
}

// A leg is steps that each add only themselves to the ancestry of the one before.
type leg struct {
	ancestry // Of the first.
	steps    int
}

// take fills a stretch with the next steps.
func (w *walk) take(s *stretch) {
	const steps = 1024
	clear(s.legs)
	s.commits, s.legs = s.commits[:0], s.legs[:0]
	for range min(w.left, steps) {
		commit, turned := w.next()
		if turned || len(s.legs) == 0 {
			s.legs = append(s.legs, leg{ancestry: w.at})
		}
		s.commits = append(s.commits, commit)
		s.legs[len(s.legs)-1].steps++
	}
}

// next moves w.at to the next commit, and reports whether that starts a leg.
func (w *walk) next() (commit int32, turned bool) {
	w.left, w.at.last = w.left-1, w.at.last+1
	if w.descent == nil {
		return w.left, false
	}
	step, previous, commit := w.at.last, w.previous, w.descent.next()
	w.previous = commit
	parents := w.descent.of(commit)
	if step == 0 || len(parents) == 1 && parents[0] == previous && w.children[previous] == 1 {
		return commit, false
	}
	before := ancestry{run{w.at.first, step - 1}, w.at.earlier}
	runs, spare, theirs := append(w.scratch[0][:0], run{step, step}), w.scratch[1], w.scratch[2]
	for _, parent := range parents {
		p, ok := before, true
		if w.children[parent]--; parent != previous {
			if p, ok = w.kept[parent]; w.children[parent] == 0 {
				delete(w.kept, parent)
			}
		}
		if ok { // Missing only in a damaged dump with a cycle.
			theirs = append(append(theirs[:0], p.earlier...), p.run)
			runs, spare = union(spare[:0], runs, theirs), runs
		}
	}
	if w.children[previous] > 0 {
		w.kept[previous] = before
	}
	w.scratch = [...][]run{runs, spare, theirs}
	w.at = ancestry{runs[len(runs)-1], slices.Clone(runs[:len(runs)-1])}
	return commit, true
}
