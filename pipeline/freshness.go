package pipeline

// This file keeps stale or partial inputs from passing for good ones. It reads
// what tandem dump recorded of each clone, and notices a dump that has shrunk.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/internal/store"
)

// readState returns the record that tandem dump left beside a dump, or nil if there is none.
func readState(ctx context.Context, dump string) (*state.Record, error) {
	stem, ok := strings.CutSuffix(dump, state.LogSuffix)
	if !ok {
		return nil, nil
	}
	file, err := store.At(stem + state.Suffix)
	if err != nil {
		return nil, err
	}
	text, err := store.ReadFile(ctx, file, "")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	record, err := state.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", stem+state.Suffix, err)
	}
	return record, nil
}

// A cloneError says that tandem dump failed on a clone, so that its dump is old or missing.
type cloneError struct {
	member string // It is empty unless the history is a combined one.
	record *state.Record
}

func (e *cloneError) Error() string {
	if e.member != "" {
		return e.member + ": " + e.record.Error
	}
	return e.record.Error
}

// markFailed records a failure in a manifest.
func markFailed(m *manifest.Manifest, cause error) {
	m.Status = manifest.Failed
	m.Error = cause.Error()
	if clone, ok := errors.AsType[*cloneError](cause); ok {
		m.CheckedAt = clone.record.CheckedAt
	}
}

// cloneFailure returns the failure of the first clone that has one, or nil.
func (in *jobInputs) cloneFailure() error {
	for _, dump := range in.dumps {
		if dump.record != nil && dump.record.Status == manifest.Failed {
			return &cloneError{member: dump.member, record: dump.record}
		}
	}
	return nil
}

// isOwn reports whether tandem dump wrote the dump, given its fingerprint.
func (d *dumpInput) isOwn(fingerprint manifest.File) bool {
	return d.record != nil && d.record.Describes(fingerprint)
}

// describeClones gives m the state of the clones behind its inputs, and reports
// whether that changed it. A history of several clones has no ref, and was
// checked when the first of them was.
func (in *jobInputs) describeClones(m *manifest.Manifest) (changed bool) {
	var all state.Record
	for i, dump := range in.dumps {
		if !dump.isOwn(m.Inputs[i]) {
			all = state.Record{}
			break
		}
		if i == 0 || dump.record.CheckedAt.Before(all.CheckedAt) {
			all.CheckedAt = dump.record.CheckedAt
		}
		if len(in.dumps) == 1 {
			all.Ref = dump.record.Ref
		}
		all.LastCommit = max(all.LastCommit, dump.record.LastCommit)
		all.Shallow = all.Shallow || dump.record.Shallow
	}
	changed = !m.CheckedAt.Equal(all.CheckedAt) || m.Ref != all.Ref || m.LastCommit != all.LastCommit || m.Shallow != all.Shallow
	m.CheckedAt = all.CheckedAt
	m.Ref = all.Ref
	m.LastCommit = all.LastCommit
	m.Shallow = all.Shallow
	return changed
}

// checkShrinkage refuses a dump that has lost many commits since the last run,
// as it does when the git command that writes it dies. tandem dump replaces a
// dump only with a whole one, so its own are free to shrink.
func (in *jobInputs) checkShrinkage(now, before []manifest.File, maxPercent float64) error {
	const fewCommits = 10 // An amended or rebased branch may lose this many.
	for i, dump := range in.dumps {
		has, had := comparableCommits(now[i], now, before)
		lost := had - has
		tooMany := 100*float64(lost) > maxPercent*float64(had) && (lost > fewCommits || has == 0)
		if !tooMany || dump.isOwn(now[i]) {
			continue
		}
		finding := fmt.Sprintf("has %d commits, where the last run had %d", has, had)
		if has == 0 {
			finding = "is empty, where the last run had commits"
		}
		return fmt.Errorf("%s: the dump %s; use --force or --max-shrink if that is right", now[i].Path, finding)
	}
	return nil
}

// comparableCommits returns a dump's commits now and in the last run. If that
// had no dump at this path, it returns those of all the repository's dumps.
func comparableCommits(dump manifest.File, now, before []manifest.File) (has, had int) {
	for _, old := range before {
		if old.Repo == dump.Repo && old.Path == dump.Path {
			return dump.Commits, old.Commits
		}
	}
	total := func(inputs []manifest.File) (commits int) {
		for _, input := range inputs {
			if input.Repo == dump.Repo {
				commits += input.Commits
			}
		}
		return commits
	}
	return total(now), total(before)
}
