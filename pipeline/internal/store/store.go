// Package store hides where files live. A [Store] reads them, and a [Tx]
// replaces a set of them so that no reader ever sees part of a file.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	// Prepare says why the store cannot be written, before any work is spent on
	// it, and clears the temporary files that killed processes left in it.
	Prepare(ctx context.Context) error
	// Begin starts a transaction under key, which must be a plain file name. A
	// local folder first waits until no other transaction has that key.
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
	// Err says why a listed name cannot be described, as for a dangling link.
	Err error
}

// One letter would be a Windows drive.
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+$`)

// At returns the store at an address: a path, or s3://bucket/prefix. It reads
// no configuration and makes no request.
func At(address string) (Store, error) {
	kind, location, found := strings.Cut(address, "://")
	if !found || !scheme.MatchString(kind) {
		return Local(address), nil
	}
	bucket, prefix, _ := strings.Cut(location, "/")
	if !strings.EqualFold(kind, "s3") || bucket == "" {
		return nil, fmt.Errorf("cannot use this %s:// address: give a path, or s3://BUCKET/PREFIX", kind)
	}
	return &s3Store{bucket: bucketNamed(bucket), prefix: strings.TrimRight(prefix, "/")}, nil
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

// Interruptible reads a pipe or a terminal, which may stay silent even when it
// is opened, but gives way when the context ends.
func Interruptible(ctx context.Context, open func() (io.ReadCloser, error)) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		stream, err := open()
		if err == nil {
			defer stream.Close()
			_, err = io.CopyBuffer(w, struct{ io.Reader }{stream}, make([]byte, 256<<10))
		}
		w.CloseWithError(err)
	}()
	return r
}

func sortByName(files []Info) []Info {
	slices.SortFunc(files, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return files
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
