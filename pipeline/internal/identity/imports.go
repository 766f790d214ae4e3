package identity

import (
	"path"
	"slices"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/graph"
)

// A history that git subtree merged in under a folder lists its paths without
// that folder. Only the trailer "git-subtree-dir: FOLDER" tells, on the merge or,
// after --squash, on the root that holds the squashed files. The commits that a
// later pull brings in have no trailer, and share the folder of their first parents.

// An imported is a folder that some commits belong under.
type imported struct {
	folder string
	// merge brought the commits in, and may itself be under a folder. It is
	// graph.None for a squashed history.
	merge int32
}

// MoveImports rewrites the changes of every imported history to be under its
// folder. It returns how many other roots the head's history has, beside its own.
func MoveImports(g *graph.Graph) (strayRoots int) {
	if !g.ShowsParents() || g.Bridged && g.Log.Subtrees.Len() <= 1 {
		return 0
	}
	imports, importOf := findImports(g)
	folders := make([]string, len(imports))
	for i := range imports {
		outer := int32(i)
		for depth := 0; outer != none && depth < len(imports); depth++ {
			folders[i] = path.Join(imports[outer].folder, folders[i])
			merge := imports[outer].merge
			outer = none
			if merge != graph.None {
				outer = importOf[merge]
			}
		}
	}
	roots := 0
	merged := !g.Bridged
	for _, commit := range g.Order {
		c := &g.Commits[commit]
		if importOf[commit] != none {
			moveUnder(folders[importOf[commit]], g.Changes(commit), &g.Log.Paths)
		} else if merged && c.Root() && !c.Grafted && !c.Empty() {
			roots++
		}
		merged = merged && commit != g.Head
	}
	return max(0, roots-1)
}

// findImports returns the imports, and for each commit the one it is in, or none.
func findImports(g *graph.Graph) (imports []imported, importOf []int32) {
	importOf = slices.Repeat([]int32{none}, len(g.Commits))
	if g.Log.Subtrees.Len() <= 1 {
		return nil, importOf
	}
	roots := firstParentRoots(g)
	var stack []int32
	for _, commit := range g.Order {
		folder, parents := g.Log.Subtrees.At(g.Commits[commit].Subtree), g.Parents(commit)
		switch {
		case folder == "":
			continue
		case len(parents) == 0:
			imports = append(imports, imported{folder, graph.None})
			stack = append(stack, commit)
		default:
			imports = append(imports, imported{folder, commit})
			stack = append(stack, parents[1:]...)
		}
		// A message may only quote a trailer, so an import never takes in the
		// history that it was merged into, nor the head's own.
		for len(stack) > 0 {
			next := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if next == graph.None || importOf[next] != none || roots[next] == roots[g.Head] || next != commit && roots[next] == roots[commit] {
				continue
			}
			importOf[next] = int32(len(imports) - 1)
			stack = append(stack, g.Parents(next)...)
		}
	}
	for _, commit := range g.Order {
		if parent := g.FirstParent(commit); importOf[commit] == none && parent != graph.None {
			importOf[commit] = importOf[parent]
		}
	}
	return imports, importOf
}

// firstParentRoots returns, for each commit, where its line of first parents ends.
func firstParentRoots(g *graph.Graph) []int32 {
	roots := make([]int32, len(g.Commits))
	for _, commit := range g.Order {
		roots[commit] = commit
		if parent := g.FirstParent(commit); parent != graph.None {
			roots[commit] = roots[parent]
		}
	}
	return roots
}

func moveUnder(folder string, changes []gitlog.Change, paths *gitlog.Names) {
	if folder == "." {
		return
	}
	for i, change := range changes {
		moved, _ := paths.Add(folder + "/" + paths.At(change.Path()))
		changes[i] = gitlog.NewChange(moved, change.Kind())
	}
}
