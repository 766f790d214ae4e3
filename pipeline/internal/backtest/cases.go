// Package backtest replays a history as a nightly job and a check of each pull
// request would have met it, and measures how well each method predicts.
//
// A test is a landing of at most 30 files, of which two or more were known the
// night before. One of those is hidden, and each method must name it from the
// rest. Each is also asked about the whole landing, where any warning is a false
// alarm. The tests are the last such landings of the history's later half.
//
// The landings among them with fewer known files are asked about as well.
// Without those, a query of one file would always lack another, and a method
// could catch many files at no cost by warning of every change to a single file.
package backtest

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/predict"
	"tandem/pipeline/internal/work"
)

// Options choose the tests.
type Options struct {
	// Last is the most tests of one repository.
	Last int
	// Seed decides which file each test hides.
	Seed uint64
}

// DefaultLast is the default of [Options.Last].
const DefaultLast = 700

// largestTest leaves out the sweeping changes, in which nobody would miss a file.
const largestTest = 30

// A Case is a landing with what was known the night before.
type Case struct {
	Landing   history.Landing
	History   *history.History
	Predictor *predict.Predictor
	// Whole is the query of all the landing's files.
	Whole predict.Query
	// Partial is Whole without the file Hidden. Neither is set if no file is known.
	Partial predict.Query
	Hidden  int32
}

// IsTest is false for a landing with under two known files.
func (c *Case) IsTest() bool { return len(c.Whole.Known) > 1 }

// Map returns what use makes of each case, oldest first. Calls of use may overlap,
// and a case is valid only during its call.
func Map[T any](ctx context.Context, replay *history.Replay, opts Options, use func(*Case) T) ([]T, error) {
	// Only the history of its day says whether a landing is a test. So each round
	// goes back just far enough to find the missing tests if all its landings qualify.
	var all []T
	missing := opts.Last
	for to := replay.Len(); missing > 0 && to > replay.Len()/2; {
		var round []int
		for candidates := 0; candidates < missing && to > replay.Len()/2; {
			to--
			size := len(replay.Landing(to).Paths)
			if size > largestTest || size == 0 {
				continue
			}
			round = append(round, to)
			if size > 1 {
				candidates++
			}
		}
		slices.Reverse(round)
		results, tests, err := mapRound(ctx, replay, round, opts.Seed, use)
		if err != nil {
			return nil, err
		}
		all = append(results, all...)
		missing -= tests
	}
	return all, nil
}

// mapRound shares some landings among the idle workers, in runs of neighbours.
func mapRound[T any](ctx context.Context, replay *history.Replay, landings []int, seed uint64, use func(*Case) T) (results []T, tests int, err error) {
	// Each run has to replay the history up to its start, so runs are as long as keeps every worker busy.
	const shortestRun, longestRun = 50, 250
	budget := work.From(ctx)
	runLength := min(max(1+len(landings)/budget.Size(), shortestRun), longestRun)
	runs := slices.Collect(slices.Chunk(landings, runLength))
	made := make([]*T, replay.Len())
	counts := make([]int, len(runs))
	err = budget.Each(ctx, len(runs), func(run int) error {
		return makeCases(ctx, replay, runs[run], seed, func(landing int, c *Case) {
			made[landing] = new(use(c))
			if c.IsTest() {
				counts[run]++
			}
		})
	})
	for _, landing := range landings {
		if made[landing] != nil {
			results = append(results, *made[landing])
		}
	}
	for _, count := range counts {
		tests += count
	}
	return results, tests, err
}

// makeCases calls use for those of some landings that have a day before them.
func makeCases(ctx context.Context, replay *history.Replay, landings []int, seed uint64, use func(landing int, c *Case)) error {
	byCutoff := map[int][]int{}
	var cutoffs []int
	for _, landing := range landings {
		if cutoff := cutoffOf(replay, landing); cutoff >= 0 {
			byCutoff[cutoff] = append(byCutoff[cutoff], landing)
			cutoffs = append(cutoffs, cutoff)
		}
	}
	vocabulary := new(predict.Vocabulary)
	for cutoff, h := range replay.After(cutoffs) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		predictor, err := predict.New(ctx, h, vocabulary)
		if err != nil {
			return err
		}
		for _, landing := range byCutoff[cutoff] {
			c := &Case{Landing: replay.Landing(landing), History: h, Predictor: predictor}
			c.Whole = predictor.Query(c.Landing.Paths)
			if len(c.Whole.Known) > 0 {
				c.hide(seed, landing)
			}
			use(landing, c)
		}
	}
	return nil
}

// cutoffOf returns the last landing that a test of one may know: the last of an
// earlier day. It returns -1 if there is none.
func cutoffOf(replay *history.Replay, landing int) int {
	cutoff := landing - 1
	for cutoff >= 0 && replay.Landing(cutoff).Day >= replay.Landing(landing).Day {
		cutoff--
	}
	return cutoff
}

// hide chooses by the seed and the landing's place, so that no other test sways the choice.
func (c *Case) hide(seed uint64, landing int) {
	known := c.Whole.Known
	i := int(xxh3.HashString(fmt.Sprint(seed, landing)) % uint64(len(known)))
	c.Hidden = known[i]
	c.Partial = predict.Query{Known: slices.Concat(known[:i], known[i+1:]), New: c.Whole.New}
}
