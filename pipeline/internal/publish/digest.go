package publish

import (
	"context"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/store"
)

// A Digest fingerprints what is written to it. The zero value is ready.
type Digest struct {
	hash xxh3.Hasher
	size int64
}

func (d *Digest) Write(b []byte) (int, error) {
	d.size += int64(len(b))
	return d.hash.Write(b)
}

// Sum64 returns the short hash so far, in 8 bytes.
func (d *Digest) Sum64() []byte { return d.hash.Sum(nil) }

// Checksum returns the long hash so far, with the digits that xxh128sum prints.
func (d *Digest) Checksum() string { return fmt.Sprintf("xxh128:%x", d.hash.Sum128().Bytes()) }

// File returns the fingerprint so far.
func (d *Digest) File(path string) manifest.File {
	return manifest.File{Path: path, Size: d.size, Checksum: d.Checksum()}
}

// Matches reports whether a stored file has a fingerprint.
func Matches(ctx context.Context, s store.Store, name string, want manifest.File) bool {
	r, err := s.Open(ctx, name)
	if err != nil {
		return false
	}
	defer r.Close()
	defer context.AfterFunc(ctx, func() { _ = r.Close() })()
	var d Digest
	_, err = io.Copy(&d, io.LimitReader(r, want.Size+1)) // The limit also keeps the buffer of a small file small.
	return err == nil && SameContent(d.File(""), want)
}

// SameContent reports whether two fingerprints are of the same bytes.
func SameContent(a, b manifest.File) bool { return a.Size == b.Size && a.Checksum == b.Checksum }
