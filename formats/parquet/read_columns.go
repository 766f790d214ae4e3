package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"golang.org/x/sync/errgroup"
)

// Null stands for a null in [Column.Values]. Its bits are those of the double
// -0, which no table holds.
const Null = math.MinInt64

// A Column is some successive values of one column of a table.
type Column struct {
	// Values holds integers, days since 1970, the bits of doubles, or indexes
	// into Strings. Any of them may be [Null].
	Values []int64
	// Strings is set for a column of strings. It stays the same pointer for as
	// long as its content does, so a caller can keep what it derives from it.
	Strings *Strings
}

// Text returns the string in a row, and nil for a null.
func (c Column) Text(row int) []byte {
	if c.Values[row] == Null {
		return nil
	}
	return c.Strings.At(int(c.Values[row]))
}

// Strings is a list of strings in one buffer.
type Strings struct {
	Data []byte
	// Offsets holds the start of each string, and then the end of the last.
	Offsets []uint32
}

// Len returns the number of strings.
func (s *Strings) Len() int { return max(0, len(s.Offsets)-1) }

// At returns one of the strings.
func (s *Strings) At(i int) []byte { return s.Data[s.Offsets[i]:s.Offsets[i+1]] }

// scanRows is the most rows of a batch. It lets all of a table's columns stay in the cache.
const scanRows = 1024

// Scan reads the named columns of any table from its first row to its last. It
// calls visit with the same run of rows from each column, until visit
// returns an error. The reader owns the columns and their strings, which are
// valid only during that call.
func (r *Reader) Scan(ctx context.Context, names []string, visit func([]Column) error) error {
	return r.scanWhere(ctx, names, nil, func(b *batch) error {
		if err := b.decodeAll(); err != nil {
			return err
		}
		return visit(b.columns)
	})
}

// scanWhere visits the batches of the wanted row groups, which it judges by their
// chunks of the named columns. A nil wanted takes them all.
func (r *Reader) scanWhere(ctx context.Context, names []string, wanted func([]parquet.ColumnChunk) bool, visit func(*batch) error) error {
	indexes := make([]int, len(names))
	for i, name := range names {
		leaf, ok := r.file.Schema().Lookup(name)
		if !ok {
			return fmt.Errorf("the table has no column %s", name)
		}
		indexes[i] = leaf.ColumnIndex
	}
	for _, group := range r.file.RowGroups() {
		chunks := make([]parquet.ColumnChunk, len(indexes))
		for i, index := range indexes {
			chunks[i] = group.ColumnChunks()[index]
		}
		if wanted != nil && !wanted(chunks) {
			continue
		}
		if err := scanGroup(ctx, chunks, group.NumRows(), names, visit); err != nil {
			return err
		}
	}
	return nil
}

func scanGroup(ctx context.Context, chunks []parquet.ColumnChunk, groupRows int64, names []string, visit func(*batch) error) error {
	b := &batch{readers: make([]chunkReader, len(chunks)), columns: make([]Column, len(chunks)), decoded: make([]bool, len(chunks))}
	for i, chunk := range chunks {
		b.readers[i] = chunkReader{name: names[i], pages: chunk.Pages()}
		defer b.readers[i].close()
	}
	if err := b.start(); err != nil {
		return err
	}
	for left := groupRows; left > 0; left -= int64(b.rows) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := b.advance(int(min(left, scanRows))); err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
		b.skipRest()
	}
	// No checksum covers the header that says how many rows a page has.
	for i := range b.readers {
		if !errors.Is(b.readers[i].fill(), io.ErrUnexpectedEOF) {
			return fmt.Errorf("column %s does not end with the others", names[i])
		}
	}
	return nil
}

// A batch is the same run of rows from each of some columns. A query decodes
// first the columns that choose its rows, and the others only if it chose any.
type batch struct {
	rows    int
	readers []chunkReader
	columns []Column
	decoded []bool
}

// start reads each column's dictionary and first page, all at once. Every row group
// repeats the names of all files, so this saves a tenth of the time of reading a large history.
func (b *batch) start() error {
	var group errgroup.Group
	for i := range b.readers {
		group.Go(b.readers[i].fill)
	}
	return group.Wait()
}

// advance moves on to at most so many rows. A batch ends where any column's page
// does, so that no string is copied.
func (b *batch) advance(most int) error {
	b.rows = most
	clear(b.decoded)
	for i := range b.readers {
		reader := &b.readers[i]
		if err := reader.fill(); err != nil {
			return err
		}
		b.rows = min(b.rows, reader.unread)
	}
	return nil
}

// decode fills one of the columns, unless it has already.
func (b *batch) decode(i int) error {
	if b.decoded[i] {
		return nil
	}
	b.decoded[i] = true
	return b.readers[i].read(&b.columns[i], b.rows)
}

func (b *batch) decodeAll() error {
	for i := range b.columns {
		if err := b.decode(i); err != nil {
			return err
		}
	}
	return nil
}

// skipRest passes over the rows in the columns that were not decoded.
func (b *batch) skipRest() {
	for i := range b.readers {
		if !b.decoded[i] {
			b.readers[i].take(b.rows)
		}
	}
}

// A chunkReader walks the pages of one column of one row group.
type chunkReader struct {
	name  string
	pages parquet.Pages

	page   parquet.Page
	unread int    // The rows that are left in the page.
	levels []byte // For each of those, 0 if it is null. It is nil if none is.
	next   int    // The first of the page's values that is unread. A null has no value.

	dictionary parquet.Dictionary
	strings    *Strings
}

func (c *chunkReader) close() {
	parquet.Release(c.page)
	c.pages.Close()
}

func (c *chunkReader) nameColumn(err *error) {
	if *err != nil {
		*err = fmt.Errorf("column %s: %w", c.name, *err)
	}
}

// fill moves on to the next page if the current one is used up.
func (c *chunkReader) fill() (err error) {
	defer c.nameColumn(&err)
	defer recoverDamage(&err)
	for c.unread == 0 {
		parquet.Release(c.page)
		c.page, err = c.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err != nil {
			return err
		}
		c.unread = int(c.page.NumRows())
		c.next = 0
		c.levels = nil
		if c.page.NumNulls() > 0 {
			c.levels = c.page.DefinitionLevels()
		}
		if dictionary := c.page.Dictionary(); dictionary == nil {
			c.dictionary = nil
			c.strings = stringsOf(c.page.Data())
		} else if dictionary != c.dictionary {
			c.dictionary = dictionary
			c.strings = stringsOf(dictionary.Page().Data())
		}
	}
	return nil
}

// stringsOf returns nil for values of any other kind.
func stringsOf(values encoding.Values) *Strings {
	if values.Kind() != encoding.ByteArray {
		return nil
	}
	data, offsets := values.ByteArray()
	return &Strings{Data: data, Offsets: offsets}
}

// take moves past the page's next rows. It returns their levels, and where the
// values of those that are not null lie in the page.
func (c *chunkReader) take(rows int) (levels []byte, from, to int) {
	from = c.next
	c.next += rows
	c.unread -= rows
	if c.levels != nil {
		levels = c.levels[:rows]
		c.levels = c.levels[rows:]
		c.next -= bytes.Count(levels, []byte{0})
	}
	return levels, from, c.next
}

// read puts the page's next rows in a column, reusing its memory.
func (c *chunkReader) read(column *Column, rows int) (err error) {
	defer c.nameColumn(&err)
	defer recoverDamage(&err)
	column.Strings = c.strings
	column.Values = slices.Grow(column.Values[:0], rows)[:rows]
	levels, from, to := c.take(rows)
	present := to - from
	err = c.decode(column.Values[:present], from)
	// Move each value to its row, from the last, so that none is overwritten first.
	for row, level := range slices.Backward(levels) {
		if level == 0 {
			column.Values[row] = Null
		} else {
			present--
			column.Values[row] = column.Values[present]
		}
	}
	return err
}

// decode fills values with those of the page from one on. The library has checked
// that each index lies in the dictionary.
func (c *chunkReader) decode(values []int64, from int) error {
	if len(values) == 0 {
		return nil
	}
	data := c.page.Data()
	if c.dictionary == nil {
		for i := range values {
			values[i] = int64(from + i)
		}
		return lookUpNumbers(values, data)
	}
	for i, index := range data.Int32()[from:][:len(values)] {
		values[i] = int64(index)
	}
	return lookUpNumbers(values, c.dictionary.Page().Data())
}

// lookUpNumbers replaces indexes into data by the numbers there. It leaves the indexes of strings.
func lookUpNumbers(values []int64, data encoding.Values) error {
	switch data.Kind() {
	case encoding.ByteArray:
	case encoding.Int32:
		numbers := data.Int32()
		for i, index := range values {
			values[i] = int64(numbers[index])
		}
	case encoding.Int64:
		numbers := data.Int64()
		for i, index := range values {
			values[i] = numbers[index]
		}
	case encoding.Double:
		numbers := data.Double()
		for i, index := range values {
			values[i] = int64(math.Float64bits(numbers[index]))
		}
	default:
		return fmt.Errorf("no table has values of the type %s", data.Kind())
	}
	return nil
}
