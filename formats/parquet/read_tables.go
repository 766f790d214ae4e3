package parquet

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sort"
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
	// Floor, if set, returns the shared commits that a pair of a period must exceed.
	// It may rise during a scan, as when the caller collects the top pairs.
	Floor func(period string) int32
}

// Pairs visits the chosen rows of a pairs table in order. It does not read the
// row groups whose statistics rule them out.
func (r *Reader) Pairs(ctx context.Context, f Filter, visit func(PairRow)) error {
	s := &pairScan{
		periods: newTextColumn(periodColumn, f.Periods),
		firsts:  newTextColumn(file1Column, f.Files),
		seconds: newTextColumn(file2Column, f.Files),
		floor:   f.Floor,
	}
	return r.scanWhere(ctx, pairColumns, s.mayHold, func(b *batch) error {
		rows, err := s.choose(b)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := loadAll(b, s.periods, s.firsts, s.seconds); err != nil {
			return err
		}
		for _, row := range rows {
			visit(PairRow{
				Period:     s.periods.at(row),
				File1:      s.firsts.at(row),
				File2:      s.seconds.at(row),
				Same:       int32(b.columns[sameColumn].Values[row]),
				Commits1:   int32(b.columns[commits1Column].Values[row]),
				Commits2:   int32(b.columns[commits2Column].Values[row]),
				LastShared: dayOf(b.columns[lastSharedColumn].Values[row]),
			})
		}
		return nil
	})
}

var pairColumns = []string{"period", "file_1", "file_2", "same_commits", "commits_1", "commits_2", "last_shared"}

// These are indexes into pairColumns.
const (
	periodColumn = iota
	file1Column
	file2Column
	sameColumn
	commits1Column
	commits2Column
	lastSharedColumn
)

// A pairScan applies a [Filter] to a pairs table.
type pairScan struct {
	periods, firsts, seconds *textColumn
	floor                    func(period string) int32
	chosen                   []int // Reused by choose.
}

// mayHold reports whether the statistics of a row group leave room for a chosen row.
func (s *pairScan) mayHold(chunks []parquet.ColumnChunk) bool {
	if !s.periods.mayMatch(chunks) || !s.firsts.mayMatch(chunks) && !s.seconds.mayMatch(chunks) {
		return false
	}
	firstPeriod, lastPeriod, knowsPeriods := statisticsOf(chunks[periodColumn])
	_, mostShared, knowsShared := statisticsOf(chunks[sameColumn])
	if s.floor == nil || !knowsPeriods || !knowsShared || !parquet.Equal(firstPeriod, lastPeriod) {
		return true
	}
	return mostShared.Int32() > s.floor(firstPeriod.String())
}

// choose returns the chosen rows of a batch. The table is sorted by period, so the
// period is judged once for each run of its rows.
func (s *pairScan) choose(b *batch) ([]int, error) {
	err := s.periods.load(b)
	s.chosen = s.chosen[:0]
	for from := 0; from < b.rows && err == nil; {
		to := s.periods.endOfRun(from)
		if s.periods.matches(from) {
			err = s.chooseInPeriod(b, from, to)
		}
		from = to
	}
	return s.chosen, err
}

// chooseInPeriod decodes only the columns that the filter asks about.
func (s *pairScan) chooseInPeriod(b *batch, from, to int) error {
	var same []int64
	var floor int64
	if s.floor != nil {
		if err := b.decode(sameColumn); err != nil {
			return err
		}
		same = b.columns[sameColumn].Values
		floor = int64(s.floor(s.periods.at(from)))
	}
	anyFile := len(s.firsts.wanted) == 0
	if !anyFile {
		if err := cmp.Or(s.firsts.load(b), s.seconds.load(b)); err != nil {
			return err
		}
	}
	for row := from; row < to; row++ {
		if (same == nil || same[row] > floor) && (anyFile || s.firsts.matches(row) || s.seconds.matches(row)) {
			s.chosen = append(s.chosen, row)
		}
	}
	return nil
}

// Files visits the chosen rows of a files table, as [Reader.Pairs] does.
func (r *Reader) Files(ctx context.Context, f Filter, visit func(FileRow)) error {
	periods := newTextColumn(0, f.Periods)
	files := newTextColumn(1, f.Files)
	wanted := func(chunks []parquet.ColumnChunk) bool { return periods.mayMatch(chunks) && files.mayMatch(chunks) }
	return r.scanWhere(ctx, []string{"period", "file", "commits", "partners"}, wanted, func(b *batch) error {
		if err := loadAll(b, periods, files); err != nil {
			return err
		}
		for row := range b.rows {
			if periods.matches(row) && files.matches(row) {
				visit(FileRow{
					Period:   periods.at(row),
					File:     files.at(row),
					Commits:  int32(b.columns[2].Values[row]),
					Partners: int32(b.columns[3].Values[row]),
				})
			}
		}
		return nil
	})
}

// Renames visits every row of a renames table.
func (r *Reader) Renames(ctx context.Context, visit func(RenameRow)) error {
	oldFiles := newTextColumn(0, nil)
	files := newTextColumn(1, nil)
	return r.scanWhere(ctx, []string{"old_file", "file", "day"}, nil, func(b *batch) error {
		if err := loadAll(b, oldFiles, files); err != nil {
			return err
		}
		for row, day := range b.columns[2].Values {
			visit(RenameRow{OldFile: oldFiles.at(row), File: files.at(row), Day: dayOf(day)})
		}
		return nil
	})
}

func statisticsOf(chunk parquet.ColumnChunk) (least, greatest parquet.Value, known bool) {
	return chunk.(*parquet.FileColumnChunk).Bounds()
}

// A textColumn follows a column of strings through a scan, and looks for some
// of them. It converts and compares each string of a dictionary once, and not
// once for each row.
type textColumn struct {
	// index is the column's place in the scan.
	index int
	// wanted is sorted. If it is empty, every string is wanted.
	wanted []string

	rows       []int64 // The current batch, as indexes into the dictionary.
	dictionary *Strings
	texts      []string // Those of its strings that have been asked for.
	isWanted   []bool
}

func newTextColumn(index int, wanted []string) *textColumn {
	return &textColumn{index: index, wanted: slices.Sorted(slices.Values(wanted))}
}

// mayMatch reports whether the statistics of a row group leave room for a wanted string.
func (c *textColumn) mayMatch(chunks []parquet.ColumnChunk) bool {
	least, greatest, known := statisticsOf(chunks[c.index])
	if len(c.wanted) == 0 || !known {
		return true
	}
	i, _ := slices.BinarySearch(c.wanted, least.String())
	return i < len(c.wanted) && c.wanted[i] <= greatest.String()
}

// load moves the column on to a batch.
func (c *textColumn) load(b *batch) error {
	if err := b.decode(c.index); err != nil {
		return err
	}
	column := b.columns[c.index]
	if column.Strings == nil || b.readers[c.index].page.NumNulls() > 0 {
		return errors.New("a column of names holds something else")
	}
	c.rows = column.Values
	if c.dictionary != column.Strings {
		c.learn(column.Strings)
	}
	return nil
}

// loadAll decodes a whole batch, and moves its text columns on to it.
func loadAll(b *batch, texts ...*textColumn) error {
	for _, c := range texts {
		if err := c.load(b); err != nil {
			return err
		}
	}
	return b.decodeAll()
}

func (c *textColumn) learn(dictionary *Strings) {
	c.dictionary = dictionary
	c.texts = make([]string, dictionary.Len())
	c.isWanted = make([]bool, dictionary.Len())
	for i := range c.isWanted {
		text := dictionary.At(i)
		at := sort.Search(len(c.wanted), func(k int) bool { return c.wanted[k] >= string(text) })
		c.isWanted[i] = len(c.wanted) == 0 || at < len(c.wanted) && c.wanted[at] == string(text)
	}
}

func (c *textColumn) matches(row int) bool { return c.isWanted[c.rows[row]] }

// at returns a copy of a row's string, since the reader reuses the bytes.
func (c *textColumn) at(row int) string {
	i := c.rows[row]
	if c.texts[i] == "" {
		c.texts[i] = string(c.dictionary.At(int(i)))
	}
	return c.texts[i]
}

// endOfRun returns the first row after one that has another string, or the end of the batch.
func (c *textColumn) endOfRun(row int) int {
	for i, index := range c.rows[row:] {
		if index != c.rows[row] {
			return row + i
		}
	}
	return len(c.rows)
}
