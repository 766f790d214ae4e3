package store

import (
	"context"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"tandem/scripts/testkit"
)

// start begins a transaction that the end of the test closes.
func start(t *testing.T, s Store, key string) Tx {
	t.Helper()
	testkit.Must(t, s.Prepare(t.Context()))
	tx, err := s.Begin(t.Context(), key)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = tx.Close() })
	return tx
}

func write(tx Tx, name, content string) error {
	w, err := tx.Create(name)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, content); err != nil {
		return err
	}
	return w.Close()
}

// visible leaves out what a reader would.
func (s site) visible() files {
	tree := s.tree()
	maps.DeleteFunc(tree, func(name, _ string) bool { return strings.Contains("/"+name, "/.") })
	return tree
}

func testCommit(t *testing.T, s site) {
	before := files{"pairs/a": "old", "tsv/a/stale": "old", "pairs/b": "other"}
	s.put(before)
	after := files{"pairs/a": noise(2*partSize + 1), "files/a": noise(partSize), "empty": "", "manifest/a": "new"}
	tx := start(t, s, "a")
	for name, content := range after {
		testkit.Must(t, write(tx, name, content))
	}
	testkit.Must(t, tx.Remove("tsv/a/stale"))
	testkit.Must(t, tx.Remove("never/was"))
	equal(t, s.visible(), before)
	testkit.Must(t, tx.Commit())
	testkit.Must(t, tx.Close())
	after["pairs/b"] = "other"
	equal(t, s.tree(), after)
}

func testManyFiles(t *testing.T, s site) {
	tx, want := start(t, s, "a"), files{}
	var writers errgroup.Group
	for i := range 20 {
		name, content := fmt.Sprint("tsv/a/", i), noise(partSize/16+i)
		want[name] = content
		writers.Go(func() error { return write(tx, name, content) })
	}
	testkit.Must(t, writers.Wait())
	testkit.Must(t, tx.Commit())
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), want)
}

func testRollback(t *testing.T, s site) {
	s.put(files{"pairs/a": "old", "stale": "old"})
	tx := start(t, s, "a")
	must(io.WriteString(must(tx.Create("pairs/a")), noise(partSize+1)))
	testkit.Must(t, write(tx, "manifest/a", "ok"))
	testkit.Must(t, tx.Remove("stale"))
	testkit.Must(t, tx.Rollback())
	testkit.Must(t, write(tx, "manifest/a", "failed"))
	testkit.Must(t, tx.Commit())
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{"pairs/a": "old", "stale": "old", "manifest/a": "failed"})
}

func testCloseAfterCancel(t *testing.T, s site) {
	s.put(files{"pairs/a": "old"})
	ctx, cancel := context.WithCancel(t.Context())
	tx := must(s.Begin(ctx, "a"))
	testkit.Must(t, write(tx, "pairs/a", noise(partSize+1)))
	cancel()
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{"pairs/a": "old"})
}

func testMisuse(t *testing.T, s site) {
	_, err := s.Begin(t.Context(), "../a")
	failsWith(t, err, "plain file name")
	tx := start(t, s, "a")
	for _, name := range []string{"", ".", "../a", "/a", "a//b"} {
		failsWith(t, write(tx, name, "x"), "inside the store")
		failsWith(t, tx.Remove(name), "inside the store")
	}
	must(io.WriteString(must(tx.Create("half")), "x"))
	failsWith(t, tx.Remove("half"), "staged twice")
	failsWith(t, tx.Commit(), "still open")
	testkit.Must(t, tx.Close())
	failsWith(t, write(tx, "late", "x"), "closed")
	equal(t, s.tree(), files{})
}
