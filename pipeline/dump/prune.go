package dump

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/prune"
	"tandem/pipeline/internal/store"
)

// DefaultMaxPrune is the percentage of the repositories that one run may prune by default.
const DefaultMaxPrune = prune.DefaultMax

// listStored returns the names of the repositories that have a dump or a state file.
func (d *dumper) listStored(ctx context.Context) ([]string, error) {
	files, err := d.out.List(ctx, "")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, file := range files {
		for _, suffix := range []string{state.LogSuffix, state.Suffix} {
			name, ok := strings.CutSuffix(file.Name, suffix)
			if ok && !file.Stream {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// settleGone reports on the stored repositories whose clones were not found at
// paths, and prunes them if that was asked for and is safe. Its error says why it was not.
func (d *dumper) settleGone(ctx context.Context, paths []string, clones []Clone, stored []string) error {
	found := map[string]bool{}
	var refusal error
	for _, clone := range clones {
		found[clone.Name] = true
		if clone.Err != nil {
			refusal = fmt.Errorf("nothing was pruned, as %s is missing, unreadable or without clones", clone.Path)
		}
	}
	var gone []string
	total := 0
	for _, name := range stored {
		if found[name] {
			total++
			continue
		}
		if len(d.ownFiles(ctx, name)) == 0 {
			continue
		}
		total++
		hidden := whyHidden(paths, name)
		if hidden == nil {
			gone = append(gone, name)
			continue
		}
		d.report(name, Result{}, d.withJob(ctx, name, func(*job) error { return hidden }))
		refusal = fmt.Errorf("nothing was pruned, as the clone of %s is out of reach", name)
	}
	if refusal == nil {
		refusal = prune.Check(gone, total, d.opts.maxPrune())
	}

	for _, name := range gone {
		if d.opts.Prune && refusal == nil {
			d.report(name, Result{State: outcome.Pruned}, d.remove(ctx, name))
		} else {
			d.report(name, Result{State: outcome.Absent}, nil)
		}
	}
	if ctx.Err() == nil && d.opts.Prune && len(gone) > 0 && refusal != nil {
		return &NotPrunedError{Err: refusal}
	}
	return context.Cause(ctx)
}

// A NotPrunedError says why repositories that are gone were not pruned. All else was done.
type NotPrunedError = outcome.NotPrunedError

// whyHidden returns an error if the clone of this name, which was not found
// under any of paths, may be there all the same.
func whyHidden(paths []string, name string) error {
	for _, folder := range paths {
		if isClone(folder) {
			continue
		}
		if err := prune.WhyCloneHidden(folder, name); err != nil {
			return err
		}
	}
	return nil
}

// ownFiles returns the files that Tandem wrote under a name, in formats that this release knows.
func (d *dumper) ownFiles(ctx context.Context, name string) []string {
	_, dumpErr := readHeader(ctx, d.out, name)
	_, recordErr := readRecord(ctx, d.out, name)
	if errors.Is(dumpErr, manifest.ErrNewer) || errors.Is(recordErr, manifest.ErrNewer) {
		return nil
	}
	var files []string
	if dumpErr == nil {
		files = append(files, name+state.FilesSuffix, name+state.CodeownersSuffix, name+state.LogSuffix)
	}
	if recordErr == nil {
		files = append(files, name+state.Suffix)
	}
	return files
}

func (d *dumper) remove(ctx context.Context, name string) error {
	tx, err := d.out.Begin(ctx, manifest.Key(name))
	if err != nil {
		return err
	}
	defer tx.Close()
	for _, file := range d.ownFiles(ctx, name) {
		if err := tx.Remove(file); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	// Tandem run would take an empty folder for a disk that is not mounted, and prune nothing.
	if folder, ok := d.out.(store.Local); ok {
		folder.RemoveEmptyParents(name)
	}
	return nil
}
