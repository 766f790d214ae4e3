//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/scripts/testkit"
)

// twoClones moves to a new folder that holds clones/org/api and clones/web. The
// test fails if it leaves a temporary file.
func twoClones(t *testing.T) (api *testkit.Repo) {
	dir := t.TempDir()
	temporary := t.TempDir()
	t.Chdir(dir)
	t.Setenv("TMPDIR", temporary)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temporary); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	api = testkit.NewRepo(t, filepath.Join(dir, "clones/org/api"))
	testkit.WriteFile(t, filepath.Join(api.Dir, "CODEOWNERS"), "* @api-team\n")
	api.Commit("Start", "src/old.go", "LICENSE.txt", "CMakeLists.txt", "gone.go")
	api.Move("src/old.go", "src/new.go")
	api.Git("rm", "-q", "gone.go")
	api.Commit("Rename", "CMakeLists.txt")
	testkit.NewRepo(t, "clones/web").Commit("Start", "a.js", "b.js")
	return api
}

func tablesIn(t *testing.T, out string) map[string]string {
	files := testkit.Tree(t, out)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, "manifest/") })
	return files
}

func TestClonesGiveWhatDumpAndRunGive(t *testing.T) {
	api := twoClones(t)
	explored(t, "", "dump", "--out", "dumps", "clones").expect(t, 0)
	explored(t, "", "run", "--out", "want", "--files", "dumps", "--owners", "dumps", "dumps").expect(t, 0)
	onClones := []string{"run", "--out", "got", "--files", "clones", "--owners", "clones", "--clones", "clones"}
	explored(t, "", onClones...).expect(t, 0, "2 changed")
	if diff := cmp.Diff(tablesIn(t, "want"), tablesIn(t, "got")); diff != "" {
		t.Errorf("-dump and run +clones:\n%s", diff)
	}
	if recorded := testkit.Tree(t, "got")["manifest/web.json"]; !strings.Contains(recorded, `"path":"web.log.zst"`) {
		t.Errorf("the manifest does not name the dump by its file alone: %s", recorded)
	}
	explored(t, "", onClones...).expect(t, 0, "2 unchanged")
	api.Commit("More", "src/new.go")
	explored(t, "", onClones...).expect(t, 0, "1 changed", "1 unchanged")

	for part := range 3 {
		explored(t, "", "run", "--out", "parts", "--part", fmt.Sprint(part+1, "/3"), "--clones", "clones").expect(t, 0)
	}
	explored(t, "clones/\n", "run", "--out", "parts", "--clones", "--inputs-from", "-").expect(t, 0, "2 unchanged")
	explored(t, "", "run", "--clones", "--combine", "all", "--changeset", "author-day", "clones").expect(t, 0, "Counted 4 of 4 commits")
	explored(t, "", "run", "--clones", "clones").expect(t, 2, "2 clones need --out")
	explored(t, "", "run", "--ref", "main", "dumps").expect(t, 2, "--ref is for clones")
}

func TestBrokenCloneFailsAlone(t *testing.T) {
	twoClones(t)
	onClones := []string{"run", "--out", "out", "--prune", "--clones", "clones"}
	explored(t, "", onClones...).expect(t, 0)
	before := tablesIn(t, "out")
	testkit.Must(t, os.RemoveAll("clones/web/.git/objects"))
	explored(t, "", onClones...).expect(t, 1, "tandem: web: ", "1 unchanged, 1 failed")
	if diff := cmp.Diff(before, tablesIn(t, "out")); diff != "" {
		t.Errorf("the outputs changed:\n%s", diff)
	}
	explored(t, "", "run", "--clones", "clones/web").expect(t, 1, "tandem: web: ")
}

func TestRunWithoutInput(t *testing.T) {
	api := twoClones(t)
	explored(t, "", "run").expect(t, 2, "no input: run this inside a git clone")
	want := explored(t, "", "run", "--clones", api.Dir).expect(t, 0).out
	if !strings.Contains(want, "CMakeLists.txt\tsrc/new.go\t2\t") {
		t.Fatalf("the rename was not followed:\n%s", want)
	}
	api.Git("clone", "-q", "--bare", ".", "../../../bare.git")
	api.Git("worktree", "add", "-q", "../../../linked")
	for _, dir := range []string{".", "src", ".git/refs", "../../../bare.git", "../../../linked/src"} {
		t.Chdir(filepath.Join(api.Dir, dir))
		if got := explored(t, "", "run").expect(t, 0, "Counting the clone").out; got != want {
			t.Errorf("in %s it prints:\n%s", dir, got)
		}
	}
	explored(t, "", "run", "--out", "out", "--prune").expect(t, 2, "--prune needs all the repositories named")
}

func TestCloneGivenAsFolder(t *testing.T) {
	api := twoClones(t)
	testkit.WriteFile(t, filepath.Join(api.Dir, "empty.txt"), "")
	testkit.WriteFile(t, filepath.Join(api.Dir, "SHA1SUMS.txt"), strings.Repeat("a1", 20)+"  tandem.zip\n")
	testkit.WriteFile(t, filepath.Join(api.Dir, "build.log"), "All is well.\n")
	api.Git("clone", "-q", "--bare", ".", "../../../bare.git")
	for folder, want := range map[string]string{
		"clones/org/api": "clones/org/api is a git clone, and holds no dump of git log; to count its history, add --clones",
		"bare.git":       "bare.git is a git clone, and holds no dump of git log; to count its history, add --clones",
		"clones":         "clones holds git clones, but no dump of git log; to count their histories, add --clones",
	} {
		if got := explored(t, "", "run", "--out", "out", folder).expect(t, 2).err; got != "tandem: "+want+"\n" {
			t.Errorf("%s gives: %s", folder, got)
		}
	}

	// A dump in a clone is still a dump, and a .log beside it may be a damaged one.
	testkit.WriteFile(t, filepath.Join(api.Dir, "history.txt"), api.Git("log", "--name-status"))
	explored(t, "", "run", "--out", "out", api.Dir).expect(t, 1, "tandem: build: ", "1 changed (new: 1), 1 failed.", "for the dumps that lie in it")
	explored(t, "", "run", api.Dir).expect(t, 2, "2 repositories need --out", "add --clones")
}

func TestClosedPipeLeavesNoDumps(t *testing.T) {
	api := twoClones(t)
	reader, writer, err := os.Pipe()
	testkit.Must(t, err)
	reader.Close()
	defer writer.Close()
	var stderr strings.Builder
	cmd := exec.Command("tandem", "run", "--clones", api.Dir)
	cmd.Stdout = writer
	cmd.Stderr = &stderr
	_ = cmd.Run() // The exit code tells.
	if code := cmd.ProcessState.ExitCode(); code != exitSignal+int(syscall.SIGPIPE) || stderr.Len() > 0 {
		t.Errorf("exit code %d, and on standard error: %s", code, &stderr)
	}
}

func TestSignalLeavesNoDumps(t *testing.T) {
	api := twoClones(t)
	// The list is read once the clone is dumped, and opening its pipe waits for that.
	testkit.Must(t, syscall.Mkfifo("list", 0o600))
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		cmd := exec.Command("tandem", "run", "--clones", "--files", "list", api.Dir)
		testkit.Must(t, cmd.Start())
		list, err := os.OpenFile("list", os.O_WRONLY, 0)
		testkit.Must(t, err)
		if len(testkit.Tree(t, os.TempDir())) == 0 {
			t.Error("there is no temporary dump to remove")
		}
		testkit.Must(t, cmd.Process.Signal(signal))
		_ = cmd.Wait() // The exit code tells.
		list.Close()
		if code := cmd.ProcessState.ExitCode(); code != exitSignal+int(signal) {
			t.Errorf("%v gives exit code %d", signal, code)
		}
	}
}
