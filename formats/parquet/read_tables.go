package parquet

import (
	"context"
	"errors"
	"math"
	"slices"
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

func dayOf(value int64) Day {
	if value == Null {
		return NoDay
	}
	return Day(value)
}

// A PairRow is a row of the pairs table.
type PairRow struct {
	Period, File1, File2     string
	Same, Commits1, Commits2 int32
	LastShared               Day
}

// A FileRow is a row of the files table.
type FileRow struct {
	Period, File      string
	Commits, Partners int32
}

// A RenameRow is a row of the renames table.
type RenameRow struct {
	OldFile, File string
	Day           Day
}

// A Filter chooses rows. An empty list accepts everything.
type Filter struct {
	Periods []string
	// Files accepts a pair that has one of these on either side.
	Files []string
}

// Pairs visits the chosen rows of a pairs table in order. It does not read the
// row groups whose statistics rule them out.
func (r *Reader) Pairs(ctx context.Context, f Filter, visit func(PairRow)) error {
	periods := newTextColumn(f.Periods)
	firsts := newTextColumn(f.Files)
	seconds := newTextColumn(f.Files)
	wanted := func(chunks []parquet.ColumnChunk) bool {
		return periods.mayMatch(chunks[0]) && (firsts.mayMatch(chunks[1]) || seconds.mayMatch(chunks[2]))
	}
	names := []string{"period", "file_1", "file_2", "same_commits", "commits_1", "commits_2", "last_shared"}
	return r.scanWhere(ctx, names, wanted, func(columns []Column) error {
		if err := loadTexts(columns, periods, firsts, seconds); err != nil {
			return err
		}
		for row := range columns[0].Values {
			if periods.matches(row) && (firsts.matches(row) || seconds.matches(row)) {
				visit(PairRow{
					Period: periods.at(row), File1: firsts.at(row), File2: seconds.at(row),
					Same:     int32(columns[3].Values[row]),
					Commits1: int32(columns[4].Values[row]), Commits2: int32(columns[5].Values[row]),
					LastShared: dayOf(columns[6].Values[row]),
				})
			}
		}
		return nil
	})
}

// Files visits the chosen rows of a files table, as [Reader.Pairs] does.
func (r *Reader) Files(ctx context.Context, f Filter, visit func(FileRow)) error {
	periods := newTextColumn(f.Periods)
	files := newTextColumn(f.Files)
	wanted := func(chunks []parquet.ColumnChunk) bool {
		return periods.mayMatch(chunks[0]) && files.mayMatch(chunks[1])
	}
	return r.scanWhere(ctx, []string{"period", "file", "commits", "partners"}, wanted, func(columns []Column) error {
		if err := loadTexts(columns, periods, files); err != nil {
			return err
		}
		for row := range columns[0].Values {
			if periods.matches(row) && files.matches(row) {
				visit(FileRow{
					Period: periods.at(row), File: files.at(row),
					Commits: int32(columns[2].Values[row]), Partners: int32(columns[3].Values[row]),
				})
			}
		}
		return nil
	})
}

// Renames visits every row of a renames table.
func (r *Reader) Renames(ctx context.Context, visit func(RenameRow)) error {
	oldFiles := newTextColumn(nil)
	files := newTextColumn(nil)
	return r.Scan(ctx, []string{"old_file", "file", "day"}, func(columns []Column) error {
		if err := loadTexts(columns, oldFiles, files); err != nil {
			return err
		}
		for row, day := range columns[2].Values {
			visit(RenameRow{OldFile: oldFiles.at(row), File: files.at(row), Day: dayOf(day)})
		}
		return nil
	})
}

// A textColumn follows a column of strings through a scan, and looks for some
// of them. It converts and compares each string of a dictionary once, and not
// once for each row.
type textColumn struct {
	// wanted is sorted. If it is empty, every string is wanted.
	wanted []string

	rows       []int64 // The current batch, as indexes into texts and isWanted.
	dictionary *Strings
	texts      []string
	isWanted   []bool
}

func newTextColumn(wanted []string) *textColumn {
	return &textColumn{wanted: slices.Sorted(slices.Values(wanted))}
}

// mayMatch reports whether the statistics of a chunk leave room for a wanted string.
func (c *textColumn) mayMatch(chunk parquet.ColumnChunk) bool {
	least, greatest, known := chunk.(*parquet.FileColumnChunk).Bounds()
	if len(c.wanted) == 0 || !known {
		return true
	}
	i, _ := slices.BinarySearch(c.wanted, least.String())
	return i < len(c.wanted) && c.wanted[i] <= greatest.String()
}

// loadTexts moves each text column on to a batch, whose first columns are theirs.
func loadTexts(batch []Column, texts ...*textColumn) error {
	for i, c := range texts {
		if batch[i].Strings == nil || slices.Contains(batch[i].Values, Null) {
			return errors.New("a column of names holds something else")
		}
		c.rows = batch[i].Values
		if c.dictionary != batch[i].Strings {
			c.learn(batch[i].Strings)
		}
	}
	return nil
}

func (c *textColumn) learn(dictionary *Strings) {
	c.dictionary = dictionary
	c.texts = make([]string, dictionary.Len())
	c.isWanted = make([]bool, dictionary.Len())
	all := string(dictionary.Data) // One copy, since the reader reuses the bytes.
	for i := range c.texts {
		c.texts[i] = all[dictionary.Offsets[i]:dictionary.Offsets[i+1]]
		_, found := slices.BinarySearch(c.wanted, c.texts[i])
		c.isWanted[i] = found || len(c.wanted) == 0
	}
}

func (c *textColumn) matches(row int) bool { return c.isWanted[c.rows[row]] }

func (c *textColumn) at(row int) string { return c.texts[c.rows[row]] }
