package parquet

import (
	"errors"
	"io"
	"math"
	"time"

	"github.com/parquet-go/parquet-go"

	"tandem/formats/table"
)

// A Day is a date, in days since 1970.
type Day int32

// NoDay stands for a null date. It is before every other.
const NoDay Day = math.MinInt32

// String returns the day as 2006-01-02, and nothing for [NoDay].
func (d Day) String() string {
	if d == NoDay {
		return ""
	}
	return table.Midnight(int32(d)).Format(time.DateOnly)
}

// A cursor walks one column of one row group as integers: the values of an
// int32 column, or the dictionary indexes of a string column.
type cursor struct {
	name  string
	chunk *parquet.FileColumnChunk
	pages parquet.Pages

	values []int32  // The current batch.
	words  []string // The dictionary of a string column.
	marks  []bool   // See [choice.marks].

	page, unread []int32
}

func (c *cursor) word(row int) string { return c.words[c.values[row]] }

// advance replaces values with the next n.
func (c *cursor) advance(n int) error {
	c.values = c.values[:0]
	for len(c.values) < n {
		if len(c.unread) == 0 {
			if err := c.readPage(); err != nil {
				return err
			}
		}
		take := min(n-len(c.values), len(c.unread))
		c.values, c.unread = append(c.values, c.unread[:take]...), c.unread[take:]
	}
	return nil
}

func (c *cursor) readPage() (err error) {
	defer recoverDamage(&err)
	page, err := c.pages.ReadPage()
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	defer parquet.Release(page)

	data := page.Data()
	c.page = append(c.page[:0], data.Int32()...)
	if dict := page.Dictionary(); dict != nil {
		if err := c.resolve(dict); err != nil {
			return err
		}
	}
	if page.NumNulls() > 0 {
		c.page = spreadOverNulls(c.page, page.DefinitionLevels())
	}
	c.unread = c.page
	return nil
}

// resolve turns the page's indexes into numbers, or for strings checks them.
func (c *cursor) resolve(dict parquet.Dictionary) error {
	size := dict.Len()
	for _, index := range c.page {
		if index < 0 || int(index) >= size {
			return errors.New("an index lies outside the dictionary")
		}
	}
	entries := dict.Page().Data()
	if dict.Type().Kind() == parquet.Int32 {
		numbers := entries.Int32()
		for i, index := range c.page {
			c.page[i] = numbers[index]
		}
	} else if c.words == nil {
		data, offsets := entries.ByteArray()
		text := string(data) // One copy, since parquet-go reuses the bytes.
		c.words = make([]string, size)
		for i := range c.words {
			c.words[i] = text[offsets[i]:offsets[i+1]]
		}
	}
	return nil
}

// spreadOverNulls puts NoDay in the rows for which a page stores no value.
func spreadOverNulls(present []int32, levels []byte) []int32 {
	rows := make([]int32, len(levels))
	for i, level := range levels {
		rows[i] = int32(NoDay)
		if level > 0 {
			rows[i], present = present[0], present[1:]
		}
	}
	return rows
}
