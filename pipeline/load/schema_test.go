//go:build unix

package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tandem/scripts/testkit"
)

var format1 = filepath.Join(testkit.Root(), "testdata", "format1", "out")

// restore fills a database with the stored tables of a version. Both versions
// have the repositories org/app and undated, and a snapshot that also has gone.
func restore(t *testing.T, db database, kind string, version int) {
	t.Helper()
	script, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", fmt.Sprint("warehouse", version), kind+".sql"))
	testkit.Must(t, err)
	db.query(t, "\n"+string(script)) // The script starts with a comment, which would look like a flag.
}

// storedSite has the outputs of org/app as they were loaded. Those of undated
// are lost, so its rows can only come from the database.
func storedSite(t *testing.T, tandem string) site {
	s := newSite(t, tandem)
	testkit.Must(t, os.CopyFS(s.path("out"), os.DirFS(format1)))
	testkit.WriteFile(t, s.path("out/manifest/undated.json"), `{"format_version":1,"repo":"undated","status":"failed","error":"lost"}`)
	return s
}

func storedVersions(t *testing.T, tandem, kind string, newDatabase server) {
	for _, version := range []int{1, 2} {
		db := newDatabase(t)
		restore(t, db, kind, version)
		tables := selectAll("pairs", "files", "renames", "pairs_snapshots", "files_snapshots")
		if version > 1 {
			tables = append(tables, selectAll("commits", "changes", "owners")...)
		}
		before := db.rows(t, tables...)

		s := storedSite(t, tandem)
		s.load(db)
		same(t, before, db.rows(t, tables...))
		same(t, "org/app|ok|3\nundated|failed|", db.query(t, "SELECT repo, status, pairs FROM tandem_repos ORDER BY 1"))

		s.publish("a c", "org/app", "undated")
		same(t, "org/app changed, undated changed", s.load(db, "--snapshot", "2024-06-01"))
		db.matches(t, s.path("out"))
		same(t, "2024-05-01|9\n2024-06-01|2", db.query(t, "SELECT snapshot_date, count(*) FROM tandem_pairs_snapshots GROUP BY 1 ORDER BY 1"))
	}
}
