package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

func localSite(t *testing.T) site {
	dir := t.TempDir()
	return site{
		Store:   Local(dir),
		address: dir,
		tree:    func() files { return testkit.Tree(t, dir) },
		put: func(files files) {
			for name, content := range files {
				testkit.WriteFile(t, filepath.Join(dir, name), content)
			}
		},
	}
}

func TestLocal(t *testing.T) { conform(t, localSite) }

// A kill may come after any byte of the journal, and after any step of the commit.
func TestLocalRecoversFromEveryKill(t *testing.T) {
	const journal = "?pairs/a\x00?manifest/a\x00+pairs/a\x00-tsv/a/stale\x00+manifest/a\x00!\x00"
	before := files{"pairs/a": "old", "tsv/a/stale": "old", "manifest/a": "old"}
	after := files{"pairs/a": "new", "manifest/a": "new"}
	check := func(left files, written string, want files) {
		s := localSite(t)
		s.put(left)
		s.put(files{journalName("a"): written})
		testkit.Must(t, s.Prepare(t.Context()))
		equal(t, s.tree(), want)
	}
	left := files{"pairs/a": "old", "tsv/a/stale": "old", "manifest/a": "old", "pairs/.a.tmp": "new", "manifest/.a.tmp": "new"}
	for cut := strings.Index(journal, "+"); cut < len(journal); cut++ {
		check(left, journal[:cut], before)
	}
	check(left, journal, after)
	for _, step := range []func(){
		func() { left["pairs/a"] = "new"; delete(left, "pairs/.a.tmp") },
		func() { delete(left, "tsv/a/stale") },
		func() { left["manifest/a"] = "new"; delete(left, "manifest/.a.tmp") },
	} {
		step()
		check(left, journal, after)
	}
}

func TestLocalFinishesABrokenCommit(t *testing.T) {
	s := localSite(t)
	tx := start(t, s, "a")
	testkit.Must(t, write(tx, "pairs/a", "new"))
	testkit.Must(t, write(tx, "manifest/a", "new"))
	s.put(files{"manifest/a/obstacle": ""})
	failsWith(t, tx.Commit(), "manifest")
	failsWith(t, tx.Rollback(), "manifest")
	testkit.Must(t, tx.Close())

	testkit.Must(t, start(t, s, "b").Close())
	_, err := s.Begin(t.Context(), "a")
	failsWith(t, err, "manifest")

	testkit.Must(t, os.RemoveAll(filepath.Join(s.address, "manifest", "a")))
	testkit.Must(t, s.Prepare(t.Context()))
	equal(t, s.tree(), files{"pairs/a": "new", "manifest/a": "new"})
}

func TestLocalRefusesToCommitALostFile(t *testing.T) {
	s := localSite(t)
	tx := start(t, s, "a")
	testkit.Must(t, write(tx, "pairs/a", "new"))
	testkit.Must(t, write(tx, "manifest/a", "new"))
	testkit.Must(t, os.RemoveAll(filepath.Join(s.address, "pairs")))
	failsWith(t, tx.Commit(), "pairs")
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{})
}

func TestLocalJournalStaysInside(t *testing.T) {
	s := localSite(t)
	s.put(files{"precious": "kept", "out/" + journalName("a"): "-../precious\x00!\x00"})
	testkit.Must(t, Local(filepath.Join(s.address, "out")).Prepare(t.Context()))
	equal(t, s.tree(), files{"precious": "kept"})
}

func TestLocalRemovesOnlyItsOwnEmptyFolder(t *testing.T) {
	s := localSite(t)
	s.put(files{"tsv/a/pairs.tsv": "", "arrow/a": ""})
	tx := start(t, s, "a")
	testkit.Must(t, tx.Remove("tsv/a/pairs.tsv"))
	testkit.Must(t, tx.Remove("arrow/a"))
	testkit.Must(t, tx.Commit())
	for dir, want := range map[string]bool{"tsv/a": false, "tsv": true, "arrow": true} {
		if info, _ := s.Stat(t.Context(), dir); info.Dir != want {
			t.Errorf("%s is there: %v", dir, info.Dir)
		}
	}
}
