package pipeline_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"tandem/formats/manifest"
	"tandem/pipeline"
)

// fataler is a *testing.T or a *rapid.T.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// The rows of the tables, with their columns in order and dates as text.
type (
	pairRow struct {
		Repo, Period, File1, File2                           string
		Same, Commits1, Commits2, Total                      int32
		Last                                                 string
		Confidence12, Confidence21, Jaccard, Lift, Degree, P float64
	}
	fileRow struct {
		Repo, Period, File string
		Commits, Partners  int32
		Coupling           int64
		First, Last        string
	}
	renameRow struct{ Repo, Old, File, Day string }
	tables    struct {
		Pairs   []pairRow
		Files   []fileRow
		Renames []renameRow
	}
)

func readTables(t fataler, out, repo string) tables {
	path := func(table manifest.Table) string { return filepath.Join(out, table.Path(manifest.Key(repo))) }
	return tables{
		Pairs:   readTable[pairRow](t, path(manifest.PairsTable)),
		Files:   readTable[fileRow](t, path(manifest.FilesTable)),
		Renames: readTable[renameRow](t, path(manifest.RenamesTable)),
	}
}

// readTable reads a file with parquet-go's own reader.
func readTable[Row any](t fataler, path string) (rows []Row) {
	f, err := os.Open(path)
	must(t, err)
	defer f.Close()
	r := parquet.NewReader(f)
	for values := make([]parquet.Row, 1); int64(len(rows)) < r.NumRows(); {
		if n, err := r.ReadRows(values); n == 0 {
			t.Fatalf("%s: %v", path, err)
		}
		var row Row
		for i, value := range values[0] {
			switch field := reflect.ValueOf(&row).Elem().Field(i); {
			case value.IsNull():
			case value.Kind() == parquet.ByteArray:
				field.SetString(string(value.ByteArray()))
			case field.Kind() == reflect.String:
				field.SetString(time.Unix(0, 0).UTC().AddDate(0, 0, int(value.Int32())).Format(time.DateOnly))
			case value.Kind() == parquet.Double:
				field.SetFloat(value.Double())
			default:
				field.SetInt(value.Int64())
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// parseTSV returns the first five columns, without the header.
func parseTSV(t fataler, text io.Reader) (rows [][]string) {
	r := csv.NewReader(text)
	r.Comma = '\t'
	all, err := r.ReadAll()
	must(t, err)
	for _, row := range all[1:] {
		rows = append(rows, row[:5])
	}
	return rows
}

// printed runs the pipeline on a dump and returns the ranked text.
func printed(dump string, opts pipeline.Options) (string, error) {
	var out strings.Builder
	opts.Stdin = strings.NewReader(dump)
	opts.Text = &out
	_, err := pipeline.Run(context.Background(), []string{"-"}, opts)
	return out.String(), err
}

// brief returns the ranked pairs of a dump as "a b same commits commits", joined by "; ".
func brief(t fataler, dump string, set func(*pipeline.Options)) string {
	t.Helper()
	opts := pipeline.Defaults()
	if set != nil {
		set(&opts)
	}
	text, err := printed(dump, opts)
	must(t, err)
	var lines []string
	for _, row := range parseTSV(t, strings.NewReader(text)) {
		lines = append(lines, strings.Trim(fmt.Sprint(row), "[]"))
	}
	return strings.Join(lines, "; ")
}
