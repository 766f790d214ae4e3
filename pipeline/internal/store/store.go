// Package store hides where files live. A [Store] reads them, and a [Tx]
// replaces a set of them so that no reader ever sees part of a file.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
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
	// Begin starts a transaction under key, which is a plain file name. A local
	// folder first waits until no other transaction has that key.
	Begin(ctx context.Context, key string) (*Tx, error)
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
	Err     error // Why a listed name cannot be described, as for a dangling link.
}

// At returns the store at an address: a path, or s3://bucket/prefix. It reads
// no configuration and makes no request.
func At(address string) (Store, error) {
	kind, location, found := strings.Cut(address, "://")
	if !found || len(kind) < 2 || strings.ContainsAny(kind, `/\`) { // One letter would be a Windows drive.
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

// A Tx stages changes that stay invisible until Commit. Create and Remove may
// be called from several goroutines, but only once for each name.
type Tx struct {
	stage   stage
	mu      sync.Mutex
	changes []*change
}

// A stage is the part of a transaction that differs between stores.
type stage interface {
	create(name string) (temp *os.File, err error)
	// finish is called once for each file that was written whole.
	finish(c *change) error
	apply(changes []*change) error
	discard(c *change)
	release() error
}

// A change replaces a file with temp, or removes it if temp is nil.
type change struct {
	stage  stage
	name   string
	temp   *os.File
	err    error // After a failed write, the file is never committed.
	closed bool
	moved  bool // The temporary file has become the file itself.
}

func (c *change) Write(p []byte) (int, error) {
	n, err := c.temp.Write(p)
	c.err = cmp.Or(c.err, err)
	return n, err
}

func (c *change) Close() error {
	if c.err == nil && !c.closed {
		c.closed = true
		c.err = c.stage.finish(c)
	}
	return c.err
}

// Create stages a file. Commit closes it if the caller has not.
func (tx *Tx) Create(name string) (io.WriteCloser, error) {
	c := &change{stage: tx.stage, name: name}
	if err := tx.add(c); err != nil {
		return nil, err
	}
	c.temp, c.err = tx.stage.create(name)
	return c, c.err
}

// Remove stages the removal of a file, which need not exist.
func (tx *Tx) Remove(name string) error { return tx.add(&change{name: name, closed: true}) }

func (tx *Tx) add(c *change) error {
	if !filepath.IsLocal(c.name) {
		return fmt.Errorf("%q is not a name inside the store", c.name)
	}
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.changes = append(tx.changes, c)
	return nil
}

// Commit applies the staged changes, and the last of them only after all the
// others. If it is cut short, each file is whole but some may still be old, so
// the last file should hold the checksums of the others.
func (tx *Tx) Commit() error {
	defer tx.Rollback()
	for _, c := range tx.changes {
		if err := c.Close(); err != nil {
			return err
		}
	}
	return tx.stage.apply(tx.changes)
}

// Rollback discards the staged changes and keeps the key.
func (tx *Tx) Rollback() {
	for _, c := range tx.changes {
		if c.temp != nil && !c.moved {
			_ = c.temp.Close()
			tx.stage.discard(c)
		}
	}
	tx.changes = nil
}

// Close rolls back and releases the key, even after the context has ended.
func (tx *Tx) Close() error {
	tx.Rollback()
	return tx.stage.release()
}

// DryRun returns a store that reads s, and accepts changes without making them.
func DryRun(s Store) Store { return dryRun{s} }

type dryRun struct{ Store }

func (dryRun) Prepare(context.Context) error                { return nil }
func (d dryRun) Begin(context.Context, string) (*Tx, error) { return &Tx{stage: d}, nil }
func (dryRun) create(string) (*os.File, error)              { return os.OpenFile(os.DevNull, os.O_WRONLY, 0) }
func (dryRun) finish(*change) error                         { return nil }
func (dryRun) apply([]*change) error                        { return nil }
func (dryRun) discard(*change)                              {}
func (dryRun) release() error                               { return nil }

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

func byName(a, b Info) int { return strings.Compare(a.Name, b.Name) }

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
