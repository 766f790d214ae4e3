package dump_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tandem/pipeline/dump"
	"tandem/scripts/testkit"
)

func TestConfigurationHasNoSay(t *testing.T) {
	j := newJob(t)
	j.repo.Git("checkout", "-q", "-b", "side", "HEAD~")
	j.repo.Move("a", "sub/é")
	j.repo.Move("c", "sub/c")
	j.repo.Commit("café", "sub/é", "sub/c")
	j.repo.Git("checkout", "-q", "main")
	j.repo.Merge("side")
	j.repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	j.repo.Git("commit", "-m", "submodule")
	j.repo.Git("notes", "add", "-m", "a note")
	j.repo.Git("replace", "--graft", "HEAD", "HEAD~", "HEAD~3")
	j.refresh("first dump", 6)
	want := texts(t, j.opts.Out)

	other := newJob(t)
	mailmap := testkit.WriteFile(t, j.path(".mailmap"), "Other <other@example.com> <dev@example.com>\n")
	config := testkit.WriteFile(t, other.path("config"), `
[color]
	ui = always
[core]
	abbrev = 5
	quotePath = false
	useReplaceRefs = false
	pager = false
[diff]
	renames = copies
	renameLimit = 1
	relative = true
	ignoreSubmodules = all
	external = false
	orderFile = `+testkit.WriteFile(t, other.path("order"), "sub/*\nb\n")+`
[format]
	pretty = oneline
[i18n]
	logOutputEncoding = ISO-8859-1
[log]
	abbrevCommit = true
	date = no-such-format
	decorate = full
	diffMerges = first-parent
	follow = true
	mailmap = false
	showRoot = false
	showSignature = true
[mailmap]
	file = `+mailmap+`
[safe]
	bareRepository = explicit
`)
	j.repo.Git("config", "include.path", config)
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": config, "GIT_CONFIG_PARAMETERS": "'color.diff=always'", "GIT_NO_REPLACE_OBJECTS": "1",
		"GIT_DIR": other.path(".git"), "GIT_WORK_TREE": other.repo.Dir, "GIT_OBJECT_DIRECTORY": other.path(".git/objects"),
		"GIT_SHALLOW_FILE": mailmap, "GIT_TRACE": "/dev/stdout", "TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8",
	} {
		t.Setenv(name, value)
	}
	j.opts.Force = true
	j.refresh("--force", 6)
	same(t, want, texts(t, j.opts.Out))
	other.cloned("--bare").refresh("first dump", 3)
}

func TestKindsOfClone(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	testkit.WriteFile(t, j.path(".mailmap"), "Ada <ada@example.com> <dev@example.com>\n")
	j.repo.Commit("mailmap")
	j.run()
	linked := j.cloned()
	dir := filepath.Join(t.TempDir(), "--all: x", "api")
	linked.repo.Git("worktree", "add", "--detach", dir)
	linked.repo.Git("reset", "--hard", "HEAD~")
	linked.repo.Dir = dir
	for _, clone := range []*job{j.cloned("--bare"), j.cloned("--separate-git-dir", t.TempDir()+"/store"), linked} {
		clone.refresh("first dump", 4)
		same(t, texts(t, j.opts.Out), texts(t, clone.opts.Out))
	}
}

func TestFailureKeepsTheOldDump(t *testing.T) {
	object := func(j *job, rev string) string {
		id := strings.TrimSpace(j.repo.Git("rev-parse", rev))
		return j.path(".git/objects/" + id[:2] + "/" + id[2:])
	}
	for name, c := range map[string]struct {
		damage func(*job) error
		want   string
	}{
		"lost tree":  {func(j *job) error { return os.Remove(object(j, "HEAD~^{tree}")) }, "unable to read tree"},
		"lost head":  {func(j *job) error { return os.Remove(object(j, "HEAD")) }, "bad object"},
		"empty ref":  {func(j *job) error { return os.Truncate(j.path(".git/refs/heads/main"), 0) }, "git fsck"},
		"lost refs":  {func(j *job) error { return os.Remove(j.path(".git/refs/heads/main")) }, "--force"},
		"stray HEAD": {func(j *job) error { j.repo.Git("symbolic-ref", "HEAD", "refs/heads/gone"); return nil }, "--ref"},
		"inside another clone": {func(j *job) error {
			testkit.NewRepo(j.t, filepath.Dir(j.repo.Dir)).Commit("outer", "x")
			return os.Remove(j.path(".git/HEAD"))
		}, "not a gitdir"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t)
			j.run()
			j.repo.Commit("fourth", "a")
			j.repo.Commit("fifth", "a")
			testkit.Must(t, c.damage(j))
			j.fails(c.want)
		})
	}
}

func TestRefIsNoOption(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	for _, ref := range []string{"--all", "--output=" + j.opts.Out + "/x", "-h", "^main", "HEAD~..HEAD", "HEAD^{tree}", "none"} {
		j.opts.Ref = ref
		j.fails("names no commit")
	}
}

func TestCancel(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	stop := errors.New("stop")
	ctx, cancel := context.WithCancelCause(t.Context())
	j.opts.Workers = 1
	j.opts.OnResult = func(dump.Result, int, int) { cancel(stop) }
	results, err := dump.Run(ctx, []string{j.repo.Dir, testkit.NewRepo(t, t.TempDir()+"/web").Dir}, j.opts)
	if !errors.Is(err, stop) || len(results) != 1 || len(testkit.Tree(t, j.opts.Out)) != 3 {
		t.Errorf("got %v, %v and the files %v; want only the first clone done", results, err, texts(t, j.opts.Out))
	}
}
