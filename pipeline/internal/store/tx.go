package store

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Tx stages changes that stay invisible until Commit. Create and Remove may
// be called from several goroutines.
type Tx interface {
	// Create stages a file. Close it before Commit.
	Create(name string) (io.WriteCloser, error)
	// Remove stages the removal of a file, which need not exist.
	Remove(name string) error
	// Commit applies the staged changes, and the last of them only after all the
	// others. If it is cut short, each file is whole but some may still be old,
	// so the last file should hold the checksums of the others.
	Commit() error
	// Rollback discards the staged changes and keeps the key.
	Rollback()
	// Close rolls back and releases the key, even after the context has ended.
	Close() error
}

// A stage is the part of a transaction that differs between stores.
type stage interface {
	// create makes the temporary file that will become name.
	create(name string) (*stagedFile, error)
	apply(changes []change) error
	discard(name string, file *stagedFile)
	release()
}

// A change replaces a file, or removes it if file is nil.
type change struct {
	name string
	file *stagedFile
}

// A transaction is the [Tx] of every store. It lets only whole files be committed.
type transaction struct {
	mu      sync.Mutex
	stage   stage // It is nil after Close.
	changes []change
}

func (tx *transaction) check(name string) error {
	switch {
	case tx.stage == nil:
		return fs.ErrClosed
	case name == "." || !fs.ValidPath(name) || !filepath.IsLocal(name):
		return fmt.Errorf("%q is not a name inside the store", name)
	case slices.ContainsFunc(tx.changes, func(c change) bool { return c.name == name }):
		return fmt.Errorf("%s is staged twice", name)
	}
	return nil
}

func (tx *transaction) Create(name string) (io.WriteCloser, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.check(name); err != nil {
		return nil, err
	}
	file, err := tx.stage.create(name)
	if err != nil {
		return nil, err
	}
	tx.changes = append(tx.changes, change{name, file})
	return file, nil
}

func (tx *transaction) Remove(name string) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.check(name); err != nil {
		return err
	}
	tx.changes = append(tx.changes, change{name: name})
	return nil
}

func (tx *transaction) Commit() error {
	if len(tx.changes) == 0 {
		return nil
	}
	for _, c := range tx.changes {
		if c.file != nil && (c.file.err != nil || !c.file.closed) {
			return cmp.Or(c.file.err, fmt.Errorf("%s is still open", c.name))
		}
	}
	if err := tx.stage.apply(tx.changes); err != nil {
		return err
	}
	tx.changes = nil
	return nil
}

func (tx *transaction) Rollback() {
	for _, c := range tx.changes {
		if c.file != nil {
			tx.stage.discard(c.name, c.file)
		}
	}
	tx.changes = nil
}

func (tx *transaction) Close() error {
	if tx.stage != nil {
		tx.Rollback()
		tx.stage.release()
		tx.stage = nil
	}
	return nil
}

// A stagedFile remembers its first failure, after which it is not whole.
type stagedFile struct {
	temp   *os.File
	finish func() error // It is the store's part of Close.
	err    error
	closed bool
}

func (f *stagedFile) Write(p []byte) (int, error) {
	n, err := f.temp.Write(p)
	f.err = cmp.Or(f.err, err)
	return n, f.err
}

func (f *stagedFile) Close() error {
	if !f.closed && f.err == nil && f.finish != nil {
		f.err = f.finish()
	}
	f.closed = true
	return f.err
}

// DryRun returns a store that reads s, and accepts changes without making them.
func DryRun(s Store) Store { return dryStore{s} }

type dryStore struct{ Store }

func (dryStore) Prepare(context.Context) error             { return nil }
func (dryStore) Begin(context.Context, string) (Tx, error) { return dryTx{}, nil }

// A dryTx also stands for each file that it creates.
type dryTx struct{}

func (tx dryTx) Create(string) (io.WriteCloser, error) { return tx, nil }
func (dryTx) Write(p []byte) (int, error)              { return len(p), nil }
func (dryTx) Remove(string) error                      { return nil }
func (dryTx) Commit() error                            { return nil }
func (dryTx) Rollback()                                {}
func (dryTx) Close() error                             { return nil }
