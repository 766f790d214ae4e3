package explore

import (
	"context"
	"io"
	"strings"

	"tandem/formats/lists"
	"tandem/pipeline/internal/store"
)

// ReadPaths reads a list of paths as git diff --name-only prints it, also with -z.
// It gives way when the context ends, even if the reader stays silent.
func ReadPaths(ctx context.Context, list io.Reader) ([]string, error) {
	open := func() (io.ReadCloser, error) { return io.NopCloser(list), nil }
	data, err := io.ReadAll(store.Interruptible(ctx, open))
	if err != nil {
		return nil, err
	}
	if endsWithNUL(string(data)) {
		return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 }), nil
	}
	return lists.Paths(data)
}

// endsWithNUL tells the output of -z from UTF-16, in which a letter may end in a zero byte too.
func endsWithNUL(list string) bool {
	isUTF16 := strings.HasPrefix(list, "\xff\xfe") || strings.HasSuffix(list, "\n\x00")
	return strings.HasSuffix(list, "\x00") && !isUTF16
}
