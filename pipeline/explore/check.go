package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/predict"
)

// DefaultMinChance is the percentage from which tandem check names a file.
const DefaultMinChance = 100 * predict.DefaultMinChance

// A Change is the files that a commit or a pull request changes.
type Change struct {
	Repo  string
	Files []string
	// MinChance is the least percentage to warn of, such as [DefaultMinChance].
	// With 0, every file that was considered is returned.
	MinChance float64
	// Top is the most warnings to return, or 0 for all.
	Top int
}

// A Verdict is what [Check] found.
type Verdict struct {
	// Manifest tells, among other things, whether a failed run has left the verdict stale.
	Manifest *manifest.Manifest
	// Known is how many of the change's files are in the history. New has the
	// others, which the change is taken to add. The files that the run's --include
	// and --exclude leave out are in neither.
	Known int
	New   []string
	// Warnings is likeliest first. It is empty for most complete changes.
	Warnings []Warning

	history *history.History
}

// A Warning is a file that a change may have forgotten.
type Warning struct {
	Partner string
	// Chance is from 0 to 1.
	Chance float64
	// Evidence is a fact about the partner, such as "changed in 9 of the last 10
	// commits to". File, one of the change's, ends that sentence unless it is empty.
	Evidence, File string
}

// Check names the files that a change probably forgot, from the history in the
// output folder out. It never names a file that has been deleted.
func Check(ctx context.Context, out string, change Change) (*Verdict, error) {
	if err := checkTop(change.Top); err != nil {
		return nil, err
	}
	if isPercentage := 0 <= change.MinChance && change.MinChance <= 100; !isPercentage {
		return nil, outcome.Usagef("--min-chance must be from 0 to 100, not %g", change.MinChance)
	}
	f, m, err := openRepository(ctx, out, change.Repo)
	if err != nil {
		return nil, err
	}
	h, err := f.history(ctx, m)
	if err != nil {
		return nil, err
	}
	predictor, err := predict.New(ctx, h, new(predict.Vocabulary))
	if err != nil {
		return nil, err
	}
	paths, err := countedPaths(predictor, settingsOf(m), change.Files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Repo, err)
	}
	q := predictor.Query(paths)
	v := &Verdict{Manifest: m, Known: len(q.Known), New: q.New, history: h}
	for _, s := range top(predictor.Check(q), change.Top) {
		if 100*s.Score < change.MinChance {
			break
		}
		evidence := predictor.Explain(q, s.File, settingsOf(m).unit())
		v.Warnings = append(v.Warnings, Warning{Partner: h.File(s.File), Chance: s.Score, Evidence: evidence.Text, File: evidence.Path})
	}
	return v, nil
}

// Unknown returns the new files with the living ones that each may be a misspelling of.
// That takes a pass over every name.
func (v *Verdict) Unknown() []File {
	if len(v.New) == 0 {
		return nil
	}
	living := newCatalog()
	for file, name := range v.history.Files() {
		if !v.history.Deleted(int32(file)) {
			living.commits[name] = 0
		}
	}
	return living.resolve(v.New)
}

// countedPaths returns the given files as the run would have counted them.
func countedPaths(predictor *predict.Predictor, s settings, given []string) ([]string, error) {
	include, includeErr := history.ParseGlobs(s.Include)
	exclude, excludeErr := history.ParseGlobs(s.Exclude)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return nil, err
	}
	includes := include.Matcher()
	excludes := exclude.Matcher()
	isKnown := func(name string) bool {
		_, known := predictor.Find(name)
		return known
	}
	var paths []string
	for _, name := range given {
		names := spellings(name)
		if i := slices.IndexFunc(names, isKnown); i >= 0 {
			paths = append(paths, names[i])
			continue
		}
		path := gitlog.FromPrintable(names[len(names)-1])
		if len(s.Include) > 0 && !includes(path) || excludes(path) {
			continue
		}
		if s.GroupDepth > 0 {
			path = history.Folders(path, s.GroupDepth)
		}
		paths = append(paths, gitlog.Printable(path))
	}
	return paths, nil
}
