// Package graph turns the commits that a repository's dumps list into a commit
// graph: each commit once, with its parents, the head, and an order that takes
// parents before their children.
package graph

import (
	"errors"
	"iter"
	"slices"
	"sync/atomic"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/read"
)

// None stands for no commit, such as a parent that the dumps name and lack.
const None = -1

// A Graph is a repository's commits. A commit's number is its index in Commits.
type Graph struct {
	// Log holds the names and the changes that the commits refer to.
	Log *gitlog.Log
	// Commits has each commit once, in the order of the dumps, newest first.
	Commits []gitlog.Commit
	// Fields is what the dumps show, and Repeated how many commits they list again.
	Fields   gitlog.Fields
	Repeated int

	// Head is the commit decorated HEAD, or else the newest. It is None without commits.
	Head int32
	// Order has every commit after its parents. Unless Bridged, it starts with
	// the head's ancestors, and takes a first parent's history before a merged branch.
	Order []int32
	// Bridged says that the dumps lack commits or parents, so that their order
	// has to stand for the ancestry that they do not show. See [Graph.AfterGap].
	Bridged bool

	byID []int32 // The commit for each of Log.IDs.
	// parents has those of each commit in turn, and starts where each commit's
	// start. Both are nil if the dumps show none.
	parents, starts []int32
}

var errChildren = errors.New("the ids after each commit's own are its children, as git log --children prints them, " +
	"and they cannot stand for its parents; " + gitlog.Remake)

// New makes the graph of a log, which it takes over.
func New(log *read.Log) (*Graph, error) {
	g := &Graph{Log: &log.Log, Fields: gitlog.NoCommits, Head: None}
	for _, dump := range log.Dumps {
		g.Fields = g.Fields.Join(dump.Fields)
	}
	if log.Abbreviated {
		unabbreviate(g.Log)
	}
	if err := g.addOnce(log.Dumps); err != nil {
		return nil, err
	}
	if len(g.Commits) == 0 {
		return g, nil
	}
	if g.Fields.Has(gitlog.HasParents) && g.Commits[0].ID != gitlog.NoID {
		g.linkParents()
	}
	hasChild := g.hasChild()
	if g.ShowsParents() && g.showsChildren(hasChild) {
		return nil, errChildren
	}
	g.Head = g.findHead(hasChild)
	g.Bridged = g.needsBridges(hasChild)
	g.Order = g.parentsFirst()
	return g, nil
}

// Find returns the commit with one of the log's ids, or None.
func (g *Graph) Find(id int32) int32 { return g.byID[id] }

// ShowsParents reports whether the dumps name the parents of any commit but merges.
func (g *Graph) ShowsParents() bool { return g.starts != nil }

// Parents returns a commit's parents, with None for each that the dumps lack.
func (g *Graph) Parents(commit int32) []int32 {
	if !g.ShowsParents() {
		return nil
	}
	return g.parents[g.starts[commit]:g.starts[commit+1]]
}

// FirstParent returns a commit's first parent, or None.
func (g *Graph) FirstParent(commit int32) int32 {
	if parents := g.Parents(commit); len(parents) > 0 {
		return parents[0]
	}
	return None
}

// Changes returns what a commit lists.
func (g *Graph) Changes(commit int32) []gitlog.Change { return g.Log.Changes(&g.Commits[commit]) }

// Walk yields some commits, each with its index among them.
//
// Where branches live long, parents and children lie far apart in the dump. Walk
// therefore loads a batch of commits into the cache at once, so that the caller
// need not wait for each in turn. That saves a twentieth of a run on a million commits.
func (g *Graph) Walk(commits []int32) iter.Seq2[int, int32] {
	const batchSize = 256
	return func(yield func(int, int32) bool) {
		for i, commit := range commits {
			if i%batchSize == 0 && g.ShowsParents() {
				g.prefetch(commits[i:min(i+batchSize, len(commits))])
			}
			if !yield(i, commit) {
				return
			}
		}
	}
}

// prefetch uses atomic loads, which the compiler never drops.
func (g *Graph) prefetch(commits []int32) {
	for _, commit := range commits {
		atomic.LoadInt64(&g.Commits[commit].Time)
		if parents := g.Parents(commit); len(parents) > 0 {
			atomic.LoadInt32(&parents[0])
		}
	}
	for _, commit := range commits {
		if changes := g.Changes(commit); len(changes) > 0 {
			atomic.LoadUint32((*uint32)(&changes[0]))
		}
	}
}

func (g *Graph) linkParents() {
	g.starts = make([]int32, 1, len(g.Commits)+1)
	g.parents = make([]int32, 0, len(g.Commits)*5/4)
	for i := range g.Commits {
		for _, id := range g.Log.Parents(&g.Commits[i]) {
			g.parents = append(g.parents, g.Find(id))
		}
		g.starts = append(g.starts, int32(len(g.parents)))
	}
}

func (g *Graph) hasChild() []bool {
	hasChild := make([]bool, len(g.Commits))
	for _, parent := range g.parents {
		if parent != None {
			hasChild[parent] = true
		}
	}
	return hasChild
}

// showsChildren reports whether the supposed parents are children. Nearly all of
// them are then newer than their commits. In a history too short for its dates
// to tell, the listings do: it would end, and not start, by only adding files.
func (g *Graph) showsChildren(hasChild []bool) bool {
	const enough = 1000
	var older, newer int
	var startsByAdding, endsByAdding, hasStart bool
	for commit := range int32(len(g.Commits)) {
		parent := g.FirstParent(commit)
		switch {
		case len(g.Parents(commit)) == 0:
			hasStart = true
			startsByAdding = startsByAdding || g.onlyAdds(commit)
			continue
		case parent == None:
		case g.Commits[parent].Time < g.Commits[commit].Time:
			older++
		case g.Commits[parent].Time > g.Commits[commit].Time:
			newer++
		}
		endsByAdding = endsByAdding || !hasChild[commit] && !g.Commits[commit].Empty() && g.onlyAdds(commit)
		if older > enough && newer < older {
			return false
		}
	}
	const margin = 10 // Rebases and wrong clocks date a few parents after their children.
	return newer > margin*(older+1) || hasStart && !startsByAdding && endsByAdding && older == 0
}

func (g *Graph) onlyAdds(commit int32) bool {
	return !slices.ContainsFunc(g.Changes(commit), func(c gitlog.Change) bool { return c.Kind() != gitlog.Added })
}

// findHead takes the first commit without a child. That is the first of all,
// unless a wrong clock put a parent before its child.
func (g *Graph) findHead(hasChild []bool) int32 {
	decorated := slices.IndexFunc(g.Commits, func(c gitlog.Commit) bool { return c.Head })
	if decorated >= 0 {
		return int32(decorated)
	}
	return int32(max(0, slices.Index(hasChild, false)))
}

// parentsFirst searches depth first. It ends even if a damaged dump has a cycle.
func (g *Graph) parentsFirst() []int32 {
	order := make([]int32, 0, len(g.Commits))
	entered := make([]bool, len(g.Commits))
	var stack []int32
	enter := func(commit int32) bool {
		if commit == None || entered[commit] {
			return false
		}
		entered[commit] = true
		stack = append(stack, commit)
		return true
	}
	searchFrom := func(commit int32) {
		enter(commit)
		for len(stack) > 0 {
			top := stack[len(stack)-1]
			if !slices.ContainsFunc(g.Parents(top), enter) {
				stack = stack[:len(stack)-1]
				order = append(order, top)
			}
		}
	}
	if !g.Bridged {
		searchFrom(g.Head)
	}
	for commit := range slices.Backward(g.Commits) {
		searchFrom(int32(commit))
	}
	return order
}

// Mainline returns the head's first-parent line, oldest first.
func (g *Graph) Mainline() []int32 {
	var line []int32
	for commit := g.Head; commit != None && len(line) < len(g.Commits); commit = g.FirstParent(commit) {
		line = append(line, commit)
	}
	slices.Reverse(line)
	return line
}

// Landings returns, for each commit, the one on the head's first-parent line
// that brought it in, which may be itself, or None.
func (g *Graph) Landings() []int32 {
	landings := slices.Repeat([]int32{None}, len(g.Commits))
	if !g.ShowsParents() {
		return landings
	}
	var stack []int32
	for _, landing := range g.Mainline() {
		stack = append(stack, landing)
		for len(stack) > 0 {
			commit := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if commit != None && landings[commit] == None {
				landings[commit] = landing
				stack = append(stack, g.Parents(commit)...)
			}
		}
	}
	return landings
}
