package graph

import (
	"slices"

	"tandem/formats/gitlog"
)

// A dump need not show the whole graph. One made with --no-merges, --author or
// --grep names parents that it leaves out, and one that was joined from several
// may name parents for only some of its commits. Such a gap cuts older commits
// off from the head, so that they look like the tips of unmerged branches. The
// dump's order then bridges each gap: the commit after it descends from all the
// commits before it, which is also how a dump without any parents is read.
//
// A dump that was merely cut at a date or a depth needs no bridges, as nothing
// lies beyond its gaps.

// AfterGap reports whether a commit descends from all that come before it in
// Order, and not only from its parents.
func (g *Graph) AfterGap(commit int32) bool {
	parents := g.Parents(commit)
	return g.Bridged && (len(parents) == 0 || slices.Contains(parents, None))
}

// HeadIsKnown reports whether the head's ancestors are all that was merged.
// They are not in a dump with gaps, which may lack the head itself.
func (g *Graph) HeadIsKnown() bool { return !g.Bridged || g.Commits[g.Head].Head }

func (g *Graph) needsBridges(hasChild []bool) bool {
	if !g.ShowsParents() {
		return true
	}
	oldestTip := int32(None) // But for the head.
	var hasGap, hasRoot bool
	for commit := range int32(len(g.Commits)) {
		if !hasChild[commit] && commit != g.Head {
			oldestTip = commit
		}
		parents := g.Parents(commit)
		switch {
		case g.Commits[commit].Grafted:
		case len(parents) > 0:
			hasGap = hasGap || parents[0] == None
		case g.hidesParents(commit, hasChild[commit]):
			hasGap = true
		default:
			hasRoot = true
		}
	}
	if oldestTip == None || !hasGap {
		return false
	}
	return hasRoot || oldestTip > g.Mainline()[0]
}

// hidesParents reports whether a commit that names no parents is not a root. A
// root only adds files. Without statuses, a root at least has a child.
func (g *Graph) hidesParents(commit int32, hasChild bool) bool {
	return slices.ContainsFunc(g.Changes(commit), func(change gitlog.Change) bool {
		if change.Kind() == gitlog.Touched {
			return !hasChild
		}
		return change.Kind() != gitlog.Added && change.Kind() != gitlog.Copied
	})
}
