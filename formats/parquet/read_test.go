package parquet_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/formats/parquet"
	"tandem/formats/table"
	"tandem/scripts/testkit"
)

// pairsFile writes every pair of n files in two periods, with a page for each
// file_1 and a row group for about every groupRows.
func pairsFile(t *testing.T, n, groupRows int32, dated bool) ([]byte, []parquet.PairRow) {
	t.Helper()
	periods := &table.Dictionary{Strings: []string{"30d", "all"}}
	files := new(table.Dictionary)
	for i := range n {
		files.Strings = append(files.Strings, fmt.Sprintf("f%03d", i))
	}
	var days *table.Dictionary
	if dated {
		days = &table.Dictionary{Ints: []int32{-1, 19723}}
	}
	codec, err := parquet.NewCodec("snappy")
	testkit.Must(t, err)
	var file bytes.Buffer
	w, err := parquet.NewWriter(&file, []table.Column{
		{Name: "period", Type: table.String, Dictionary: periods},
		{Name: "file_1", Type: table.String, Dictionary: files},
		{Name: "file_2", Type: table.String, Dictionary: files},
		{Name: "same_commits", Type: table.Int32},
		{Name: "commits_1", Type: table.Int32},
		{Name: "commits_2", Type: table.Int32},
		{Name: "last_shared", Type: table.Date, Dictionary: days, Optional: true},
	}, codec)
	testkit.Must(t, err)
	w.GroupSize = 5 * int(groupRows)

	var rows []parquet.PairRow
	for period, name := range periods.Strings {
		for a := range n - 1 {
			v := make([]table.Vector, 7)
			for b := a + 1; b < n; b++ {
				row := parquet.PairRow{
					Period: name, File1: files.Strings[a], File2: files.Strings[b],
					Same: a * b % 7, Commits1: a + 7, Commits2: b + 7, LastShared: parquet.NoDay,
				}
				if dated {
					row.LastShared = parquet.Day(days.Ints[b%2])
				}
				rows = append(rows, row)
				for i, value := range []int32{int32(period), a, b, row.Same, row.Commits1, row.Commits2, b % 2} {
					v[i].Ints = append(v[i].Ints, value)
				}
			}
			pages, err := w.Encode(table.Batch{Rows: int(n - a - 1), Vectors: v})
			testkit.Must(t, err)
			testkit.Must(t, w.Write(pages))
		}
	}
	testkit.Must(t, w.Close())
	return file.Bytes(), rows
}

type meteredFile struct {
	file io.ReaderAt
	read atomic.Int64
}

func (f *meteredFile) ReadAt(p []byte, off int64) (int, error) {
	f.read.Add(int64(len(p)))
	return f.file.ReadAt(p, off)
}

// readPairs also returns how many bytes it read beyond the footer.
func readPairs(ctx context.Context, data []byte, filter parquet.Filter) (rows []parquet.PairRow, read int, err error) {
	file := &meteredFile{file: bytes.NewReader(data)}
	r, err := parquet.NewReader(file, int64(len(data)))
	if err != nil {
		return nil, 0, err
	}
	file.read.Store(0)
	err = r.Pairs(ctx, filter, func(row parquet.PairRow) { rows = append(rows, row) })
	return rows, int(file.read.Load()), err
}

func TestReaderFindsEveryChosenPair(t *testing.T) {
	for _, groupRows := range []int32{500, 1 << 20} {
		data, all := pairsFile(t, 120, groupRows, groupRows == 500)
		for _, filter := range []parquet.Filter{
			{},
			{Periods: []string{"all"}},
			{Periods: []string{"2024"}},
			{Files: []string{"f000"}},
			{Files: []string{"f119", "f0605", "f060"}, Periods: []string{"30d"}},
			{Floor: func(period string) int32 { return map[string]int32{"30d": 6, "all": 4}[period] }},
			{Floor: func(string) int32 { return 5 }, Files: []string{"f060"}},
		} {
			want := slices.DeleteFunc(slices.Clone(all), func(row parquet.PairRow) bool {
				return filter.Periods != nil && !slices.Contains(filter.Periods, row.Period) ||
					filter.Floor != nil && row.Same <= filter.Floor(row.Period) ||
					filter.Files != nil && !slices.Contains(filter.Files, row.File1) && !slices.Contains(filter.Files, row.File2)
			})
			got, _, err := readPairs(t.Context(), data, filter)
			testkit.Must(t, err)
			if !slices.Equal(want, got) {
				t.Errorf("groups of %d, %+v (-want +got):\n%s", groupRows, filter, cmp.Diff(want, got))
			}
		}
	}
}

func TestReaderSkipsRowGroups(t *testing.T) {
	data, _ := pairsFile(t, 120, 500, true)
	_, read, err := readPairs(t.Context(), data, parquet.Filter{Periods: []string{"all"}, Files: []string{"f001"}})
	testkit.Must(t, err)
	if read == 0 || read > len(data)/8 {
		t.Errorf("read %d of %d bytes for one early file of one period", read, len(data))
	}
	_, read, err = readPairs(t.Context(), data, parquet.Filter{Floor: func(string) int32 { return 6 }})
	testkit.Must(t, err)
	if read > len(data)/8 {
		t.Errorf("read %d of %d bytes for pairs above the greatest count", read, len(data))
	}
}

func TestNoDamageChangesTheRowsInSilence(t *testing.T) {
	data, all := pairsFile(t, 3, 100, true)
	if !parquet.FooterIsIntact(bytes.NewReader(data), int64(len(data))) {
		t.Fatal("the footer does not match its checksum")
	}
	const bits = 4 // A higher bit can turn a page's checksum into a size of gigabytes, which makes the test slow.
	for bit := range bits * len(data) {
		damaged := slices.Clone(data)
		damaged[bit/bits] ^= 1 << (bit % bits)
		if !parquet.FooterIsIntact(bytes.NewReader(damaged), int64(len(damaged))) {
			continue
		}
		rows, _, err := readPairs(t.Context(), damaged, parquet.Filter{})
		if err == nil && !slices.Equal(rows, all) {
			t.Errorf("damage to bit %d of byte %d changed the rows", bit%bits, bit/bits)
		}
	}
}

func TestReaderStopsWithItsContext(t *testing.T) {
	data, _ := pairsFile(t, 6, 100, true)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if rows, _, err := readPairs(ctx, data, parquet.Filter{}); !errors.Is(err, context.Canceled) || rows != nil {
		t.Errorf("got %d rows and %v", len(rows), err)
	}
}
