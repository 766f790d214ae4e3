package dump_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"tandem/formats/state"
	"tandem/pipeline"
	"tandem/pipeline/dump"
	"tandem/scripts/testkit"
)

// A job is a clone called api, and the options that it is dumped with.
type job struct {
	repo *testkit.Repo
	opts dump.Options
	t    *testing.T
}

// emptyJob returns a job whose clone has no commits.
func emptyJob(t *testing.T) *job {
	return &job{repo: testkit.NewRepo(t, filepath.Join(t.TempDir(), "api")), opts: dump.Options{Out: t.TempDir()}, t: t}
}

// newJob returns a job whose clone has three commits.
func newJob(t *testing.T) *job {
	j := emptyJob(t)
	j.repo.Commit("first", "a", "b")
	j.repo.Commit("second\n\n\ncommit 0123 is quoted here", "a", "c")
	j.repo.Commit("third", "b", "naïve\n\ncommit name")
	return j
}

// cloned returns a job on a clone of j's, made with the given flags.
func (j *job) cloned(flags ...string) *job {
	clone := *j.repo
	clone.Dir = filepath.Join(j.t.TempDir(), "api")
	j.repo.Git("config", "uploadpack.allowFilter", "true")
	j.repo.Git(append([]string{"clone", "-q", "file://" + j.repo.Dir, clone.Dir}, flags...)...)
	return &job{repo: &clone, opts: dump.Options{Out: j.t.TempDir()}, t: j.t}
}

func (j *job) path(name string) string { return filepath.Join(j.repo.Dir, name) }
func (j *job) logPath() string         { return filepath.Join(j.opts.Out, "api.log.zst") }

func (j *job) run() dump.Result {
	j.t.Helper()
	results, err := dump.Run(j.t.Context(), []string{j.repo.Dir}, j.opts)
	checkError(j.t, results, err)
	return results[0]
}

// checkError checks that Run's error tells whether any clone failed.
func checkError(t *testing.T, results []dump.Result, err error) {
	t.Helper()
	var want error
	if slices.ContainsFunc(results, func(r dump.Result) bool { return r.State == pipeline.Failed }) {
		want = pipeline.ErrFailed
	}
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v with %+v", err, results)
	}
}

// refresh runs the job, and checks that it gives what a dump from scratch does
// and that a second run has nothing to do.
func (j *job) refresh(reason string, commits int) dump.Result {
	j.t.Helper()
	r := j.run()
	if r.State != pipeline.Changed || !strings.Contains(r.Reason, reason) || r.Commits != commits {
		j.t.Fatalf("got %+v, want %d commits because of %q", r, commits, reason)
	}
	j.matchesFreshDump()
	j.opts.Force = false
	same(j.t, pipeline.Unchanged, j.run().State)
	return r
}

// matchesFreshDump checks that the job's files are those of a dump from scratch,
// but for the order of the commits after the head. It returns that dump's folder.
func (j *job) matchesFreshDump() string {
	j.t.Helper()
	fresh := *j
	fresh.opts.Out = j.t.TempDir()
	fresh.run()
	want := texts(j.t, fresh.opts.Out)
	got := texts(j.t, j.opts.Out)
	for _, files := range []map[string]string{want, got} {
		files["api.log.zst"] = sortCommits(files["api.log.zst"])
	}
	same(j.t, want, got)
	same(j.t, fresh.record().LastCommit, j.record().LastCommit)
	return fresh.opts.Out
}

// sortCommits puts all commits of a log but the head in the order of their ids.
func sortCommits(log string) string {
	commits := strings.Split(strings.TrimSuffix(log, "\n"), "\n\ncommit ")
	slices.Sort(commits[1:])
	return strings.Join(commits, "\n\ncommit ")
}

// tables counts a folder of dumps, and returns the output files but for the
// manifests, which hold the checksums of the dumps.
func tables(t *testing.T, dumps string) map[string]string {
	t.Helper()
	opts := pipeline.Defaults()
	opts.Out = t.TempDir()
	opts.Details = true
	_, err := pipeline.Run(t.Context(), []string{dumps}, opts)
	testkit.Must(t, err)
	testkit.Must(t, os.RemoveAll(filepath.Join(opts.Out, "manifest")))
	return testkit.Tree(t, opts.Out)
}

func (j *job) record() *state.Record {
	j.t.Helper()
	text, err := os.ReadFile(filepath.Join(j.opts.Out, "api.state.json"))
	testkit.Must(j.t, err)
	record, err := state.Parse(text)
	testkit.Must(j.t, err)
	return record
}

// fails runs the job, which must fail in these words, record that, and leave the dump alone.
func (j *job) fails(want string) {
	j.t.Helper()
	before := texts(j.t, j.opts.Out)
	r := j.run()
	if r.State != pipeline.Failed || !strings.Contains(r.Err.Error(), want) {
		j.t.Fatalf("got %+v, want a failure that says %q", r, want)
	}
	same(j.t, before, texts(j.t, j.opts.Out))
	same(j.t, "failed: "+r.Err.Error(), j.record().Status+": "+j.record().Error)
}

func (j *job) log() string { return texts(j.t, j.opts.Out)["api.log.zst"] }

// texts returns the files in dir, with the dumps decompressed and without the
// state files, which hold the time.
func texts(t testing.TB, dir string) map[string]string {
	t.Helper()
	z, err := zstd.NewReader(nil)
	testkit.Must(t, err)
	defer z.Close()
	files := testkit.Tree(t, dir)
	for name, data := range files {
		if strings.HasSuffix(name, state.Suffix) {
			delete(files, name)
		}
		if strings.HasSuffix(name, ".zst") {
			text, err := z.DecodeAll([]byte(data), nil)
			testkit.Must(t, err)
			files[name] = string(text)
		}
	}
	return files
}

func edit(t *testing.T, path string, change func(string) string) {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.WriteFile(t, path, change(string(data)))
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}
