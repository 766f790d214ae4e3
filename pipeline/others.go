package pipeline

import (
	"context"
	"fmt"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/publish"
)

// visitOthers reports or prunes the repositories in the output folder that no job had.
func (r *run) visitOthers(ctx context.Context, jobs []*job) error {
	known := map[string]bool{}
	for _, j := range jobs {
		known[manifest.Key(j.name)] = true
	}
	files, err := r.out.List(ctx, manifest.Dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		key, ok := manifest.KeyOf(file.Name)
		// Most keys are their repository's name, which settles the part unread.
		if !ok || known[key] || !manifest.Hashed(key) && !r.part.has(key) {
			continue
		}
		result := Result{Repo: key, State: Absent}
		m, err := publish.ReadManifest(ctx, r.out, key)
		if err == nil {
			result.Repo, result.Manifest = m.Repo, m
		}
		if r.opts.Prune {
			if result.State, result.Manifest = Pruned, nil; err == nil {
				err = r.prune(ctx, m.Repo)
			}
			if err != nil {
				result.State, result.Err = Failed, fmt.Errorf("not pruned: %w", err)
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if r.part.has(result.Repo) {
			r.reporter.report(result)
		}
	}
	return nil
}

func (r *run) prune(ctx context.Context, repo string) error {
	p, err := publish.Begin(ctx, r.out, repo)
	if err != nil {
		return err
	}
	defer p.Close() // What it leaves, the next run clears.
	return p.Prune()
}
