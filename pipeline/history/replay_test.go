package history_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/pipeline/history"
	"tandem/scripts/testkit"
)

// contentsOf lists all that a history holds.
func contentsOf(h *history.History) []string {
	lines := []string{h.Facts().Head, fmt.Sprint(h.Renames())}
	for file, name := range h.Files() {
		lines = append(lines, fmt.Sprint(name, " deleted: ", h.Deleted(int32(file))))
	}
	for i := range h.Len() {
		lines = append(lines, fmt.Sprint(h.Commit(i), slices.Collect(h.Changes(i))))
	}
	return lines
}

func TestReplayGivesWhatLoadWouldHave(t *testing.T) {
	repo := testkit.NewRepo(t, t.TempDir())
	repo.Commit("Start", "src/a.go", "src/b.go", "notes.md")
	repo.Git("checkout", "-qb", "topic")
	repo.Move("src/b.go", "lib/b.go")
	repo.Commit("SHOP-1 Move b", "src/a.go")
	repo.Commit("SHOP-2 Add c", "lib/c.go")
	repo.Git("checkout", "-q", "main")
	repo.Commit("SHOP-1 Edit b under its old name", "src/b.go", "notes.md")
	repo.Merge("topic")
	repo.Move("src/a.go", "lib/a.go")
	repo.Git("rm", "-q", "notes.md")
	repo.Commit("SHOP-2 Move a")
	repo.Commit("Reuse the names", "src/a.go", "notes.md", "lib/c.go")
	dumpOf := func(ref string) history.Inputs {
		text := repo.Git("log", "--name-status", "--parents", "--pretty=fuller", "--date=raw", ref)
		return history.DumpFiles(testkit.WriteFile(t, filepath.Join(t.TempDir(), "app.log"), text))
	}

	for name, change := range map[string]func(*history.Rules){
		"defaults":   func(*history.Rules) {},
		"no-follow":  func(r *history.Rules) { r.NoFollow = true },
		"exclude":    func(r *history.Rules) { r.Exclude = []string{"lib/"} },
		"max-files":  func(r *history.Rules) { r.MaxFiles = 2 },
		"ticket":     func(r *history.Rules) { r.Ticket = "SHOP-[0-9]+" },
		"details":    func(r *history.Rules) { r.Details = true },
		"components": func(r *history.Rules) { r.GroupDepth = 1 },
	} {
		rules := history.Defaults()
		change(&rules)
		replay, err := history.NewReplay(t.Context(), dumpOf("main"), rules)
		testkit.Must(t, err)
		var landings []string
		for i, got := range replay.After([]int{4, 3, 2, 1, 0}) {
			landings = append(landings, strings.Join(replay.Landing(i).Paths, " "))
			if i == 0 {
				continue // A dump of the root alone cannot show that it would name parents.
			}
			want, err := history.Load(t.Context(), dumpOf(replay.Landing(i).ID), rules)
			testkit.Must(t, err)
			if diff := cmp.Diff(contentsOf(want), contentsOf(got)); diff != "" {
				t.Errorf("%s, after landing %d: %s", name, i, diff)
			}
		}
		want := []string{"notes.md src/a.go src/b.go", "notes.md src/b.go", "lib/b.go lib/c.go src/a.go", "lib/a.go notes.md", "lib/c.go notes.md src/a.go"}
		if name != "exclude" && name != "components" && !slices.Equal(landings, want) {
			t.Errorf("%s: the landings are %q", name, landings)
		}
	}
}
