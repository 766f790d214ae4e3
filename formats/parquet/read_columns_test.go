package parquet_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	library "github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"tandem/formats/parquet"
)

// A mixedRow has a column of each type and encoding that Scan reads.
type mixedRow struct {
	Plain   *string `parquet:"plain,optional,plain"`
	Indexed *string `parquet:"indexed,optional,dict"`
	Small   *int32  `parquet:"small,optional,dict"`
	Large   int64   `parquet:"large,plain"`
	Share   float64 `parquet:"share,plain"`
}

func textOrNil(c parquet.Column, row int) *string {
	if c.Values[row] == parquet.Null {
		return nil
	}
	return new(string(c.Text(row)))
}

// The library's own writer cuts pages and row groups at other rows than Tandem's does.
func TestScanReturnsWhatWasWritten(t *testing.T) {
	anyRow := rapid.Custom(func(t *rapid.T) mixedRow {
		return mixedRow{
			Plain:   rapid.Ptr(rapid.String(), true).Draw(t, "plain"),
			Indexed: rapid.Ptr(rapid.StringN(0, 2, -1), true).Draw(t, "indexed"),
			Small:   rapid.Ptr(rapid.Int32(), true).Draw(t, "small"),
			Large:   rapid.Int64Min(-1).Draw(t, "large"),
			Share:   rapid.Float64Range(0, 1).Draw(t, "share"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(anyRow, 1, 200).Draw(t, "rows")
		var file bytes.Buffer
		writer := library.NewGenericWriter[mixedRow](&file, library.PageBufferSize(40), library.MaxRowsPerRowGroup(30))
		for _, row := range want {
			if _, err := writer.Write([]mixedRow{row}); err != nil {
				t.Fatal(err)
			}
		}
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}

		reader, err := parquet.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
		if err != nil {
			t.Fatal(err)
		}
		var got []mixedRow
		err = reader.Scan(t.Context(), []string{"plain", "indexed", "small", "large", "share"}, func(columns []parquet.Column) error {
			for i, small := range columns[2].Values {
				row := mixedRow{
					Plain:   textOrNil(columns[0], i),
					Indexed: textOrNil(columns[1], i),
					Large:   columns[3].Values[i],
					Share:   math.Float64frombits(uint64(columns[4].Values[i])),
				}
				if small != parquet.Null {
					row.Small = new(int32(small))
				}
				got = append(got, row)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-written +read):\n%s", diff)
		}
	})
}
