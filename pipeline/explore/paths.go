package explore

import (
	"context"
	"io"

	"tandem/formats/lists"
	"tandem/pipeline/internal/store"
)

// ReadPaths reads a list of paths as git diff --name-only prints it. It gives
// way when the context ends, even if the reader stays silent.
func ReadPaths(ctx context.Context, list io.Reader) ([]string, error) {
	open := func() (io.ReadCloser, error) { return io.NopCloser(list), nil }
	data, err := io.ReadAll(store.Interruptible(ctx, open))
	if err != nil {
		return nil, err
	}
	return lists.Paths(data)
}
