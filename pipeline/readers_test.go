package pipeline_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tandem/pipeline"
	"tandem/scripts/testkit"
)

// TestOtherReaders has DuckDB and PyArrow read what parquet-go reads, also
// under filters, where wrong statistics would lose rows without a word.
func TestOtherReaders(t *testing.T) {
	python := testkit.Python(t, "duckdb", "pyarrow")
	filters := [][3]string{
		{"file_1", "=", "dir0/f0"}, {"file_1", ">=", "dir8/f98"}, {"file_1", "=", "éa"}, {"same_commits", ">=", "3"},
		{"last_shared", "<", "1970-01-01"}, {"last_shared", ">=", "2024-02-01"},
	}
	const schema = "repo:string period:string file_1:string file_2:string same_commits:int32 commits_1:int32 commits_2:int32 total_commits:int32 last_shared:date32[day]"
	// The extremes of each filter lie in only one page.
	rare := strings.ReplaceAll(logOf("2024-02-01 x m éa éb", "1969-12-30 x m a b", "1969-12-30 x m a b", "1969-12-30 x m a b"), "commit 0", "commit 1")
	for _, test := range []struct {
		name, dump, compression string
		groups                  int
	}{
		{"several pages", sweeping(1, 600) + rare, "snappy", 1},
		{"zstd", sweeping(9, 200) + rare, "zstd", 1},
		{"no rows", logOf("2024-01-01 x m a"), "snappy", 0},
		{"no commits", "", "snappy", 0},
		{"no dates", "1234567 One\na\nb\nc\n", "snappy", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			out := runIn(t, map[string]string{"r": test.dump}, func(o *pipeline.Options) {
				o.MaxFiles = 0
				o.Compression = test.compression
				o.Format = []string{"parquet", "arrow"}
			})
			rows := readTables(t, out, "r").Pairs
			args := []string{"testdata/readers.py", filepath.Join(out, "pairs/r.parquet"), filepath.Join(out, "arrow/r.arrow")}
			want := fmt.Sprintln(test.groups, schema) + digests(rows, [3]string{})
			for _, filter := range filters {
				args = append(args, filter[:]...)
				want = want + digests(rows, filter)
			}
			equal(t, testkit.Output(t, exec.Command(python, args...)), want)
		})
	}
}

func digests(rows []pairRow, filter [3]string) string {
	hash := sha256.New()
	n := 0
	least, _ := strconv.Atoi(filter[2])
	for _, p := range rows {
		order := cmp.Compare(int(p.Same), least)
		if filter[0] == "file_1" {
			order = cmp.Compare(p.File1, filter[2])
		} else if filter[0] == "last_shared" {
			order = cmp.Compare(p.Last, filter[2])
			if p.Last == "" {
				continue
			}
		}
		if op := filter[1]; op == "" || op == "=" && order == 0 || op == "<" && order < 0 || op == ">=" && order >= 0 {
			fmt.Fprintf(hash, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t%d\t%s\n", p.Repo, p.Period, p.File1, p.File2, p.Same, p.Commits1, p.Commits2, p.Total, p.Last)
			n++
		}
	}
	return fmt.Sprintf("%x:%d %[1]x:%[2]d\n", hash.Sum(nil), n)
}
