package testkit

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Dumps returns a folder of dumps, by file name: the samples, and each of them
// again under names that need a key of their own.
func Dumps(t testing.TB) map[string]string {
	t.Helper()
	dumps := map[string]string{}
	for name, content := range Tree(t, filepath.Join(Root(), "testdata", "samples")) {
		dumps[name] = content
		dumps["org/"+name] = content
		dumps["é +%/"+name] = content
	}
	return dumps
}

// SameData checks that two output folders have the same files, with the same
// bytes in all but the manifests, which tell when and from where they were made.
func SameData(t testing.TB, got, want map[string]string) {
	t.Helper()
	names := slices.Sorted(maps.Keys(got))
	wanted := slices.Sorted(maps.Keys(want))
	if len(want) == 0 || !slices.Equal(names, wanted) {
		t.Fatalf("got the files\n%q, want\n%q", names, wanted)
	}
	for _, name := range names {
		if got[name] != want[name] && !strings.HasPrefix(name, "manifest/") {
			t.Errorf("%s differs", name)
		}
	}
}
