package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"tandem/scripts/testkit"
)

type files = map[string]string

// A site is an empty store, with a view of it that does not go through this package.
type site struct {
	Store
	address string
	put     func(files)
	// tree shows everything that takes up room: locks and unfinished uploads too.
	tree func() files
}

// conformance is what every store must do.
var conformance = map[string]func(*testing.T, site){
	"stat":               testStat,
	"list":               testList,
	"open":               testOpen,
	"commit":             testCommit,
	"many files at once": testManyFiles,
	"rollback":           testRollback,
	"close after cancel": testCloseAfterCancel,
	"misuse":             testMisuse,
}

func conform(t *testing.T, newSite func(*testing.T) site) {
	for name, test := range conformance {
		t.Run(name, func(t *testing.T) { test(t, newSite(t)) })
	}
}

func testStat(t *testing.T, s site) {
	s.put(files{"dir/a.log": "four", "dirt": ""})
	for name, want := range map[string]Info{"": {Dir: true}, "dir": {Dir: true}, "dir/a.log": {Size: 4}, "dirt": {}} {
		got, err := s.Stat(t.Context(), name)
		want.Name = name
		want.Version = got.Version
		if err != nil || got.Dir != want.Dir || got.Name != name || !got.Dir && got != want {
			t.Errorf("Stat(%q) = %+v, %v; want %+v", name, got, err, want)
		}
	}
	if _, err := s.Stat(t.Context(), "di"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Stat of the start of a name: %v", err)
	}

	file := must(At(s.address + "/dir/a.log"))
	before := must(file.Stat(t.Context(), ""))
	s.put(files{"dir/a.log": "five"})
	after := must(file.Stat(t.Context(), ""))
	if after.Dir || after.Version != "" && after.Version == before.Version {
		t.Errorf("a changed file went from %+v to %+v", before, after)
	}
	equal(t, string(must(ReadFile(t.Context(), file, ""))), "five")
}

func testList(t *testing.T, s site) {
	names := []string{".hidden", "a-b", "a.log", "a/b/c", "a/é +%20&#=.log", "ab/c"}
	var want []Info
	for _, name := range names {
		s.put(files{name: name})
		want = append(want, must(s.Stat(t.Context(), name)))
	}
	equal(t, must(s.List(t.Context(), "")), want)
	equal(t, must(s.List(t.Context(), "a")), want[3:5])
	equal(t, must(s.List(t.Context(), "missing")), nil)
	equal(t, must(must(At(s.address+"/")).List(t.Context(), "")), want)
}

func testOpen(t *testing.T, s site) {
	content := files{"empty": "", "full": noise(1000)}
	s.put(content)
	for name, want := range content {
		r := must(s.Open(t.Context(), name))
		equal(t, string(must(io.ReadAll(iotest.HalfReader(r)))), want)
		for _, offset := range []int{0, 500, 900, 950, 1000, 2000} {
			got := make([]byte, 100)
			model := make([]byte, 100)
			n, err := r.(io.ReaderAt).ReadAt(got, int64(offset))
			wantN, wantErr := strings.NewReader(want).ReadAt(model, int64(offset))
			if !errors.Is(err, wantErr) || string(got[:n]) != string(model[:wantN]) {
				t.Errorf("%s: ReadAt(%d) = %d, %v; want %d, %v", name, offset, n, err, wantN, wantErr)
			}
		}
		testkit.Must(t, r.Close())
	}
	if _, err := s.Open(t.Context(), "missing"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "missing") {
		t.Errorf("Open of a missing file: %v", err)
	}
}

// multipart is the size of a file that goes to S3 in parts, the last of them short.
const multipart = 16<<20 + 1

// start begins a transaction that the end of the test closes.
func start(t *testing.T, s Store, key string) *Tx {
	t.Helper()
	testkit.Must(t, s.Prepare(t.Context()))
	tx, err := s.Begin(t.Context(), key)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = tx.Close() })
	return tx
}

func write(tx *Tx, name, content string) error {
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
	after := files{"pairs/a": noise(multipart), "files/a": noise(1000), "empty": "", "manifest/a": "new"}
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
	tx := start(t, s, "a")
	want := files{}
	var writers errgroup.Group
	for i := range 20 {
		name := fmt.Sprint("tsv/a/", i)
		content := noise(50_000 + i)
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
	must(io.WriteString(must(tx.Create("pairs/a")), noise(1000)))
	testkit.Must(t, write(tx, "manifest/a", "ok"))
	testkit.Must(t, tx.Remove("stale"))
	tx.Rollback()
	testkit.Must(t, write(tx, "manifest/a", "failed"))
	testkit.Must(t, tx.Commit())
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{"pairs/a": "old", "stale": "old", "manifest/a": "failed"})
}

func testCloseAfterCancel(t *testing.T, s site) {
	s.put(files{"pairs/a": "old"})
	ctx, cancel := context.WithCancel(t.Context())
	tx := must(s.Begin(ctx, "a"))
	testkit.Must(t, write(tx, "pairs/a", noise(1000)))
	cancel()
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{"pairs/a": "old"})
}

func testMisuse(t *testing.T, s site) {
	tx := start(t, s, "a")
	for _, name := range []string{"", "../a", "/a"} {
		failsWith(t, write(tx, name, "x"), "inside the store")
		failsWith(t, tx.Remove(name), "inside the store")
	}
	testkit.Must(t, tx.Commit())
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{})
}

func TestAt(t *testing.T) {
	for _, path := range []string{"out", "s3", "C://dumps", "dumps/https://host"} {
		equal[Store](t, must(At(path)), Local(path))
	}
	for address, want := range map[string]string{"gs://bucket/out": "gs://", "s3a://bucket": "s3://BUCKET", "s3://": "s3://BUCKET"} {
		_, err := At(address)
		failsWith(t, err, want)
	}
}

// must is for calls that are not the point of a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !cmp.Equal(got, want) {
		t.Fatalf("got %.200q, want %.200q", any(got), any(want))
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got the error %v, want one line with %q", err, want)
	}
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}
