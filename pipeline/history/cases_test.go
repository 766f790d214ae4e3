package history_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tandem/pipeline/history"
	"tandem/scripts/testkit"
)

// totals returns each file with its number of commits, and a mark if it is deleted.
func totals(h *history.History) string {
	commits := make([]int, len(h.Files()))
	for _, file := range h.Changesets().Members {
		commits[file]++
	}
	var words []string
	for file, name := range h.Files() {
		if h.Deleted(int32(file)) {
			name = "-" + name
		}
		words = append(words, fmt.Sprint(name, ":", commits[file]))
	}
	return strings.Join(words, " ")
}

func expectTotals(t *testing.T, in history.Inputs, want string) {
	t.Helper()
	if got := totals(loadAll(t, in)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhichFileIsWhich(t *testing.T) {
	for name, want := range map[string]string{
		"rename-dropped":  "gone.py:1 lib/a.py:3 v.py:3",
		"split":           "in.py:2 out.py:5 v.py:3",
		"added-twice":     "api.go:4 new.go:5",
		"unmerged-rename": "b.go:3 src/a.go:2 -typo/a.go:2",
		"filtered":        "api.go:3 new.go:4 x.go:1",
		"no-merges":       "glaze.toml:3 kiln/burn.py:3 notes.txt:1 shelf.py:1",
		"mixed":           "b.go:3 z.go:4",
		"subtree":         "app.c:1 optics/focus.c:3 optics/prism.c:3",
	} {
		t.Run(name, func(t *testing.T) { expectTotals(t, history.DumpFiles("testdata/"+name+".log"), want) })
	}
}

func TestChildrenAreNoParents(t *testing.T) {
	r := testkit.NewRepo(t, t.TempDir())
	for range 15 {
		r.Commit("Work", "a", "b")
	}
	for _, in := range []history.Inputs{
		history.DumpFiles("testdata/children.log"),
		textInputs(r.Git("log", "--children", "--name-only")),
		textInputs(r.Git("log", "--children", "--name-status", "--reverse")),
	} {
		if _, err := history.Load(t.Context(), in, history.Defaults()); err == nil || !strings.Contains(err.Error(), "--children") {
			t.Errorf("got %v, want an error that names --children", err)
		}
	}
}

func TestDumpsJoinedEndToEnd(t *testing.T) {
	r := testkit.NewRepo(t, t.TempDir())
	r.Commit("Start", "a", "b")
	r.Commit("Edit", "a", "b")
	r.Commit("Edit", "a")
	r.Move("a", "x")
	r.Commit("Rename")
	r.Commit("Edit", "x", "b")
	for _, oldFlag := range []string{"--parents", "--no-color"} {
		for _, newFlag := range []string{"--parents", "--no-color"} {
			older, newer := r.Git("log", "--name-status", oldFlag, "HEAD~2"), r.Git("log", "--name-status", newFlag, "-2")
			overlapping := r.Git("log", "--name-status", newFlag, "-3")
			for _, dump := range []string{older + "\n" + newer, newer + "\n" + older, older + "\n" + overlapping} {
				expectTotals(t, textInputs(dump), "b:3 x:5")
			}
		}
	}
}

func TestTheDecoratedHeadBeatsANewerBranch(t *testing.T) {
	r := testkit.NewRepo(t, t.TempDir())
	r.Commit("Start", "a", "b")
	r.Git("checkout", "-qb", "topic")
	r.Move("a", "x")
	r.Commit("Rename")
	r.Git("checkout", "-q", "main")
	expectTotals(t, textInputs(r.Git("log", "--name-status", "--parents", "--all", "--decorate")), "a:1 b:1 -x:1")
}

func TestSubtreesCountUnderTheirFolders(t *testing.T) {
	library := testkit.NewRepo(t, t.TempDir())
	testkit.Program(t, filepath.Join(strings.TrimSpace(library.Git("--exec-path")), "git-subtree")) // Some builds of git leave it out.
	library.Commit("Start the library", "lib.c", "README")
	for flag, want := range map[string]string{"-q": "README:1 ext/README:1 ext/lib.c:3", "--squash": "README:1 ext/README:1 ext/lib.c:2"} {
		r := testkit.NewRepo(t, t.TempDir())
		r.Commit("Start", "README")
		r.Git("subtree", "add", flag, "--prefix=ext", library.Dir, "main")
		upstream := testkit.NewRepo(t, filepath.Join(t.TempDir(), "upstream"))
		upstream.Now = r.Now.AddDate(0, 1, 0)
		upstream.Git("pull", "-q", library.Dir, "main")
		upstream.Commit("Edit", "lib.c")
		upstream.Commit("Edit", "lib.c")
		r.Now = upstream.Now
		r.Git("subtree", "pull", flag, "--prefix=ext", "--message=Pull", upstream.Dir, "main")
		expectTotals(t, textInputs(r.Git("log", "--name-status", "--parents")), want)
	}
}

func TestSeveralRootsPointToTandemDump(t *testing.T) {
	r := testkit.NewRepo(t, t.TempDir())
	r.Commit("Start", "a")
	r.Git("checkout", "-q", "--orphan", "other")
	r.Git("rm", "-qrf", ".")
	r.Commit("Start again", "b")
	r.Git("checkout", "-q", "main")
	hinted := func() bool {
		hints := loadAll(t, textInputs(r.Git("log", "--name-status", "--parents", "--all", "--decorate"))).Facts().Hints
		return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(hint, "tandem dump") })
	}
	if hinted() {
		t.Error("a root that was never merged gives a hint")
	}
	r.Merge("other")
	if !hinted() {
		t.Error("a merged root gives no hint")
	}
}

func TestSweepsAreLeftOutAndCounted(t *testing.T) {
	r := testkit.NewRepo(t, t.TempDir())
	r.Commit("Start", "a", "b", "c")
	r.Commit("Reformat", "a", "b", "c")
	reformat := r.Git("rev-parse", "--short", "HEAD")
	r.Commit("Work\n\nchore: bump the year", "a", "b", "c")
	r.Move("a", "src/a")
	r.Move("b", "src/b")
	r.Commit("Move")
	r.Move("src/b", "lib/b")
	r.Commit("Move one and edit another", "c")

	in := textInputs(r.Git("log", "--name-status", "--parents"))
	in.Ignored = []string{strings.TrimSpace(reformat)}
	rules := history.Defaults()
	rules.ExcludeMessage = []string{"(?m)^chore:"}
	rules.NoMoves = true
	h, err := history.Load(t.Context(), in, rules)
	testkit.Must(t, err)
	left := h.Facts().Counts.LeftOut
	if got := fmt.Sprint(totals(h), " ", left.Ignored, left.Messages, left.Moves); got != "c:2 lib/b:1 src/a:1 1 1 1" {
		t.Errorf("got %s", got)
	}
}
