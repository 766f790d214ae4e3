package gitlog

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Text reads a dump, which may be packed with gzip or zstd and may have a byte
// order mark, as plain text.
type Text struct {
	// Decoded is set if the text is not the dump's own bytes, and so is slower to read.
	Decoded bool

	reader io.Reader
	frames *frameReader // Set for zstd.
}

// NewText reads the start of a dump, to learn how it was saved.
func NewText(dump io.Reader) (*Text, error) {
	t := new(Text)
	unpacked, err := t.unpack(bufio.NewReader(dump))
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(unpacked)
	first, err := buffered.Peek(1)
	if err != nil && !isEnd(err) {
		return nil, err
	}
	t.reader = buffered
	// No mark starts with ASCII, and the transformer costs a copy of every byte.
	if len(first) > 0 && first[0] >= utf8.RuneSelf {
		t.reader = transform.NewReader(bufio.NewReaderSize(buffered, 256<<10), unicode.BOMOverride(transform.Nop))
		t.Decoded = true
	}
	return t, nil
}

// Read implements [io.Reader].
func (t *Text) Read(b []byte) (int, error) { return t.reader.Read(b) }

// NextFrame returns a part of the dump that another goroutine may decode before
// Read needs it. It returns nil if the dump has no such parts, or if as many as
// ahead are waiting for Read. Its calls must not overlap with those of Read.
func (t *Text) NextFrame(ahead int) *Frame {
	if t.frames == nil || len(t.frames.queue) >= ahead {
		return nil
	}
	return t.frames.enqueue()
}

func (t *Text) unpack(dump *bufio.Reader) (io.Reader, error) {
	magic, err := dump.Peek(4)
	if err != nil && !isEnd(err) {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		t.Decoded = true
		r, err := gzip.NewReader(dump)
		return unpacker{reader: r, format: "gzip"}, explain(err, "gzip")
	case isZstd(magic):
		t.Decoded = true
		t.frames = &frameReader{dump: dump}
		return unpacker{reader: t.frames, format: "zstd"}, nil
	}
	return dump, nil
}

// An unpacker says which kind of stream an error is in.
type unpacker struct {
	reader io.Reader
	format string
}

func (u unpacker) Read(b []byte) (int, error) {
	n, err := u.reader.Read(b)
	return n, explain(err, u.format)
}

func explain(err error, format string) error {
	if err == nil || isEnd(err) {
		return err
	}
	return &Error{Cause: "the " + format + " stream is cut short or damaged (" + err.Error() + ")", Fix: "copy it again, or " + Remake}
}

// isEnd is false for a broken connection, whose error may wrap [io.EOF].
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint
