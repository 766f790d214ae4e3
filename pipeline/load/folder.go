package load

import (
	"context"
	"errors"
	"fmt"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/store"
)

// A folder is an output folder. Only what its manifests vouch for is read from it.
type folder struct {
	store   store.Store
	address string
}

// openFolder refuses an address that holds no results, before any database is touched.
func openFolder(ctx context.Context, address string) (folder, error) {
	if isPostgres(address) {
		return folder{}, outcome.Usagef("the output folder comes first, and the database second")
	}
	s, err := store.At(address)
	if err != nil {
		return folder{}, &outcome.UsageError{Err: err}
	}
	f := folder{store: s, address: address}
	_, err = f.keys(ctx)
	return f, err
}

// keys returns the keys of the folder's repositories. Having none is an error,
// since to load such a folder would empty the database.
func (f folder) keys(ctx context.Context) ([]string, error) {
	keys, err := publish.Keys(ctx, f.store)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, outcome.Usagef("%s has no manifests; give the folder that tandem run --out wrote", f.address)
	}
	return keys, nil
}

// manifest returns a repository's manifest, and the Parquet files that it lists.
func (f folder) manifest(ctx context.Context, key string) (*manifest.Manifest, map[manifest.Table]manifest.File, error) {
	m, err := publish.ReadManifest(ctx, f.store, key)
	if errors.Is(err, manifest.ErrDamaged) {
		return nil, nil, fmt.Errorf("%w; tandem run writes it anew", err)
	}
	if err != nil {
		return nil, nil, err
	}
	outputs := map[manifest.Table]manifest.File{}
	for _, output := range m.Outputs {
		for _, t := range tables {
			if output.Path == t.name.Path(key) {
				outputs[t.name] = output
			}
		}
	}
	if len(outputs) == 0 && len(m.Outputs) > 0 {
		return nil, nil, errors.New("its results are not in Parquet; make them with tandem run --format parquet,tsv")
	}
	return m, outputs, nil
}
