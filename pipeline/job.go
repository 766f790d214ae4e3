package pipeline

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/count"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/work"
	"tandem/pipeline/internal/write"
)

// A job makes one history's outputs: a repository's, or those of all combined.
type job struct {
	run   *run
	name  string
	plan  *plan
	repos []*repository

	textSize int64 // An estimate of the dumps' size unpacked.
	progress *progress
}

func newJob(r *run, name string, p *plan, repos []*repository) *job {
	const packing = 8 // A little over what zstd makes of a typical log.
	j := &job{run: r, name: gitlog.Printable(name), plan: p, repos: repos}
	var size int64
	for _, repo := range repos {
		for _, dump := range repo.dumps {
			size += dump.Size
			j.textSize += dump.Size
			if strings.HasSuffix(dump.address, ".gz") || strings.HasSuffix(dump.address, ".zst") {
				j.textSize += (packing - 1) * dump.Size
			}
		}
	}
	j.progress = r.reporter.newProgress(size)
	return j
}

// execute does the job. If it fails, even by a panic, the last outputs stay and
// their manifest records why.
func (j *job) execute(ctx context.Context) Result {
	defer j.progress.finish()
	var result Result
	if j.run.out == nil {
		err := work.Guard(func() (err error) {
			result, err = j.print(ctx)
			return err
		})
		if err != nil {
			return Result{Repo: j.name, State: Failed, Err: err}
		}
		return result
	}

	publication, err := publish.Begin(ctx, j.run.out, j.name)
	if err != nil {
		return Result{Repo: j.name, State: Failed, Err: err}
	}
	defer publication.Close() // What it leaves, the next run clears.
	err = work.Guard(func() (err error) {
		result, err = j.update(ctx, publication)
		return err
	})
	if err == nil {
		return result
	}
	result = Result{Repo: j.name, State: Failed, Err: err}
	if ctx.Err() == nil {
		var recordErr error
		if result.Manifest, recordErr = publication.Fail(err); recordErr != nil {
			result.Err = fmt.Errorf("%w (nor could the manifest record this)", err)
		}
	}
	return result
}

// update brings the stored outputs up to date.
func (j *job) update(ctx context.Context, publication *publish.Publication) (Result, error) {
	m := j.newManifest()
	unchanged := Result{Repo: j.name, State: Unchanged, Manifest: publication.Previous}
	inputs, err := j.openInputs(ctx)
	if err != nil {
		return Result{}, err
	}

	reason := publish.Forced
	if !j.run.opts.Force && j.run.opts.Records == nil {
		reason = publication.Stale(ctx, m, func(was []manifest.File) bool { return inputs.match(ctx, was) })
	}
	if reason == publish.UpToDate {
		return unchanged, nil
	}

	h, err := inputs.load(ctx, j.plan.rules)
	if err != nil {
		return Result{}, err
	}
	m.Inputs = inputs.fingerprints(h)
	// A pipe's content is known only now. So is that of an object stored anew,
	// but its manifest has to learn the new version.
	if reason == publish.InputChanged {
		reason = publication.Stale(ctx, m, func(was []manifest.File) bool { return slices.Equal(was, m.Inputs) })
	}
	if reason == publish.UpToDate {
		return unchanged, nil
	}
	if dump, emptied := publication.Emptied(m.Inputs); emptied && !j.run.opts.Force {
		return Result{}, fmt.Errorf("%s: the dump is empty, where the last run had commits; use --force if that is right", dump)
	}

	if err := j.countAndWrite(ctx, h, m, publication.Create); err != nil {
		return Result{}, err
	}
	return Result{Repo: j.name, State: Changed, Reason: string(reason), Manifest: m, Hints: h.Facts().Hints}, publication.Commit(m)
}

// print is a job without an output folder.
func (j *job) print(ctx context.Context) (Result, error) {
	inputs, err := j.openInputs(ctx)
	if err != nil {
		return Result{}, err
	}
	h, err := inputs.load(ctx, j.plan.rules)
	if err != nil {
		return Result{}, err
	}
	m := j.newManifest()
	m.Inputs = inputs.fingerprints(h)
	toText := func(string) (io.WriteCloser, error) { return unclosed{j.run.opts.Text}, nil }
	return Result{Repo: j.name, State: Changed, Manifest: m, Hints: h.Facts().Hints}, j.countAndWrite(ctx, h, m, toText)
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func (j *job) newManifest() *manifest.Manifest {
	return &manifest.Manifest{
		FormatVersion: manifest.FormatVersion, Repo: j.name, Status: manifest.OK,
		AsOf: j.plan.asOf, ToolVersion: Version, Options: j.plan.recorded,
	}
}

// countAndWrite writes the pairs as they are counted, and notes the counts in m.
func (j *job) countAndWrite(ctx context.Context, h *history.History, m *manifest.Manifest, target write.Target) error {
	counter, err := count.New(ctx, h, count.Options{
		Thresholds: j.plan.rules.Thresholds, MaxPairs: j.run.opts.MaxPairs, OnBand: j.progress.counted,
	})
	if err != nil {
		return err
	}
	if err := write.Outputs(ctx, j.name, counter, j.plan.write, target); err != nil {
		return err
	}
	m.Head = h.Facts().Head
	m.Counts = counter.Counts()
	return nil
}
