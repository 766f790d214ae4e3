package pipeline

import (
	"context"
	"fmt"
	"io"
	"slices"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/read"
	"tandem/pipeline/internal/shape"
)

// load runs the read and shape stages, and notes the inputs in the result.
func (j *job) load(ctx context.Context, result *Result) (*shape.History, error) {
	names := make([]string, len(j.repos))
	histories := make([]*shape.History, len(j.repos))
	inputs := make([][]manifest.File, len(j.repos))
	err := j.budget.Each(ctx, len(j.repos), func(i int) (err error) {
		names[i] = j.repos[i].name
		if histories[i], inputs[i], err = j.loadRepository(ctx, i); err != nil && j.Combine != "" {
			return fmt.Errorf("%s: %w", names[i], err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	h := histories[0]
	if j.Combine != "" {
		if h, err = shape.Combine(names, histories); err != nil {
			return nil, err
		}
	}
	h.Join(j.shape.Key, j.MaxFiles)
	if j.lists.component != nil {
		h.Group(j.lists.component)
	}
	if !j.shape.Sokrates { // Its totals and its order come from all history.
		h.Trim(j.spans, j.asOf)
	}
	result.Hints, result.Manifest.Inputs = h.Hints, append(slices.Concat(inputs...), j.listFingerprints()...)
	return h, h.Sort(ctx, j.budget)
}

func (j *job) loadRepository(ctx context.Context, i int) (*shape.History, []manifest.File, error) {
	opts, rules := j.read, j.shape
	if j.files[i] != nil {
		rules.Listed = j.files[i].paths
	}
	// A commit that is too large stays so, unless some of its paths are unwanted
	// or another dump's renames make one file of several.
	if !rules.FiltersFiles() && len(j.repos[i].dumps) == 1 {
		opts.MostPaths = rules.MaxFiles
	}
	log := new(read.Log)
	var inputs []manifest.File
	for _, dump := range j.repos[i].dumps {
		fingerprint, err := j.consume(ctx, dump, func(r io.Reader) error {
			return log.Read(ctx, dump.address, io.TeeReader(r, readProgress{j}), dump.Size, opts, j.budget)
		})
		if err != nil {
			return nil, nil, err
		}
		last := log.Dumps[len(log.Dumps)-1]
		fingerprint.Repo, fingerprint.Commits = j.member(i), last.To-last.From
		inputs = append(inputs, fingerprint)
	}
	h, err := shape.Commits(ctx, j.budget, log, rules)
	return h, inputs, err
}

// member returns the name under which a repository's paths are combined, if they are.
func (j *job) member(i int) string {
	if j.Combine == "" {
		return ""
	}
	return j.repos[i].name
}

func (j *job) readFileLists(ctx context.Context) error {
	for _, repo := range j.repos {
		files, err := j.filesOf(ctx, repo)
		if err != nil {
			return err
		}
		j.files = append(j.files, files)
	}
	return nil
}

// listFingerprints returns those of the inputs that are not dumps.
func (j *job) listFingerprints() (fingerprints []manifest.File) {
	for i, files := range j.files {
		if files != nil {
			fingerprint := files.File
			fingerprint.Repo = j.member(i)
			fingerprints = append(fingerprints, fingerprint)
		}
	}
	return append(fingerprints, j.lists.groups...)
}

// inputsMatch reports whether the inputs have the content that a manifest recorded.
func (j *job) inputsMatch(ctx context.Context, was []manifest.File) bool {
	for i, repo := range j.repos {
		for _, dump := range repo.dumps {
			if len(was) == 0 || was[0].Repo != j.member(i) || !dump.matches(ctx, was[0]) {
				return false
			}
			was = was[1:]
		}
	}
	return slices.EqualFunc(was, j.listFingerprints(), func(a, b manifest.File) bool {
		return a.Repo == b.Repo && publish.SameContent(a, b)
	})
}
