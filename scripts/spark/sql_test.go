package spark

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"tandem/scripts/testkit"
)

type pair struct {
	Repo       string `parquet:"repo"`
	Period     string `parquet:"period"`
	File1      string `parquet:"file_1"`
	File2      string `parquet:"file_2"`
	Same       int32  `parquet:"same_commits"`
	Commits1   int32  `parquet:"commits_1"`
	Commits2   int32  `parquet:"commits_2"`
	LastShared int32  `parquet:"last_shared,date,optional"`
}

func date(day int32) string { return time.Unix(int64(day)*24*60*60, 0).UTC().Format(time.DateOnly) }

var schemas = map[string]string{
	"pairs": "repo:string,period:string,file_1:string,file_2:string,same_commits:int,commits_1:int,commits_2:int," +
		"total_commits:int,last_shared:date,confidence_1_2:double,confidence_2_1:double,jaccard:double,lift:double,degree:double,p_value:double",
	"files":   "repo:string,period:string,file:string,commits:int,partners:int,sum_of_coupling:bigint,first_changed:date,last_changed:date",
	"renames": "repo:string,old_file:string,file:string,day:date",
}

// Spark skips data by its statistics, so wrong ones lose rows only under a filter.
func TestSQL(t *testing.T) {
	testkit.Python(t, "pyspark")
	out := t.TempDir()
	pairs := publish(t, out)
	middle := pairs[len(pairs)/2]

	var script strings.Builder
	var want []string
	for table, schema := range schemas {
		fmt.Fprintf(&script, "SELECT typeof(struct(*)) FROM parquet.`${out}/%s` LIMIT 1;\n", table)
		want = append(want, "struct<"+schema+">")
	}
	for i, filter := range []struct {
		sql  string
		keep func(pair) bool
	}{
		{"repo = 'shop-web' AND period != 'all'", func(p pair) bool { return p.Repo == "shop-web" && p.Period != "all" }},
		{"file_1 = '" + middle.File1 + "'", func(p pair) bool { return p.File1 == middle.File1 }},
		{"file_2 > 'zz'", func(p pair) bool { return p.File2 > "zz" }}, // Only a path beyond ASCII.
		{"same_commits >= 10", func(p pair) bool { return p.Same >= 10 }},
		{"last_shared = DATE '" + date(middle.LastShared) + "'", func(p pair) bool { return p.LastShared == middle.LastShared }},
	} {
		fmt.Fprintf(&script, "SELECT %d, repo, period, file_1, file_2, same_commits FROM parquet.`${out}/pairs` WHERE %s;\n", i, filter.sql)
		before := len(want)
		for _, p := range pairs {
			if filter.keep(p) {
				want = append(want, fmt.Sprintf("%d\t%s\t%s\t%s\t%s\t%d", i, p.Repo, p.Period, p.File1, p.File2, p.Same))
			}
		}
		if kept := len(want) - before; kept == 0 || kept == len(pairs) {
			t.Fatalf("%s keeps %d of %d rows, and so tests nothing", filter.sql, kept, len(pairs))
		}
	}
	query, err := os.ReadFile("cross_folder.sql")
	testkit.Must(t, err)
	want = append(want, crossFolder(pairs)...)

	file := testkit.WriteFile(t, filepath.Join(t.TempDir(), "all.sql"), script.String()+string(query))
	spark := sparkCommand(t, "spark-sql", "--master", "local[2]", "--conf", "spark.sql.catalogImplementation=in-memory",
		"--define", "out="+out, "-f", file)
	got := strings.Split(strings.TrimSpace(testkit.Output(t, spark)), "\n")
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Spark's rows (-want +got):\n%s", diff)
	}
}

// publish writes the tables to out, and returns the pairs as another reader sees them.
func publish(t *testing.T, out string) (pairs []pair) {
	repo := testkit.NewRepo(t, t.TempDir())
	repo.Commit("add", "a.go", "überblick.md")
	repo.Move("a.go", "b.go")
	repo.Commit("move")
	run := exec.Command(testkit.Binary(t), "run", "--out", out, "--measures", "--period", "all,year",
		"org/.github=-", filepath.Join(testkit.Root(), "testdata", "samples"))
	run.Stdin = strings.NewReader(repo.Git("log", "--name-status", "--parents"))
	testkit.Output(t, run)
	for _, content := range testkit.Tree(t, filepath.Join(out, "pairs")) {
		rows, err := parquet.Read[pair](strings.NewReader(content), int64(len(content)))
		testkit.Must(t, err)
		pairs = append(pairs, rows...)
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(a.Repo, b.Repo) })
	return pairs
}

// crossFolder is the model of cross_folder.sql.
func crossFolder(pairs []pair) (rows []string) {
	top := func(file string) string { return file[:strings.Index(file, "/")+1] }
	strong := map[string]int{}
	across := map[string]int{}
	last := map[string]int32{}
	for _, p := range pairs {
		if p.Period == "all" && p.Same >= 5 && 2*p.Same >= min(p.Commits1, p.Commits2) {
			strong[p.Repo]++
			last[p.Repo] = max(last[p.Repo], p.LastShared)
			if top(p.File1) != top(p.File2) {
				across[p.Repo]++
			}
		}
	}
	for repo := range strong {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%s", repo, strong[repo], across[repo], date(last[repo])))
	}
	return rows
}
