package store

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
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
	var notFile error
	if key := s.key(name); key != "" {
		head, err := call(ctx, s.bucket, key, (*s3.Client).HeadObject, &s3.HeadObjectInput{Bucket: &s.bucket.name, Key: &key})
		if err == nil {
			return Info{Name: name, Size: aws.ToInt64(head.ContentLength), Version: version(head.ETag)}, nil
		}
		notFile = err
	}
	// The refusal of a HEAD has no body, but that of a listing says what is wrong.
	page, err := s.listPage(ctx, name, nil, 1)
	if err != nil || len(page.Contents) == 0 && notFile != nil {
		return Info{}, cmp.Or(err, notFile)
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
			return slices.SortedFunc(slices.Values(files), byName), nil
		}
		token = page.NextContinuationToken
	}
}

func (s *s3Store) listPage(ctx context.Context, dir string, token *string, size int32) (*s3.ListObjectsV2Output, error) {
	input := &s3.ListObjectsV2Input{Bucket: &s.bucket.name, Prefix: new(s.folder(dir)), ContinuationToken: token, MaxKeys: &size}
	return call(ctx, s.bucket, s.key(dir), (*s3.Client).ListObjectsV2, input)
}

// Prepare lists, since some servers would make a missing bucket that is written
// to. Then it removes a file that is not there, which read-only keys may not do.
func (s *s3Store) Prepare(ctx context.Context) error {
	if _, err := s.listPage(ctx, "", nil, 1); err != nil {
		return err
	}
	return s.send(ctx, &change{name: ".tandem-probe"})
}

func (s *s3Store) Begin(ctx context.Context, _ string) (*Tx, error) {
	return &Tx{stage: s3Stage{ctx: ctx, store: s}}, nil
}

type s3Stage struct {
	ctx   context.Context
	store *s3Store
}

func (s3Stage) create(string) (*os.File, error) {
	temp, err := os.CreateTemp("", "tandem-upload-")
	if err == nil {
		_ = os.Remove(temp.Name()) // Now even a kill leaves nothing, except on Windows.
	}
	return temp, err
}

func (s3Stage) finish(*change) error { return nil } // The upload needs the file open.
func (s3Stage) discard(c *change)    { _ = os.Remove(c.temp.Name()) }
func (s3Stage) release() error       { return nil }

func (s s3Stage) apply(changes []*change) error {
	sends, ctx := errgroup.WithContext(s.ctx)
	sends.SetLimit(4)
	for _, c := range changes[:max(len(changes)-1, 0)] {
		sends.Go(func() error { return s.store.send(ctx, c) })
	}
	if err := sends.Wait(); err != nil || len(changes) == 0 {
		return err
	}
	return s.store.send(s.ctx, changes[len(changes)-1])
}

func (s *s3Store) send(ctx context.Context, c *change) error {
	key := s.key(c.name)
	if c.temp == nil {
		_, err := call(ctx, s.bucket, key, (*s3.Client).DeleteObject, &s3.DeleteObjectInput{Bucket: &s.bucket.name, Key: &key})
		return ignoreMissing(err)
	}
	return s.bucket.do(ctx, key, func(client *s3.Client) error {
		if _, err := c.temp.Seek(0, io.SeekStart); err != nil {
			return err
		}
		uploader := transfermanager.New(client, func(o *transfermanager.Options) {
			o.RequestChecksumCalculation = client.Options().RequestChecksumCalculation
			o.Concurrency = 2                      // Each part on its way takes 8 MiB.
			o.FailTimeout = 500 * time.Millisecond // A signal waits this long for an abort.
		})
		_, err := uploader.UploadObject(ctx, &transfermanager.UploadObjectInput{Bucket: &s.bucket.name, Key: &key, Body: c.temp})
		return err
	})
}

// An object reads one version of a file, however many requests that takes. The
// SDK repeats a request that fails, but not a download that breaks off.
type object struct {
	ctx    context.Context
	cancel context.CancelFunc
	bucket *bucket
	input  s3.GetObjectInput

	body        io.ReadCloser // It holds the bytes from offset to end, or is nil.
	offset, end int64
}

func (s *s3Store) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	input := s3.GetObjectInput{Bucket: &s.bucket.name, Key: new(s.key(name))}
	answer, err := call(ctx, s.bucket, *input.Key, (*s3.Client).GetObject, &input)
	if err != nil {
		cancel()
		return nil, err
	}
	input.IfMatch = answer.ETag
	// Without a length, only a stream that ends properly is known to be whole.
	end := cmp.Or(answer.ContentLength, aws.Int64(math.MaxInt64))
	return &object{ctx: ctx, cancel: cancel, bucket: s.bucket, input: input, body: answer.Body, end: *end}, nil
}

func (o *object) Read(p []byte) (int, error) {
	for breaks := 0; o.offset < o.end; breaks++ {
		if o.body == nil {
			o.input.Range = new(fmt.Sprintf("bytes=%d-%d", o.offset, o.end-1))
			answer, err := call(o.ctx, o.bucket, *o.input.Key, (*s3.Client).GetObject, &o.input)
			if err != nil {
				return 0, err
			}
			if answer.ContentRange == nil || version(answer.ETag) != version(o.input.IfMatch) || breaks == 3 {
				return 0, fmt.Errorf("the server does not send the bytes of %s that were asked for", *o.input.Key)
			}
			o.body = answer.Body
		}
		n, err := o.body.Read(p)
		o.offset += int64(n)
		if err == nil || err == io.EOF {
			return n, err
		}
		_ = o.body.Close()
		o.body = nil
		if n > 0 {
			return n, nil
		}
	}
	return 0, io.EOF
}

// ReadAt makes a request for each call, so ask for much at a time.
func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	part := object{ctx: o.ctx, bucket: o.bucket, input: o.input, offset: offset, end: min(o.end, offset+int64(len(p)))}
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
