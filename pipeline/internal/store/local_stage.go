package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"
)

// localStage stages each file under a hidden name beside its target, and
// renames it on commit.
type localStage struct {
	root    Local
	journal *journal

	mu    sync.Mutex
	names []string
	files []*os.File
}

func (l Local) tryBegin(_ context.Context, key string) (stage, error) {
	j, err := openJournal(string(l), key)
	if err != nil {
		return nil, err
	}
	s := &localStage{root: l, journal: j}
	var committed []step
	if s.names, committed, err = j.read(); err == nil {
		err = s.apply(committed)
	}
	if err == nil {
		err = s.discard()
	}
	if err != nil {
		s.abandon()
		return nil, err
	}
	return s, nil
}

func (s *localStage) hidden(name string) string {
	dir, base := path.Split(name)
	return s.root.path(dir + "." + base + ".tmp")
}

func (s *localStage) create(name string) (io.WriteCloser, error) {
	target := s.root.path(name)
	old, err := os.Lstat(target)
	replaces := err == nil
	if replaces && old.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a folder", target)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names = append(s.names, name)
	if err := s.journal.append(step{staged, name}); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return nil, err
	}
	f, err := os.Create(s.hidden(name))
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, f)
	if replaces {
		return syncedFile{f}, nil
	}
	return f, nil
}

// syncedFile reaches the disk before it takes the place of an older file, so
// that a power cut cannot lose both.
type syncedFile struct{ *os.File }

func (f syncedFile) Close() error { return errors.Join(f.Sync(), f.File.Close()) }

// flush looks for the files, since apply would take a lost one for renamed.
func (s *localStage) flush() error {
	for _, name := range s.names {
		if _, err := os.Lstat(s.hidden(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *localStage) commit(steps []step) error {
	if err := s.journal.append(append(steps, step{verb: commit})...); err != nil {
		return err
	}
	if err := s.apply(steps); err != nil {
		return err
	}
	s.names, s.files = nil, nil
	return s.journal.clear()
}

// apply may run again after a kill, so it passes over steps already taken.
func (s *localStage) apply(steps []step) error {
	for _, step := range steps {
		var err error
		if step.verb == create {
			err = os.Rename(s.hidden(step.name), s.root.path(step.name))
		} else {
			err = os.Remove(s.root.path(step.name))
			s.removeOwnFolder(step.name)
		}
		if ignoreMissing(err) != nil {
			return err
		}
	}
	return nil
}

// removeOwnFolder removes name's folder if it is empty and named after the key.
// Other folders are shared, and another process may be about to write there.
func (s *localStage) removeOwnFolder(name string) {
	if dir := path.Dir(name); path.Dir(dir) != "." && path.Base(dir) == s.journal.key {
		// The slash spares a file or a link of that name.
		_ = os.Remove(s.root.path(dir) + string(filepath.Separator))
	}
}

func (s *localStage) discard() error {
	for _, f := range s.files {
		_ = f.Close() // Most are closed already, and none is wanted.
	}
	for _, name := range s.names {
		_ = os.Remove(s.hidden(name)) // It may never have been made.
		s.removeOwnFolder(name)
	}
	s.names, s.files = nil, nil
	return s.journal.clear()
}

func (s *localStage) release() error { return s.journal.close() }

func (s *localStage) abandon() { _ = s.journal.file.Close() }
