package explore

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"tandem/formats/html"
	"tandem/formats/manifest"
)

// ReportOptions says what goes into a report, and where it goes.
type ReportOptions struct {
	// Page is the file to write, local or s3://, if its name ends in .html.
	// Otherwise it is a folder, which gets an index and a page for each repository.
	Page string
	// Repos names the repositories to show. The default is all.
	Repos []string
	// Top is how many pairs to hold of each period, for a repository whose
	// history was not stored. With 0, the page holds as many as keep it small.
	Top int
	// Progress, if set, is told how many repositories are done. Its calls do not overlap.
	Progress func(done, total int)
}

// A ReportResult says what a written report shows.
type ReportResult struct {
	Repos    int
	Findings int
	// WithoutHistory counts the repositories of which it shows only pairs and files.
	WithoutHistory int
	// Unreadable has an error for each repository that the page lists without its results.
	Unreadable []error
}

// Report writes a report about the output folder out. One damaged repository
// does not stop it, but if none can be read it fails and leaves any earlier report.
func Report(ctx context.Context, out string, opts ReportOptions) (*ReportResult, error) {
	if err := checkTop(opts.Top); err != nil {
		return nil, err
	}
	site, err := openSite(ctx, opts.Page)
	if err != nil {
		return nil, err
	}
	f, err := openFolder(out)
	if err != nil {
		return nil, err
	}
	keys, err := f.choose(ctx, opts.Repos)
	if err != nil {
		return nil, err
	}

	r := &reporter{from: f, to: site, opts: opts, keys: keys}
	if err := r.readAll(ctx); err != nil {
		return nil, err
	}
	if len(r.result.Unreadable) == len(keys) {
		return nil, fmt.Errorf("no repository in %s can be read:\n%w", out, errors.Join(top(r.result.Unreadable, 5)...))
	}
	if err := r.finish(ctx); err != nil {
		return nil, err
	}
	return &r.result, nil
}

// choose returns the keys of the named repositories, or of all.
func (f folder) choose(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return f.keys(ctx)
	}
	var keys []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if _, err := f.find(ctx, name); err != nil {
			return nil, err
		}
		keys = append(keys, manifest.Key(name))
	}
	return keys, nil
}

// A reporter makes one report.
type reporter struct {
	from folder
	to   site
	opts ReportOptions
	keys []string

	// repos has an entry for each key.
	repos []html.Repo

	mu     sync.Mutex // It guards result, and the calls of Progress.
	result ReportResult
}

// readAll reads the repositories in parallel. On a split site it writes each
// one's page at once, so that memory does not grow with their number.
func (r *reporter) readAll(ctx context.Context) error {
	sharing := len(r.keys)
	if r.to.split {
		sharing = 1
	}
	r.repos = make([]html.Repo, len(r.keys))
	problems := make([]error, len(r.keys))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(2 * runtime.GOMAXPROCS(0)) // Some will be waiting for the store.
	for i, key := range r.keys {
		g.Go(func() (err error) {
			if ctx.Err() == nil {
				r.repos[i], problems[i] = r.from.pageRepo(ctx, key, r.opts.Top, sharing)
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			r.count(r.repos[i])
			if problems[i] == nil {
				r.repos[i], err = r.to.moveOut(ctx, key, r.repos[i])
			}
			return err
		})
	}
	err := g.Wait()
	r.result.Unreadable = slices.DeleteFunc(problems, func(err error) bool { return err == nil })
	return err
}

func (r *reporter) count(repo html.Repo) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Repos++
	if repo.Findings != nil {
		r.result.Findings += *repo.Findings
	} else if repo.Detail != nil {
		r.result.WithoutHistory++
	}
	if r.opts.Progress != nil {
		r.opts.Progress(r.result.Repos, len(r.keys))
	}
}

// finish writes the index, and first the pages of the unreadable repositories,
// which had to wait until it was known that some others can be read.
func (r *reporter) finish(ctx context.Context) (err error) {
	for i, repo := range r.repos {
		if repo.Status == html.Unreadable {
			r.repos[i], err = r.to.moveOut(ctx, r.keys[i], repo)
		}
		if err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.repos, func(a, b html.Repo) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return r.to.finish(ctx, r.repos)
}
