// Package tsv writes rows of text with a tab or a comma between the fields.
//
// It quotes as encoding/csv does, but a field is quoted once, by [Field], and
// may then be written in many rows.
package tsv

import (
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Field returns a path as it is written. One that a spreadsheet would take for
// a formula gets "./" before it, which leaves it the same path.
func Field(path string, separator byte) string {
	if path != "" && strings.IndexByte("=+-@", path[0]) >= 0 {
		path = "./" + path
	}
	first, _ := utf8.DecodeRuneInString(path)
	plain := path != `\.` && !unicode.IsSpace(first)
	for _, c := range [...]byte{separator, '"', '\n', '\r'} {
		plain = plain && strings.IndexByte(path, c) < 0
	}
	if plain {
		return path
	}
	return `"` + strings.ReplaceAll(path, `"`, `""`) + `"`
}

// A Writer writes rows a field at a time. Close reports the first error.
type Writer struct {
	w         io.Writer
	separator byte
	buffer    *[]byte
	pending   []byte
	err       error
}

const bufferSize = 128 << 10

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, bufferSize+4<<10)) }}

// NewWriter returns a writer that has written a header.
func NewWriter(w io.Writer, separator byte, header []string) *Writer {
	t := &Writer{w: w, separator: separator, buffer: buffers.Get().(*[]byte)}
	t.pending = *t.buffer
	for _, name := range header {
		t.Text(name)
	}
	t.EndRow()
	return t
}

// Text adds what [Field] returned.
func (t *Writer) Text(field string) { t.pending = append(append(t.pending, field...), t.separator) }

// Int adds a number.
func (t *Writer) Int(n int32) {
	if uint32(n) < 10 {
		t.pending = append(t.pending, '0'+byte(n), t.separator)
		return
	}
	t.pending = append(strconv.AppendInt(t.pending, int64(n), 10), t.separator)
}

// Float adds a number with the fewest digits that tell it exactly.
func (t *Writer) Float(x float64) {
	format := byte('f')
	if x != 0 && x < 1e-4 {
		format = 'e'
	}
	t.pending = append(strconv.AppendFloat(t.pending, x, format, -1, 64), t.separator)
}

// EndRow ends a row of at least one field.
func (t *Writer) EndRow() {
	t.pending[len(t.pending)-1] = '\n'
	if len(t.pending) >= bufferSize {
		t.flush()
	}
}

func (t *Writer) flush() {
	if t.err == nil {
		_, t.err = t.w.Write(t.pending)
	}
	t.pending = t.pending[:0]
}

// Err returns the first error so far.
func (t *Writer) Err() error { return t.err }

// Close writes what is left. It does not close the underlying writer.
func (t *Writer) Close() error {
	t.flush()
	buffers.Put(t.buffer)
	return t.err
}
