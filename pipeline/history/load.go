package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/graph"
	"tandem/pipeline/internal/identity"
	"tandem/pipeline/internal/read"
	"tandem/pipeline/internal/work"
)

// Load reads a repository's dumps and applies the rules. It uses every core.
func Load(ctx context.Context, in Inputs, rules Rules) (*History, error) {
	compiled, err := rules.compile(in.Today)
	if err != nil {
		return nil, err
	}
	h, err := loadCommits(ctx, in, compiled)
	if err != nil {
		return nil, err
	}
	return h.reshape(compiled), context.Cause(ctx)
}

// loadCommits applies the rules that belong to one repository. In the result,
// each commit is a changeset, and the files are in no order.
func loadCommits(ctx context.Context, in Inputs, rules *compiledRules) (*History, error) {
	source, err := readSource(ctx, in, rules)
	if err != nil {
		return nil, err
	}
	files, err := follow(source, in, rules)
	if err != nil {
		return nil, err
	}
	h := selectCommits(source, files, in, rules)
	h.facts.Patterns = checkPatterns(source, files, in, rules)
	h.facts.Hints = append(h.facts.Hints, bracketHints(source.graph, rules)...)
	return h, nil
}

// reshape applies the rules that may span repositories, and finishes the history.
func (h *History) reshape(rules *compiledRules) *History {
	if rules.joinedBy() != byCommit {
		h = h.joined(rules.joinedBy(), rules.MaxFiles)
	}
	component := rules.componentOf(h.groups)
	if component != nil {
		h = h.grouped(component)
	}
	if rules.Style != Sokrates { // Its totals and its order come from all history.
		h = h.within(rules.spans, rules.windowEnd)
	}
	return h.finished(rules.spans, rules.windowEnd)
}

// A source is a repository's commits as its dumps show them.
type source struct {
	graph       *graph.Graph
	dumpCommits []int
	// strayRoots is how many histories were merged in with no sign of a folder.
	strayRoots int
	groups     pathGroups
}

func readSource(ctx context.Context, in Inputs, rules *compiledRules) (*source, error) {
	opts := rules.read
	// A commit that is too large stays so, unless some of its paths are unwanted
	// or another dump's renames make one file of several. Not naming the rest of
	// its paths saves a tenth of the time on histories with vendored code. But a
	// line of the groups might match only those.
	if !rules.filtersFiles(in) && in.Groups == nil && len(in.Dumps) == 1 {
		opts.Parse.MostPaths = rules.MaxFiles
	}
	log := new(read.Log)
	for _, dump := range in.Dumps {
		if err := readDump(ctx, log, dump, opts); err != nil {
			return nil, err
		}
	}
	if err := checkNeeds(log, in, rules); err != nil {
		return nil, err
	}
	s := new(source)
	for _, dump := range log.Dumps {
		s.dumpCommits = append(s.dumpCommits, dump.To-dump.From)
	}
	var err error
	s.graph, err = graph.New(log)
	if err != nil {
		return nil, err
	}
	if !rules.NoFollow {
		s.strayRoots = identity.MoveImports(s.graph)
	}
	s.groups, err = findGroups(ctx, in.Groups, rules.folder, &log.Paths)
	return s, err
}

func readDump(ctx context.Context, log *read.Log, dump Dump, opts read.Options) error {
	text, err := dump.Open()
	if err == nil {
		defer text.Close()
		err = log.Read(ctx, dump.Name, text, dump.Size, opts, work.From(ctx))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // It would name the dump a second time.
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dump.Name, err)
	}
	return nil
}

// A fileMap says which file each change is to. A file's number is that of its last path.
type fileMap struct {
	// tracker is nil if every change is to the file of its own path.
	tracker *identity.Tracker
	names   identity.Names
	// wanted says of each file whether the rules on files keep it. It is nil if they keep all.
	wanted []bool
}

// of returns the file of the i-th change of a commit.
func (m *fileMap) of(commit int32, i int, change gitlog.Change) int32 {
	if m.tracker == nil {
		return change.Path()
	}
	return m.names.Paths[m.tracker.Entry(commit, i, change)]
}

func (m *fileMap) wants(file int32) bool { return m.wanted == nil || m.wanted[file] }

// follow finds the file behind each change, and the files that the rules keep.
func follow(src *source, in Inputs, rules *compiledRules) (*fileMap, error) {
	g := src.graph
	paths := &g.Log.Paths
	listed, err := findListed(in.Listed, paths)
	if err != nil {
		return nil, err
	}
	if in.ListedMustMatch && len(listed) > 0 && !slices.Contains(listed, true) {
		return nil, errors.New("the --files list names no file of the history; use --force if that is right")
	}
	m := &fileMap{wanted: rules.wantedFiles(src, in, listed)}
	if !g.Fields.Has(gitlog.HasStatus) && !g.Fields.Has(gitlog.HasRenames) {
		return m, nil
	}
	// Files have the names that they had on the last day, but a list has today's.
	until := rules.lastDay
	listing := identity.Listing{Has: listed}
	if listed != nil || !g.Fields.Has(gitlog.HasDate) {
		until = latest
	}
	if in.Living != nil && until == latest {
		listing = identity.Listing{Has: findExactly(in.Living, paths), Complete: true}
	}
	m.tracker, m.names = identity.Follow(g, int32(until), listing)
	if rules.NoFollow {
		m.tracker = nil
		m.names = identity.Names{Exists: m.names.Exists}
	}
	return m, nil
}
