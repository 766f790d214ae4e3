package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/store"
)

// A source is a file that a run reads.
type source struct {
	address string
	store   store.Store // nil for standard input.
	store.Info
	err error // Why it could not be described.
}

func (c *config) describe(ctx context.Context, address string) *source {
	s := &source{address: address}
	if address == "-" {
		if s.address, s.Stream = "standard input", true; c.Stdin == nil {
			s.err = errors.New("the options give no standard input")
		}
		return s
	}
	if s.store, s.err = store.At(address); s.err == nil {
		s.Info, s.err = s.store.Stat(ctx, "")
	}
	s.err = s.explain(s.err)
	return s
}

// explain names the source once in an error.
func (s *source) explain(err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // Only the outermost can be replaced.
		err = pathErr.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.address, err)
}

// consume passes the source's bytes to use, which must read them all, and returns their fingerprint.
func (c *config) consume(ctx context.Context, s *source, use func(io.Reader) error) (manifest.File, error) {
	if s.err != nil {
		return manifest.File{}, s.err
	}
	open := func() (io.ReadCloser, error) {
		if s.store == nil {
			return io.NopCloser(c.Stdin), nil
		}
		return s.store.Open(ctx, s.Name)
	}
	var r io.ReadCloser
	var err error
	if s.Stream {
		r = store.Interruptible(ctx, open)
	} else if r, err = open(); err != nil {
		return manifest.File{}, s.explain(err)
	}
	defer r.Close()
	var digest publish.Digest
	err = use(io.TeeReader(r, &digest))
	fingerprint := digest.File(s.address)
	fingerprint.Version = s.Version
	return fingerprint, s.explain(err)
}

// matches reports whether the source is as it was when it had a fingerprint. It
// reads the source only if its size and version cannot tell.
func (s *source) matches(ctx context.Context, was manifest.File) bool {
	if s.err != nil || s.Stream || s.Size != was.Size {
		return false
	}
	if s.Version != "" && was.Version != "" {
		return s.Version == was.Version
	}
	return publish.Matches(ctx, s.store, s.Name, was)
}

// A list is a small source, read whole.
type list struct {
	data []byte
	manifest.File
}

func (c *config) readList(ctx context.Context, address string) (*list, error) {
	return c.readSource(ctx, c.describe(ctx, address))
}

func (c *config) readSource(ctx context.Context, s *source) (l *list, err error) {
	l = new(list)
	l.File, err = c.consume(ctx, s, func(r io.Reader) (err error) {
		l.data, err = io.ReadAll(r)
		return err
	})
	return l, err
}
