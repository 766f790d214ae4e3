package store

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// S3 is a [Store] at a prefix of a bucket, set up by the AWS_* variables.
type S3 struct {
	*s3Client
	bucket, prefix string
}

func newS3(location string) (*S3, error) {
	bucket, prefix, _ := strings.Cut(location, "/")
	if err := s3utils.CheckValidBucketName(bucket); err != nil {
		return nil, fmt.Errorf("an address must look like s3://BUCKET/PREFIX: %w", err)
	}
	c, err := sharedClient()
	if err != nil {
		return nil, err
	}
	return &S3{c, bucket, strings.TrimRight(prefix, "/")}, nil
}

// key does not clean the name, since "a//b" and "a/b" are two objects.
func (s *S3) key(name string) string {
	if s.prefix == "" || name == "" {
		return s.prefix + name
	}
	return s.prefix + "/" + name
}

// folder returns the prefix of the keys under dir.
func (s *S3) folder(dir string) string {
	if key := s.key(dir); key != "" {
		return key + "/"
	}
	return ""
}

func (s *S3) address(name string) string { return "s3://" + s.bucket + "/" + s.key(name) }

// Stat implements [Store]. A folder is the bucket, or a prefix that has objects.
func (s *S3) Stat(ctx context.Context, name string) (Info, error) {
	whole := s.key(name) == ""
	var object minio.ObjectInfo
	var notFile error
	if !whole {
		notFile = s.try(ctx, name, func() (err error) {
			object, err = s.api.StatObject(ctx, s.bucket, s.key(name), minio.StatObjectOptions{})
			return err
		})
		if notFile == nil {
			return Info{Name: name, Size: object.Size, Version: object.ETag}, nil
		}
	}
	// The refusal of a HEAD has no body. That of a listing tells wrong keys
	// from a policy, and a missing bucket from a missing file.
	for _, err := range s.objects(ctx, name, s.folder(name), 1) {
		if err != nil {
			return Info{}, err
		}
		return Info{Name: name, Dir: true}, nil
	}
	return Info{Name: name, Dir: whole}, notFile
}

// List implements [Store].
func (s *S3) List(ctx context.Context, dir string) ([]Info, error) {
	var files []Info
	for object, err := range s.objects(ctx, dir, s.folder(dir), fullPage) {
		if err != nil {
			return nil, err
		}
		// Consoles mark a folder with an empty object that ends in a slash.
		if !strings.HasSuffix(object.Key, "/") {
			name := strings.TrimPrefix(object.Key, s.folder(""))
			files = append(files, Info{Name: name, Size: object.Size, Version: strings.Trim(object.ETag, `"`)})
		}
	}
	return sortByName(files), nil
}

const fullPage = 1000

// objects yields those whose keys start with prefix. Its errors name dir.
func (s *S3) objects(ctx context.Context, dir, prefix string, pageSize int) iter.Seq2[minio.ObjectInfo, error] {
	return func(yield func(minio.ObjectInfo, error) bool) {
		for page := (minio.ListBucketV2Result{IsTruncated: true}); page.IsTruncated; {
			token := page.NextContinuationToken
			if err := s.try(ctx, dir, func() (err error) {
				page, err = s.api.ListObjectsV2(s.bucket, prefix, "", token, "", pageSize)
				return err
			}); err != nil {
				yield(minio.ObjectInfo{}, err)
				return
			}
			for _, object := range page.Contents {
				if !yield(object, nil) {
					return
				}
			}
		}
	}
}

func (s *S3) remove(ctx context.Context, name string) error {
	return s.api.RemoveObject(ctx, s.bucket, s.key(name), minio.RemoveObjectOptions{})
}
