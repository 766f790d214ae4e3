// Package count finds the pairs of a history. It cuts each period's changesets
// into shards, counts a partial map of each shard for one band of files at a
// time, merges those, and applies the thresholds.
package count

import (
	"context"
	"io"
	"slices"
	"sync"

	"tandem/formats/manifest"
	"tandem/formats/table"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/work"
)

// Options says how to count.
type Options struct {
	Thresholds Thresholds
	// MaxPairs is the most work that a period may take, or 0 for no limit.
	MaxPairs int64
	// Totals asks for each file's [Totals].
	Totals bool
	// OnBand, if not nil, hears of each band that is done, and how many there are.
	OnBand func(bands int)
}

// A Counter is a history that is ready to be counted.
type Counter struct {
	History *history.History
	Periods []*Period
	// Days has the days of the periods' changesets. The pairs refer to them by index.
	Days *table.Dictionary

	opts    Options
	filters []filter
	folders func() []int32
}

// New cuts each period of a history into shards, and indexes those in parallel.
func New(ctx context.Context, h *history.History, opts Options) (*Counter, error) {
	c := &Counter{History: h, opts: opts, folders: sync.OnceValue(func() []int32 { return numberFolders(h) })}
	c.filters = c.thresholds()
	numbers := make([]int32, h.Facts().Counts.Files)
	var days [][]int32
	for _, source := range h.Periods() {
		if err := checkWork(h, source.Changesets, opts.MaxPairs); err != nil {
			return nil, err
		}
		p := newPeriod(source, len(c.Periods), numbers)
		if opts.Totals {
			p.Totals = make([]Totals, len(p.Files))
		}
		p.apart = c.apartIn(p)
		c.Periods = append(c.Periods, p)
		days = append(days, p.Changesets.Days)
	}
	c.Days = table.Index(days...)

	budget := work.From(ctx)
	var jobs []func() error
	for _, p := range c.Periods {
		p.plan = pairs.Shard(&p.Changesets, pairs.Shards(&p.Changesets, budget.Size()))
		for shard := range p.plan.Shards() {
			jobs = append(jobs, func() error {
				p.plan.Index(shard)
				return nil
			})
		}
	}
	return c, budget.Do(ctx, jobs...)
}

// A Band is the pairs of some first files of a period, in order.
type Band struct {
	Period *Period
	Pairs  *pairs.Map
}

// A Sink receives each band on the worker that counted it, at the same time as
// others. What it returns is then called in the order of the bands. The band's
// memory is reused after that.
type Sink func(Band) (inOrder func() error, err error)

// A bandJob is one band on its way from the shards to the sink.
type bandJob struct {
	period   *Period
	files    pairs.Band
	partials []pairs.Map
	spare    pairs.Map
	inOrder  func() error
}

var bandJobs = sync.Pool{New: func() any { return new(bandJob) }}

// Run counts every band. It may be called once.
func (c *Counter) Run(ctx context.Context, sink Sink) error {
	var waiting []bandJob
	for _, p := range c.Periods {
		for _, files := range p.plan.Bands(pairs.BandSize) {
			waiting = append(waiting, bandJob{period: p, files: files})
		}
	}
	bands := len(waiting)
	budget := work.From(ctx)
	return work.Stream[*bandJob]{
		Next: func() (*bandJob, error) {
			if len(waiting) == 0 {
				return nil, io.EOF
			}
			job := bandJobs.Get().(*bandJob)
			job.period = waiting[0].period
			job.files = waiting[0].files
			waiting = waiting[1:]
			return job, nil
		},
		Work: func(job *bandJob) error {
			merged, err := job.count(ctx, budget)
			if err != nil {
				return err
			}
			c.filter(job.period, merged)
			job.inOrder, err = sink(Band{Period: job.period, Pairs: merged})
			return err
		},
		Emit: func(job *bandJob) error {
			err := job.inOrder()
			job.period = nil
			job.inOrder = nil
			bandJobs.Put(job)
			if c.opts.OnBand != nil {
				c.opts.OnBand(bands)
			}
			return err
		},
		Backlog: 2,
	}.Run(ctx, budget)
}

// count has each shard give its partial map, and merges them.
func (job *bandJob) count(ctx context.Context, budget *work.Budget) (*pairs.Map, error) {
	plan := job.period.plan
	job.partials = slices.Grow(job.partials[:0], plan.Shards())[:plan.Shards()]
	err := budget.Each(ctx, plan.Shards(), func(shard int) error {
		plan.Count(&job.partials[shard], job.files, shard)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return pairs.Merge(job.partials, &job.spare, job.files), nil
}

// Counts returns the history's counts with those of its pairs, once they have been counted.
func (c *Counter) Counts() manifest.Counts {
	counts := c.History.Facts().Counts
	for _, p := range c.Periods {
		counts.Pairs += p.summary.Pairs
		counts.Periods = append(counts.Periods, p.summary)
	}
	return counts
}
