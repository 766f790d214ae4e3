package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// A journal is a locked file that exists only while a transaction does. The
// system drops the lock when its holder dies, so an unlocked one is abandoned.
// Each entry is a verb, a name and a NUL.
type journal struct {
	key   string
	file  *os.File
	dirty bool
}

func openJournal(dir, key string) (*journal, error) {
	name := filepath.Join(dir, journalName(key))
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", dir, errors.Unwrap(err))
	}
	if err = tryLock(f); err == nil {
		// The last holder may have removed the file after we opened it.
		held, _ := f.Stat()
		if named, _ := os.Stat(name); held != nil && named != nil && os.SameFile(held, named) {
			return &journal{key: key, file: f, dirty: held.Size() > 0}, nil
		}
		err = errLocked
	}
	_ = f.Close()
	return nil, fmt.Errorf("lock %s: %w", name, err)
}

// Beside the steps of a commit, a journal has these entries.
const (
	staged = '?' // The file may exist under its hidden name.
	commit = '!' // The steps are all written down.
)

// read returns the files that the last holder staged, and the steps of its
// commit if it began one. An entry without its NUL was cut short.
func (j *journal) read() (names []string, committed []step, err error) {
	if !j.dirty {
		return nil, nil, nil
	}
	data, err := io.ReadAll(j.file)
	entries := strings.Split(string(data), "\x00")
	var steps []step
	for _, entry := range entries[:len(entries)-1] {
		switch {
		case entry == string(commit):
			committed = steps
		case entry == "" || !validName(entry[1:]): // No transaction wrote this.
		case entry[0] == staged:
			names = append(names, entry[1:])
		case entry[0] == create || entry[0] == remove:
			steps = append(steps, step{entry[0], entry[1:]})
		}
	}
	return names, committed, err
}

func (j *journal) append(steps ...step) error {
	var entries []byte
	for _, s := range steps {
		entries = fmt.Appendf(entries, "%c%s\x00", s.verb, s.name)
	}
	j.dirty = true
	_, err := j.file.Write(entries)
	return err
}

func (j *journal) clear() error {
	if !j.dirty {
		return nil
	}
	j.dirty = false
	_, err := j.file.Seek(0, io.SeekStart)
	return errors.Join(err, j.file.Truncate(0))
}

func (j *journal) close() error { return removeAndUnlock(j.file) }
