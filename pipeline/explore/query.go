package explore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/outcome"
)

// A Query asks about some files of a repository.
type Query struct {
	Repo  string
	Files []string
	// Period names one of the run's periods. The default is all history, or
	// else the widest window, or else the latest of the calendar's.
	Period string
	// Top is the most partners or changesets to return, or 0 for all.
	Top int
}

// A Scope is what an answer is about.
type Scope struct {
	// Manifest tells, among other things, whether a failed run has left the answer stale.
	Manifest *manifest.Manifest
	Period   string
	// Unit is what the run counted: "commits" or "changesets".
	Unit  string
	Files []File
}

// openRepository returns the manifest of a repository that has results.
func openRepository(ctx context.Context, out, repo string) (folder, *manifest.Manifest, error) {
	f, err := openFolder(out)
	if err != nil {
		return f, nil, err
	}
	m, err := f.find(ctx, repo)
	if err != nil {
		return f, nil, err
	}
	if m.Status == manifest.Failed && len(m.Outputs) == 0 {
		return f, nil, fmt.Errorf("%s has no results, because its run failed: %s", m.Repo, m.Error)
	}
	return f, m, nil
}

// open checks a query against a folder, and returns its scope but for the files.
func (q Query) open(ctx context.Context, out string) (folder, Scope, error) {
	if err := checkTop(q.Top); err != nil {
		return folder{}, Scope{}, err
	}
	f, m, err := openRepository(ctx, out, q.Repo)
	if err != nil {
		return f, Scope{}, err
	}
	if periods := periodNames(m); q.Period != "" && !slices.Contains(periods, q.Period) {
		return f, Scope{}, outcome.Usagef("%s has no period %q (tandem run --period makes them); %s", m.Repo, q.Period, suggest(q.Period, periods))
	}
	return f, Scope{Manifest: m, Period: cmp.Or(q.Period, defaultPeriod(m).Name), Unit: settingsOf(m).unit()}, nil
}

func checkTop(top int) error {
	if top < 0 {
		return outcome.Usagef("--top must be 0 or more, not %d", top)
	}
	return nil
}

// top returns the first n items, or all of them if n is 0.
func top[T any](items []T, n int) []T {
	if n == 0 {
		return items
	}
	return items[:min(n, len(items))]
}
