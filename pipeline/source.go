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
	store   store.Store // It is nil for standard input.
	stdin   io.Reader
	info    store.Info
	err     error // Why it could not be described.
}

// describe looks up the file or folder at an address, where "-" is stdin.
func describe(ctx context.Context, address string, stdin io.Reader) *source {
	if address == "-" {
		s := &source{address: "standard input", stdin: stdin, info: store.Info{Stream: true}}
		if stdin == nil {
			s.err = errors.New("the options give no standard input")
		}
		return s
	}
	s := &source{address: address}
	s.store, s.err = store.At(address)
	if s.err == nil {
		s.info, s.err = s.store.Stat(ctx, "")
	}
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

// open starts to read the source, and copies what is read to a witness.
func (s *source) open(ctx context.Context, witness io.Writer) (io.ReadCloser, error) {
	if s.err != nil {
		return nil, s.err
	}
	open := func() (io.ReadCloser, error) {
		if s.store == nil {
			return io.NopCloser(s.stdin), nil
		}
		return s.store.Open(ctx, s.info.Name)
	}
	var r io.ReadCloser
	var err error
	if s.info.Stream {
		r = store.Interruptible(ctx, open)
	} else {
		r, err = open()
	}
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(r, witness), r}, nil
}

// fingerprint returns that of the source, from a digest that witnessed all of it.
func (s *source) fingerprint(digest *publish.Digest) manifest.File {
	fingerprint := digest.File(s.address)
	fingerprint.Version = s.info.Version
	return fingerprint
}

// readAll returns the whole of a small source, and its fingerprint.
func (s *source) readAll(ctx context.Context) ([]byte, manifest.File, error) {
	var digest publish.Digest
	r, err := s.open(ctx, &digest)
	if err != nil {
		return nil, manifest.File{}, s.explain(err)
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	return data, s.fingerprint(&digest), s.explain(err)
}

// matches reports whether the source is as it was when it had a fingerprint. It
// reads the source only if its size and version cannot tell.
func (s *source) matches(ctx context.Context, was manifest.File) bool {
	if s.err != nil || s.info.Stream || s.info.Size != was.Size {
		return false
	}
	if s.info.Version != "" && was.Version != "" {
		return s.info.Version == was.Version
	}
	return publish.Matches(ctx, s.store, s.info.Name, was)
}
