package gitlog

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns the text of a dump, which may be packed with gzip or zstd and
// may have a byte order mark. If so it is decoded, which is slower than reading.
func Text(dump io.Reader) (text io.Reader, decoded bool, err error) {
	unpacked, err := unpack(bufio.NewReader(dump))
	if err != nil {
		return nil, false, err
	}
	buffered := bufio.NewReader(unpacked)
	first, err := buffered.Peek(1)
	if err != nil && !ended(err) {
		return nil, false, err
	}
	// No mark starts with ASCII, and the transformer costs a copy of every byte.
	if len(first) > 0 && first[0] >= utf8.RuneSelf {
		return transform.NewReader(bufio.NewReaderSize(buffered, 256<<10), unicode.BOMOverride(transform.Nop)), true, nil
	}
	_, decoded = unpacked.(packed)
	return buffered, decoded, nil
}

func unpack(dump *bufio.Reader) (io.Reader, error) {
	magic, err := dump.Peek(4)
	if err != nil && !ended(err) {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		r, err := gzip.NewReader(dump)
		return packed{r, "gzip"}, explain(err, "gzip")
	case string(magic) == "\x28\xb5\x2f\xfd", len(magic) == 4 && string(magic[1:]) == "\x2a\x4d\x18": // A frame, or one to skip.
		// Without concurrency it is faster, and holds nothing that needs closing.
		r, err := zstd.NewReader(dump, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
		return packed{r, "zstd"}, err
	}
	return dump, nil
}

// packed says which stream an error is in.
type packed struct {
	io.Reader
	format string
}

func (p packed) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	return n, explain(err, p.format)
}

func explain(err error, format string) error {
	if err == nil || ended(err) {
		return err
	}
	return &Error{Cause: "the " + format + " stream is cut short or damaged (" + err.Error() + ")", Fix: "copy it again, or " + Remake}
}

// ended is false for a broken connection, whose error may wrap [io.EOF].
func ended(err error) bool { return err == io.EOF } //nolint:errorlint
