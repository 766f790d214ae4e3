package pipeline

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/work"
	"tandem/pipeline/internal/write"
)

// A task is one partial map of one band of one period.
type task struct {
	period int
	band   pairs.Band
	part   int
	*bandMemory
}

// bandMemory is what the tasks of a band share.
type bandMemory struct {
	partials []pairs.Map
	missing  atomic.Int32 // How many of those are not yet counted.
	spare    pairs.Map
	encoded  write.Band
}

var bandMemories = sync.Pool{New: func() any { return new(bandMemory) }}

// streamBands counts, merges and encodes bands in parallel, and writes them in order.
func (j *job) streamBands(ctx context.Context, plans []*pairs.Plan, w *write.Writer) error {
	var tasks []task
	for period, plan := range plans {
		for _, band := range plan.Bands() {
			for part := range band.Parts {
				tasks = append(tasks, task{period: period, band: band, part: part})
			}
		}
	}
	share := j.size / int64(max(1, len(tasks)))
	var memory *bandMemory // Of the last band begun.
	return work.Stream[task]{
		Next: func() (task, error) {
			if len(tasks) == 0 {
				return task{}, io.EOF
			}
			t := tasks[0]
			if t.part == 0 {
				memory = bandMemories.Get().(*bandMemory)
				memory.partials = slices.Grow(memory.partials[:0], t.band.Parts)[:t.band.Parts]
				memory.missing.Store(int32(t.band.Parts))
			}
			t.bandMemory, tasks = memory, tasks[1:]
			return t, nil
		},
		Work: func(t task) error {
			plans[t.period].Count(&t.partials[t.part], t.band, t.part)
			if t.missing.Add(-1) > 0 {
				return nil
			}
			pairs.Merge(t.partials, &t.spare, t.band)
			return w.Encode(&t.encoded, t.period, &t.partials[0])
		},
		Emit: func(t task) error {
			if j.advance(share); t.part < t.band.Parts-1 {
				return nil
			}
			defer bandMemories.Put(t.bandMemory)
			return w.Write(&t.encoded)
		},
		Backlog: 2,
	}.Run(ctx, j.budget)
}
