package gitlog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

func TestFoldersAreNoFiles(t *testing.T) {
	repo := testkit.NewRepo(t, t.TempDir())
	remove := func(name string) { testkit.Must(t, os.RemoveAll(filepath.Join(repo.Dir, name))) }
	compare := func(listing string) {
		t.Helper()
		args := strings.Fields("log " + listing)
		want := listings(t, repo.Git(args...), "")
		got := listings(t, repo.Git(append(args, "-t")...), "")
		if got != want || !strings.HasPrefix(want, "[") {
			t.Errorf("%s -t: got\n%s, want\n%s", listing, got, want)
		}
	}

	repo.Commit("Add a file", "tool")
	remove("tool")
	repo.Commit("Replace it by a folder", "tool/main.go")
	if got := listings(t, repo.Git("log", "--name-only"), ""); got != `[["tool" "tool/main.go"] ["tool"]]` {
		t.Errorf("without -t: got %s", got)
	}

	repo.Commit("Add more", "src.go", "src/a.go", "src/deep/b.go", "old/c.go", "same/d.go", "gone/e.go")
	repo.Commit("Change some", "src.go", "src/deep/b.go", "tool/main.go", "old/c.go")
	repo.Move("old/c.go", "new/c.go")
	repo.Move("same", "moved")
	remove("gone")
	repo.Commit("Move and delete folders", "new/c.go")
	repo.Commit("Add a file where a folder was", "gone")
	repo.Commit("Change it", "gone", "src.go")
	for _, listing := range []string{"--name-only", "--name-only --oneline", "--name-only -z", "--name-status", "--name-status --no-renames", "--raw", "--numstat"} {
		compare(listing)
	}
}
