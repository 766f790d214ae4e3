package parquet

import (
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// A Reader streams a table that this package wrote. It holds one page of each
// column that it is asked for, and never builds a string for a row.
type Reader struct{ file *parquet.File }

// NewReader reads a file's footer.
func NewReader(r io.ReaderAt, size int64) (_ *Reader, err error) {
	defer recoverDamage(&err)
	// Each read may be a request to an object store, so make them few.
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.ReadBufferSize(int(min(size, 1<<20))))
	if err != nil {
		return nil, err
	}
	return &Reader{file}, nil
}

// NumRows returns the number of rows in the table.
func (r *Reader) NumRows() int64 { return r.file.NumRows() }

// Has reports whether the table has a column.
func (r *Reader) Has(name string) bool {
	_, ok := r.file.Schema().Lookup(name)
	return ok
}

// Metadata returns the value that the file's footer has for a key, or "".
func (r *Reader) Metadata(key string) string {
	value, _ := r.file.Lookup(key)
	return value
}

// recoverDamage turns a decoder's panic over malformed bytes into an error.
func recoverDamage(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("malformed Parquet: %v", p)
	}
}
