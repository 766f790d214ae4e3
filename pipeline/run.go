package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"tandem/pipeline/internal/store"
	"tandem/pipeline/internal/work"
)

// A run is what the repositories of one call share.
type run struct {
	opts     Options
	part     part
	today    time.Time
	lists    *listCache
	shared   *plan       // Of every repository, unless Options.RulesFor is set.
	out      store.Store // It is nil without Options.Out.
	reporter *reporter
	// folders are the local ones among the inputs, of dumps or of clones.
	folders []string
	// brokenLinks are in the input folders, and may stand for folders of dumps.
	brokenLinks []string
	// temporary is the folder of the dumps under Options.Clones.
	temporary string
	// cloneHint, if not empty, says that an input folder may have been meant as a clone.
	cloneHint string
}

// Run counts the pairs of each input, which is a dump, a folder of dumps,
// NAME=PATH, or "-" for [Options.Stdin]. With [Options.Clones] it is a clone or
// a folder of them. Run returns a result for each repository, by name.
//
// One repository's failure does not stop the others; the error then matches
// [ErrFailed]. A [UsageError] means that nothing was done.
func Run(ctx context.Context, inputs []string, opts Options) ([]Result, error) {
	if err := opts.check(); err != nil {
		return nil, &UsageError{Err: err}
	}
	if opts.Clones {
		return runOnClones(ctx, inputs, opts)
	}
	return newRun(opts).execute(ctx, inputs)
}

func (r *run) execute(ctx context.Context, inputs []string) ([]Result, error) {
	jobs, err := r.makeJobs(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if err := r.openOut(ctx); err != nil {
		return nil, err
	}
	stored, err := r.listStored(ctx)
	if err != nil {
		return nil, err
	}
	err = r.schedule(ctx, jobs)
	if err == nil {
		err = r.settleAbsent(ctx, stored, jobs)
	}
	results := r.reporter.results
	slices.SortFunc(results, func(a, b Result) int { return strings.Compare(a.Repo, b.Repo) })
	return results, cmp.Or(err, failures(results))
}

func newRun(opts Options) *run {
	r := &run{opts: opts, today: time.Now(), lists: &listCache{stdin: opts.Stdin}, reporter: newReporter(opts)}
	r.part, _ = parsePart(opts.Part) // It has been checked.
	if opts.Today != "" {
		r.today, _ = time.Parse(time.DateOnly, opts.Today) // So has this.
	}
	if opts.Records != nil {
		r.opts.Records = r.reporter.record
	}
	return r
}

// makeJobs returns a job for each repository among the inputs, or the one that combines them.
func (r *run) makeJobs(ctx context.Context, inputs []string) ([]*job, error) {
	if err := r.planShared(ctx); err != nil {
		return nil, err
	}
	repos, err := r.findRepositories(ctx, inputs)
	if err != nil {
		return nil, err
	}
	return r.planJobs(ctx, repos)
}

func (r *run) openOut(ctx context.Context) (err error) {
	if r.opts.Out == "" {
		return nil
	}
	r.out, err = store.At(r.opts.Out)
	if err != nil {
		return usagef("--out: %w", err)
	}
	if r.opts.DryRun {
		r.out = store.DryRun(r.out)
	}
	if err := r.out.Prepare(ctx); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return nil
}

// schedule starts the largest jobs first, so that the small ones fill the gaps.
func (r *run) schedule(ctx context.Context, jobs []*job) error {
	budget := work.NewBudget(work.Cores(r.opts.Workers))
	ctx = work.With(ctx, budget)
	// Memory follows the text that is being worked on, so that is what waits its
	// turn. Workers that it leaves idle help with the jobs that have started.
	const textAtOnce = 512 << 20
	memory := semaphore.NewWeighted(textAtOnce)
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(b.textSize, a.textSize) })
	r.reporter.start()
	var running sync.WaitGroup
	for _, j := range jobs {
		weight := min(j.textSize, textAtOnce)
		if memory.Acquire(ctx, weight) != nil || budget.Acquire(ctx) != nil {
			break
		}
		running.Go(func() {
			defer budget.Release()
			defer memory.Release(weight)
			result := j.execute(ctx)
			if result.State != Failed || ctx.Err() == nil {
				r.reporter.report(result)
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

func failures(results []Result) error {
	errs := []error{ErrFailed}
	for _, result := range results {
		if result.Err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", result.Repo, result.Err))
		}
	}
	if len(errs) == 1 {
		return nil
	}
	return errors.Join(errs...)
}
