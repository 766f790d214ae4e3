package pipeline

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/publish"
)

// A job makes one history's outputs: a repository's, or those of all combined.
type job struct {
	*run
	name  string
	repos []*repository
	files []*pathList // For each of repos; nil where it has none.

	size     int64 // Of the dumps.
	text     int64 // An estimate of their size unpacked.
	progress int64
}

func (r *run) newJob(name string, repos []*repository) *job {
	const packing = 8 // A little over what zstd makes of a typical log.
	j := &job{run: r, name: gitlog.Printable(name), repos: repos}
	for _, repo := range repos {
		for _, dump := range repo.dumps {
			j.size, j.text = j.size+dump.Size, j.text+dump.Size
			if strings.HasSuffix(dump.address, ".gz") || strings.HasSuffix(dump.address, ".zst") {
				j.text += (packing - 1) * dump.Size
			}
		}
	}
	r.total += 2 * j.size
	return j
}

func (j *job) execute(ctx context.Context) Result {
	defer j.advance(2 * j.size)
	defer func() { j.files = nil }() // The job outlives its turn.
	result := Result{Repo: j.name, State: Changed, Manifest: &manifest.Manifest{
		FormatVersion: manifest.FormatVersion, Repo: j.name, Status: manifest.OK,
		AsOf: j.asOfText, ToolVersion: Version, Options: j.recorded,
	}}
	var err error
	if j.out == nil {
		err = j.print(ctx, &result)
	} else {
		err = j.publish(ctx, &result)
	}
	if err != nil {
		if result.Manifest != nil && result.Manifest.Status == manifest.OK {
			result.Manifest = nil
		}
		return Result{Repo: j.name, State: Failed, Err: err, Manifest: result.Manifest}
	}
	return result
}

// print is a job without an output folder.
func (j *job) print(ctx context.Context, result *Result) error {
	if err := j.readFileLists(ctx); err != nil {
		return err
	}
	h, err := j.load(ctx, result)
	if err != nil {
		return err
	}
	return j.count(ctx, h, result.Manifest, func(string) (io.WriteCloser, error) { return unclosed{j.Text}, nil })
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func (j *job) publish(ctx context.Context, result *Result) error {
	p, err := publish.Begin(ctx, j.out, j.name)
	if err != nil {
		return err
	}
	defer p.Close() // What it leaves, the next run clears.
	if err = j.update(ctx, p, result); err != nil && ctx.Err() == nil {
		var recordErr error
		if result.Manifest, recordErr = p.Fail(err); recordErr != nil {
			return fmt.Errorf("%w (nor could the manifest record this)", err)
		}
	}
	return err
}

func (j *job) update(ctx context.Context, p *publish.Publication, result *Result) error {
	if err := j.readFileLists(ctx); err != nil {
		return err
	}
	skip := func(sameInputs func([]manifest.File) bool) bool {
		reason := publish.Forced
		if !j.Force && j.Records == nil {
			reason = p.Stale(ctx, result.Manifest, sameInputs)
		}
		if result.Reason = string(reason); reason == publish.UpToDate {
			*result = Result{Repo: j.name, State: Unchanged, Manifest: p.Previous}
		}
		return reason == publish.UpToDate
	}
	if skip(func(was []manifest.File) bool { return j.inputsMatch(ctx, was) }) {
		return nil
	}
	h, err := j.load(ctx, result)
	if err != nil {
		return err
	}
	// A pipe's content is known only now. So is that of an object stored anew,
	// but its manifest has to learn the new version.
	if result.Reason == string(publish.InputChanged) && skip(func(was []manifest.File) bool { return slices.Equal(was, result.Manifest.Inputs) }) {
		return nil
	}
	if dump, emptied := p.Emptied(result.Manifest.Inputs); emptied && !j.Force {
		return fmt.Errorf("%s: the dump is empty, where the last run had commits; use --force if that is right", dump)
	}
	if err := j.count(ctx, h, result.Manifest, p.Create); err != nil {
		return err
	}
	return p.Commit(result.Manifest)
}
