package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

var errTaken = errors.New("another run took over while this one was out of reach; run again")

// A lease is the lock and the journal of a transaction in a bucket: an object
// that its holder keeps rewriting, each time on condition that nobody else has.
// One that has not been rewritten lately is abandoned, and anyone may take it.
type lease struct {
	store *S3
	name  string
	ctx   context.Context // Never ends: a write cut short would leave its outcome unknown.
	stop  func()          // Ends the renewals, which lets the lease run out.

	mu      sync.Mutex
	record  leaseRecord
	etag    string
	renewed time.Time
}

type leaseRecord struct {
	Holder string `json:"holder"`
	Serial int    `json:"serial"` // Gives each write an ETag of its own.
	s3Journal
}

// tryLease takes a lease that is free or abandoned, with its last holder's journal.
func (s *S3) tryLease(ctx context.Context, name string) (*lease, error) {
	l := &lease{store: s, name: name, ctx: context.WithoutCancel(ctx)}
	last, etag, age, err := l.read(ctx)
	if ignoreMissing(err) != nil {
		return nil, err
	}
	if err == nil && age <= s.leaseTime {
		return nil, errLocked
	}
	l.record, l.etag = leaseRecord{Holder: rand.Text(), s3Journal: last.s3Journal}, etag
	if err := l.write(); errors.Is(err, errTaken) {
		return nil, errLocked
	} else if err != nil {
		return nil, err
	}
	renewing, cancel := context.WithCancel(l.ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for sleep(renewing, s.leaseTime/5) == nil && !errors.Is(l.update(nil), errTaken) {
			continue // Any other failure may pass, and confirm reports one that lasts.
		}
	})
	l.stop = func() { cancel(); renewer.Wait() }
	return l, nil
}

// read tells the age by the server's clock alone, so that ours need not agree.
func (l *lease) read(ctx context.Context) (record leaseRecord, etag string, age time.Duration, err error) {
	s := l.store
	err = s.try(ctx, "", func() error {
		body, info, header, err := s.api.GetObject(ctx, s.bucket, s.key(l.name), minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer body.Close()
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		etag, age = info.ETag, now.Sub(info.LastModified)
		data, err := io.ReadAll(body)
		if json.Unmarshal(data, &record) != nil {
			record = leaseRecord{} // It still locks, but tells of nothing to finish.
		}
		return err
	})
	return record, etag, age, err
}

func (l *lease) write() error {
	for {
		err := l.store.try(l.ctx, "", l.put)
		if !errors.Is(err, errChanged) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// The change may be a write of ours whose answer was lost.
		current, etag, _, err := l.read(l.ctx)
		if ignoreMissing(err) != nil {
			return err
		}
		if current.Holder != l.record.Holder || etag == l.etag {
			return errTaken
		}
		l.etag = etag
	}
}

func (l *lease) put() error {
	l.record.Serial++
	data, err := json.Marshal(l.record)
	if err != nil {
		return err
	}
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if l.etag == "" {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(l.etag)
	}
	s, sent := l.store, time.Now()
	info, err := s.api.PutObject(l.ctx, s.bucket, s.key(l.name), bytes.NewReader(data), int64(len(data)), contentMD5(data), "", options)
	if err == nil {
		l.etag, l.renewed = info.ETag, sent
	}
	return err
}

// update renews the lease, after an edit to its journal if there is one.
func (l *lease) update(edit func(*s3Journal)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if edit != nil {
		edit(&l.record.s3Journal)
	}
	return l.write()
}

// confirm makes sure that the lease is ours, with time left for a request.
func (l *lease) confirm() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.renewed) < l.store.leaseTime/2 {
		return nil
	}
	return l.write()
}

func (l *lease) release() error {
	l.stop()
	err := l.try("", func() error {
		// If the answer is lost, a second attempt must not remove the next holder's lease.
		l.renewed = time.Time{}
		return l.store.remove(l.ctx, l.name)
	})
	if errors.Is(err, errTaken) {
		return nil
	}
	return err
}
