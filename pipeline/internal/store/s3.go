package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

// An s3Store is a [Store] at a prefix of a bucket. A transaction keeps its files
// in the system's temporary folder, and uploads them on commit. It takes no
// lock, because servers do not agree on conditional writes.
type s3Store struct {
	bucket *bucket
	prefix string
}

// key does not clean the name, since "a//b" and "a/b" are two objects.
func (s *s3Store) key(name string) string {
	if s.prefix == "" || name == "" {
		return s.prefix + name
	}
	return s.prefix + "/" + name
}

// folder returns the prefix of the keys under dir.
func (s *s3Store) folder(dir string) string {
	if key := s.key(dir); key != "" {
		return key + "/"
	}
	return ""
}

// Stat takes a prefix that has objects for a folder, and also the bucket itself.
func (s *s3Store) Stat(ctx context.Context, name string) (Info, error) {
	info := Info{Name: name}
	key := s.key(name)
	var notFile error
	if key != "" {
		notFile = s.bucket.call(ctx, key, func(client *s3.Client) error {
			head, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket.name, Key: &key})
			if err == nil {
				info.Size = aws.ToInt64(head.ContentLength)
				info.Version = version(head.ETag)
			}
			return err
		})
		if notFile == nil {
			return info, nil
		}
	}
	// The refusal of a HEAD has no body, but that of a listing says what is wrong.
	page, err := s.listPage(ctx, name, nil, 1)
	if err != nil {
		return info, err
	}
	if key != "" && len(page.Contents) == 0 {
		return info, notFile
	}
	return Info{Name: name, Dir: true}, nil
}

func version(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

func (s *s3Store) List(ctx context.Context, dir string) ([]Info, error) {
	var files []Info
	var token *string
	for {
		page, err := s.listPage(ctx, dir, token, 1000)
		if err != nil {
			return nil, err
		}
		for _, object := range page.Contents {
			// Consoles mark a folder with an empty object that ends in a slash.
			if key := aws.ToString(object.Key); !strings.HasSuffix(key, "/") {
				name := strings.TrimPrefix(key, s.folder(""))
				files = append(files, Info{Name: name, Size: aws.ToInt64(object.Size), Version: version(object.ETag)})
			}
		}
		if !aws.ToBool(page.IsTruncated) {
			return sortByName(files), nil
		}
		token = page.NextContinuationToken
	}
}

func (s *s3Store) listPage(ctx context.Context, dir string, token *string, size int32) (page *s3.ListObjectsV2Output, err error) {
	input := &s3.ListObjectsV2Input{Bucket: &s.bucket.name, Prefix: new(s.folder(dir)), ContinuationToken: token, MaxKeys: &size}
	err = s.bucket.call(ctx, s.key(dir), func(client *s3.Client) error {
		page, err = client.ListObjectsV2(ctx, input)
		return err
	})
	return page, err
}

// Prepare lists, since some servers would make a missing bucket that is written
// to. Then it removes a file that is not there, which read-only keys may not do.
func (s *s3Store) Prepare(ctx context.Context) error {
	if _, err := s.listPage(ctx, "", nil, 1); err != nil {
		return err
	}
	return s3Stage{ctx, s}.send(change{name: ".tandem-probe"})
}

func (s *s3Store) Begin(ctx context.Context, _ string) (Tx, error) {
	return &transaction{stage: s3Stage{ctx, s}}, nil
}

type s3Stage struct {
	ctx   context.Context
	store *s3Store
}

func (s3Stage) create(string) (*stagedFile, error) {
	temp, err := os.CreateTemp("", "tandem-upload-")
	if err != nil {
		return nil, fmt.Errorf("outputs wait for their upload in TMPDIR: %w", err)
	}
	_ = os.Remove(temp.Name()) // Now even a kill leaves nothing, except on Windows.
	return &stagedFile{temp: temp}, nil
}

func (s3Stage) discard(_ string, file *stagedFile) {
	_ = file.temp.Close()
	_ = os.Remove(file.temp.Name())
}

func (s3Stage) release() {}

func (s s3Stage) apply(changes []change) error {
	last := len(changes) - 1
	sends, ctx := errgroup.WithContext(s.ctx)
	sends.SetLimit(4)
	for _, c := range changes[:last] {
		sends.Go(func() error { return s3Stage{ctx, s.store}.send(c) })
	}
	if err := sends.Wait(); err != nil {
		return err
	}
	return s.send(changes[last])
}

func (s s3Stage) send(c change) error {
	bucket := s.store.bucket
	key := s.store.key(c.name)
	if c.file == nil {
		return ignoreMissing(bucket.call(s.ctx, key, func(client *s3.Client) error {
			_, err := client.DeleteObject(s.ctx, &s3.DeleteObjectInput{Bucket: &bucket.name, Key: &key})
			return err
		}))
	}
	defer s.discard(c.name, c.file)
	return bucket.call(s.ctx, key, func(client *s3.Client) error {
		if _, err := c.file.temp.Seek(0, io.SeekStart); err != nil {
			return err
		}
		uploader := transfermanager.New(client, func(o *transfermanager.Options) {
			o.RequestChecksumCalculation = client.Options().RequestChecksumCalculation
			o.Concurrency = 2                      // Each part on its way takes 8 MiB.
			o.FailTimeout = 500 * time.Millisecond // A signal waits this long for an abort.
		})
		_, err := uploader.UploadObject(s.ctx, &transfermanager.UploadObjectInput{Bucket: &bucket.name, Key: &key, Body: c.file.temp})
		return err
	})
}

// An object reads one version of a file, however many requests that takes. The
// SDK repeats a request that fails, but not a download that breaks off.
type object struct {
	ctx    context.Context
	cancel context.CancelFunc
	bucket *bucket
	key    string
	etag   *string

	body        io.ReadCloser // It holds the bytes from offset to end, or is nil.
	offset, end int64
}

func (s *s3Store) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	o := &object{bucket: s.bucket, key: s.key(name)}
	o.ctx, o.cancel = context.WithCancel(ctx)
	answer, err := o.get(nil)
	if err != nil {
		o.cancel()
		return nil, err
	}
	o.etag = answer.ETag
	o.body = answer.Body
	o.end = aws.ToInt64(answer.ContentLength)
	return o, nil
}

func (o *object) get(byteRange *string) (answer *s3.GetObjectOutput, err error) {
	err = o.bucket.call(o.ctx, o.key, func(client *s3.Client) error {
		answer, err = client.GetObject(o.ctx, &s3.GetObjectInput{Bucket: &o.bucket.name, Key: &o.key, Range: byteRange, IfMatch: o.etag})
		switch {
		case err != nil || byteRange == nil && answer.ContentLength != nil:
			return err
		case byteRange != nil && version(answer.ETag) != version(o.etag):
			err = errChanged
		case aws.ToInt64(answer.ContentLength) != o.end-o.offset || byteRange == nil:
			err = errors.New("the server does not give the bytes that were asked for, or their number")
		default:
			return nil
		}
		return errors.Join(err, answer.Body.Close())
	})
	return answer, err
}

func (o *object) Read(p []byte) (int, error) {
	for breaks := 1; o.offset < o.end; breaks++ {
		if o.body == nil {
			answer, err := o.get(new(fmt.Sprintf("bytes=%d-%d", o.offset, o.end-1)))
			if err != nil {
				return 0, err
			}
			o.body = answer.Body
		}
		n, err := o.body.Read(p)
		o.offset += int64(n)
		if err != nil {
			_ = o.body.Close()
			o.body = nil
		}
		if n > 0 || err == nil {
			return n, nil
		}
		if breaks == 3 {
			// The cause is only quoted, so that no caller takes it for the end of the file.
			return 0, &fs.PathError{Op: "cannot read", Path: o.bucket.address(o.key), Err: errors.New(err.Error())}
		}
	}
	return 0, io.EOF
}

// ReadAt makes a request for each call, so ask for much at a time.
func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	part := object{ctx: o.ctx, bucket: o.bucket, key: o.key, etag: o.etag, offset: offset, end: min(o.end, offset+int64(len(p)))}
	n, err := io.ReadFull(&part, p)
	if err != nil && part.offset >= o.end {
		return n, io.EOF
	}
	return n, err
}

// Close ends the open request, and may interrupt a Read.
func (o *object) Close() error {
	o.cancel()
	return nil
}
