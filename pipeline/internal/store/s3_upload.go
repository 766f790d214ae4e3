package store

import (
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"slices"

	"github.com/minio/minio-go/v7"
)

const partSize = 8 << 20

// An upload is a file on its way to a bucket. Even a small one goes in parts,
// because that is how S3 takes bytes without showing them.
type upload struct {
	stage *s3Stage
	change
	buffer    []byte
	journaled bool
}

func (u *upload) Write(p []byte) (n int, err error) {
	for err == nil && n < len(p) {
		// Parts grow, since an upload may have only 10,000.
		room := partSize*(1+len(u.Parts)/500) - len(u.buffer)
		if room == 0 {
			err = u.sendPart()
			continue
		}
		if len(u.Parts) > 0 { // The file is a large one.
			u.buffer = slices.Grow(u.buffer, room)
		}
		chunk := p[n:min(len(p), n+room)]
		u.buffer = append(u.buffer, chunk...)
		n += len(chunk)
	}
	return n, err
}

// Close leaves the last part for Commit, which sends those of all files at
// once, unless the transaction already holds a part's worth of them.
func (u *upload) Close() error {
	if u.Upload != "" || u.stage.held.Add(int64(len(u.buffer))) > partSize {
		return u.finish()
	}
	return nil
}

// finish sends what is left of a closed file.
func (u *upload) finish() error {
	if len(u.buffer) == 0 && len(u.Parts) > 0 {
		return nil
	}
	return u.sendPart()
}

func (u *upload) sendPart() error {
	if u.Upload == "" {
		if err := u.start(); err != nil {
			return err
		}
	}
	s, ctx := u.stage.lease.store, u.stage.ctx
	options := minio.PutObjectPartOptions{Md5Base64: contentMD5(u.buffer), DisableContentSha256: true}
	return s.try(ctx, u.Name, func() error {
		part, err := s.api.PutObjectPart(ctx, s.bucket, s.key(u.Name), u.Upload, len(u.Parts)+1,
			bytes.NewReader(u.buffer), int64(len(u.buffer)), options)
		if err == nil {
			// A new buffer, since net/http may still be reading this one for a failed attempt.
			u.Parts, u.buffer = append(u.Parts, part.ETag), nil
		}
		return err
	})
}

func (u *upload) start() error {
	if err := u.stage.journal(u); err != nil {
		return err
	}
	l, s := u.stage.lease, u.stage.lease.store
	u.Mark = rand.Text()
	options := minio.PutObjectOptions{UserMetadata: map[string]string{markHeader: u.Mark}}
	attempts := 0
	err := s.try(u.stage.ctx, u.Name, func() (err error) {
		attempts++
		// Were it cut short, the upload could appear after Rollback had looked for it.
		u.Upload, err = s.api.NewMultipartUpload(l.ctx, s.bucket, s.key(u.Name), options)
		return err
	})
	if err == nil && attempts > 1 {
		return l.abortUploads(u.Name, u.Upload)
	}
	return err
}

// contentMD5 lets the server refuse bytes that were damaged on the way.
func contentMD5(data []byte) string {
	sum := md5.Sum(data)
	return base64.StdEncoding.EncodeToString(sum[:])
}
