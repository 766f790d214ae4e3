package store

import (
	"cmp"
	"context"
	"errors"

	"github.com/minio/minio-go/v7"
)

// An s3Journal is what the next holder of a lease needs to finish or undo the
// work of the last.
type s3Journal struct {
	// Staged names the files that may have an unfinished upload.
	Staged []string `json:"staged,omitempty"`
	// Committed is empty until every byte is on the server.
	Committed []change `json:"committed,omitempty"`
}

// A change completes an upload, or removes the file if it has none.
type change struct {
	Name   string   `json:"name"`
	Upload string   `json:"upload,omitempty"`
	Parts  []string `json:"parts,omitempty"` // Their ETags.
	// Mark is in the new object's metadata, and tells whether the change was made.
	Mark string `json:"mark,omitempty"`
}

const markHeader = "X-Amz-Meta-Tandem-Mark"

// settle finishes the journal's commit if it has one, and aborts all other uploads.
func (l *lease) settle() error {
	l.mu.Lock()
	journal := l.record.s3Journal
	l.mu.Unlock()
	// If a bucket's rule has expired an upload, the later changes must not be made.
	if err := l.apply(journal.Committed); err != nil && !errors.Is(err, errNoUpload) {
		return err
	}
	for _, name := range journal.Staged {
		if err := l.abortUploads(name, ""); err != nil {
			return err
		}
	}
	l.forget()
	return nil
}

// forget empties the journal. That can wait for the next write, since settling
// it again would change nothing.
func (l *lease) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.record.s3Journal = s3Journal{}
}

// apply may run again after a kill, so it passes over changes already made.
func (l *lease) apply(changes []change) error {
	for _, c := range changes {
		var err error
		switch {
		case !validName(c.Name): // No transaction wrote this.
		case c.Upload != "":
			err = l.store.complete(l.ctx, c)
		default:
			err = ignoreMissing(l.try(c.Name, func() error { return l.store.remove(l.ctx, c.Name) }))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// try makes a request that would do harm if the lease were another's.
func (l *lease) try(name string, request func() error) error {
	var lost error
	err := l.store.try(l.ctx, name, func() error {
		if lost = l.confirm(); lost != nil {
			return lost
		}
		return request()
	})
	return cmp.Or(lost, err)
}

// complete needs no lease: whoever takes one completes or aborts its uploads
// first, so a holder that wakes up late has nothing left to publish.
func (s *S3) complete(ctx context.Context, c change) error {
	parts := make([]minio.CompletePart, len(c.Parts))
	for i, etag := range c.Parts {
		parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: etag}
	}
	return s.try(ctx, c.Name, func() error {
		_, err := s.api.CompleteMultipartUpload(ctx, s.bucket, s.key(c.Name), c.Upload, parts, minio.PutObjectOptions{})
		if minio.ToErrorResponse(err).Code != minio.NoSuchUpload {
			return err
		}
		info, statErr := s.api.StatObject(ctx, s.bucket, s.key(c.Name), minio.StatObjectOptions{})
		if transient(statErr) || info.Metadata.Get(markHeader) == c.Mark {
			return statErr
		}
		return err
	})
}

// abortUploads aborts every upload of a file but the one to keep. It asks the
// server for them, since an id is lost when its answer or its process is.
func (l *lease) abortUploads(name, keep string) error {
	s := l.store
	var uploads []minio.ObjectMultipartInfo
	err := s.try(l.ctx, name, func() error {
		uploads = nil
		var err error
		for upload := range s.api.ListIncompleteUploads(l.ctx, s.bucket, s.key(name), true) {
			uploads, err = append(uploads, upload), upload.Err
		}
		return err
	})
	if err == nil {
		err = l.confirm() // So none of them is a later holder's.
	}
	for _, upload := range uploads {
		if err == nil && upload.Key == s.key(name) && upload.UploadID != keep {
			err = s.abort(l.ctx, name, upload.UploadID)
		}
	}
	return err
}

func (s *S3) abort(ctx context.Context, name, id string) error {
	err := s.try(ctx, name, func() error { return s.api.AbortMultipartUpload(ctx, s.bucket, s.key(name), id) })
	if errors.Is(err, errNoUpload) {
		return nil
	}
	return err
}
