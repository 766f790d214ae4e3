package publish

import (
	"context"
	"fmt"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/store"
)

// A ManifestError is a manifest that was read, and cannot be used.
type ManifestError struct {
	Name string
	Err  error
}

func (e *ManifestError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *ManifestError) Unwrap() error { return e.Err }

// ReadManifest returns the manifest stored under a key, if it belongs there.
func ReadManifest(ctx context.Context, out store.Store, key string) (*manifest.Manifest, error) {
	name := manifest.Path(key)
	data, err := store.ReadFile(ctx, out, name)
	if err != nil {
		return nil, err
	}
	m, err := manifest.Parse(data)
	if err == nil && manifest.Key(m.Repo) != key {
		err = fmt.Errorf("it is the manifest of %q", m.Repo)
	}
	if err != nil {
		return nil, &ManifestError{name, err}
	}
	return m, nil
}
