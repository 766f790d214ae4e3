// Package publish keeps one repository's files in an output folder: it tells
// whether they are up to date, and replaces them together, the manifest last.
package publish

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/store"
)

// A Publication is the sole right to change one repository's files.
type Publication struct {
	// Previous is the manifest that was there, or nil.
	Previous *manifest.Manifest

	out       store.Store
	tx        *store.Tx
	repo, key string
	damaged   bool

	mu      sync.Mutex
	outputs []manifest.File
}

// Begin waits for any other run on the repository to end. It refuses a
// manifest that it must not replace.
func Begin(ctx context.Context, out store.Store, repo string) (*Publication, error) {
	p := &Publication{out: out, repo: repo, key: manifest.Key(repo)}
	var err error
	if p.tx, err = out.Begin(ctx, p.key); err != nil {
		return nil, err
	}
	if err := p.load(ctx); err != nil {
		_ = p.Close() // The first error says more.
		return nil, err
	}
	return p, nil
}

func (p *Publication) load(ctx context.Context) error {
	name := manifest.Path(p.key)
	data, err := store.ReadFile(ctx, p.out, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	p.Previous, err = manifest.Parse(data)
	switch {
	case errors.Is(err, manifest.ErrNewer):
		return fmt.Errorf("%s: %w", name, err)
	case err != nil:
		p.damaged = true
	case p.Previous.Repo != p.repo:
		return fmt.Errorf("%s belongs to the repository %q; give this one another name with NAME=PATH", name, p.Previous.Repo)
	}
	return nil
}

// Close gives up the right, and discards what was not committed.
func (p *Publication) Close() error { return p.tx.Close() }

// Create starts an output. Calls may overlap.
func (p *Publication) Create(name string) (io.WriteCloser, error) {
	file, err := p.tx.Create(name)
	if err != nil {
		return nil, err
	}
	o := &output{publication: p, name: name, file: file}
	o.Writer = bufio.NewWriterSize(io.MultiWriter(file, &o.digest), 16<<10)
	return o, nil
}

type output struct {
	*bufio.Writer
	publication *Publication
	name        string
	file        io.Closer
	digest      Digest
}

func (o *output) Close() error {
	err := cmp.Or(o.Flush(), o.file.Close())
	o.publication.mu.Lock()
	defer o.publication.mu.Unlock()
	o.publication.outputs = append(o.publication.outputs, o.digest.File(o.name))
	return err
}

// Commit publishes the outputs, removes those of the last run that they do not
// replace, and completes and writes the manifest.
func (p *Publication) Commit(m *manifest.Manifest) error {
	slices.SortFunc(p.outputs, func(a, b manifest.File) int { return strings.Compare(a.Path, b.Path) })
	m.Status = manifest.OK
	m.RulesVersion = manifest.RulesVersion
	m.GeneratedAt = time.Now().UTC().Truncate(time.Second)
	m.Outputs = p.outputs
	if err := p.removeStale(); err != nil {
		return err
	}
	return p.commitManifest(m)
}

func (p *Publication) removeStale() error {
	if p.Previous == nil {
		return nil
	}
	for _, old := range p.Previous.Outputs {
		if !slices.ContainsFunc(p.outputs, func(f manifest.File) bool { return f.Path == old.Path }) {
			if err := p.tx.Remove(old.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// Fail keeps the last run's outputs, and records the cause in their manifest.
func (p *Publication) Fail(cause error) (*manifest.Manifest, error) {
	m := manifest.Manifest{FormatVersion: manifest.FormatVersion, Repo: p.repo}
	if p.Previous != nil {
		m = *p.Previous
	}
	m.Status, m.Error = manifest.Failed, cause.Error()
	p.tx.Rollback()
	return &m, p.commitManifest(&m)
}

// Prune removes the repository's outputs and then its manifest.
func (p *Publication) Prune() error {
	if err := cmp.Or(p.removeStale(), p.tx.Remove(manifest.Path(p.key))); err != nil {
		return err
	}
	return p.tx.Commit()
}

func (p *Publication) commitManifest(m *manifest.Manifest) error {
	file, err := p.tx.Create(manifest.Path(p.key))
	if err != nil {
		return err
	}
	if err := cmp.Or(json.NewEncoder(file).Encode(m), file.Close()); err != nil {
		return err
	}
	return p.tx.Commit()
}
