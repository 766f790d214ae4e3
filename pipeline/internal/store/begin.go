package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

var errLocked = errors.New("locked by another process")

// A locker takes a key and settles what its last holder left, or fails with errLocked.
type locker func(ctx context.Context, key string) (stage, error)

const (
	journalSuffix = ".tandem-lock"
	probeKey      = "_probe"
)

// journalName names the file that is a key's lock and the record of what is
// staged under it, by which the next holder can finish or undo a killed process.
func journalName(key string) string { return "." + key + journalSuffix }

// journalKey is the inverse of journalName. It reports whether name is a journal's.
func journalKey(name string) (string, bool) {
	key := strings.TrimSuffix(strings.TrimPrefix(name, "."), journalSuffix)
	return key, name == journalName(key) && validKey(key)
}

func validKey(key string) bool { return key != "" && !strings.ContainsAny(key, `/\`) }

func validName(name string) bool {
	return name != "." && fs.ValidPath(name) && filepath.IsLocal(name) && !strings.Contains(name, "\x00")
}

func begin(ctx context.Context, lock locker, key string, poll time.Duration) (Tx, error) {
	if !validKey(key) {
		return nil, fmt.Errorf("the key %q is not a plain file name", key)
	}
	for {
		s, err := lock(ctx, key)
		if err == nil {
			return &transaction{stage: s}, nil
		}
		if !errors.Is(err, errLocked) {
			return nil, err
		}
		if err := sleep(ctx, poll); err != nil {
			return nil, err
		}
	}
}

// prepare takes the probe key, to prove that the store can be written, and then
// each of the others that has no live holder.
func prepare(ctx context.Context, lock locker, probe string, others []string) error {
	visit := func(key string) error {
		s, err := lock(ctx, key)
		if err != nil {
			return err
		}
		return s.release()
	}
	if err := visit(probe); err != nil && !errors.Is(err, errLocked) {
		return err
	}
	for _, key := range others {
		_ = visit(key) // One key's trouble must not stop the rest. Its Begin reports it.
	}
	return context.Cause(ctx)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
