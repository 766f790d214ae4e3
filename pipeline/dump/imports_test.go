package dump_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"tandem/pipeline/history"
	"tandem/scripts/testkit"
)

var trailer = regexp.MustCompile(`(?m)^    (?:git-subtree|tandem-parent)-dir: (.*)$`)

// importedFolders returns the folders in the dump's trailers, newest first.
func (j *job) importedFolders() string {
	var folders []string
	for _, match := range trailer.FindAllStringSubmatch(j.log(), -1) {
		folders = append(folders, match[1])
	}
	return strings.Join(folders, ", ")
}

// countedFiles returns the names under which the dump's files are counted.
func (j *job) countedFiles() []string {
	h, err := history.Load(j.t.Context(), history.DumpFiles(j.logPath()), history.Defaults())
	testkit.Must(j.t, err)
	return h.Files()
}

// withLibrary returns a job with an unrelated branch called library. Both
// histories have a README and a folder src.
func withLibrary(t *testing.T) *job {
	j := emptyJob(t)
	j.repo.Commit("application", "README", "src/main.c")
	j.repo.Git("switch", "-q", "--orphan", "library")
	j.repo.Commit("library", "README", "src/lexer.c")
	j.repo.Git("switch", "-q", "main")
	return j
}

func (j *job) importLibrary(folder, message string) {
	j.repo.Git("merge", "-q", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "library")
	j.repo.Git("read-tree", "--prefix="+folder+"/", "-u", "library")
	j.repo.Git("commit", "-q", "--allow-empty-message", "-m", message)
}

func (j *job) commitOn(branch string, files ...string) {
	j.repo.Git("switch", "-q", branch)
	j.repo.Commit("work on "+branch, files...)
	j.repo.Git("switch", "-q", "main")
}

func TestImportAndLaterPulls(t *testing.T) {
	t.Parallel()
	j := withLibrary(t)
	j.run()
	j.importLibrary("vendor/parser", "Import the parser")
	j.refresh("new commits", 2)
	same(t, "vendor/parser", j.importedFolders())

	// The copy now differs from the library in every entry, as the top does.
	j.repo.Commit("local changes", "vendor/parser/README", "vendor/parser/src/patch.c")
	j.commitOn("library", "src/lexer.c")
	j.repo.Git("merge", "-q", "--no-edit", "-X", "subtree=vendor/parser", "library")
	j.refresh("new commits", 3)

	j.repo.Move("vendor/parser", "parser")
	j.repo.Commit("move the copy")
	j.commitOn("library", "src/tokens.c")
	j.repo.Git("merge", "-q", "--no-edit", "-X", "subtree=parser", "library")
	j.repo.Git("branch", "topic")
	j.commitOn("topic", "parser/src/lexer.c")
	j.repo.Merge("topic")
	j.refresh("new commits", 5)
	same(t, "parser, vendor/parser, vendor/parser", j.importedFolders())
	same(t, strings.Fields(j.repo.Git("ls-files")), j.countedFiles())
}

func TestImportsOfEveryShape(t *testing.T) {
	for _, c := range []struct{ folder, message, want string }{
		{"src/lib", "", "src/lib"},
		{"naïve lib", "Import", "naïve lib"},
		{"a\"b\n\ncommit c", "Import", `"a\042b\012\012commit c"`},
		{"lib", "Add 'lib/'\n\ngit-subtree-dir: lib", "lib"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			j := withLibrary(t)
			j.importLibrary(c.folder, c.message)
			j.run()
			same(t, c.want, j.importedFolders())
			if !slices.Contains(j.countedFiles(), c.folder+"/src/lexer.c") {
				t.Errorf("the library is not counted under its folder: %q", j.countedFiles())
			}
		})
	}
}

// Git subtree add --squash puts its trailer on a commit without parents, and
// Tandem adds one to the merge. The folder must count once.
func TestSquashedImport(t *testing.T) {
	t.Parallel()
	j := withLibrary(t)
	squashed := j.repo.Git("commit-tree", "-m", "Squashed 'lib/' content\n\ngit-subtree-dir: lib", "library^{tree}")
	j.repo.Git("branch", "-f", "library", strings.TrimSpace(squashed))
	j.importLibrary("lib", "Merge commit as 'lib'")
	j.run()
	same(t, "lib, lib", j.importedFolders())
	same(t, strings.Fields(j.repo.Git("ls-files")), j.countedFiles())
}

// The library's folder is blended into one that exists, and its other files are dropped.
func TestImportOfTheSourcesAlone(t *testing.T) {
	t.Parallel()
	j := withLibrary(t)
	j.commitOn("library", "Makefile", "src/tokens.c", "src/tree.c")
	j.repo.Commit("engine", "engine/src/run.c")
	j.repo.Git("merge", "-q", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "library")
	j.repo.Git("read-tree", "--prefix=engine/src/", "-u", "library:src")
	j.repo.Commit("Merge the library into the engine")
	j.run()
	same(t, "engine", j.importedFolders())
}

// mergeUnder merges branches into main, which is the first, each under its folder.
func (j *job) mergeUnder(branches, folders []string) {
	commitTree := []string{"commit-tree", "-m", "Join the projects"}
	j.repo.Git("read-tree", "--empty")
	for i, branch := range branches {
		j.repo.Git("read-tree", "--prefix="+folders[i], branch)
		commitTree = append(commitTree, "-p", branch)
	}
	merge := j.repo.Git(append(commitTree, strings.TrimSpace(j.repo.Git("write-tree")))...)
	j.repo.Git("read-tree", "main")
	j.repo.Git("reset", "--hard", strings.TrimSpace(merge))
}

func TestImportsOfAnyParent(t *testing.T) {
	for want, c := range map[string]struct{ branches, folders []string }{
		"2 lib, 3 vendor/my tool": {[]string{"main", "library", "tool"}, []string{"", "lib/", "vendor/my tool/"}},
		"3 tool":                  {[]string{"main", "notes", "tool"}, []string{"", "", "tool/"}},
		"1 app":                   {[]string{"main", "library"}, []string{"app/", ""}},
		"1 app, 2 lib":            {[]string{"main", "library"}, []string{"app/", "lib/"}},
		"1 a, 2 b, 3 c":           {[]string{"main", "library", "tool"}, []string{"a/", "b/", "c/"}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			j := withLibrary(t)
			j.repo.Git("switch", "-q", "--orphan", "tool")
			j.repo.Commit("tool", "README", "src/tool.c")
			j.repo.Git("switch", "-q", "--orphan", "notes")
			j.repo.Commit("notes", "NOTES")
			j.commitOn("main", "src/main.c")
			j.run()
			j.mergeUnder(c.branches, c.folders)
			j.repo.Commit("after the merge", "Makefile", c.folders[0]+"src/main.c")
			j.run()
			j.matchesFreshDump()
			same(t, want, j.importedFolders())
			same(t, strings.Split(strings.TrimSpace(j.repo.Git("ls-files")), "\n"), j.countedFiles())
		})
	}
}

// One branch is merged with the paths that it always had. The other takes on the move first.
func TestBranchesFromBeforeAMove(t *testing.T) {
	t.Parallel()
	j := withLibrary(t)
	for branch, file := range map[string]string{"old": "README", "updated": "src/main.c"} {
		j.repo.Git("branch", branch)
		j.commitOn(branch, file)
	}
	j.mergeUnder([]string{"main", "library"}, []string{"app/", "lib/"})
	j.repo.Merge("old")
	j.repo.Git("switch", "-q", "updated")
	j.repo.Merge("main")
	j.commitOn("updated", "app/src/main.c")
	j.repo.Merge("updated")
	j.run()
	same(t, strings.Fields(j.repo.Git("ls-files")), j.countedFiles())
}

func TestOrdinaryMergesAreNoImports(t *testing.T) {
	for name, merge := range map[string]func(*job){
		"at the top": func(j *job) {
			j.repo.Git("merge", "-q", "--no-edit", "--allow-unrelated-histories", "-X", "ours", "library")
		},
		"discarded": func(j *job) {
			j.repo.Git("merge", "-q", "--no-edit", "--allow-unrelated-histories", "-s", "ours", "library")
		},
		"moved to its folder beforehand": func(j *job) {
			j.repo.Git("switch", "-q", "library")
			j.repo.Move("README", "lib/README")
			j.repo.Move("src", "lib/src")
			j.repo.Commit("make room")
			j.repo.Git("switch", "-q", "main")
			j.repo.Merge("library")
		},
		"with a like name in a folder": func(j *job) {
			j.repo.Git("merge", "-q", "--no-commit", "--allow-unrelated-histories", "-X", "ours", "library")
			testkit.WriteFile(j.t, j.path("docs/README"), j.repo.Git("show", "library:README"))
			j.repo.Commit("merge, and keep the library's README apart")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := withLibrary(t)
			merge(j)
			j.refresh("first dump", strings.Count(j.repo.Git("rev-list", "HEAD"), "\n"))
			same(t, "", j.importedFolders())
		})
	}
}
