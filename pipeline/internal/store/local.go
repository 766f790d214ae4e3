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
	"strings"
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
		return Info{Name: name, Err: err}, err
	}
	return Info{Name: name, Size: fi.Size(), Dir: fi.IsDir(), Stream: !fi.IsDir() && !fi.Mode().IsRegular()}, nil
}

// List implements [Store]. It follows a link to a folder, unless that leads
// into or above a folder that is being listed, and so would repeat files.
func (l Local) List(ctx context.Context, dir string) ([]Info, error) {
	files, err := l.list(ctx, dir, []string{dir})
	return sortByName(files), err
}

func (l Local) list(ctx context.Context, dir string, roots []string) ([]Info, error) {
	entries, err := os.ReadDir(l.path(dir))
	if err != nil {
		return nil, ignoreMissing(err)
	}
	var files []Info
	for _, entry := range entries {
		info, statErr := l.Stat(ctx, path.Join(dir, entry.Name()))
		linked := entry.Type() == fs.ModeSymlink
		var below []Info
		switch {
		case !linked && errors.Is(statErr, fs.ErrNotExist): // It was renamed just now.
		case !info.Dir:
			files = append(files, info)
		case !linked:
			below, err = l.list(ctx, info.Name, roots)
		case !slices.ContainsFunc(roots, func(root string) bool { return l.overlap(root, info.Name) }):
			below, err = l.list(ctx, info.Name, append(roots, info.Name))
		}
		if err != nil {
			return files, err
		}
		files = append(files, below...)
	}
	return files, context.Cause(ctx)
}

// overlap reports whether one of two folders holds the other, once links are resolved.
func (l Local) overlap(a, b string) bool {
	resolve := func(name string) string {
		absolute, _ := filepath.Abs(l.path(name))
		resolved, _ := filepath.EvalSymlinks(absolute)
		return strings.TrimSuffix(filepath.ToSlash(resolved), "/") + "/"
	}
	return strings.HasPrefix(resolve(a), resolve(b)) || strings.HasPrefix(resolve(b), resolve(a))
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
			if s, _ := l.tryLock(match[1]); s != nil {
				defer s.release()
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
func (l Local) Begin(ctx context.Context, key string) (Tx, error) {
	if key == "" || strings.ContainsAny(key, `/\`) {
		return nil, fmt.Errorf("the key %q is not a plain file name", key)
	}
	if err := os.MkdirAll(string(l), 0o777); err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		s, err := l.tryLock(key)
		if err != nil {
			return nil, fmt.Errorf("cannot write to %s: %w", l, err)
		}
		if s != nil {
			return &transaction{stage: s}, nil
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

// tryLock returns nil if another transaction has the key.
func (l Local) tryLock(key string) (*localStage, error) {
	// NFS locks only files that are open for writing.
	lock := flock.New(l.path("."+key+".tandem-lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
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

func (s *localStage) release() {
	err := os.Remove(s.lock.Path())
	_ = s.lock.Unlock()
	if err != nil {
		_ = os.Remove(s.lock.Path()) // Windows removes only a file that nobody has open.
	}
}

// temp returns the hidden name of a staged file, whose length does not depend on name's.
func (s *localStage) temp(name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf(".%s.%08x.tandem-tmp", s.key, crc32.ChecksumIEEE([]byte(name))))
}

// syncFile is a variable so that a test can see what reaches the disk, and when.
var syncFile = (*os.File).Sync

func (s *localStage) create(name string) (*stagedFile, error) {
	target := s.root.path(name)
	old, err := os.Lstat(target)
	replaces := err == nil
	if replaces && old.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a folder", target)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return nil, err
	}
	temp, err := os.Create(s.root.path(s.temp(name)))
	if err != nil {
		return nil, err
	}
	file := &stagedFile{temp: temp, finish: temp.Close}
	if replaces {
		// The new file reaches the disk first, so that a power cut cannot lose both.
		file.finish = func() error { return errors.Join(syncFile(temp), temp.Close()) }
	}
	return file, nil
}

func (s *localStage) apply(changes []change) (err error) {
	for _, c := range changes {
		if c.file == nil {
			err = s.remove(c.name)
		} else {
			err = os.Rename(c.file.temp.Name(), s.root.path(c.name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *localStage) discard(name string, file *stagedFile) {
	_ = file.temp.Close() // Most are closed already, and none is wanted.
	_ = s.remove(s.temp(name))
}

// remove also removes the file's folder if that is now empty and is named after
// the key. Other folders are shared, and a process may be about to write there.
func (s *localStage) remove(name string) error {
	err := os.Remove(s.root.path(name))
	if dir := path.Dir(name); path.Dir(dir) != "." && path.Base(dir) == s.key {
		_ = os.Remove(s.root.path(dir) + string(filepath.Separator)) // The slash spares a link.
	}
	return ignoreMissing(err)
}
