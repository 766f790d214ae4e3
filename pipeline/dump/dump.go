// Package dump keeps a folder of git log dumps up to date with their clones.
//
// For each clone it writes NAME.log.zst, the history; NAME.files, the living
// files; NAME.codeowners, if the clone has a CODEOWNERS file; and
// NAME.state.json, which says how the clone fared. The commits of one clone are
// shared among the workers that are idle, and a refresh asks git only for the new
// ones. Without [Options.Fetch], it never uses a remote and never writes to a clone.
package dump

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/prune"
	"tandem/pipeline/internal/store"
	"tandem/pipeline/internal/work"
)

// DefaultFetchTimeout is the time that one clone's fetch may take by default.
const DefaultFetchTimeout = 10 * time.Minute

// Options say what to dump and where. Only Out is required.
type Options struct {
	// Out is the folder of the dumps.
	Out string
	// Ref is the branch, tag or commit to dump in every clone. Empty means HEAD.
	Ref string
	// ExactRenames finds only the renames that leave a file as it was, which
	// takes no file contents. A partial clone falls back to it by itself.
	ExactRenames bool
	// PerRepo, if set, returns the settings of one repository. It is given those
	// above, and its calls do not overlap.
	PerRepo func(repo string, defaults RepoOptions) RepoOptions
	// Fetch fetches each clone first, with the user's own git configuration.
	// HEAD then means the remote's default branch, and a branch the remote's.
	Fetch bool
	// FetchTimeout limits one clone's fetch. Zero means [DefaultFetchTimeout].
	FetchTimeout time.Duration
	// Force dumps every clone from scratch.
	Force bool
	// Prune deletes the files that Run once wrote for clones that are now gone.
	Prune bool
	// MaxPrune is the percentage of the stored repositories that may be pruned at
	// once. One always may. Nil means [DefaultMaxPrune].
	MaxPrune *float64
	// DryRun returns the results without fetching, writing or deleting anything.
	DryRun bool
	// Workers is how many git processes print commits at once, for all clones
	// together. Zero means one for each core.
	Workers int
	// OnResult hears of each result as it comes. Calls do not overlap.
	OnResult func(r Result, done, total int)
}

// RepoOptions are the fields of [Options] that can differ between repositories.
type RepoOptions struct {
	Ref          string
	ExactRenames bool
}

// A Result is the outcome for one repository.
type Result struct {
	Repo string
	// State is a pipeline.State. A failed or absent repository keeps its dump.
	State outcome.State
	// Reason says why a changed dump was written.
	Reason string
	// Commits is how many commits git was asked for.
	Commits int
	// Notes name what a changed dump lacks because the clone does.
	Notes []string
	// Err is why it failed.
	Err error
}

// Run dumps the clones at paths, each a work tree, a bare clone or a folder of
// them, and returns the results by name. A clone that fails stops no other, and
// makes the error pipeline.ErrFailed. So does a refusal to prune, which is a
// [NotPrunedError]. After a pipeline.UsageError nothing was done.
func Run(ctx context.Context, paths []string, opts Options) ([]Result, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	clones, err := Find(paths)
	if err != nil {
		return nil, err
	}
	d, err := newDumper(ctx, opts, len(clones))
	if err != nil {
		return nil, err
	}
	stored, err := d.listStored(ctx)
	if err != nil {
		return nil, err
	}
	if err := d.refreshAll(ctx, clones); err != nil {
		return d.finish(err)
	}
	return d.finish(d.settleGone(ctx, paths, clones, stored))
}

// Refresh is [Run] for some of the clones that [Find] returned. It passes over
// the dumps of all others, so none is absent or pruned.
func Refresh(ctx context.Context, clones []Clone, opts Options) ([]Result, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	d, err := newDumper(ctx, opts, len(clones))
	if err != nil {
		return nil, err
	}
	return d.finish(d.refreshAll(ctx, clones))
}

func (o Options) check() error {
	switch {
	case o.Out == "":
		return outcome.Usagef("no folder for the dumps: give --out DIR")
	case o.Workers < 0:
		return outcome.Usagef("--workers is %d, and cannot be negative", o.Workers)
	case o.FetchTimeout < 0:
		return outcome.Usagef("--fetch-timeout is %v, and cannot be negative", o.FetchTimeout)
	}
	return prune.CheckMax(o.maxPrune())
}

func (o Options) maxPrune() float64 {
	if o.MaxPrune == nil {
		return DefaultMaxPrune
	}
	return *o.MaxPrune
}

// A dumper is one call of [Run] or [Refresh].
type dumper struct {
	opts       Options
	out        store.Store
	budget     *work.Budget
	gitVersion string
	total      int

	mu      sync.Mutex
	results []Result
}

func newDumper(ctx context.Context, opts Options, total int) (*dumper, error) {
	opts.Workers = work.Cores(opts.Workers)
	opts.FetchTimeout = cmp.Or(opts.FetchTimeout, DefaultFetchTimeout)
	out, err := store.At(opts.Out)
	if err != nil {
		return nil, &outcome.UsageError{Err: err}
	}
	version, err := gitVersion(ctx)
	if err != nil {
		return nil, err
	}
	if opts.DryRun {
		out = store.DryRun(out)
	}
	if err := out.Prepare(ctx); err != nil {
		return nil, err
	}
	return &dumper{opts: opts, out: out, budget: work.NewBudget(opts.Workers), gitVersion: version, total: total}, nil
}

// refreshAll reports on each clone, and fails only if the context ends.
func (d *dumper) refreshAll(ctx context.Context, clones []Clone) error {
	var group errgroup.Group
	// A clone needs no worker while it waits for the disk or a fetch, so more than that many are under way.
	group.SetLimit(2*d.opts.Workers - 1)
	if d.opts.Fetch {
		group.SetLimit(max(d.opts.Workers, parallelFetches))
	}
	for _, clone := range clones {
		opts := RepoOptions{Ref: d.opts.Ref, ExactRenames: d.opts.ExactRenames}
		if d.opts.PerRepo != nil {
			opts = d.opts.PerRepo(clone.Name, opts)
		}
		group.Go(func() error {
			result, err := d.refresh(ctx, clone, opts)
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			d.report(clone.Name, result, err)
			return nil
		})
	}
	return group.Wait()
}

func (d *dumper) report(name string, result Result, err error) {
	if err != nil {
		result = Result{State: outcome.Failed, Err: err}
	}
	result.Repo = name
	d.mu.Lock()
	defer d.mu.Unlock()
	d.results = append(d.results, result)
	if d.opts.OnResult != nil {
		d.opts.OnResult(result, min(len(d.results), d.total), d.total)
	}
}

// finish returns the results by name, with err or else with whether any failed.
func (d *dumper) finish(err error) ([]Result, error) {
	slices.SortFunc(d.results, func(a, b Result) int { return cmp.Compare(a.Repo, b.Repo) })
	if err == nil && slices.ContainsFunc(d.results, func(r Result) bool { return r.Err != nil }) {
		err = outcome.ErrFailed
	}
	return d.results, err
}
