// Package publish keeps one repository's files in an output folder.
//
// Every output is finished before any is published, each file appears whole,
// and the manifest comes last. A run that is cut short therefore leaves files
// that do not match their manifest, and the next run rebuilds them.
package publish

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/store"
)

// Keys returns the keys of the manifests in an output folder.
func Keys(ctx context.Context, out store.Store) ([]string, error) {
	files, err := out.List(ctx, manifest.Dir)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, file := range files {
		if key, ok := manifest.KeyOf(file.Name); ok {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// ReadManifest returns the manifest stored under a key, if it belongs there.
func ReadManifest(ctx context.Context, out store.Store, key string) (*manifest.Manifest, error) {
	data, err := store.ReadFile(ctx, out, manifest.Path(key))
	if err != nil {
		return nil, err
	}
	m, err := manifest.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifest.Path(key), err)
	}
	if manifest.Key(m.Repo) != key { // Some file systems take API and api for one name.
		return nil, fmt.Errorf("%s belongs to the repository %q; rename one of the two with NAME=PATH", manifest.Path(key), m.Repo)
	}
	return m, nil
}

// A Publication is one run's turn at a repository's files.
type Publication struct {
	// Previous is the manifest that was there, or nil.
	Previous *manifest.Manifest

	ctx     context.Context // It is that of Begin, for the outputs.
	out     store.Store
	tx      *store.Tx
	key     string
	damaged bool
	// texts is the folder of ranked text as it was before anything was staged in it.
	texts []store.Info

	mu      sync.Mutex
	outputs map[string]*Digest
}

// Begin takes the turn, and refuses a manifest that it must not replace.
func Begin(ctx context.Context, out store.Store, repo string) (*Publication, error) {
	key := manifest.Key(repo)
	tx, err := out.Begin(ctx, key)
	if err != nil {
		return nil, err
	}
	previous, err := ReadManifest(ctx, out, key)
	damaged := errors.Is(err, manifest.ErrDamaged)
	if err != nil && !damaged && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, tx.Close())
	}
	texts, _ := out.List(ctx, manifest.TextDir+"/"+key) // If the store fails to show one, the next run finds it.
	return &Publication{Previous: previous, ctx: ctx, out: out, tx: tx, key: key, damaged: damaged, texts: texts, outputs: map[string]*Digest{}}, nil
}

// Close ends the turn, and discards what was not committed.
func (p *Publication) Close() error { return p.tx.Close() }

// These are the answers of [Publication.Stale] that callers need to know by name.
const (
	UpToDate     = ""
	InputChanged = "input changed"
)

// Stale returns why the stored outputs are not what a run with the options and
// day of want would write. sameInputs, which may read them all, is asked only
// if nothing cheaper decides.
func (p *Publication) Stale(ctx context.Context, want *manifest.Manifest, sameInputs func([]manifest.File) bool) string {
	differs := func(f manifest.File) bool { return !Matches(ctx, p.out, f.Path, f) }
	switch have := p.Previous; {
	case p.damaged:
		return "manifest damaged"
	case have == nil:
		return "new"
	case have.Status != manifest.OK:
		return "last run failed"
	case have.RulesVersion != manifest.RulesVersion:
		return "counting rules changed"
	case have.FormatVersion != want.FormatVersion || !bytes.Equal(have.Options, want.Options):
		return "options changed"
	case have.AsOf != want.AsOf:
		return "as-of changed"
	case !sameInputs(have.Inputs):
		return InputChanged
	case slices.ContainsFunc(have.Outputs, differs) || len(p.unlisted(ctx, have)) > 0:
		return "output missing or changed"
	}
	return UpToDate
}

// unlisted returns the repository's stored outputs that m does not list. It goes
// by the layout, as a damaged manifest or a killed run leaves no record of them.
func (p *Publication) unlisted(ctx context.Context, m *manifest.Manifest) (names []string) {
	for _, name := range manifest.TablePaths(p.key) {
		if m.Lists(name) {
			continue
		}
		if file, err := p.out.Open(ctx, name); err == nil {
			_ = file.Close()
			names = append(names, name)
		}
	}
	for _, text := range p.texts {
		if m.Lists(text.Name) {
			continue
		}
		if _, owned := manifest.Owner(text.Name); owned {
			names = append(names, text.Name)
		}
	}
	return names
}

// Create starts an output, which must be closed before Commit. Calls may overlap.
func (p *Publication) Create(name string) (io.WriteCloser, error) {
	create := func() (io.WriteCloser, error) { return p.tx.Create(name) }
	isStored := func(digest *Digest) bool {
		want := digest.File(name)
		return p.Previous != nil && slices.Contains(p.Previous.Outputs, want) && Matches(p.ctx, p.out, name, want)
	}
	o := newOutput(create, isStored)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.outputs[name] = &o.digest
	return o, nil
}

// Commit publishes the outputs, removes the repository's others, and completes
// and writes the manifest.
func (p *Publication) Commit(ctx context.Context, m *manifest.Manifest) error {
	m.RulesVersion = manifest.RulesVersion
	m.GeneratedAt = time.Now().UTC().Truncate(time.Second)
	for _, name := range slices.Sorted(maps.Keys(p.outputs)) {
		m.Outputs = append(m.Outputs, p.outputs[name].File(name))
	}
	for _, name := range p.unlisted(ctx, m) {
		if err := p.tx.Remove(name); err != nil {
			return err
		}
	}
	return p.commitManifest(m)
}

// Amend replaces the manifest alone, so that the last run's outputs stay.
func (p *Publication) Amend(m *manifest.Manifest) error {
	p.tx.Rollback()
	return p.commitManifest(m)
}

func (p *Publication) commitManifest(m *manifest.Manifest) error {
	file, err := p.tx.Create(manifest.Path(p.key))
	if err != nil {
		return err
	}
	if err := json.NewEncoder(file).Encode(m); err != nil {
		return err
	}
	return p.tx.Commit()
}
