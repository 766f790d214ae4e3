package dump_test

import (
	"os"
	"strings"
	"testing"

	"tandem/pipeline/dump"
	"tandem/scripts/testkit"
)

func TestDumpIsWhatGitPrints(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.repo.Move("a", "sub/a")
	j.repo.Commit("rename and edit", "sub/a")
	j.refresh("first dump", 4)
	same(t, map[string]string{
		"api.log.zst": j.repo.Git("log", "--pretty=fuller", "--parents", "--date=raw", "--name-status", "-M"),
		"api.files":   j.repo.Git("ls-files"),
	}, texts(t, j.opts.Out))
}

func TestRefresh(t *testing.T) {
	const mailmap = "Ada <ada@example.com> <dev@example.com>\n"
	for _, c := range []struct {
		name    string
		change  func(*job)
		reason  string
		commits int
	}{
		{"new commits", func(j *job) { j.repo.Commit("4", "a"); j.repo.Commit("5", "d") }, "new commits", 2},
		{"new commit without files", func(j *job) { j.repo.Commit("4") }, "new commits", 1},
		{"merge of an old branch", func(j *job) {
			j.repo.Git("checkout", "-q", "-b", "side", "HEAD~2")
			j.repo.Now = j.repo.Now.AddDate(0, 0, -2)
			j.repo.Commit("side", "s")
			j.repo.Git("checkout", "-q", "main")
			j.repo.Merge("side")
		}, "new commits", 2},
		{"amend", func(j *job) { j.repo.Git("commit", "--amend", "-m", "other") }, "rewritten", 3},
		{"rewind", func(j *job) { j.repo.Git("reset", "--hard", "HEAD~") }, "rewritten", 2},
		{"old head collected", func(j *job) {
			j.repo.Git("commit", "--amend", "-m", "other")
			j.repo.Git("reflog", "expire", "--expire=now", "--all")
			j.repo.Git("gc", "--prune=now")
		}, "rewritten", 3},
		{"emptied on purpose", func(j *job) { j.repo.Git("update-ref", "-d", "HEAD"); j.opts.Force = true }, "--force", 0},
		{"other ref", func(j *job) { j.repo.Git("tag", "-am", "v1", "v1", "HEAD~"); j.opts.Ref = "v1" }, "rewritten", 2},
		{"exact renames", func(j *job) { j.opts.ExactRenames = true }, "--exact-renames", 3},
		{"force", func(j *job) { j.opts.Force = true }, "--force", 3},
		{"mailmap", func(j *job) { testkit.WriteFile(j.t, j.path(".mailmap"), mailmap); j.repo.Commit("4") }, ".mailmap", 4},
		{"replace ref", func(j *job) { j.repo.Git("replace", "--graft", "HEAD~") }, "replace refs", 2},
		{"graft", func(j *job) {
			testkit.WriteFile(j.t, j.path(".git/info/grafts"), j.repo.Git("rev-parse", "HEAD"))
		}, "grafts", 1},
		{"attributes", func(j *job) { testkit.WriteFile(j.t, j.path(".git/info/attributes"), "* binary\n") }, "attributes", 3},
		{"cut dump", func(j *job) { edit(j.t, j.logPath(), func(s string) string { return s[:len(s)-30] }) }, "damaged", 3},
		{"grown dump", func(j *job) { edit(j.t, j.logPath(), func(s string) string { return s + s }) }, "damaged", 3},
		{"changed byte", func(j *job) {
			edit(j.t, j.logPath(), func(s string) string { return s[:len(s)-30] + string([]byte{^s[len(s)-30]}) + s[len(s)-29:] })
		}, "damaged", 3},
		{"cut dump and a new commit", func(j *job) {
			edit(j.t, j.logPath(), func(s string) string { return s[:len(s)-30] })
			j.repo.Commit("4", "d")
		}, "damaged", 4},
		{"foreign dump", func(j *job) { testkit.WriteFile(j.t, j.logPath(), "commit 1\n") }, "not written", 3},
		{"stray owners", func(j *job) { testkit.WriteFile(j.t, j.opts.Out+"/api.codeowners", "* @a\n") }, "CODEOWNERS", 0},
		{"lost list", func(j *job) { testkit.Must(j.t, os.Remove(j.opts.Out+"/api.files")) }, "list of files", 0},
		{"edited list", func(j *job) { testkit.WriteFile(j.t, j.opts.Out+"/api.files", "a\n") }, "list of files", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			j.run()
			c.change(j)
			j.refresh(c.reason, c.commits)
		})
	}
}

func TestNothingToList(t *testing.T) {
	t.Parallel()
	j := emptyJob(t)
	j.opts.Ref = "main"
	j.refresh("first dump", 0)
	j.repo.Commit("no files")
	j.refresh("new commits", 1)
	same(t, map[string]string{"api.log.zst": "", "api.files": ""}, texts(t, j.opts.Out))
	j.repo.Commit("a file", "a")
	j.refresh("new commits", 2)
}

func TestShallowClone(t *testing.T) {
	t.Parallel()
	origin := newJob(t)
	j := origin.cloned("--depth=1")
	j.fails("--unshallow")
	j.repo.Git("fetch", "--deepen=1")
	same(t, 1, len(j.refresh("first dump", 1).Notes))
	same(t, true, j.record().Shallow)
	origin.repo.Commit("fourth", "a")
	j.repo.Git("pull")
	j.refresh("new commits", 1)
	j.repo.Git("fetch", "--depth=2")
	j.refresh("shallow edge", 1)
	j.repo.Git("fetch", "--unshallow")
	same(t, 0, len(j.refresh("shallow edge", 4).Notes))
}

func TestBloblessCloneStaysOffline(t *testing.T) {
	t.Parallel()
	origin := newJob(t)
	origin.repo.Move("a", "edited")
	origin.repo.Move("b", "moved")
	origin.repo.Commit("renames", "edited")
	j := origin.cloned("--bare", "--filter=blob:none")
	j.repo.Git("config", "protocol.file.allow", "always")
	before := testkit.Tree(t, j.repo.Dir)
	same(t, 1, len(j.refresh("first dump", 4).Notes))
	if want := "D\ta\nA\tedited\nR100\tb\tmoved\n"; !strings.Contains(j.log(), want) {
		t.Errorf("no %q in\n%s", want, j.log())
	}
	same(t, before, testkit.Tree(t, j.repo.Dir))

	testkit.WriteFile(t, origin.path(".mailmap"), "Ada <ada@example.com> <dev@example.com>\n")
	origin.repo.Commit("mailmap")
	j.repo.Git("fetch", "origin", "main:main")
	same(t, 2, len(j.refresh("new commits", 1).Notes))
	j.repo.Git("show", "HEAD:.mailmap")
	j.refresh(".mailmap", 5)
	same(t, 5, strings.Count(j.log(), "Author:     Ada <ada@example.com>"))

	// The old head is in no clone made after a force-push, and must not be fetched.
	origin.repo.Git("commit", "--amend", "-m", "other")
	j.repo = origin.cloned("--bare", "--filter=blob:none").repo
	j.repo.Git("show", "HEAD:.mailmap")
	j.refresh("rewritten", 5)
}

func TestCodeowners(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	places := []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
	for _, place := range append(places, "src/CODEOWNERS") {
		testkit.WriteFile(t, j.path(place), "* @team # "+place+"\r\n")
	}
	for _, place := range places {
		j.repo.Commit("owners")
		j.run()
		same(t, "* @team # "+place+"\r\n", texts(t, j.opts.Out)["api.codeowners"])
		testkit.Must(t, os.Remove(j.path(place)))
	}
	j.repo.Commit("no owners")
	j.refresh("new commits", 1)
	if _, ok := texts(t, j.opts.Out)["api.codeowners"]; ok {
		t.Error("the stale CODEOWNERS stayed")
	}
}

func TestTreelessCloneFails(t *testing.T) {
	t.Parallel()
	newJob(t).cloned("--filter=tree:0").fails("--filter=blob:none")
}

func TestOptionsForOneRepository(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.repo.Git("branch", "old", "HEAD~")
	j.opts.PerRepo = func(repo string, defaults dump.RepoOptions) dump.RepoOptions {
		if repo == "api" {
			defaults.Ref = "old"
		}
		return defaults
	}
	j.refresh("first dump", 2)
	same(t, "old", j.record().Ref)
}
