// Package explore reads what a run wrote. [Related] answers what else changes
// with some files, [Why] shows the commits behind that, and [Check] names the files
// that a change forgot. [Report] makes a page to browse, and [History] gives the
// history itself.
//
// Each takes the address of an output folder, local or s3://, finds
// repositories by their manifests, and checks the Parquet tables against those.
package explore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/store"
)

// A folder is an output folder.
type folder struct {
	store   store.Store
	address string
	// largestFetched is the size up to which a table is fetched whole.
	largestFetched int64
}

func openFolder(address string) (folder, error) {
	s, err := store.At(address)
	if err != nil {
		return folder{}, &outcome.UsageError{Err: err}
	}
	return folder{store: s, address: address, largestFetched: 32 << 20}, nil
}

// keys returns the keys of the folder's repositories, of which there is at least one.
func (f folder) keys(ctx context.Context) ([]string, error) {
	keys, err := publish.Keys(ctx, f.store)
	if len(keys) > 0 {
		return keys, nil
	}
	problem := "holds no results"
	info, statErr := f.store.Stat(ctx, "")
	switch {
	case errors.Is(statErr, fs.ErrNotExist):
		problem = "does not exist"
	case statErr == nil && !info.Dir:
		problem = "is not a folder"
	case err != nil:
		return nil, err
	}
	return nil, outcome.Usagef("%s %s; give the folder that tandem run --out wrote, which has %s/ in it", f.address, problem, manifest.Dir)
}

func (f folder) manifest(ctx context.Context, key string) (*manifest.Manifest, error) {
	m, err := publish.ReadManifest(ctx, f.store, key)
	if errors.Is(err, manifest.ErrDamaged) {
		return nil, fmt.Errorf("%w; %s", err, rebuild)
	}
	return m, err
}

// find returns a repository's manifest. It lists the folder only to say what
// is there instead.
func (f folder) find(ctx context.Context, name string) (*manifest.Manifest, error) {
	m, err := f.manifest(ctx, manifest.Key(name))
	if err == nil {
		return m, nil
	}
	keys, listErr := f.keys(ctx)
	if listErr != nil {
		return nil, listErr
	}
	if slices.Contains(keys, manifest.Key(name)) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	names := slices.Clone(keys)
	for i, key := range keys {
		if manifest.Hashed(key) {
			if m, err := f.manifest(ctx, key); err == nil {
				names[i] = m.Repo
			}
		}
	}
	return nil, outcome.Usagef("%s has no repository %q; %s", f.address, name, suggest(name, names))
}
