package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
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
	return r.scanWhere(ctx, names, nil, visit)
}

// scanWhere is [Reader.Scan] for only the wanted row groups, which it judges by
// their chunks of the named columns. A nil wanted takes them all.
func (r *Reader) scanWhere(ctx context.Context, names []string, wanted func([]parquet.ColumnChunk) bool, visit func([]Column) error) error {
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

func scanGroup(ctx context.Context, chunks []parquet.ColumnChunk, groupRows int64, names []string, visit func([]Column) error) error {
	readers := make([]chunkReader, len(chunks))
	for i, chunk := range chunks {
		readers[i].pages = chunk.Pages()
		defer readers[i].close()
	}
	columns := make([]Column, len(readers))
	for left := groupRows; left > 0; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// A batch ends where any column's page does, so that no string is copied.
		rows := int(min(left, scanRows))
		for i := range readers {
			if err := readers[i].fill(); err != nil {
				return fmt.Errorf("column %s: %w", names[i], err)
			}
			rows = min(rows, readers[i].unread)
		}
		for i := range readers {
			if err := readers[i].read(&columns[i], rows); err != nil {
				return fmt.Errorf("column %s: %w", names[i], err)
			}
		}
		if err := visit(columns); err != nil {
			return err
		}
		left -= int64(rows)
	}
	// No checksum covers the header that says how many rows a page has.
	for i := range readers {
		if !errors.Is(readers[i].fill(), io.ErrUnexpectedEOF) {
			return fmt.Errorf("column %s: it does not end with the others", names[i])
		}
	}
	return nil
}

// A chunkReader walks the pages of one column of one row group.
type chunkReader struct {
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

// fill moves on to the next page if the current one is used up.
func (c *chunkReader) fill() (err error) {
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

// read puts the page's next rows in a column, reusing its memory.
func (c *chunkReader) read(column *Column, rows int) (err error) {
	defer recoverDamage(&err)
	column.Strings = c.strings
	column.Values = slices.Grow(column.Values[:0], rows)[:rows]
	c.unread -= rows
	if c.levels == nil {
		return c.decode(column.Values)
	}

	present := 0
	for _, level := range c.levels[:rows] {
		present += int(level)
	}
	err = c.decode(column.Values[:present])
	// Move each value to its row, from the last, so that none is overwritten first.
	for row := rows - 1; row >= 0; row-- {
		if c.levels[row] == 0 {
			column.Values[row] = Null
		} else {
			present--
			column.Values[row] = column.Values[present]
		}
	}
	c.levels = c.levels[rows:]
	return err
}

// decode fills values with the page's next values that are not null.
func (c *chunkReader) decode(values []int64) error {
	if len(values) == 0 {
		return nil
	}
	from := c.next
	c.next += len(values)
	data := c.page.Data()
	if c.dictionary == nil {
		for i := range values {
			values[i] = int64(from + i)
		}
	} else {
		size := uint32(c.dictionary.Len())
		for i, index := range data.Int32()[from:c.next] {
			if uint32(index) >= size {
				return errors.New("an index lies outside the dictionary")
			}
			values[i] = int64(index)
		}
		data = c.dictionary.Page().Data()
	}
	return lookUpNumbers(values, data)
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
