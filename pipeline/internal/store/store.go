// Package store hides where files live. A [Store] reads them, and a [Tx]
// replaces a set of them so that no reader ever sees part of a file.
package store

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A Store is a folder of files. Names are relative to it and use forward
// slashes; the empty name is the store's own address, which may be a file.
// A missing file is an error that matches [io/fs.ErrNotExist].
type Store interface {
	// Open streams a file. The result is also an [io.ReaderAt].
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// Stat describes a file or a folder.
	Stat(ctx context.Context, name string) (Info, error)
	// List returns every file under dir, at any depth, sorted by name.
	// A missing dir is empty.
	List(ctx context.Context, dir string) ([]Info, error)
	// Prepare makes the store ready for writing, or says why it cannot be, and
	// clears what dead processes left in it.
	Prepare(ctx context.Context) error
	// Begin waits until no other process has a transaction under key, which
	// must be a plain file name, and starts one.
	Begin(ctx context.Context, key string) (Tx, error)
}

// Info describes a file or a folder.
type Info struct {
	Name string
	Size int64
	Dir  bool
	// Stream marks a file that can be read only once, such as a pipe.
	Stream bool
	// Version changes whenever the content does. It is empty where the store
	// cannot promise that.
	Version string
}

// A Tx stages changes that stay invisible until Commit. Create and Remove may
// be called from several goroutines.
type Tx interface {
	// Create stages a file. Close it before Commit.
	Create(name string) (io.WriteCloser, error)
	// Remove stages the removal of a file, which need not exist.
	Remove(name string) error
	// Commit applies the staged changes in the order of their calls. If it is
	// cut short after the first, the key's next holder applies the rest, and
	// this transaction can only be closed.
	Commit() error
	// Rollback discards the staged changes and keeps the key.
	Rollback() error
	// Close rolls back and releases the key, even after the context has ended.
	Close() error
}

// One letter would be a Windows drive.
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+$`)

// At returns the store at an address: a path, or s3://bucket/prefix. It makes
// no request, and is cheap enough to call for each of many files.
func At(address string) (Store, error) {
	kind, location, found := strings.Cut(address, "://")
	switch {
	case !found || !scheme.MatchString(kind):
		return Local(address), nil
	case !strings.EqualFold(kind, "s3"):
		return nil, fmt.Errorf("cannot use a %s:// address: give a path, or s3://BUCKET/PREFIX", kind)
	}
	s, err := newS3(location)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// ReadFile returns the whole of a file.
func ReadFile(ctx context.Context, s Store, name string) ([]byte, error) {
	r, err := s.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func sortByName(files []Info) []Info {
	slices.SortFunc(files, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return files
}
