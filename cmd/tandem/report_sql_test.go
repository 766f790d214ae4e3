package main

import (
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

// A database answers in SQL what the page should show of an output folder with one repository.
type database struct {
	t    testing.TB
	file string
}

func newDatabase(t testing.TB, out string) database {
	t.Helper()
	db := database{t, filepath.Join(t.TempDir(), "tables.duckdb")}
	for _, table := range []string{"pairs", "files", "changes", "owners"} {
		db.query("CREATE TABLE %s AS FROM %s", table, sqlText(filepath.Join(out, table, "*.parquet")))
	}
	db.query(`
		CREATE MACRO n(x) AS format('{:,}', x::BIGINT);
		CREATE MACRO percent(part, whole) AS if(part * 100 < whole, '<1%%', (100 * part // whole) || '%%');
		CREATE MACRO folder(file) AS regexp_replace(file, '[^/]*$', '');
		CREATE MACRO inside(file, area) AS file = area OR folder(file) || '*' = area OR area = folder(area) AND starts_with(file, area)`)
	return db
}

func sqlText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// query returns rows whose columns are joined by "|".
func (db database) query(format string, args ...any) []string {
	db.t.Helper()
	cmd := exec.Command(testkit.Program(db.t, "duckdb"), "-bail", "-list", "-noheader", db.file)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(format, args...))
	return strings.FieldsFunc(testkit.Output(db.t, cmd), func(r rune) bool { return r == '\n' })
}

// expectPairs compares the table of pairs, and the count under it, with a query of the pairs table.
func (db database) expectPairs(b *browser, where, order string) {
	b.t.Helper()
	b.expectRows("#pairs", db.query(`
		SELECT file_1, file_2, n(same_commits), n(commits_1), n(commits_2), percent(same_commits, least(commits_1, commits_2)), last_shared
		FROM pairs WHERE %s ORDER BY %s, same_commits DESC, file_1, file_2 LIMIT 50`, where, order))
	total := db.query("SELECT n(count(*)) FROM pairs WHERE %s", where)[0]
	if got := " " + b.texts("#pairs .more")[0]; !strings.Contains(got, " "+total+" pairs") {
		b.t.Errorf("the page has%s where %s, and the table has %s", got, where, total)
	}
}

// expectMatrix compares every cell with the changesets that touch both its areas, and
// the list of strongest links with the greatest of those cells. The condition says
// whether a change c is in an area.
func (db database) expectMatrix(b *browser, changes, condition string) {
	b.t.Helper()
	axis := func(scope string) string {
		areas := evaluate[[]string](b, `[...document.querySelectorAll("#matrix th[scope=%s]")].map(e => e.title)`, scope)
		for i, area := range areas {
			areas[i] = fmt.Sprintf("(%d, %s)", i, sqlText(area))
		}
		return fmt.Sprintf(`%[1]s_areas(place, area) AS (VALUES %[2]s),
			%[1]s_sets AS (SELECT DISTINCT place, changeset FROM %[1]s_areas, (%[3]s) c WHERE %[4]s)`,
			scope, strings.Join(areas, ", "), changes, condition)
	}
	cells := fmt.Sprintf(`WITH %s, %s,
		shared AS (SELECT r.place AS y, c.place AS x, count(*) AS sets FROM row_sets r JOIN col_sets c USING (changeset) GROUP BY ALL),
		cells AS (SELECT r.place AS y, c.place AS x, r.area AS down, c.area AS across, coalesce(sets, 0) AS sets
			FROM row_areas r CROSS JOIN col_areas c LEFT JOIN shared ON y = r.place AND x = c.place)`, axis("row"), axis("col"))
	b.expectSame("the matrix", b.texts("#matrix td a"), db.query("%s SELECT n(sets) FROM cells ORDER BY y, x", cells))
	b.expectSame("the strongest links", b.texts("#links b"), db.query(`%s
		SELECT n(any_value(sets)) FROM cells WHERE down != across AND sets > 0
		GROUP BY least(down, across), greatest(down, across) ORDER BY any_value(sets) DESC LIMIT 10`, cells))
}

// expectFolders compares the matrix of folders, which must be shown whole.
func (db database) expectFolders(b *browser, where, rows string) {
	b.t.Helper()
	db.expectMatrix(b, "FROM changes WHERE "+where, "inside(c.file, area)")
	areas := evaluate[[]string](b, `[...document.querySelectorAll("#matrix th[scope=row]")].map(e => e.title)`)
	for i, area := range areas {
		areas[i] = sqlText(area)
	}
	misplaced := db.query(`SELECT DISTINCT file FROM changes WHERE %s AND inside(file, %s)
		AND (SELECT count(*) FROM unnest([%s]) a(area) WHERE inside(file, area)) != 1`, where, sqlText(rows), strings.Join(areas, ", "))
	if len(misplaced) > 0 {
		b.t.Errorf("these files of %q are not in exactly one row: %.200q", rows, misplaced)
	}
}

// expectPartners compares the open panel with the file's rows of the pairs and files tables.
func (db database) expectPartners(b *browser, period, file string) {
	b.t.Helper()
	want := db.query(`
		SELECT n(commits) || ' commit' FROM files WHERE period = %[1]s AND file = %[2]s;
		SELECT other, n(same_commits) || ' of ' || n(own), percent(same_commits, own), last_shared FROM (
			SELECT *, if(file_1 = %[2]s, file_2, file_1) AS other, if(file_1 = %[2]s, commits_1, commits_2) AS own
			FROM pairs WHERE period = %[1]s AND %[2]s IN (file_1, file_2))
		ORDER BY same_commits DESC, last_shared DESC, other LIMIT %[3]d;
		SELECT n(partners) || ' partner' FROM files WHERE period = %[1]s AND file = %[2]s`,
		sqlText(period), sqlText(file), len(b.rows("#partners")))
	b.expectText("#panel-facts", want[0], " and "+want[len(want)-1])
	b.expectRows("#partners", want[1:len(want)-1])
}

// realResults counts a real history of over 100,000 pairs, with invented owners.
func realResults(t *testing.T) (page string, db database) {
	t.Helper()
	testkit.Program(t, "duckdb")
	dump := testkit.Shared(t, "corpus/name-status/ozone.log.zst")
	owners := testkit.WriteFile(t, filepath.Join(t.TempDir(), "CODEOWNERS"),
		"/hadoop-hdds/ @storage\n/hadoop-ozone/ @keys\n/hadoop-ozone/recon/ @web @keys\npom.xml @build\n")
	out := t.TempDir()
	explored(t, "", "run", "--out", out, "--period", "all,year,90d", "--as-of", "2021-07-01", "--owners", owners, dump).expect(t, 0)
	db = newDatabase(t, out)
	if enough := db.query("SELECT count(*) > 100000 FROM pairs WHERE period = 'all'"); enough[0] != "true" {
		t.Fatal("the history has too few pairs")
	}
	return reportOf(t, out, 0), db
}

func TestPageAgreesWithSQL(t *testing.T) {
	driver := startChromium(t)
	page, db := realResults(t)
	for name, test := range map[string]func(*browser, string, database){
		"main path": followMainPath,
		"matrix":    compareMatrices,
		"pairs":     comparePairs,
		"partners":  comparePartners,
	} {
		t.Run(name, func(t *testing.T) { test(&browser{t, driver}, page, database{t, db.file}) })
	}
}

func TestPageInFirefox(t *testing.T) {
	driver := startFirefox(t)
	page, db := realResults(t)
	followMainPath(&browser{t, driver}, page, db)
}

// followMainPath goes from the findings to a folder, a search, a file and its commits, and back.
func followMainPath(b *browser, page string, db database) {
	b.open(page, "")
	b.expectText("#findings > :first-child", "OMException.java", "OmClientProtocol.proto")

	b.click("#tab-folders")
	b.click("#links a")
	db.expectMatrix(b, "FROM changes", "inside(c.file, area)")

	b.click("#tab-pairs")
	b.fill("#search", "recon JAVA")
	b.click("#cross")
	b.click("#pairs-by-last")
	const searched = "period = 'all' AND folder(file_1) != folder(file_2) AND file_1 || ' ' || file_2 ILIKE '%recon%' AND file_1 || ' ' || file_2 ILIKE '%java%'"
	db.expectPairs(b, searched, "last_shared DESC")

	first := strings.Split(b.rows("#pairs")[0], "|")
	b.click("#pairs tbody tr:first-child td:nth-child(3) a")
	b.reload()
	db.expectPartners(b, "all", first[0])
	b.click("#close")
	b.back()
	b.expectText("#panel[open] #shared h3", first[2]+" commit", first[1])
	b.back()
	db.expectPairs(b, searched, "last_shared DESC")
	b.back()
	db.expectPairs(b, searched, "same_commits DESC")
}

func compareMatrices(b *browser, page string, db database) {
	b.open(page, "view=folders&size=100")
	db.expectFolders(b, "true", "")
	b.click("#whole")
	b.expectText("#matrix th[scope=row]", "hadoop-ozone/|hadoop-hdds/|")
	db.expectFolders(b, "true", "")
	b.choose("#period", "2020")
	db.expectFolders(b, "year(day) = 2020", "")

	b.open(page, "view=folders&size=100&rows=hadoop-hdds/&columns=hadoop-hdds/")
	db.expectFolders(b, "true", "hadoop-hdds/")
	b.click(`#matrix [aria-label^="hadoop-hdds/common/ × hadoop-hdds/server-scm/:"]`)
	b.expectText("#trail", "All folders", "hadoop-hdds/", "common/ × server-scm/")
	db.expectPairs(b, "period = 'all' AND inside(file_1, 'hadoop-hdds/common/') AND inside(file_2, 'hadoop-hdds/server-scm/')", "same_commits DESC")
	// The ranking of links covers the cells that are not on show too.
	links := b.texts("#links b")
	b.open(page, "view=folders&size=100&rows=hadoop-hdds/common/&columns=hadoop-hdds/server-scm/")
	db.expectFolders(b, "true", "hadoop-hdds/common/")
	b.expectSame("the links of a smaller matrix", links, b.texts("#links b"))

	b.open(page, "view=teams&period=90d")
	const teams = "FROM changes LEFT JOIN owners USING (file) WHERE day >= DATE '2021-07-01' - 90"
	db.expectMatrix(b, teams, "coalesce(c.owner, 'no owner') = area")
	b.expectText("#matrix", "@build", "@keys", "@storage", "@web", "no owner")
	b.click(`#matrix [aria-label^="@web:"]`)
	const web = "(SELECT file FROM owners WHERE owner = '@web')"
	db.expectPairs(b, "period = '90d' AND file_1 IN "+web+" AND file_2 IN "+web, "same_commits DESC")
}

func comparePairs(b *browser, page string, db database) {
	b.open(page, "view=pairs")
	db.expectPairs(b, "period = 'all'", "same_commits DESC")
	for _, sort := range []struct{ column, order string }{
		{"confidence", "same_commits / least(commits_1, commits_2) DESC"},
		{"file1", "file_1"},
		{"file1", "file_1 DESC"},
		{"file2", "file_2"},
		{"commits2", "commits_2 DESC"},
		{"shared", "same_commits DESC"},
	} {
		b.click("#pairs-by-" + sort.column)
		db.expectPairs(b, "period = 'all'", sort.order)
	}

	b.choose("#period", "2019")
	b.fill("#least", "3")
	b.fill("#search", "Container")
	const searched = "period = '2019' AND same_commits >= 3 AND file_1 || ' ' || file_2 ILIKE '%container%'"
	db.expectPairs(b, searched, "same_commits DESC")
	b.click("#cross")
	db.expectPairs(b, searched+" AND folder(file_1) != folder(file_2)", "same_commits DESC")
	b.click("#cross")
	db.expectPairs(b, searched, "same_commits DESC")
}

func comparePartners(b *browser, page string, db database) {
	b.open(page, "")
	files := db.query("SELECT file FROM files WHERE period = 'all' AND partners > 0 ORDER BY md5(file) LIMIT 20")
	for _, file := range files {
		// Only the last key is typed, since each one is a search.
		evaluate[any](b, `document.querySelector("#search").value = %q`, file[:len(file)-1])
		b.settle(b.driver.typeInto("#search", file[len(file)-1:]))
		b.click(fmt.Sprintf(`#files td:first-child [href$="file=%s"]`, strings.ReplaceAll(url.QueryEscape(file), "%2F", "/")))
		if len(b.texts("#partners-more")) > 0 {
			b.click("#partners-more")
		}
		db.expectPartners(b, "all", file)
		b.click("#close")
	}

	pair := strings.Split(db.query("SELECT file_1, file_2 FROM pairs ORDER BY same_commits DESC LIMIT 1")[0], "|")
	b.open(page, "commits-show=1000&"+url.Values{"file": {pair[0]}, "with": {pair[1]}}.Encode())
	const both = `FROM changes a JOIN changes b USING (changeset, commit, day) WHERE a.file = %s AND b.file = %s`
	b.expectSame("the shared commits", b.texts("#shared code"),
		db.query("SELECT commit[:10] "+both+" ORDER BY day DESC, changeset DESC", sqlText(pair[0]), sqlText(pair[1])))
	trend := evaluate[[]string](b, `[...document.querySelectorAll("#trend a")].map(e => e.ariaLabel.replace(/, a part quarter| commits?,| with .*/g, ""))`)
	b.expectSame("the trend", trend, db.query(`
		SELECT year(day) || '-Q' || quarter(day) || ': ' || count(*) || ' ' || count(b.file)
		FROM changes a LEFT JOIN (SELECT changeset, file FROM changes WHERE file = %s) b USING (changeset)
		WHERE a.file = %s GROUP BY year(day), quarter(day) ORDER BY 1`, sqlText(pair[1]), sqlText(pair[0])))
}
