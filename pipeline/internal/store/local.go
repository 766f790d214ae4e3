package store

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Local is a [Store] at a path of the file system.
//
// A transaction holds a lock on the file .KEY.tandem-lock, and writes each file
// beside its target under a hidden name that starts with the key. The lock file
// is removed at the end, so one that nobody holds shows that a process was killed.
type Local string

var (
	lockName = regexp.MustCompile(`^\.(.+)\.tandem-lock$`)
	tempName = regexp.MustCompile(`^\.(.+)\.[0-9a-f]{8}\.tandem-tmp$`)
)

func (l Local) path(name string) string {
	if name == "" {
		return string(l)
	}
	return filepath.Join(string(l), filepath.FromSlash(name))
}

// Open implements [Store].
func (l Local) Open(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(l.path(name))
}

// Stat implements [Store].
func (l Local) Stat(_ context.Context, name string) (Info, error) {
	fi, err := os.Stat(l.path(name))
	if err != nil {
		return Info{Name: name, Err: err}, err
	}
	return Info{Name: name, Size: fi.Size(), Dir: fi.IsDir(), Stream: !fi.IsDir() && !fi.Mode().IsRegular()}, nil
}

// List implements [Store]. It follows a link to a folder, unless that leads
// into or above a folder that is being listed, and so would repeat files.
func (l Local) List(ctx context.Context, dir string) ([]Info, error) {
	files, err := l.list(ctx, dir, nil)
	return slices.SortedFunc(slices.Values(files), byName), err
}

func (l Local) list(ctx context.Context, dir string, parents []string) ([]Info, error) {
	parents = append(parents, dir)
	entries, err := os.ReadDir(l.path(dir))
	if err != nil {
		return nil, ignoreMissing(err)
	}
	var files []Info
	for _, entry := range entries {
		info, statErr := l.Stat(ctx, path.Join(dir, entry.Name()))
		linked := entry.Type() == fs.ModeSymlink
		if !info.Dir && (linked || !errors.Is(statErr, fs.ErrNotExist)) { // Another process may have renamed it just now.
			files = append(files, info)
		}
		overlaps := func(parent string) bool { return l.holds(parent, info.Name) || l.holds(info.Name, parent) }
		if info.Dir && (!linked || !slices.ContainsFunc(parents, overlaps)) {
			below, err := l.list(ctx, info.Name, parents)
			if err != nil {
				return files, err
			}
			files = append(files, below...)
		}
	}
	return files, context.Cause(ctx)
}

// holds reports whether a folder is or holds another, once links are resolved.
func (l Local) holds(outer, inner string) bool {
	resolve := func(dir string) string {
		absolute, _ := filepath.Abs(l.path(dir))
		resolved, _ := filepath.EvalSymlinks(absolute)
		return resolved
	}
	relative, _ := filepath.Rel(resolve(outer), resolve(inner))
	return filepath.IsLocal(relative)
}

// Prepare implements [Store].
func (l Local) Prepare(ctx context.Context) error {
	probe, err := l.Begin(ctx, "_probe")
	if err != nil {
		return err
	}
	_ = probe.Close()
	entries, err := os.ReadDir(string(l))
	abandoned := map[string]*localStage{}
	for _, entry := range entries {
		if match := lockName.FindStringSubmatch(entry.Name()); match != nil {
			// One key's trouble must not stop the others, and its Begin reports it.
			if s, _ := l.tryLock(match[1], 0); s != nil {
				defer s.release() //nolint:errcheck // The system frees the lock in any case.
				abandoned[s.key] = s
			}
		}
	}
	if len(abandoned) == 0 {
		return err
	}
	files, _ := l.List(ctx, "") // What it misses is hidden and does no harm.
	for _, file := range files {
		match := tempName.FindStringSubmatch(path.Base(file.Name))
		if match != nil && abandoned[match[1]] != nil {
			_ = abandoned[match[1]].remove(file.Name)
		}
	}
	return context.Cause(ctx)
}

// Begin implements [Store].
func (l Local) Begin(ctx context.Context, key string) (*Tx, error) {
	if err := os.MkdirAll(string(l), 0o777); err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		s, err := l.tryLock(key, os.O_CREATE)
		if err != nil {
			return nil, fmt.Errorf("cannot write to %s: %w", l, err)
		}
		if s != nil {
			return &Tx{stage: s}, nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil, context.Cause(ctx)
}

// A localStage is a held key of a local folder.
type localStage struct {
	root Local
	key  string
	lock *flock.Flock
}

// tryLock returns nil if another transaction has the key. The flag is for opening the lock file.
func (l Local) tryLock(key string, flag int) (*localStage, error) {
	// NFS locks only files that are open for writing.
	lock := flock.New(l.path("."+key+".tandem-lock"), flock.SetFlag(flag|os.O_RDWR), flock.SetPermissions(0o666))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	// The last holder may have removed the file after we opened it.
	held, _ := lock.Stat()
	named, _ := os.Stat(lock.Path())
	if !os.SameFile(held, named) {
		return nil, lock.Unlock()
	}
	return &localStage{root: l, key: key, lock: lock}, nil
}

func (s *localStage) release() error {
	if s.lock.Locked() && os.Remove(s.lock.Path()) != nil {
		defer os.Remove(s.lock.Path()) // Windows removes only a file that nobody has open.
	}
	return s.lock.Unlock()
}

// temp returns the hidden name of a staged file, whose length does not depend on name's.
func (s *localStage) temp(name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf(".%s.%08x.tandem-tmp", s.key, crc32.ChecksumIEEE([]byte(name))))
}

// create makes the file's folder only once that proves to be missing. Another
// process may remove it again while it is empty.
func (s *localStage) create(name string) (*os.File, error) {
	// O_NONBLOCK means nothing for a file, but spares package os four system calls to set and clear it.
	const flag = os.O_WRONLY | os.O_CREATE | os.O_TRUNC | syscall.O_NONBLOCK
	for attempt := 1; ; attempt++ {
		file, err := os.OpenFile(s.root.path(s.temp(name)), flag, 0o666)
		if err == nil || attempt == 3 {
			return file, err
		}
		if err := os.MkdirAll(s.root.path(path.Dir(name)), 0o777); ignoreMissing(err) != nil {
			return nil, err
		}
	}
}

// syncFile is a variable so that a test can see what reaches the disk, and when.
var syncFile = (*os.File).Sync

// finish closes a staged file. One that will replace another reaches the disk
// first, so that a power cut cannot lose both.
func (s *localStage) finish(c *change) error {
	old, err := os.Lstat(s.root.path(c.name))
	switch {
	case err != nil:
		return c.temp.Close()
	case old.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", s.root.path(c.name))
	}
	return errors.Join(syncFile(c.temp), c.temp.Close())
}

func (s *localStage) apply(changes []*change) error {
	for _, c := range changes {
		if err := s.publish(c); err != nil {
			return err
		}
	}
	return nil
}

func (s *localStage) publish(c *change) error {
	if c.temp == nil {
		return s.remove(c.name)
	}
	err := os.Rename(c.temp.Name(), s.root.path(c.name))
	c.moved = err == nil
	return err
}

func (s *localStage) discard(c *change) { _ = s.remove(s.temp(c.name)) }

// remove also removes the file's folder if that is now empty and is named after
// the key. Other folders are shared, and readers expect to find them.
func (s *localStage) remove(name string) error {
	err := os.Remove(s.root.path(name))
	if dir := path.Dir(name); err == nil && path.Dir(dir) != "." && path.Base(dir) == s.key {
		_ = s.root.removeEmptyFolder(dir)
	}
	return ignoreMissing(err)
}

// RemoveEmptyParents removes those folders above a name that hold nothing, but not the store's own.
func (l Local) RemoveEmptyParents(name string) {
	dir := path.Dir(name)
	for dir != "." && l.removeEmptyFolder(dir) == nil {
		dir = path.Dir(dir)
	}
}

func (l Local) removeEmptyFolder(dir string) error {
	return os.Remove(l.path(dir) + string(filepath.Separator)) // The slash spares a link.
}
