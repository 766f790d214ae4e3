package explore

import (
	"context"
	"fmt"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/pipeline/history"
)

// History loads a repository's history from the output folder at an address.
// The error matches [history.ErrNoChanges] if the folder does not hold it.
func History(ctx context.Context, out, repo string) (*history.History, error) {
	f, m, err := openRepository(ctx, out, repo)
	if err != nil {
		return nil, err
	}
	return f.history(ctx, m)
}

func (f folder) history(ctx context.Context, m *manifest.Manifest) (*history.History, error) {
	h, err := history.FromTables(ctx, m, func(name manifest.Table, use func(*parquet.Reader) error) error {
		return f.read(ctx, m, name, use)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Repo, err)
	}
	return h, nil
}
