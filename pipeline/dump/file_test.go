package dump_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"tandem/formats/manifest"
	"tandem/pipeline/dump"
	"tandem/scripts/testkit"
)

func TestPlainZstdReadsARefreshedDump(t *testing.T) {
	t.Parallel()
	zstd := testkit.Program(t, "zstd")
	j := newJob(t)
	j.run()
	j.repo.Commit("fourth", "a")
	j.refresh("new commits", 1)
	same(t, j.log(), testkit.Output(t, exec.Command(zstd, "-dc", j.logPath())))
}

// Each fixture is newJob's clone as one format version holds it. Never rewrite them.
func TestStoredFormats(t *testing.T) {
	t.Parallel()
	for _, fixture := range []string{"testdata/v1", "testdata/v2"} {
		j := newJob(t)
		testkit.Must(t, os.CopyFS(j.opts.Out, os.DirFS(fixture)))
		reason := j.run().Reason
		// A dump is also remade if git is not the release that made the fixture.
		if !slices.Contains([]string{"", "git or its command changed", "the old dump had an older format"}, reason) {
			t.Errorf("%s was not recognised: %s", fixture, reason)
		}
		same(t, texts(t, fixture), texts(t, j.opts.Out))

		opts := dump.Options{Out: t.TempDir(), Prune: true}
		testkit.Must(t, os.CopyFS(opts.Out, os.DirFS(fixture)))
		same(t, "api pruned, web changed", states(t, opts, testkit.NewRepo(t, t.TempDir()+"/web").Dir))
	}
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	t.Parallel()
	for file, field := range map[string]string{"api.log.zst": `"tandem_dump":`, "api.state.json": `"format_version":`} {
		j := newJob(t)
		j.run()
		version := regexp.MustCompile(field + `\d`)
		edit(t, filepath.Join(j.opts.Out, file), func(s string) string { return version.ReplaceAllString(s, field+"9") })
		before := testkit.Tree(t, j.opts.Out)
		j.opts.Force = true
		j.opts.Prune = true
		if err := j.run().Err; !errors.Is(err, manifest.ErrNewer) {
			t.Errorf("%s: got %v, want advice to upgrade", file, err)
		}
		same(t, "web changed", states(t, j.opts, testkit.NewRepo(t, t.TempDir()+"/web").Dir))
		for name, content := range before {
			same(t, content, testkit.Tree(t, j.opts.Out)[name])
		}
	}
}
