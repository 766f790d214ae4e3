package pipeline_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"tandem/formats/manifest"
	"tandem/pipeline"
	"tandem/pipeline/explore"
	"tandem/pipeline/history"
	"tandem/scripts/testkit"
)

// selfJoin prints how many rows the pairs table and the join of changes to itself do not share.
const selfJoin = `
WITH sets AS (SELECT DISTINCT repo, changeset, file FROM 'OUT/changes/*.parquet'),
days AS (SELECT repo, changeset, max(day) AS day FROM 'OUT/commits/*.parquet' GROUP BY ALL),
files AS (SELECT repo, file, count(*) AS commits FROM sets GROUP BY ALL),
totals AS (SELECT repo, count(*) AS total FROM days GROUP BY ALL),
shared AS (
  SELECT repo, a.file AS file_1, b.file AS file_2, count(*) AS same, max(day) AS last
  FROM sets a JOIN sets b USING (repo, changeset) JOIN days USING (repo, changeset) WHERE a.file < b.file GROUP BY ALL),
joined AS (
  SELECT s.repo, file_1, file_2, same, x.commits, y.commits, total, last FROM shared s JOIN totals USING (repo)
  JOIN files x ON (x.repo, x.file) = (s.repo, file_1) JOIN files y ON (y.repo, y.file) = (s.repo, file_2)),
pairs AS (
  SELECT repo, file_1, file_2, same_commits, commits_1, commits_2, total_commits, last_shared FROM 'OUT/pairs/*.parquet' WHERE period = 'all')
SELECT count(*) FROM ((FROM joined EXCEPT ALL FROM pairs) UNION ALL (FROM pairs EXCEPT ALL FROM joined))`

func duckDB(t *testing.T, out, query string) string {
	t.Helper()
	query = strings.ReplaceAll(query, "OUT", filepath.ToSlash(out))
	return strings.TrimSpace(testkit.Output(t, exec.Command(testkit.Program(t, "duckdb"), "-csv", "-noheader", "-c", query)))
}

// checkWhy has why list the changesets behind some of a repository's pairs.
func checkWhy(t fataler, out, repo string, pairs []pairRow) {
	t.Helper()
	for _, p := range pairs {
		e, err := explore.Why(context.Background(), out, explore.Query{Repo: repo, Period: p.Period, Files: []string{p.File1, p.File2}})
		must(t, err)
		if len(e.Changesets) != int(p.Same) || e.Changesets[0][0].Day > p.Last || e.Files[0].Commits != int(p.Commits1) {
			t.Fatalf("why gives %+v for %+v", e, p)
		}
	}
}

func TestChangesJoinedToThemselvesAreThePairs(t *testing.T) {
	testkit.Program(t, "duckdb")
	out := t.TempDir()
	dumps := t.TempDir()
	repos := 0
	rapid.Check(t, func(rt *rapid.T) {
		m := drawModel(rt)
		m.Out = out
		m.Combine = ""
		m.Period = []string{"all"}
		m.Measures = false
		m.Thresholds = pipeline.Thresholds{}
		repos++
		dump := testkit.WriteFile(t, filepath.Join(dumps, fmt.Sprint(repos, ".log")), dumpOf(drawHistory(rt)))
		_, err := pipeline.Run(t.Context(), []string{dump}, m.Options)
		must(rt, err)
	})
	equal(t, duckDB(t, out, selfJoin), "0")
	equal(t, duckDB(t, out, "SELECT count(*) > 100 FROM 'OUT/pairs/*.parquet'"), "true")
}

func TestSharedHistoriesExplainTheirPairs(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads every shared history")
	}
	testkit.Program(t, "duckdb")
	dice := rand.New(rand.NewPCG(7, 8))
	opts := pipeline.Defaults()
	opts.Out = t.TempDir()
	opts.RulesFor = func(string) (pipeline.Rules, error) {
		rules := opts.Rules
		rules.Changeset = []string{"commit", "merge", "author-day", "ticket"}[dice.IntN(4)]
		rules.Ticket = `[A-Z]+-[0-9]+`
		rules.MaxFiles = 10 + dice.IntN(60)
		rules.GroupDepth = []int{0, 0, 0, 2}[dice.IntN(4)]
		rules.NoFollow = dice.IntN(4) == 0
		rules.NoMoves = dice.IntN(2) == 0
		rules.Details = dice.IntN(2) == 0
		return rules, nil
	}
	results, err := pipeline.Run(t.Context(), []string{testkit.Shared(t, "corpus/name-status")}, opts)
	must(t, err)
	equal(t, duckDB(t, opts.Out, selfJoin), "0")
	for _, result := range results {
		pairs := readTable[pairRow](t, filepath.Join(opts.Out, manifest.PairsTable.Path(result.Repo)))
		busiest := slices.MaxFunc(pairs, func(a, b pairRow) int { return int(a.Same - b.Same) })
		checkWhy(t, opts.Out, result.Repo, []pairRow{busiest, pairs[dice.IntN(len(pairs))]})
	}
}

// describe returns all that a history tells its users.
func describe(h *history.History) []string {
	lines := []string{fmt.Sprint(h.Facts().Head, h.Facts().Counts, h.Facts().Dated, h.Renames())}
	for i, name := range h.Files() {
		lines = append(lines, fmt.Sprint(name, h.Deleted(int32(i)), h.Owners(int32(i))))
	}
	for i := range h.Len() {
		lines = append(lines, fmt.Sprint(h.Commit(i), slices.Collect(h.Changes(i))))
	}
	for _, period := range h.Periods() {
		lines = append(lines, fmt.Sprint(period.Name, *period.Changesets))
	}
	return lines
}

func TestAHistoryComesBackFromItsTables(t *testing.T) {
	dir := t.TempDir()
	owners := testkit.WriteFile(t, filepath.Join(dir, "CODEOWNERS"), "*.go @go @all\n")
	rapid.Check(t, func(rt *rapid.T) {
		m := drawModel(rt)
		m.Out = filepath.Join(dir, "out")
		m.Combine = ""
		m.Owners = owners
		m.Force = true
		dump := testkit.WriteFile(t, filepath.Join(dir, "r.log"), dumpOf(drawHistory(rt)))
		_, err := pipeline.Run(t.Context(), []string{dump}, m.Options)
		must(rt, err)
		stored, err := explore.History(t.Context(), m.Out, "r")
		must(rt, err)

		in := history.DumpFiles(dump)
		in.Owners = func(path string) []string {
			return map[bool][]string{true: {"@go", "@all"}}[strings.HasSuffix(path, ".go")]
		}
		loaded, err := history.Load(t.Context(), in, m.HistoryRules)
		must(rt, err)
		if diff := cmp.Diff(describe(loaded), describe(stored)); diff != "" && loaded.Len() > 0 {
			rt.Fatalf("(-loaded +stored):\n%s", diff)
		}
	})
}

func TestALongHistoryHasSeveralRowGroups(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes 200,000 commits")
	}
	var dump strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&dump, "%08x Work\na%d\nb%d\n", 0xf0000000-i, i%7, i%11)
	}
	out := runIn(t, map[string]string{"r": dump.String()}, func(*pipeline.Options) {})
	data := readFile(t, filepath.Join(out, "changes/r.parquet"))
	file, err := parquet.OpenFile(strings.NewReader(data), int64(len(data)))
	must(t, err)
	equal(t, len(file.RowGroups()), 2)
	equal(t, file.RowGroups()[1].SortingColumns()[1].Path()[0], "changeset")
	h, err := explore.History(t.Context(), out, "r")
	must(t, err)
	equal(t, h.Len(), 200_000)
	for _, i := range []int{0, 19_999, 20_000, 199_999} {
		equal(t, fmt.Sprint(h.Commit(i).ID, " ", slices.Collect(h.Changes(i))[1].Path), fmt.Sprintf("%08x b%d", 0xf0000000-i, i%11))
	}
}

func TestNoOutputNamesAPersonWithoutDetails(t *testing.T) {
	dumps := map[string]string{"r": logOf("2024-01-02 Quentin Zebra-T-1 a b", "2024-01-01 Quentin Zebra-T-1 a c")}
	says := func(out, word string) bool {
		for name, content := range testkit.Tree(t, out) {
			if strings.HasSuffix(name, ".parquet") {
				content = rowsOf(t, content)
			}
			if strings.Contains(strings.ToLower(content), word) {
				return true
			}
		}
		return false
	}
	for _, details := range []bool{false, true} {
		out := runIn(t, dumps, func(o *pipeline.Options) {
			o.Details = details
			o.NoBots = true
			o.Changeset = "author-day"
			o.Ticket = `T-\d`
			o.Format = []string{"parquet", "tsv", "arrow"}
		})
		for _, word := range []string{"quentin", "example.com", "zebra"} {
			equal(t, says(out, word), details)
		}
	}
}

// rowsOf returns a Parquet file's rows and dictionaries as text.
func rowsOf(t *testing.T, content string) string {
	file, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
	must(t, err)
	text := fmt.Sprint(file.Metadata().KeyValueMetadata)
	for _, group := range file.RowGroups() {
		for _, chunk := range group.ColumnChunks() {
			page, err := chunk.Pages().ReadPage()
			must(t, err)
			if dictionary := page.Dictionary(); dictionary != nil {
				page = dictionary.Page()
			}
			values := page.Data()
			data, _ := values.Data()
			text += string(data)
		}
	}
	return text
}

func TestOwnersOfFilesAndComponents(t *testing.T) {
	type ownerRow struct{ Repo, File, Owner string }
	dumps := map[string]string{"r": logOf("2024-01-01 x m api/a.go api/b.sql docs/c"), "unowned": logOf("2024-01-01 x m a")}
	folder := t.TempDir()
	testkit.WriteFile(t, filepath.Join(folder, "r.codeowners"), "\ufeff# Teams\r\n/api/ @web @api\r\n*.sql @data\r\n")
	for depth, want := range []string{"[{r api/a.go @api} {r api/a.go @web} {r api/b.sql @data}]", "[{r api @api} {r api @data} {r api @web}]"} {
		out := runIn(t, dumps, func(o *pipeline.Options) {
			o.Owners = folder
			o.GroupDepth = depth
		})
		equal(t, fmt.Sprint(readTable[ownerRow](t, filepath.Join(out, "owners/r.parquet"))), want)
		equal(t, len(readTable[ownerRow](t, filepath.Join(out, "owners/unowned.parquet"))), 0)
	}
}

func TestFormat2(t *testing.T) {
	const stored = "../testdata/format2/out"
	h, err := explore.History(t.Context(), stored, "org/app")
	must(t, err)
	want, err := os.ReadFile("../testdata/format2/history.txt")
	must(t, err)
	var got strings.Builder
	for i := range h.Len() {
		fmt.Fprintln(&got, h.Commit(i))
		for change := range h.Changes(i) {
			fmt.Fprintf(&got, "  %c %s %s %v %v\n", change.Status, change.Path, h.File(change.File), h.Deleted(change.File), h.Owners(change.File))
		}
	}
	equal(t, got.String(), string(want))
	checkWhy(t, stored, "org/app", readTables(t, stored, "org/app").Pairs)
}
