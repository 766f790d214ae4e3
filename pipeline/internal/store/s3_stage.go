package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// s3Stage stages each file as a multipart upload, and completes it on commit.
type s3Stage struct {
	ctx   context.Context
	lease *lease
	held  atomic.Int64 // Bytes of closed files that wait in memory.

	mu      sync.Mutex
	uploads map[string]*upload
}

// Prepare implements [Store].
func (s *S3) Prepare(ctx context.Context) error {
	// The listing comes first, since some servers make a bucket that is written to.
	var abandoned []string
	for object, err := range s.objects(ctx, "", s.key("."), fullPage) {
		if err != nil {
			return err
		}
		// Our clock only spares requests for live leases. The server's decides.
		key, ok := journalKey(strings.TrimPrefix(object.Key, s.folder("")))
		if ok && time.Since(object.LastModified) > s.leaseTime {
			abandoned = append(abandoned, key)
		}
	}
	return prepare(ctx, s.tryBegin, probeKey+rand.Text(), abandoned)
}

// Begin implements [Store].
func (s *S3) Begin(ctx context.Context, key string) (Tx, error) {
	return begin(ctx, s.tryBegin, key, s.leaseTime/30)
}

func (s *S3) tryBegin(ctx context.Context, key string) (stage, error) {
	l, err := s.tryLease(ctx, journalName(key))
	if err != nil {
		return nil, err
	}
	if err := l.settle(); err != nil {
		l.stop()
		return nil, err
	}
	return &s3Stage{ctx: ctx, lease: l, uploads: map[string]*upload{}}, nil
}

func (s *s3Stage) create(name string) (io.WriteCloser, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.uploads[name] = &upload{stage: s, change: change{Name: name}}
	return s.uploads[name], nil
}

// journal notes a file before its upload starts. It notes all that have been
// created, so that one write serves for most transactions.
func (s *s3Stage) journal(u *upload) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.journaled {
		return nil
	}
	err := s.lease.update(func(j *s3Journal) { j.Staged = slices.Sorted(maps.Keys(s.uploads)) })
	for _, u := range s.uploads {
		u.journaled = u.journaled || err == nil
	}
	return err
}

func (s *s3Stage) flush() error {
	var sends errgroup.Group
	sends.SetLimit(8)
	for _, u := range s.uploads {
		sends.Go(u.finish)
	}
	if err := sends.Wait(); err != nil {
		return err
	}
	return s.lease.confirm()
}

func (s *s3Stage) commit(steps []step) error {
	changes := make([]change, len(steps))
	for i, step := range steps {
		if changes[i].Name = step.name; step.verb == create {
			changes[i] = s.uploads[step.name].change
		}
	}
	if err := s.lease.update(func(j *s3Journal) { j.Committed = changes }); err != nil {
		return err
	}
	if err := s.lease.apply(changes); err != nil {
		return err
	}
	s.lease.forget()
	s.reset()
	return nil
}

func (s *s3Stage) discard() error {
	defer s.reset()
	err := s.lease.settle()
	if errors.Is(err, errTaken) {
		// The new holder cannot know of uploads that began after it looked.
		for _, u := range s.uploads {
			if u.Upload != "" {
				_ = s.lease.store.abort(s.lease.ctx, u.Name, u.Upload)
			}
		}
	}
	return err
}

func (s *s3Stage) reset() {
	clear(s.uploads)
	s.held.Store(0)
}

func (s *s3Stage) release() error { return s.lease.release() }

func (s *s3Stage) abandon() { s.lease.stop() }
