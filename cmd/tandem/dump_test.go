package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tandem/formats/state"
	"tandem/scripts/testkit"
)

// dumpClones runs tandem dump into the folder dumps, checks its exit code and
// that its standard error holds each phrase, and returns that text.
func dumpClones(t *testing.T, args string, wantCode int, phrases ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	code := tandem(t.Context(), strings.Fields("dump --out dumps "+args), streams{out: &stdout, err: &stderr})
	lacks := func(phrase string) bool { return !strings.Contains(stderr.String(), phrase) }
	if code != wantCode || slices.ContainsFunc(phrases, lacks) {
		t.Fatalf("tandem dump %s: got exit code %d and\n%swant %d and %q", args, code, &stderr, wantCode, phrases)
	}
	return stderr.String()
}

func cloneState(t *testing.T, name string) state.Record {
	t.Helper()
	text, err := os.ReadFile("dumps/" + name + state.Suffix)
	testkit.Must(t, err)
	record, err := state.Parse(text)
	testkit.Must(t, err)
	return *record
}

// checkCloneState compares the status, ref and last commit in a state file.
func checkCloneState(t *testing.T, name, want string) {
	t.Helper()
	r := cloneState(t, name)
	got := strings.Join(strings.Fields(r.Status+" "+r.Ref+" "+r.LastCommit), " ")
	if got != want || time.Since(r.CheckedAt) > time.Hour {
		t.Errorf("%s: got %+v, want %q, checked just now", name, r, want)
	}
}

func checkDumpFiles(t *testing.T, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.Fields(want), slices.Sorted(maps.Keys(testkit.Tree(t, "dumps")))); diff != "" {
		t.Errorf("the files in dumps (-want +got):\n%s", diff)
	}
}

// dumpedClones makes clones in the folder clones, which it enters, and dumps them.
func dumpedClones(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	testkit.NewRepo(t, "model").Commit("first", "a", "b")
	for _, name := range names {
		testkit.Must(t, os.CopyFS("clones/"+name, os.DirFS("model")))
	}
	dumpClones(t, "clones", 0)
}

func TestDumpCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	api := testkit.NewRepo(t, "clones/org/api")
	api.Commit("first", "a", "b")
	testkit.NewRepo(t, "clones/web").Commit("first", "a")

	check := func(args string, wantCode int, wantOut, wantErr string) {
		t.Helper()
		var stdout, stderr strings.Builder
		code := tandem(t.Context(), strings.Fields("dump --workers 1 "+args), streams{out: &stdout, err: &stderr})
		if diff := cmp.Diff([]any{wantCode, wantOut, wantErr}, []any{code, stdout.String(), stderr.String()}); diff != "" {
			t.Errorf("tandem dump %s (-want +got):\n%s", args, diff)
		}
	}
	check("clones", 2, "", "tandem: no folder for the dumps: give --out DIR\n")
	check("--out dumps clones", 0, "", `org/api: 1 commit dumped (first dump)
web: 1 commit dumped (first dump)
Dumps: 2 changed
`)

	api.Git("branch", "old")
	api.Commit("second", "a")
	check("--out dumps --quiet --json clones", 0, `{"repo":"org/api","state":"changed","reason":"new commits","commits":1}
{"repo":"web","state":"unchanged"}
`, "")
	check("--out dumps --quiet --json --ref old clones", 1, `{"repo":"org/api","state":"changed","reason":"history was rewritten","commits":1}
{"repo":"web","state":"failed","error":"\"old\" names no commit: fetch it, or choose another with --ref"}
`, "tandem: web: \"old\" names no commit: fetch it, or choose another with --ref\n")

	testkit.Must(t, os.RemoveAll("clones/web"))
	check("--out dumps --ref old clones", 0, "", `web: its clone is gone, and its dump stays until it is pruned
Dumps: 1 unchanged, 1 absent
`)
	check("--out dumps --ref old --prune --quiet clones", 0, "", "web: pruned\n")
}

func TestDumpRecordsEachClone(t *testing.T) {
	dumpedClones(t, "api", "web")
	checkCloneState(t, "api", "ok main 2024-01-01")
	before := cloneState(t, "api")

	testkit.Must(t, os.Rename("clones/api/.git/objects", "objects"))
	testkit.Must(t, os.Mkdir("clones/new.git", 0o777))
	dumpClones(t, "clones", 1, "1 unchanged, 2 failed")
	checkCloneState(t, "api", "failed main 2024-01-01")
	checkCloneState(t, "new", "failed")
	if after := cloneState(t, "api"); after.Checksum != before.Checksum || !strings.HasPrefix(after.Error, "git: fatal:") {
		t.Errorf("got %+v, want the old dump's checksum and git's message", after)
	}

	testkit.Must(t, os.Rename("objects", "clones/api/.git/objects"))
	testkit.Must(t, os.Remove("clones/new.git"))
	dumpClones(t, "--prune clones", 0, "new: pruned", "2 unchanged")
	checkCloneState(t, "api", "ok main 2024-01-01")

	dumpClones(t, "clones/api clones/gone", 1, "gone: cannot look for clones")
	testkit.Must(t, os.RemoveAll("clones/web"))
	dumpClones(t, "clones/api clones/web", 1, "web: cannot look for clones")
	checkCloneState(t, "web", "failed main 2024-01-01")
	checkDumpFiles(t, "api.files api.log.zst api.state.json web.files web.log.zst web.state.json")
}

func TestDumpPrunesNothingThatMayBeOutOfReach(t *testing.T) {
	for want, replace := range map[string]func() error{
		"is empty":        func() error { return os.Mkdir("clones/org", 0o777) },
		"link to nothing": func() error { return os.Symlink("../nowhere", "clones/org") },
		"not searched":    func() error { return os.Symlink("../disk", "clones/org") },
		"too many levels": func() error { return os.Symlink("org", "clones/org") },
	} {
		t.Run(want, func(t *testing.T) {
			dumpedClones(t, "org/api", "gone", "web")
			testkit.Must(t, os.RemoveAll("clones/gone"))
			testkit.Must(t, os.Rename("clones/org", "disk"))
			testkit.Must(t, replace())
			dumpClones(t, "--prune --max-prune 100 --quiet clones", 1, want, "nothing was pruned")
			checkCloneState(t, "org/api", "failed main 2024-01-01")
			checkCloneState(t, "gone", "ok main 2024-01-01")

			testkit.Must(t, os.Remove("clones/org"))
			dumpClones(t, "--prune --max-prune 100 --quiet clones", 0, "gone: pruned", "org/api: pruned")
			checkDumpFiles(t, "web.files web.log.zst web.state.json")
		})
	}
}

func TestDumpLimitsPruning(t *testing.T) {
	var names []string
	for i := range 4 {
		names = append(names, fmt.Sprint("r", i))
	}
	dumpedClones(t, names...)
	dumpClones(t, "--prune --quiet clones/r0", 1, "3 of 4 repositories", "--max-prune 75")
	dumpClones(t, "--prune --max-prune 74 clones/r0", 1, "3 absent")
	dumpClones(t, "--prune --max-prune 100 clones/r0 missing", 1, "nothing was pruned", "3 absent")
	dumpClones(t, "--prune --max-prune 0 clones/r0 clones/r1 clones/r2", 0, "r3: pruned")
	dumpClones(t, "--prune --max-prune 67 clones/r0", 0, "2 pruned")
	checkDumpFiles(t, "r0.files r0.log.zst r0.state.json")
}

func TestDumpPrunesOnlyItsOwnFiles(t *testing.T) {
	dumpedClones(t, "gone", "web")
	testkit.WriteFile(t, "dumps/theirs.log.zst", "made by hand")
	testkit.WriteFile(t, "dumps/theirs.files", "a\n")
	testkit.WriteFile(t, "dumps/copy.log.zst", testkit.Tree(t, "dumps")["web.log.zst"])
	testkit.WriteFile(t, "dumps/copy.state.json", testkit.Tree(t, "dumps")["web.state.json"])
	testkit.Must(t, os.RemoveAll("clones/gone"))
	dumpClones(t, "--prune clones", 0, "1 unchanged, 1 pruned")
	checkDumpFiles(t, "copy.log.zst copy.state.json theirs.files theirs.log.zst web.files web.log.zst web.state.json")
}

func TestDumpDryRun(t *testing.T) {
	dumpedClones(t, "gone", "web")
	testkit.Must(t, os.Rename("clones/gone", "clones/new"))
	testkit.Must(t, os.Mkdir("clones/broken.git", 0o777))
	before := testkit.Tree(t, ".")
	dumpClones(t, "--dry-run --prune clones", 1, "gone: would be pruned", "new: 1 commit would be dumped", "tandem: broken:")
	dumpClones(t, "--dry-run --out elsewhere clones/web", 0, "nothing was written")
	if diff := cmp.Diff(before, testkit.Tree(t, ".")); diff != "" {
		t.Errorf("a dry run changed files:\n%s", diff)
	}
}
