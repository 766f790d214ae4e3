package history_test

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tandem/formats/lists"
	"tandem/pipeline/dump"
	"tandem/pipeline/history"
	"tandem/scripts/testkit"
)

var tangles = flag.Int("tangles", 8, "how many random repositories to compare with git")

// A tangle is a real repository to which random things are done with git's own commands.
type tangle struct {
	*testkit.Repo
	t        *testing.T
	dice     *rand.Rand
	branches []string
	serial   int
	// trailers says whether imports name their folders, as git subtree has them do.
	trailers bool
}

var tanglePaths = []string{"a.c", "b.c", "c.c", "d.c", "src/a.c", "src/e.c", "src/f.c", "lib/g.c", "lib/h.c", "i.c"}

func newTangle(t *testing.T, seed uint64) *tangle {
	g := &tangle{Repo: testkit.NewRepo(t, filepath.Join(t.TempDir(), "repo")), t: t, dice: rand.New(rand.NewPCG(seed, 1))}
	g.branches = []string{"main"}
	g.trailers = seed%2 == 0
	g.Commit("Start", tanglePaths[:4]...)
	steps := []func(){g.edit, g.edit, g.rename, g.rename, g.remove, g.branch, g.mergeAny, g.split, g.dropRename, g.backport, g.importTree}
	for range 14 {
		g.Git("checkout", "-q", g.pick(g.branches))
		steps[g.dice.IntN(len(steps))]()
	}
	g.Git("checkout", "-q", "main")
	for _, branch := range g.branches[1:] {
		if g.dice.IntN(3) > 0 { // The others stay unmerged.
			g.merge(branch)
		}
	}
	return g
}

func (g *tangle) pick(from []string) string { return from[g.dice.IntN(len(from))] }

func (g *tangle) files() []string {
	return strings.Fields(g.Git("ls-tree", "-r", "--name-only", "HEAD"))
}

// freePath prefers a path that may have been used before.
func (g *tangle) freePath() string {
	if path := g.pick(tanglePaths); !slices.Contains(g.files(), path) {
		return path
	}
	return g.newName("new") + ".c"
}

func (g *tangle) newName(stem string) string {
	g.serial++
	return fmt.Sprint(stem, g.serial)
}

func (g *tangle) edit() { g.Commit("Edit", g.pick(g.files()), g.pick(tanglePaths)) }

func (g *tangle) rename() { g.renameFile(g.pick(g.files())) }

func (g *tangle) renameFile(path string) {
	g.Move(path, g.freePath())
	g.Commit("Rename")
}

func (g *tangle) remove() {
	if files := g.files(); len(files) > 2 {
		g.Git("rm", "-q", g.pick(files))
		g.Commit("Remove")
	}
}

func (g *tangle) branch() {
	g.branches = append(g.branches, g.newName("topic"))
	g.Git("checkout", "-qb", g.branches[len(g.branches)-1])
	g.rename()
}

// onSide does a step on a new branch, and returns that branch.
func (g *tangle) onSide(step func()) string {
	side := g.newName("side")
	g.Git("checkout", "-qb", side)
	step()
	g.Git("checkout", "-q", "-")
	return side
}

// merge settles any conflict by keeping all that git left in the work tree.
func (g *tangle) merge(branch string, flags ...string) {
	args := append([]string{"-c", "merge.directoryRenames=false", "merge", "-q", "--no-ff", "--no-commit", branch}, flags...)
	_ = g.Command(args...).Run()
	g.Commit("Merge " + branch)
}

func (g *tangle) mergeAny() { g.merge(g.pick(g.branches)) }

func (g *tangle) split() {
	path := g.pick(g.files())
	side := g.onSide(func() { g.renameFile(path) })
	g.renameFile(path)
	g.merge(side)
}

func (g *tangle) dropRename() { g.merge(g.onSide(g.rename), "--strategy=ours") }

// backport makes one change on two branches.
func (g *tangle) backport() {
	step := []func(){g.edit, g.rename}[g.dice.IntN(2)]
	side := g.onSide(step)
	g.Git("cherry-pick", "-x", side)
	g.edit()
	g.merge(side)
}

// importTree merges in, under a folder, a history with a path that the top may have too.
func (g *tangle) importTree() {
	into, folder := strings.TrimSpace(g.Git("branch", "--show-current")), g.newName("vendor")
	g.Git("checkout", "-q", "--orphan", folder)
	g.Git("rm", "-qrf", ".")
	g.Commit("Start a library", "a.c", "only-imported.c")
	g.Move("a.c", "b.c")
	g.Commit("Rename in the library", "only-imported.c")
	g.Git("checkout", "-q", into)
	g.Git("merge", "-q", "--strategy=ours", "--no-commit", "--allow-unrelated-histories", folder)
	g.Git("read-tree", "--prefix="+folder+"/", "-u", folder)
	message := "Import"
	if g.trailers {
		message += "\n\ngit-subtree-dir: " + folder
	}
	g.Commit(message)
}

// commitsOf asks git which commits must count under a living path. Those are all
// that changed it, unless it may have been another file's before a rename.
func (g *tangle) commitsOf(path string, renamedAway []string, births int) []string {
	args := []string{"log", "--format=%H", "--no-merges", "--full-history", "--invert-grep", "--grep=library"}
	commits := strings.Fields(g.Git(append(args, "--", path)...))
	for _, rename := range renamedAway {
		var since []string
		if births > 1 {
			since = strings.Fields(g.Git("rev-list", "--ancestry-path", rename+"..HEAD"))
		}
		commits = slices.DeleteFunc(commits, func(id string) bool { return id == rename || births > 1 && !slices.Contains(since, id) })
	}
	return commits
}

// truth returns, for each living path, the commits that must count under it.
func (g *tangle) truth() map[string][]string {
	renamedAway, births := map[string][]string{}, map[string]int{}
	var id string
	for line := range strings.Lines(g.Git("log", "--format=%H", "--name-status", "--invert-grep", "--grep=library")) {
		switch fields := strings.Fields(line); {
		case len(fields) == 1:
			id = fields[0]
		case len(fields) == 3:
			renamedAway[fields[1]] = append(renamedAway[fields[1]], id)
			births[fields[2]]++
		case len(fields) == 2 && fields[0] == "A":
			births[fields[1]]++
		}
	}
	truth := map[string][]string{}
	for _, path := range g.files() {
		truth[path] = g.commitsOf(path, renamedAway[path], births[path])
	}
	return truth
}

func textInputs(text string) history.Inputs {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	return history.Inputs{Dumps: []history.Dump{{Name: "dump", Open: open}}}
}

func loadAll(t *testing.T, in history.Inputs) *history.History {
	t.Helper()
	rules := history.Defaults()
	rules.MaxFiles = 0
	h, err := history.Load(t.Context(), in, rules)
	testkit.Must(t, err)
	return h
}

func readPaths(t *testing.T, name string) []string {
	data, err := os.ReadFile(name)
	testkit.Must(t, err)
	paths, err := lists.Paths(data)
	testkit.Must(t, err)
	return paths
}

// checkLiving checks that each living path keeps its name and its commits. No
// two of them are then one file.
func checkLiving(t *testing.T, how string, h *history.History, truth map[string][]string) {
	t.Helper()
	counted := map[[2]string]bool{}
	for i := range h.Len() {
		for change := range h.Changes(i) {
			counted[[2]string{h.Commit(i).ID, h.File(change.File)}] = true
		}
	}
	for path, commits := range truth {
		for _, id := range commits {
			if !counted[[2]string{id, path}] {
				t.Errorf("%s: %s has lost the commit %s", how, path, id)
			}
		}
		if file, found := h.Find(path); found && h.Deleted(file) {
			t.Errorf("%s: %s is taken for deleted", how, path)
		}
	}
}

func checkImports(t *testing.T, how string, h *history.History) {
	t.Helper()
	if _, found := h.Find("only-imported.c"); found {
		t.Errorf("%s: an imported file counts at the top", how)
	}
}

func TestLivingFilesKeepTheirNamesAndCommits(t *testing.T) {
	for seed := range uint64(*tangles) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newTangle(t, seed)
			log := func(flags ...string) history.Inputs {
				return textInputs(g.Git(append([]string{"log", "--name-status"}, flags...)...))
			}
			truth := g.truth()

			dumps := t.TempDir()
			_, err := dump.Run(t.Context(), []string{g.Dir}, dump.Options{Out: dumps})
			testkit.Must(t, err)
			dumped := history.DumpFiles(filepath.Join(dumps, "repo.log.zst"))
			dumped.Living = readPaths(t, filepath.Join(dumps, "repo.files"))
			h := loadAll(t, dumped)
			checkLiving(t, "tandem dump", h, truth)
			checkImports(t, "tandem dump", h)
			if !g.trailers && g.Git("log", "--grep=Import") != "" { // No plain dump can show where the imports went.
				return
			}

			listed := log("--parents")
			listed.Listed = g.files()
			checkLiving(t, "--files", loadAll(t, listed), truth)

			// Without a list, only a later change shows that a merge kept a path.
			g.Commit("Edit all", g.files()...)
			truth = g.truth()
			styles := []string{"--parents", "--parents --all --decorate", "--parents --reverse", "--parents -m"}
			if g.Git("log", "--grep=Import") == "" { // These two hide the merges that import.
				styles = append(styles, "--parents --no-merges", "")
			}
			for _, flags := range styles {
				checkLiving(t, "git log "+flags, loadAll(t, log(strings.Fields(flags)...)), truth)
			}
			checkImports(t, "git log --parents", loadAll(t, log("--parents")))
		})
	}
}

// TestSharedHistoriesLoseNoLivingFile also takes other histories, each a
// NAME.log beside its NAME.files, from the folder in TANDEM_HISTORIES.
func TestSharedHistoriesLoseNoLivingFile(t *testing.T) {
	dumps, _ := filepath.Glob(testkit.Shared(t, "corpus/name-status/") + "/*")
	if more := os.Getenv("TANDEM_HISTORIES"); more != "" {
		dumps, _ = filepath.Glob(filepath.Join(more, "*.log"))
	}
	for _, name := range dumps {
		list := strings.TrimSuffix(name, ".log") + ".files"
		if repo, shared := strings.CutSuffix(filepath.Base(name), ".log.zst"); shared {
			list = testkit.Shared(t, "corpus/files/"+repo+".files")
		}
		living := readPaths(t, list)
		for _, known := range [][]string{nil, living} {
			in := history.DumpFiles(name)
			in.Living = known
			h := loadAll(t, in)
			changed := map[string]bool{}
			for i := range h.Len() {
				for change := range h.Changes(i) {
					changed[change.Path] = true
				}
			}
			// Gitk's own history, which git's has under gitk-git, once had this path
			// and renamed it. Only a list, or tandem dump, can tell the two apart.
			changed["gitk-git/po/es.po"] = changed["gitk-git/po/es.po"] && known != nil
			for _, path := range living {
				if _, found := h.Find(path); changed[path] && !found {
					t.Errorf("%s, with a list of %d: %s is lost", filepath.Base(name), len(known), path)
				}
			}
		}
	}
}
