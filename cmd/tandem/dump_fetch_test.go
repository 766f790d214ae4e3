package main

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

// newUpstream enters a new folder and makes a repository there with two commits.
// The user's own git configuration is the file gitconfig beside it.
func newUpstream(t *testing.T) *testkit.Repo {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("GIT_CONFIG_GLOBAL", testkit.WriteFile(t, filepath.Join(dir, "gitconfig"), ""))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ASKPASS", "")
	t.Setenv("no_proxy", "127.0.0.1")
	upstream := testkit.NewRepo(t, filepath.Join(dir, "upstream"))
	upstream.Git("config", "uploadpack.allowFilter", "true")
	upstream.Commit("first", "a", "b")
	upstream.Commit("second", "a", "b")
	return upstream
}

func cloneUpstream(upstream *testkit.Repo, name string, flags ...string) *testkit.Repo {
	clone := *upstream
	clone.Dir = filepath.Join(filepath.Dir(upstream.Dir), "clones", name)
	upstream.Git(append([]string{"clone", "-q", "file://" + upstream.Dir, clone.Dir}, flags...)...)
	return &clone
}

func TestDumpFetchFollowsTheDefaultBranch(t *testing.T) {
	upstream := newUpstream(t)
	cloneUpstream(upstream, "mirror", "--mirror")
	cloneUpstream(upstream, "bare", "--bare")
	cloneUpstream(upstream, "single", "--single-branch")
	work := cloneUpstream(upstream, "work")
	work.Commit("not pushed", "mine")
	mine := work.Git("log", "--decorate-refs=refs/heads", "--format=%H %d")
	check := func(branch, day string) {
		t.Helper()
		checkCloneState(t, "mirror", "ok "+branch+" "+day)
		for _, name := range []string{"bare", "single", "work"} {
			checkCloneState(t, name, "ok origin/"+branch+" "+day)
		}
	}

	upstream.Commit("third", "a")
	dumpClones(t, "--fetch clones", 0, "work: 3 commits")
	check("main", "2024-01-03")

	upstream.Git("switch", "-q", "-c", "trunk")
	upstream.Commit("fourth", "a")
	before := testkit.Tree(t, "clones")
	dumpClones(t, "--fetch --dry-run clones", 0, "4 unchanged")
	if len(testkit.Tree(t, "clones")) != len(before) {
		t.Error("a dry run fetched")
	}
	dumpClones(t, "--fetch clones", 0, "mirror: 1 commit dumped (new commits)")
	check("trunk", "2024-01-04")

	dumpClones(t, "--fetch --ref main clones", 0)
	check("main", "2024-01-03")
	upstream.Git("tag", "v1")
	dumpClones(t, "--fetch --ref v1 clones", 0)
	checkCloneState(t, "bare", "ok v1 2024-01-04")

	upstream.Git("branch", "-D", "main")
	dumpClones(t, "--fetch --ref main clones", 1, "4 failed", `origin has no branch "main"`)
	dumpClones(t, "--fetch clones", 0)
	check("trunk", "2024-01-04")
	if work.Git("log", "--decorate-refs=refs/heads", "--format=%H %d") != mine {
		t.Error("the user's own branch moved")
	}
}

func TestDumpFetchFailureIsRecorded(t *testing.T) {
	upstream := newUpstream(t)
	cloneUpstream(upstream, "api", "--mirror")
	testkit.NewRepo(t, "clones/local").Commit("it has no remote", "a")
	dumpClones(t, "--fetch clones", 0)
	before := testkit.Tree(t, "dumps")["api.log.zst"]

	cloneUpstream(upstream, "new", "--mirror")
	testkit.Must(t, os.RemoveAll(upstream.Dir))
	dumpClones(t, "--fetch clones", 1, "api: cannot fetch from origin: git: fatal:", "1 unchanged, 2 failed")
	checkCloneState(t, "api", "failed main 2024-01-02")
	checkCloneState(t, "new", "failed")
	if testkit.Tree(t, "dumps")["api.log.zst"] != before {
		t.Error("the last good dump did not stay")
	}
}

func TestDumpFetchUsesCredentialsAndNeverPrompts(t *testing.T) {
	upstream := newUpstream(t)
	backend := &cgi.Handler{
		Path: testkit.Program(t, "git"),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + filepath.Dir(upstream.Dir), "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "right" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	clone := cloneUpstream(upstream, "api", "--mirror")
	clone.Git("remote", "set-url", "origin", strings.Replace(server.URL, "://", "://secret-token@", 1)+"/upstream")
	upstream.Commit("third", "a")

	message := dumpClones(t, "--fetch clones", 1, "terminal prompts disabled")
	if strings.Contains(message+cloneState(t, "api").Error, "secret-token") {
		t.Errorf("the token in the URL was shown: %s", message)
	}
	testkit.WriteFile(t, "gitconfig", "[credential]\nhelper = \"!f() { echo username=dev; echo password=right; }; f\"\n")
	dumpClones(t, "--fetch clones", 0, "3 commits")
}

func TestDumpFetchHasATimeLimit(t *testing.T) {
	upstream := newUpstream(t)
	// Close waits for each request, which ends only when git's helper is gone.
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	cloneUpstream(upstream, "api", "--mirror").Git("remote", "set-url", "origin", silent.URL)
	dumpClones(t, "--fetch --fetch-timeout 200ms clones", 1, "longer than 200ms")
	checkCloneState(t, "api", "failed")
}

func TestDumpOfShallowClone(t *testing.T) {
	upstream := newUpstream(t)
	cloneUpstream(upstream, "api", "--depth=1")
	dumpClones(t, "clones", 1, "no history to count")
	checkDumpFiles(t, "api.state.json")

	upstream.Commit("third", "a")
	dumpClones(t, "--fetch clones", 0, "1 commit dumped", "the clone is shallow")
	if !cloneState(t, "api").Shallow {
		t.Error("the state does not say that the clone is shallow")
	}
}

func TestDumpOfBloblessClone(t *testing.T) {
	upstream := newUpstream(t)
	testkit.WriteFile(t, upstream.Dir+"/.mailmap", "Ada <ada@example.com> <dev@example.com>\n")
	testkit.WriteFile(t, upstream.Dir+"/CODEOWNERS", "* @team\n")
	upstream.Move("a", "edited")
	upstream.Commit("rename with an edit", "edited")
	cloneUpstream(upstream, "blobless", "--mirror", "--filter=blob:none")
	cloneUpstream(upstream, "whole", "--mirror")

	dumpClones(t, "clones/blobless", 0, "only renames without edits", "lacks its .mailmap", "lacks its CODEOWNERS")
	message := dumpClones(t, "--fetch clones", 0, "blobless: 3 commits dumped (.mailmap changed)")
	if strings.Count(message, "partial") != 1 {
		t.Errorf("want one note, on the renames of the blobless clone:\n%s", message)
	}
	if owners := testkit.Tree(t, "dumps")["blobless.codeowners"]; owners != "* @team\n" {
		t.Errorf("got the owners %q", owners)
	}
}
