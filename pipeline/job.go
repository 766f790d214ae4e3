package pipeline

import (
	"cmp"
	"context"
	"errors"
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
	// badInput says that the job ended because an input was missing or unreadable.
	badInput bool
}

func newJob(r *run, name string, p *plan, repos []*repository) *job {
	const packing = 8 // A little over what zstd makes of a typical log.
	j := &job{run: r, name: gitlog.Printable(name), plan: p, repos: repos}
	var size int64
	for _, repo := range repos {
		for _, dump := range repo.dumps {
			size += dump.info.Size
			j.textSize += dump.info.Size
			if strings.HasSuffix(dump.address, ".gz") || strings.HasSuffix(dump.address, ".zst") {
				j.textSize += (packing - 1) * dump.info.Size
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
		task := j.run.opts.task
		if task == nil {
			task = (*job).print
		}
		err := work.Guard(func() (err error) {
			result, err = task(j, ctx)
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
	defer publication.Close()
	err = work.Guard(func() (err error) {
		result, err = j.update(ctx, publication)
		return err
	})
	if err == nil {
		return result
	}
	if ctx.Err() != nil {
		return Result{Repo: j.name, State: Failed, Err: err}
	}
	return j.recordFailure(publication, err)
}

// recordFailure marks the last run's manifest as failed, or makes one that says only that.
func (j *job) recordFailure(publication *publish.Publication, cause error) Result {
	m := manifest.Manifest{FormatVersion: manifest.FormatVersion, Repo: j.name}
	if publication.Previous != nil {
		m = *publication.Previous
	}
	markFailed(&m, cause)
	if publication.Amend(&m) != nil {
		return Result{Repo: j.name, State: Failed, Err: fmt.Errorf("%w (nor could the manifest record this)", cause)}
	}
	return Result{Repo: j.name, State: Failed, Err: cause, Manifest: &m}
}

// update brings the stored outputs up to date.
func (j *job) update(ctx context.Context, publication *publish.Publication) (Result, error) {
	opts := &j.run.opts
	previous := publication.Previous
	inputs, err := j.openInputs(ctx)
	if err != nil {
		return Result{}, j.inputError(err)
	}
	// A failed clone's old dump is counted only where that is asked for, or is better than nothing.
	cloneErr := inputs.cloneFailure()
	if cloneErr != nil && previous != nil && previous.Outputs != nil && !opts.Force {
		return Result{}, cloneErr
	}

	m := j.newManifest()
	reason := "forced"
	if !opts.Force && opts.Records == nil && cloneErr == nil {
		reason = publication.Stale(ctx, m, func(was []manifest.File) bool { return inputs.match(ctx, was) })
	}
	if reason == publish.UpToDate {
		return j.keep(publication, inputs)
	}

	h, err := inputs.load(ctx, j.plan.rules)
	if err != nil {
		return Result{}, j.inputError(cmp.Or(cloneErr, err))
	}
	m.Inputs = j.run.withoutTemporaryFolder(inputs.fingerprints(h))
	// A pipe's content is known only now. So is that of an object stored anew,
	// but its manifest has to learn the new version.
	if reason == publish.InputChanged {
		reason = publication.Stale(ctx, m, func(was []manifest.File) bool { return slices.Equal(was, m.Inputs) })
	}
	if reason == publish.UpToDate {
		return j.keep(publication, inputs)
	}
	if previous != nil && !opts.Force {
		if err := inputs.checkShrinkage(m.Inputs, previous.Inputs, opts.MaxShrink); err != nil {
			return Result{}, j.inputError(err)
		}
	}

	if err := j.countAndWrite(ctx, h, m, publication.Create); err != nil {
		return Result{}, err
	}
	result := j.finish(h, m, inputs, reason)
	return result, publication.Commit(ctx, m)
}

// inputError notes that err came from the inputs. A clone that failed is
// accounted for by its record, and so hides no repository from the run.
func (j *job) inputError(err error) error {
	j.badInput = !errors.As(err, new(*cloneError))
	return err
}

// keep leaves the outputs as they are, and brings the clones' state up to date in their manifest.
func (j *job) keep(publication *publish.Publication, inputs *jobInputs) (Result, error) {
	m := *publication.Previous
	result := Result{Repo: j.name, State: Unchanged, Manifest: &m}
	if inputs.describeClones(&m) {
		return result, publication.Amend(&m)
	}
	return result, nil
}

// finish completes the manifest of new outputs. They count as failed if their dump is a failed clone's.
func (j *job) finish(h *history.History, m *manifest.Manifest, inputs *jobInputs, reason string) Result {
	inputs.describeClones(m)
	if err := inputs.cloneFailure(); err != nil {
		markFailed(m, err)
		return Result{Repo: j.name, State: Failed, Err: err, Manifest: m}
	}
	hints := h.Facts().Hints
	if j.run.cloneHint != "" {
		hints = append(hints, j.run.cloneHint)
	}
	return Result{Repo: j.name, State: Changed, Reason: reason, Manifest: m, HeadDay: h.Facts().HeadDay, Hints: hints}
}

// print is a job without an output folder.
func (j *job) print(ctx context.Context) (Result, error) {
	inputs, err := j.openInputs(ctx)
	if err != nil {
		return Result{}, err
	}
	h, err := inputs.load(ctx, j.plan.rules)
	if err != nil {
		return Result{}, cmp.Or(inputs.cloneFailure(), err)
	}
	m := j.newManifest()
	m.Inputs = j.run.withoutTemporaryFolder(inputs.fingerprints(h))
	toText := func(string) (io.WriteCloser, error) { return unclosed{j.run.opts.Text}, nil }
	if err := j.countAndWrite(ctx, h, m, toText); err != nil {
		return Result{}, err
	}
	return j.finish(h, m, inputs, ""), nil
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
		Totals: slices.Contains(j.plan.write.Tables, manifest.FilesTable),
	})
	if err != nil {
		return err
	}
	if err := write.Outputs(ctx, j.name, counter, j.plan.write, target); err != nil {
		return err
	}
	m.Head = h.Facts().Head
	m.Patterns = h.Facts().Patterns
	m.Counts = counter.Counts()
	return nil
}
