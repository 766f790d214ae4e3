package publish

import (
	"context"
	"fmt"
	"io"
	"sync"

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

// File returns the fingerprint so far. Its checksum is what xxh128sum prints.
func (d *Digest) File(path string) manifest.File {
	return manifest.File{Path: path, Size: d.size, Checksum: fmt.Sprintf("xxh128:%x", d.hash.Sum128().Bytes())}
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Matches reports whether a stored file has a fingerprint.
func Matches(ctx context.Context, s store.Store, name string, want manifest.File) bool {
	r, err := s.Open(ctx, name)
	if err != nil {
		return false
	}
	defer r.Close()
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	var d Digest
	for err == nil && ctx.Err() == nil {
		var n int
		n, err = r.Read(buffer[:])
		_, _ = d.Write(buffer[:n])
	}
	return err == io.EOF && SameContent(d.File(""), want) //nolint:errorlint // Read returns io.EOF itself.
}

// SameContent reports whether two fingerprints are of the same bytes.
func SameContent(a, b manifest.File) bool { return a.Size == b.Size && a.Checksum == b.Checksum }
