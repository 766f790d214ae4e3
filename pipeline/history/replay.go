package history

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/graph"
	"tandem/pipeline/internal/identity"
)

// A Replay gives a repository's history as it stood after any of its landings.
// That is the history which [Load] would have made of a dump taken then: it
// knows nothing of later commits, of later renames, or of branches that were yet
// to be merged. Any number of goroutines may use a Replay.
type Replay struct {
	source *source
	inputs Inputs
	rules  *compiledRules
	wanted []bool // By path, as in fileMap.

	landings []Landing
	ends     []int // Where each landing's commits end in the graph's order.
}

// A Landing is a commit on the head's first-parent line, with all the commits
// that it brought in. Where the dumps cannot show that, each commit is a landing.
type Landing struct {
	ID  string
	Day Day
	// Paths has what its commits changed, under the names of the time, in order.
	// The rules on commits and files apply, but not the limit on their size.
	Paths []string
}

// NewReplay reads a repository's dumps, which must show dates. It does not use
// [Inputs.Living], which tells of the present.
func NewReplay(ctx context.Context, in Inputs, rules Rules) (*Replay, error) {
	compiled, err := rules.compile(in.Today)
	if err != nil {
		return nil, err
	}
	// With a list of the living, every style takes the commits by ancestry and not as
	// the dump has them. Nothing here reads the list.
	in.Living = []string{}
	unlimited := *compiled // A landing lists all the paths of a commit that is too large to count.
	unlimited.MaxFiles = 0
	src, err := readSource(ctx, in, &unlimited)
	if err != nil {
		return nil, err
	}
	g := src.graph
	if !g.Fields.Has(gitlog.HasDate) {
		return nil, errors.New("a backtest needs each commit's date, which this dump does not show; " + gitlog.Remake)
	}
	sortPaths(g)
	listed, err := findListed(in.Listed, &g.Log.Paths)
	if err != nil {
		return nil, err
	}
	// Every history of the replay shares the log's ids, and must find there all the texts that it would add.
	newDescriber(&g.Log.IDs, g, compiled)

	r := &Replay{source: src, inputs: in, rules: compiled, wanted: compiled.wantedFiles(src, in, listed)}
	r.findLandings()
	return r, context.Cause(ctx)
}

// sortPaths numbers a graph's paths in the order of their names. Each history then
// finds its files and renames sorted already, which saves a sixth of a backtest.
func sortPaths(g *graph.Graph) {
	old := g.Log.Paths
	order := make([]int32, old.Len())
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return strings.Compare(old.At(a), old.At(b)) })
	g.Log.Paths = gitlog.Names{}
	numbers := make([]int32, len(order))
	for _, path := range order {
		numbers[path], _ = g.Log.Paths.Add(old.At(path))
	}
	for commit := range int32(len(g.Commits)) {
		changes := g.Changes(commit)
		for i, c := range changes {
			changes[i] = gitlog.NewChange(numbers[c.Path()], c.Kind())
		}
	}
}

// findLandings cuts the graph's order, in which a landing follows the commits
// that it brought in.
func (r *Replay) findLandings() {
	g := r.source.graph
	s := newSelector(g, r.inputs, r.rules)
	files := &fileMap{wanted: r.wanted}
	component := r.rules.componentOf(r.source.groups)
	b := newBuilder(g.Log.Paths.Len(), 0, 0)
	var left manifest.LeftOut
	landingOf := g.Landings()
	for i, number := range g.Order {
		commit := &g.Commits[number]
		if s.reasonAgainst(commit, &left) == nil {
			s.addChanges(b, number, files, &left)
		}
		if !g.Bridged && landingOf[number] != number {
			continue
		}
		landing := Landing{Day: Day(commit.Day()), Paths: pathsOf(b.changes, g, component)}
		if commit.ID != gitlog.NoID {
			landing.ID = g.Log.IDs.At(commit.ID)
		}
		b.drop()
		if r.rules.firstDay <= landing.Day && landing.Day <= r.rules.lastDay {
			r.landings = append(r.landings, landing)
			r.ends = append(r.ends, i+1)
		}
	}
}

// pathsOf returns the paths of some changes, or their components if component is not nil.
func pathsOf(changes []change, g *graph.Graph, component func(path string) string) []string {
	var paths []string
	for _, c := range changes {
		path := g.Log.Paths.At(c.file)
		if component != nil {
			path = component(path)
		}
		if path != "" {
			paths = append(paths, gitlog.Printable(path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Len returns the number of landings from [Rules.Since] to [Rules.AsOf].
func (r *Replay) Len() int { return len(r.landings) }

// Landing returns the i-th landing, counted from the oldest. The caller must not change its paths.
func (r *Replay) Landing(i int) Landing { return r.landings[i] }

// After yields the history after each of some landings, the oldest first, with
// the landing's index. A period such as 30d counts back from the landing's day.
// Each history takes time in step with its size.
func (r *Replay) After(landings []int) iter.Seq2[int, *History] {
	return func(yield func(int, *History) bool) {
		g := r.source.graph
		tracker := identity.NewTracker(g, int32(r.rules.lastDay))
		for _, i := range slices.Compact(slices.Sorted(slices.Values(landings))) {
			then := *g
			then.Order = g.Order[:r.ends[i]]
			then.Head = then.Order[len(then.Order)-1]
			tracker.ReplayThrough(then.Head)
			if !yield(i, r.historyOf(&then, tracker, r.landings[i].Day)) {
				return
			}
		}
	}
}

// historyOf runs the stages of Load that come after the tracker's.
func (r *Replay) historyOf(g *graph.Graph, tracker *identity.Tracker, day Day) *History {
	rules := *r.rules
	rules.windowEnd = day
	files := &fileMap{tracker: tracker, names: tracker.Names(), wanted: r.wanted}
	slices.SortFunc(files.names.Renames, func(a, b identity.Rename) int {
		return cmp.Or(cmp.Compare(a.Old, b.Old), cmp.Compare(a.File, b.File), cmp.Compare(b.Day, a.Day))
	})
	if rules.NoFollow {
		files = &fileMap{names: identity.Names{Exists: files.names.Exists}, wanted: r.wanted}
	}
	src := *r.source
	src.graph = g
	return selectCommits(&src, files, r.inputs, &rules).reshape(&rules)
}
