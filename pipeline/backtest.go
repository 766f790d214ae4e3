package pipeline

import (
	"cmp"
	"context"
	"sync"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/backtest"
)

// BacktestOptions say what to backtest.
type BacktestOptions struct {
	// Of the Options, a backtest uses those that say what to read and count, and
	// Workers, OnDump and OnProgress. It writes nothing.
	Options Options
	// Last is the most tests of one repository, such as [DefaultLast].
	Last int
	// Seed decides which file each test hides.
	Seed uint64
}

// DefaultLast is the default of tandem backtest --last.
const DefaultLast = backtest.DefaultLast

// A BacktestResult is the backtest of one repository.
type BacktestResult struct {
	Repo string
	// Err is the cause of a failure.
	Err error
	// Figures has those of rose, tarmaq, related and check. It is empty if the history has no tests.
	Figures []BacktestFigures
	// Tests is oldest first.
	Tests []BacktestTest
}

type (
	// BacktestFigures say how well a Method did in its Tests: Top1, Top3, Top10, MRR,
	// Caught2, Caught5 and Caught10. Those of check have Warnings too.
	BacktestFigures = backtest.Figures
	// BacktestWarnings say what check does at its MinChance: Caught, FalseAlarms,
	// AllFalseAlarms, MinChance5, and the Bands of its chances.
	BacktestWarnings = backtest.Warnings
	// A BacktestTest is one landing: its Commit and Day, the Query, the file that was
	// Hidden, and the Answers by method.
	BacktestTest = backtest.Test
)

// Backtest measures how well each method would have named a file that a change
// forgot, had it known only what landed on earlier days. It takes the inputs of
// [Run], fails as that does, and returns a result for each repository, by name.
func Backtest(ctx context.Context, inputs []string, opts BacktestOptions) ([]BacktestResult, error) {
	given := opts.Options
	if opts.Last < 1 {
		return nil, usagef("--last must be 1 or more, not %d", opts.Last)
	}
	if given.Combine != "" {
		return nil, usagef("a backtest follows one repository's landings, and cannot go with --combine")
	}
	var mu sync.Mutex
	measured := map[string]backtest.Result{}
	task := func(j *job, ctx context.Context) (Result, error) {
		result, err := j.backtest(ctx, backtest.Options{Last: opts.Last, Seed: opts.Seed})
		mu.Lock()
		defer mu.Unlock()
		measured[j.name] = result
		return Result{Repo: j.name}, err
	}
	outcomes, err := Run(ctx, inputs, Options{
		Rules: given.Rules, RulesFor: given.RulesFor,
		Clones: given.Clones, InputsFrom: given.InputsFrom, Stdin: given.Stdin, Part: given.Part,
		Workers: given.Workers, OnDump: given.OnDump, OnProgress: given.OnProgress,
		task: task,
	})
	var results []BacktestResult
	for _, outcome := range outcomes {
		m := measured[outcome.Repo]
		results = append(results, BacktestResult{Repo: outcome.Repo, Err: outcome.Err, Figures: m.Figures, Tests: m.Tests})
	}
	return results, err
}

func (j *job) backtest(ctx context.Context, opts backtest.Options) (backtest.Result, error) {
	inputs, err := j.openInputs(ctx)
	if err != nil {
		return backtest.Result{}, err
	}
	repo := inputs.members[0]
	if j.plan.rules.Files == "" {
		repo.Inputs.Listed = nil // The list beside a dump would tell which files are to survive.
	}
	replay, err := history.NewReplay(ctx, repo.Inputs, repo.Rules)
	if err := cmp.Or(inputs.cloneFailure(), err); err != nil {
		return backtest.Result{}, err
	}
	return backtest.Run(ctx, replay, opts)
}

// MeanFigures returns each method's figures as means over the repositories that
// have tests, so that each weighs the same. The counts of tests and chances are sums.
func MeanFigures(results []BacktestResult) []BacktestFigures {
	var all [][]BacktestFigures
	for _, result := range results {
		if len(result.Figures) > 0 {
			all = append(all, result.Figures)
		}
	}
	return backtest.Mean(all)
}
