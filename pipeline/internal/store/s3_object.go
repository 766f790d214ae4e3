package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/minio/minio-go/v7"
)

// An object reads one version of a file, however many requests that takes.
type object struct {
	store      *S3
	name, etag string
	ctx        context.Context
	cancel     context.CancelFunc

	body   io.ReadCloser // From offset on. It is nil after a break.
	offset int64
	ended  bool
}

// Open implements [Store].
func (s *S3) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	o := &object{store: s, name: name}
	o.ctx, o.cancel = context.WithCancel(ctx)
	err := s.try(ctx, name, func() (err error) {
		var info minio.ObjectInfo
		o.body, info, _, err = s.api.GetObject(o.ctx, s.bucket, s.key(name), minio.GetObjectOptions{})
		o.etag = info.ETag
		return err
	})
	if err != nil {
		o.cancel()
		return nil, err
	}
	return o, nil
}

// get requests the bytes from first to last, or to the end if last is empty.
func (o *object) get(first int64, last string) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	options.Set("Range", fmt.Sprintf("bytes=%d-%s", first, last))
	options.Set("If-Match", `"`+o.etag+`"`)
	body, info, header, err := o.store.api.GetObject(o.ctx, o.store.bucket, o.store.key(o.name), options)
	switch {
	case err != nil:
		return nil, err
	case info.ETag != o.etag:
		err = errChanged
	case first > 0 && !strings.HasPrefix(header.Get("Content-Range"), fmt.Sprintf("bytes %d-", first)):
		err = errors.New("the server does not serve ranges of bytes")
	default:
		return body, nil
	}
	_ = body.Close()
	return nil, err
}

func (o *object) Read(p []byte) (n int, err error) {
	if o.ended {
		return 0, io.EOF
	}
	err = o.store.try(o.ctx, o.name, func() (err error) {
		if o.body == nil {
			if o.body, err = o.get(o.offset, ""); err != nil {
				return err
			}
		}
		n, err = o.body.Read(p)
		o.offset += int64(n)
		if err != nil {
			_ = o.body.Close()
			o.body, o.ended = nil, errors.Is(err, io.EOF)
		}
		if n > 0 || o.ended {
			return nil // After a break, the next call resumes.
		}
		return err
	})
	if o.ended || errors.Is(err, errPastEnd) {
		return n, io.EOF
	}
	return n, err
}

// ReadAt makes a request for each call, so ask for much at a time.
func (o *object) ReadAt(p []byte, offset int64) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	err = o.store.try(o.ctx, o.name, func() error {
		body, err := o.get(offset+int64(n), fmt.Sprint(offset+int64(len(p))-1))
		if err != nil {
			return err
		}
		defer body.Close()
		// io.ReadFull would give one error for the file's end and for a break.
		for err == nil && n < len(p) {
			var more int
			more, err = body.Read(p[n:])
			n += more
		}
		if n == len(p) || errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	if err == nil && n < len(p) || errors.Is(err, errPastEnd) {
		return n, io.EOF
	}
	return n, err
}

// Close ends the open request, and may interrupt a Read.
func (o *object) Close() error {
	o.cancel()
	return nil
}
