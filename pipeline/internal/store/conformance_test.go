package store

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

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
	"stat":                  testStat,
	"list":                  testList,
	"open":                  testOpen,
	"commit":                testCommit,
	"many files at once":    testManyFiles,
	"rollback":              testRollback,
	"close after cancel":    testCloseAfterCancel,
	"misuse":                testMisuse,
	"one holder at a time":  testExclusion,
	"live holder is spared": testLiveHolder,
	"killed holder":         testKilledHolder,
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
		want.Name, want.Version = name, got.Version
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
	if after := must(file.Stat(t.Context(), "")); after.Dir || after.Version != "" && after.Version == before.Version {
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
			got, model := make([]byte, 100), make([]byte, 100)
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

func TestAt(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL_S3", "http://127.0.0.1:1")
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
