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

func (w *walk) done() bool { return w.left == 0 }

// next returns the place of the next commit, and its ancestry.
func (w *walk) next() (int32, ancestry) {
	w.left, w.at.last = w.left-1, w.at.last+1
	if w.descent == nil {
		return w.left, w.at
	}
	step, previous, commit := w.at.last, w.previous, w.descent.next()
	w.previous = commit
	parents := w.descent.of(commit)
	if step == 0 || len(parents) == 1 && parents[0] == previous && w.children[previous] == 1 {
		return commit, w.at
	}
	if w.children[previous] > 0 {
		w.kept[previous] = ancestry{run{w.at.first, step - 1}, w.at.earlier}
	}
	runs, spare, theirs := append(w.scratch[0][:0], run{step, step}), w.scratch[1], w.scratch[2]
	for _, parent := range parents {
		if p, ok := w.kept[parent]; ok { // Missing only in a damaged dump with a cycle.
			theirs = append(append(theirs[:0], p.earlier...), p.run)
			runs, spare = union(spare[:0], runs, theirs), runs
		}
		if w.children[parent]--; w.children[parent] == 0 {
			delete(w.kept, parent)
		}
	}
	w.scratch = [...][]run{runs, spare, theirs}
	w.at = ancestry{runs[len(runs)-1], slices.Clone(runs[:len(runs)-1])}
	return commit, w.at
}
