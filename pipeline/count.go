package pipeline

import (
	"context"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/shape"
	"tandem/pipeline/internal/write"
)

// count runs the shard, count, merge and write stages, and notes the counts in m.
func (j *job) count(ctx context.Context, h *shape.History, m *manifest.Manifest, target write.Target) error {
	periods, days, err := h.Periods(j.spans, j.asOf, j.MaxPairs)
	if err != nil {
		return err
	}
	// Shard. The writer's start, which packs the names of the files, is one more job.
	var w *write.Writer
	jobs := []func() error{func() (err error) {
		w, err = write.New(j.name, h, periods, days, j.write, target)
		return err
	}}
	plans := make([]*pairs.Plan, len(periods))
	for i, period := range periods {
		plans[i] = pairs.Shard(&period.Changesets, 1+j.budget.Idle(), pairs.Tuned)
		for shard := range plans[i].Shards() {
			jobs = append(jobs, func() error {
				plans[i].Index(shard)
				return nil
			})
		}
	}
	if err := j.budget.Do(ctx, jobs...); err != nil {
		return err
	}
	if err := j.budget.Do(ctx, func() error { return j.streamBands(ctx, plans, w) }, w.Prepare); err != nil {
		return err
	}
	m.Head, m.Counts = h.Head, h.Counts
	m.Periods, err = w.Close(ctx, j.budget)
	for _, p := range m.Periods {
		m.Pairs += p.Pairs
	}
	return err
}
