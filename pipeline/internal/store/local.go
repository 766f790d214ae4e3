package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// Local is a [Store] at a path of the file system.
type Local string

func (l Local) path(name string) string {
	if name == "" {
		return string(l)
	}
	return filepath.Join(string(l), filepath.FromSlash(name))
}

// Open implements [Store].
func (l Local) Open(_ context.Context, name string) (io.ReadCloser, error) {
	f, err := os.Open(l.path(name))
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Stat implements [Store].
func (l Local) Stat(_ context.Context, name string) (Info, error) {
	fi, err := os.Stat(l.path(name))
	if err != nil {
		return Info{}, err
	}
	return Info{Name: name, Size: fi.Size(), Dir: fi.IsDir(), Stream: !fi.IsDir() && !fi.Mode().IsRegular()}, nil
}

// List implements [Store]. It follows links to files, but not to folders.
func (l Local) List(ctx context.Context, dir string) ([]Info, error) {
	entries, err := os.ReadDir(l.path(dir))
	if err != nil {
		return nil, ignoreMissing(err)
	}
	var files []Info
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() {
			below, err := l.List(ctx, name)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
			continue
		}
		// A file that cannot be described is still listed: opening it tells why.
		info, _ := l.Stat(ctx, name)
		if info.Name = name; !info.Dir {
			files = append(files, info)
		}
	}
	return sortByName(files), context.Cause(ctx)
}

// Prepare implements [Store].
func (l Local) Prepare(ctx context.Context) error {
	if err := os.MkdirAll(string(l), 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(string(l))
	if err != nil {
		return err
	}
	var keys []string
	for _, entry := range entries {
		if key, ok := journalKey(entry.Name()); ok {
			keys = append(keys, key)
		}
	}
	return prepare(ctx, l.tryBegin, probeKey, keys)
}

// Begin implements [Store].
func (l Local) Begin(ctx context.Context, key string) (Tx, error) {
	return begin(ctx, l.tryBegin, key, 20*time.Millisecond)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
