package store

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// A stage is where one kind of store keeps the files of a transaction, under a lock.
type stage interface {
	create(name string) (io.WriteCloser, error)
	// flush is the last part of a commit that can be undone.
	flush() error
	// commit writes the steps in the journal, and then takes them.
	commit(steps []step) error
	discard() error
	// release removes the journal and unlocks.
	release() error
	// abandon unlocks as a kill would, and so leaves the journal to the next holder.
	abandon()
}

// A step creates or removes a file.
type step struct {
	verb byte
	name string
}

const (
	create = '+'
	remove = '-'
)

// A transaction is the [Tx] of every store. It lets only whole files be committed.
type transaction struct {
	stage stage

	mu    sync.Mutex
	steps []step
	files []*stagedFile
	// broken is the failure of a commit or a rollback that is left half done.
	broken error
	closed bool
}

func (tx *transaction) add(s step) error {
	switch {
	case tx.broken != nil:
		return tx.broken
	case !validName(s.name):
		return fmt.Errorf("%q is not a name inside the store", s.name)
	case slices.ContainsFunc(tx.steps, func(old step) bool { return old.name == s.name && (old.verb == create || s.verb == create) }):
		// Such steps could not be taken again after a kill.
		return fmt.Errorf("%s is staged twice", s.name)
	}
	tx.steps = append(tx.steps, s)
	return nil
}

func (tx *transaction) Create(name string) (io.WriteCloser, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.add(step{create, name}); err != nil {
		return nil, err
	}
	f := &stagedFile{name: name}
	tx.files = append(tx.files, f)
	if f.w, f.err = tx.stage.create(name); f.err != nil {
		return nil, f.err
	}
	return f, nil
}

func (tx *transaction) Remove(name string) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return tx.add(step{remove, name})
}

func (tx *transaction) Commit() error {
	if tx.broken != nil || len(tx.steps) == 0 {
		return tx.broken
	}
	for _, f := range tx.files {
		if f.err != nil {
			return f.err
		}
		if !f.closed {
			return fmt.Errorf("%s is still open", f.name)
		}
	}
	if err := tx.stage.flush(); err != nil {
		return err
	}
	tx.broken = tx.stage.commit(tx.steps)
	tx.steps, tx.files = nil, nil
	return tx.broken
}

func (tx *transaction) Rollback() error {
	if tx.broken == nil {
		for _, f := range tx.files {
			f.closed = true
		}
		tx.steps, tx.files = nil, nil
		tx.broken = tx.stage.discard()
	}
	return tx.broken
}

func (tx *transaction) Close() error {
	if tx.closed {
		return nil
	}
	reported := tx.broken != nil
	err := tx.Rollback()
	tx.closed, tx.broken = true, fs.ErrClosed
	if err == nil {
		return tx.stage.release()
	}
	tx.stage.abandon()
	if reported {
		return nil
	}
	return err
}

// A stagedFile remembers its first failure, after which it is not whole.
type stagedFile struct {
	name   string
	w      io.WriteCloser
	err    error
	closed bool
}

func (f *stagedFile) Write(p []byte) (n int, err error) {
	if f.closed {
		return 0, fs.ErrClosed
	}
	if f.err == nil {
		n, f.err = f.w.Write(p)
	}
	return n, f.err
}

func (f *stagedFile) Close() error {
	if !f.closed && f.err == nil {
		f.err = f.w.Close()
	}
	f.closed = true
	return f.err
}
