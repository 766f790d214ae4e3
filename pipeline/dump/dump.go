// Package dump keeps a folder of git log dumps up to date with their clones.
//
// For each clone it writes NAME.log.zst, the history, and NAME.files, the
// living files. A refresh asks git only for the new commits, and gives the very
// text that a dump from scratch would. It never fetches, and never writes to a clone.
package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/store"
)

// Options say what to dump and where. Only Out is required.
type Options struct {
	// Out is the folder of the dumps.
	Out string
	// Ref is the branch, tag or commit to dump in every clone. Empty means HEAD.
	Ref string
	// ExactRenames finds only the renames that leave a file as it was, which
	// takes no file contents and so works in a blobless clone.
	ExactRenames bool
	// PerRepo, if set, returns the settings of one repository. It is given those
	// above, and is called once for each clone before any is dumped.
	PerRepo func(repo string, defaults RepoOptions) RepoOptions
	// Force dumps every clone from scratch.
	Force bool
	// Prune deletes the dumps that Run once wrote for clones that are now gone.
	Prune bool
	// Workers is how many clones are dumped at once. Zero means one a core.
	Workers int
	// OnResult hears of each result as it comes. Calls do not overlap.
	OnResult func(r Result, done, total int)
}

// RepoOptions are the fields of [Options] that can differ between repositories.
type RepoOptions struct {
	Ref          string
	ExactRenames bool
}

// Run dumps the clones at paths, each a work tree, a bare clone or a folder of
// them, and returns the results by name. A clone that fails stops no other, and
// makes the error [pipeline.ErrFailed]. After a [pipeline.UsageError] nothing was done.
func Run(ctx context.Context, paths []string, opts Options) ([]Result, error) {
	clones, err := find(paths)
	if err = cmp.Or(opts.check(), err); err != nil {
		return nil, &outcome.UsageError{Err: err}
	}
	d := &dumper{Options: opts, total: len(clones)}
	if d.gitVersion, err = gitVersion(ctx); err != nil {
		return nil, err
	}
	if d.out, err = store.At(opts.Out); err != nil {
		return nil, &outcome.UsageError{Err: err}
	}
	if err := d.out.Prepare(ctx); err != nil {
		return nil, err
	}

	for i, c := range clones {
		clones[i].options = RepoOptions{Ref: opts.Ref, ExactRenames: opts.ExactRenames}
		if opts.PerRepo != nil {
			clones[i].options = opts.PerRepo(c.name, clones[i].options)
		}
	}

	var g errgroup.Group
	g.SetLimit(cmp.Or(opts.Workers, runtime.GOMAXPROCS(0)))
	for _, c := range clones {
		g.Go(func() error {
			r, err := d.refresh(ctx, c)
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			d.report(c.name, r, err)
			return nil
		})
	}
	if err = g.Wait(); err == nil {
		err = d.sweep(ctx, clones)
	}
	if err == nil && slices.ContainsFunc(d.results, func(r Result) bool { return r.Err != nil }) {
		err = outcome.ErrFailed
	}
	slices.SortFunc(d.results, func(a, b Result) int { return cmp.Compare(a.Repo, b.Repo) })
	return d.results, err
}

func (o Options) check() error {
	switch {
	case o.Out == "":
		return errors.New("no folder for the dumps: give --out DIR")
	case o.Workers < 0:
		return fmt.Errorf("--workers is %d, and cannot be negative", o.Workers)
	}
	return nil
}

// A dumper is one call of [Run].
type dumper struct {
	Options
	out        store.Store
	gitVersion string
	total      int

	mu      sync.Mutex
	results []Result
}

func (d *dumper) report(name string, r Result, err error) {
	if err != nil {
		r = Result{State: outcome.Failed, Err: err}
	}
	r.Repo = name
	d.mu.Lock()
	defer d.mu.Unlock()
	d.results = append(d.results, r)
	if d.OnResult != nil {
		d.OnResult(r, min(len(d.results), d.total), d.total)
	}
}
