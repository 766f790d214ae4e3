package shape

import (
	"slices"

	"tandem/formats/gitlog"
)

// links holds the parents of every commit that are in the dump.
type links struct {
	start   []int32
	parents []int32
}

func (l *links) of(commit int32) []int32 { return l.parents[l.start[commit]:l.start[commit+1]] }

// showsAncestry is false without parents, and for a dump made with --no-merges,
// which names parents that it then omits.
func (g *graph) showsAncestry() bool {
	if !g.fields.Has(gitlog.HasParents) || g.Commits[0].ID == gitlog.NoID {
		return false
	}
	gaps := 0
	for i := range g.Commits {
		if c := &g.Commits[i]; c.Merge {
			return true
		} else if !c.Root() && g.find(g.Parents(c)[0]) < 0 {
			gaps++
		}
	}
	return gaps <= 1
}

func (g *graph) links() *links {
	l := &links{start: make([]int32, 1, len(g.Commits)+1), parents: make([]int32, 0, len(g.Commits)*5/4)}
	for i := range g.Commits {
		for _, id := range g.Parents(&g.Commits[i]) {
			if parent := g.find(id); parent >= 0 {
				l.parents = append(l.parents, parent)
			}
		}
		l.start = append(l.start, int32(len(l.parents)))
	}
	return l
}

// A descent takes the commits depth first, from those without children, so
// that each comes after its parents.
type descent struct {
	*links
	heads   []int32
	entered []bool
	stack   []int32
	swept   int32 // Only a damaged dump, with a cycle, has commits that no head leads to.
}

func (l *links) descend(children []int32) *descent {
	d := &descent{links: l, entered: make([]bool, len(children))}
	for commit, n := range children {
		if n == 0 {
			d.heads = append(d.heads, int32(commit))
		}
	}
	return d
}

// next must be called no more often than there are commits.
func (d *descent) next() int32 {
	for len(d.stack) == 0 {
		if len(d.heads) > 0 {
			d.enter(d.heads[0])
			d.heads = d.heads[1:]
		} else {
			d.enter(d.swept)
			d.swept++
		}
	}
	for {
		top := d.stack[len(d.stack)-1]
		if !slices.ContainsFunc(d.of(top), d.enter) {
			d.stack = d.stack[:len(d.stack)-1]
			return top
		}
	}
}

// enter reports whether a commit is new, and if so puts it on the stack.
func (d *descent) enter(commit int32) bool {
	if d.entered[commit] {
		return false
	}
	d.entered[commit], d.stack = true, append(d.stack, commit)
	return true
}
