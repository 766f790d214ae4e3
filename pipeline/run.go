package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"tandem/formats/arrow"
	"tandem/pipeline/internal/store"
	"tandem/pipeline/internal/work"
)

// A run is what the repositories of one call share.
type run struct {
	*config
	lists  *sharedLists
	out    store.Store // nil without Out.
	budget *work.Budget

	mu          sync.Mutex // Guards what follows, and keeps callbacks from overlapping.
	results     []Result
	done, total int64
}

// Run counts the pairs of each input, which is a dump, a folder of dumps,
// NAME=PATH, or "-" for [Options.Stdin]. It returns a result for each
// repository, by name.
//
// One repository's failure does not stop the others; the error then matches
// [ErrFailed]. A [UsageError] means that nothing was done.
func Run(ctx context.Context, inputs []string, opts Options) ([]Result, error) {
	c, err := newConfig(opts)
	if err != nil {
		return nil, err
	}
	r := &run{config: c, budget: work.NewBudget(cmp.Or(c.Workers, runtime.GOMAXPROCS(0)))}
	jobs, err := r.prepare(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if err = r.schedule(ctx, jobs); err == nil && r.out != nil && (r.Prune || r.ListAbsent) {
		err = r.visitOthers(ctx, jobs)
	}
	slices.SortFunc(r.results, func(a, b Result) int { return strings.Compare(a.Repo, b.Repo) })
	return r.results, cmp.Or(err, failures(r.results))
}

func (r *run) prepare(ctx context.Context, inputs []string) (jobs []*job, err error) {
	repos, err := r.findRepositories(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if r.lists, err = r.readSharedLists(ctx); err != nil {
		return nil, err
	}
	if r.Combine != "" {
		if len(repos) < 2 {
			return nil, usagef("--combine needs at least two repositories")
		}
		jobs = []*job{r.newJob(r.Combine, repos)}
	} else {
		for i, repo := range repos {
			jobs = append(jobs, r.newJob(repo.name, repos[i:i+1]))
		}
	}
	if r.Records != nil {
		r.write.Records = func(record arrow.Record) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			return r.Records(record)
		}
	}
	if r.Out == "" {
		return jobs, nil
	}
	if r.out, err = store.At(r.Out); err != nil {
		return nil, usagef("--out: %w", err)
	}
	if err := r.out.Prepare(ctx); err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	return jobs, nil
}

// schedule starts the largest jobs first, so that the small ones fill the gaps.
func (r *run) schedule(ctx context.Context, jobs []*job) error {
	// Memory follows the text that is being worked on, so that is what waits its
	// turn. Workers that it leaves idle help with the jobs that have started.
	const textAtOnce = 512 << 20
	memory := semaphore.NewWeighted(textAtOnce)
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(b.text, a.text) })
	if r.OnProgress != nil {
		r.OnProgress(0, r.total)
	}
	var running sync.WaitGroup
	for _, j := range jobs {
		weight := min(j.text, textAtOnce)
		if memory.Acquire(ctx, weight) != nil || r.budget.Acquire(ctx) != nil {
			break
		}
		running.Go(func() {
			defer r.budget.Release()
			defer memory.Release(weight)
			if result := j.execute(ctx); result.State != Failed || ctx.Err() == nil {
				r.report(result)
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

func (r *run) report(result Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.results = append(r.results, result); r.OnResult != nil {
		r.OnResult(result)
	}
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
