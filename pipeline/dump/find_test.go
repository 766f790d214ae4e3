package dump_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"tandem/pipeline"
	"tandem/pipeline/dump"
	"tandem/scripts/testkit"
)

// states runs a dump and returns "NAME STATE" for each result, joined by commas.
func states(t *testing.T, opts dump.Options, paths ...string) string {
	t.Helper()
	results, err := dump.Run(t.Context(), paths, opts)
	checkError(t, results, err)
	var lines []string
	for _, r := range results {
		lines = append(lines, r.Repo+" "+string(r.State))
	}
	return strings.Join(lines, ", ")
}

func TestNames(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"a/api", "b/api", "b/.github", "b/.cache/x", "b/api/vendored", "c/-n", "d/web"} {
		testkit.NewRepo(t, dir)
	}
	testkit.NewRepo(t, "c/web").Git("init", "--bare", "../web.git")
	testkit.NewRepo(t, "d/web").Git("init", "--bare", "../api.git")
	testkit.Must(t, os.Symlink("../a/api", "c/link"))
	for paths, want := range map[string]string{
		"a/api":                  "api",
		"a/api/.git a/api/ a":    "api",
		"a/api b/api d/api.git":  "a/api, b/api, d/api",
		"a b":                    ".github, a/api, b/api",
		"c":                      "-n, link, web, web.git",
		"d/api.git d/web/../web": "api, web",
		".":                      "a/api, b/.github, b/api, c/-n, c/link, c/web, c/web.git, d/api, d/web",
	} {
		got := states(t, dump.Options{Out: t.TempDir()}, strings.Fields(paths)...)
		same(t, want, strings.ReplaceAll(got, " changed", ""))
	}
}

func TestWrongUsageDoesNothing(t *testing.T) {
	j := newJob(t)
	out := j.opts.Out + "/new"
	testkit.Must(t, os.Mkdir(j.path("src"), 0o777))
	for _, c := range []struct {
		opts  dump.Options
		paths []string
	}{
		{dump.Options{}, []string{j.repo.Dir}},
		{dump.Options{Out: out, Workers: -1}, []string{j.repo.Dir}},
		{dump.Options{Out: out, FetchTimeout: -1}, []string{j.repo.Dir}},
		{dump.Options{Out: out, MaxPrune: new(101.0)}, []string{j.repo.Dir}},
		{dump.Options{Out: out}, nil},
		{dump.Options{Out: out}, []string{""}},
		{dump.Options{Out: out}, []string{j.path("missing")}},
		{dump.Options{Out: out}, []string{j.path("src")}},
	} {
		if _, err := dump.Run(t.Context(), c.paths, c.opts); !errors.As(err, new(*pipeline.UsageError)) {
			t.Errorf("%+v: got %v, want a usage error", c, err)
		}
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("the output folder was made")
	}
}
