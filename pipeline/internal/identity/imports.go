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
//
// A merge may also put each of its parents under a folder, even the first. Its
// main parent is then the first that stays at the top, and stands in for the first.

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
	mainParents, roots := mainLines(g)
	// A message may only quote a trailer, so an import never takes in the
	// history that it was merged into, nor the head's own.
	add := func(folder string, merge, tip int32) {
		imports = append(imports, imported{folder: folder, merge: merge})
		stack := []int32{tip}
		for len(stack) > 0 {
			next := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if next == graph.None || importOf[next] != none || roots[next] == roots[g.Head] || merge != graph.None && roots[next] == roots[merge] {
				continue
			}
			importOf[next] = int32(len(imports) - 1)
			stack = append(stack, g.Parents(next)...)
		}
	}
	for _, commit := range g.Order {
		c := &g.Commits[commit]
		if subtree := g.Log.Details(c).Subtree; subtree != 0 && len(g.Parents(commit)) == 0 {
			add(g.Log.Subtrees.At(subtree), graph.None, commit)
		}
		for i, parent := range g.Parents(commit) {
			if folder := g.Log.ParentFolder(c, i); folder != "" {
				add(folder, commit, parent)
			}
		}
	}
	for _, commit := range g.Order {
		if parent := mainParents[commit]; importOf[commit] == none && parent != graph.None {
			importOf[commit] = importOf[parent]
		}
	}
	return imports, importOf
}

// mainLines returns each commit's main parent, and where its line of those ends.
func mainLines(g *graph.Graph) (mainParents, roots []int32) {
	mainParents = slices.Repeat([]int32{graph.None}, len(g.Commits))
	roots = make([]int32, len(g.Commits))
	// moves has the root of each line that was moved as a first parent, and that
	// of the merge. An older branch of the line takes on the move when it merges it.
	type move struct{ from, to int32 }
	moves := map[move]bool{}
	for _, commit := range g.Order {
		first := g.FirstParent(commit)
		main := int32(graph.None)
		for i, parent := range g.Parents(commit) {
			if parent == graph.None || g.Log.ParentFolder(&g.Commits[commit], i) != "" {
				continue
			}
			isFirstAtTop := main == graph.None && first != graph.None
			if isFirstAtTop || main != graph.None && moves[move{roots[main], roots[parent]}] {
				main = parent
			}
		}
		mainParents[commit] = main
		roots[commit] = commit
		if main != graph.None {
			roots[commit] = roots[main]
		}
		if main != first && roots[first] != roots[commit] {
			moves[move{roots[first], roots[commit]}] = true
		}
	}
	return mainParents, roots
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
