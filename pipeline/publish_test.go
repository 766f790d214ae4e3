package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/formats/manifest"
	"tandem/pipeline"
	"tandem/scripts/testkit"
)

// A night is an input folder and the output folder that runs keep up to date.
type night struct {
	*testing.T
	in   string
	opts pipeline.Options
}

func newNight(t *testing.T) *night {
	n := &night{T: t, in: filepath.Join(t.TempDir(), "in"), opts: pipeline.Defaults()}
	n.opts.Out = filepath.Join(t.TempDir(), "out")
	n.opts.ListAbsent = true
	n.put("a.log", logOf("2024-01-01 x m a b"))
	n.put("org/.b.log", logOf("2024-01-01 x m c d"))
	return n
}

func (n *night) put(name, dump string) { testkit.WriteFile(n, filepath.Join(n.in, name), dump) }

func (n *night) expect(want string) {
	n.Helper()
	results, err := pipeline.Run(n.Context(), []string{n.in}, n.opts)
	var states []string
	for _, r := range results {
		states = append(states, strings.TrimSpace(fmt.Sprint(r.Repo, " ", r.State, " ", r.Reason)))
	}
	equal(n.T, strings.Join(states, "; "), want)
	equal(n.T, errors.Is(err, pipeline.ErrFailed), strings.Contains(want+";", " failed;") && !strings.Contains(want, "run failed"))
}

func (n *night) manifest(repo string) *manifest.Manifest {
	m, err := manifest.Parse([]byte(readFile(n, filepath.Join(n.opts.Out, manifest.Path(manifest.Key(repo))))))
	must(n, err)
	return m
}

// dataOf returns an output folder's files but for the manifests, which hold the time.
func dataOf(t *testing.T, out string) map[string]string {
	files := testkit.Tree(t, out)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, manifest.Dir) })
	return files
}

func TestSkipsAndSaysWhyNot(t *testing.T) {
	n := newNight(t)
	n.expect("a changed new; org/.b changed new")
	n.put("a.log", logOf("2024-01-01 x m a b"))
	n.opts.Workers = 5
	n.expect("a unchanged; org/.b unchanged")
	n.put("a.log", logOf("2024-01-01 x m a z"))
	n.expect("a changed input changed; org/.b unchanged")

	tsv := filepath.Join(n.opts.Out, "tsv/a/pairs.tsv")
	testkit.WriteFile(t, tsv, strings.Replace(readFile(t, tsv), "z", "y", 1))
	n.expect("a changed output missing or changed; org/.b unchanged")
	testkit.WriteFile(t, filepath.Join(n.opts.Out, "manifest/a.json"), "{")
	n.expect("a changed manifest damaged; org/.b unchanged")

	n.opts.Top = 5
	n.expect("a changed options changed; org/.b changed options changed")
	n.opts.Files = n.in
	n.put("a.files", "a\nz\n")
	n.expect("a changed options changed; org/.b failed")
	n.put("org/.b.files", "c\n")
	n.expect("a unchanged; org/.b changed last run failed")
	n.put("a.files", "a\nb\n")
	n.expect("a changed input changed; org/.b unchanged")
	n.opts.Force = true
	n.expect("a changed forced; org/.b changed forced")
}

func TestRebuildReplacesOnlyWhatDiffers(t *testing.T) {
	n := newNight(t)
	n.opts.Period = []string{"month"}
	commits := []string{"2024-03-01 x m a d", "2024-02-01 x m a c", "2024-01-01 x m a b"}
	n.put("a.log", logOf(commits...))
	n.expect("a changed new; org/.b changed new")
	want := dataOf(t, n.opts.Out)
	january := filepath.Join(n.opts.Out, "tsv/a/pairs_2024-01.tsv")
	before, err := os.Stat(january)
	must(t, err)

	testkit.WriteFile(t, filepath.Join(n.opts.Out, "tsv/a/pairs_2024-02.tsv"), strings.ToUpper(want["tsv/a/pairs_2024-02.tsv"]))
	must(t, os.Remove(filepath.Join(n.opts.Out, "tsv/a/pairs_2024-03.tsv")))
	n.expect("a changed output missing or changed; org/.b unchanged")
	equal(t, cmp.Diff(want, dataOf(t, n.opts.Out)), "")
	after, err := os.Stat(january)
	must(t, err)
	equal(t, os.SameFile(before, after), true)
	n.expect("a unchanged; org/.b unchanged")
}

func TestWindowsMoveWithTheDay(t *testing.T) {
	n := newNight(t)
	n.opts.Period = []string{"30d"}
	n.expect("a changed new; org/.b changed new")
	path := filepath.Join(n.opts.Out, "manifest/a.json")
	testkit.WriteFile(t, path, strings.Replace(readFile(t, path), n.manifest("a").AsOf+`","tool`, `2020-01-01","tool`, 1))
	n.expect("a changed as-of changed; org/.b unchanged")
}

func TestStandardInputIsSkippedToo(t *testing.T) {
	opts := pipeline.Defaults()
	opts.Out = t.TempDir()
	for _, want := range []pipeline.State{pipeline.Changed, pipeline.Unchanged} {
		opts.Stdin = strings.NewReader(logOf("2024-01-01 x m a b"))
		results, err := pipeline.Run(t.Context(), []string{"r=-"}, opts)
		must(t, err)
		equal(t, results[0].State, want)
	}
}

func TestFailureKeepsTheLastData(t *testing.T) {
	n := newNight(t)
	n.expect("a changed new; org/.b changed new")
	before := dataOf(t, n.opts.Out)
	good := n.manifest("a")
	for dump, want := range map[string]string{"not a log\n": "a.log: line 1", "": "the dump is empty", "\x1f\x8b\x08": "gzip stream is cut"} {
		n.put("a.log", dump)
		n.expect("a failed; org/.b unchanged")
		m := n.manifest("a")
		refused(t, errors.New(m.Error), want)
		equal(t, m.Status, manifest.Failed)
		m.Status = manifest.OK
		m.Error = ""
		equal(t, cmp.Diff(good, m)+cmp.Diff(before, dataOf(t, n.opts.Out)), "")
	}
	n.put("a.log", "")
	n.opts.Force = true
	n.expect("a changed forced; org/.b changed forced")
	equal(t, len(readTables(t, n.opts.Out, "a").Pairs), 0)
}

func TestOneEmptiedDumpFailsACombinedHistory(t *testing.T) {
	n := newNight(t)
	n.opts.Combine = "both"
	n.opts.Changeset = "author-day"
	n.expect("both changed new")
	n.put("org/.b.log", "")
	n.expect("both failed")
}

func TestRemovesOnlyItsOwn(t *testing.T) {
	n := newNight(t)
	n.opts.Period = []string{"all", "year"}
	n.opts.Format = []string{"parquet", "tsv", "arrow"}
	n.expect("a changed new; org/.b changed new")
	testkit.WriteFile(t, filepath.Join(n.opts.Out, "tsv/a/notes.md"), "mine")
	must(t, os.RemoveAll(filepath.Join(n.in, "org")))
	n.opts.Period = []string{"all"}
	n.opts.Format = []string{"tsv"}
	n.expect("a changed options changed; org/.b absent")

	n.opts.Prune = true
	_, err := pipeline.Run(t.Context(), []string{filepath.Join(n.in, "unmounted")}, n.opts)
	refused(t, err, "--prune would remove")
	n.expect("a unchanged; org/.b pruned")
	equal(t, fmt.Sprint(slices.Sorted(maps.Keys(testkit.Tree(t, n.opts.Out)))), "[manifest/a.json tsv/a/notes.md tsv/a/pairs.tsv]")
}

func TestNewerFormatIsLeftUntouched(t *testing.T) {
	n := newNight(t)
	n.expect("a changed new; org/.b changed new")
	testkit.WriteFile(t, filepath.Join(n.opts.Out, "manifest/a.json"), `{"format_version": 99}`)
	testkit.WriteFile(t, filepath.Join(n.opts.Out, "manifest/c.json"), `{"format_version": 99}`)
	before := testkit.Tree(t, n.opts.Out)
	n.opts.Prune = true
	n.expect("a failed; c failed; org/.b unchanged")
	equal(t, cmp.Diff(before, testkit.Tree(t, n.opts.Out)), "")
}

// TestFormat1 opens an output folder as the first release stored it.
func TestFormat1(t *testing.T) {
	n := &night{T: t, in: "../testdata/format1/in", opts: pipeline.Defaults()}
	n.opts.Out = filepath.Join(t.TempDir(), "out")
	n.opts.Measures = true
	n.opts.Format = []string{"parquet", "tsv", "arrow"}
	must(t, os.CopyFS(n.opts.Out, os.DirFS("../testdata/format1/out")))
	stored := readTables(t, n.opts.Out, "org/app")
	n.expect("org/app changed counting rules changed")
	n.expect("org/app unchanged")
	equal(t, len(stored.Renames), 1)
	equal(t, cmp.Diff(stored, readTables(t, n.opts.Out, "org/app")), "")
}

func synthetic(commits, files int, seed uint64) string {
	return testkit.Synthetic{Commits: commits, Files: files, Seed: seed}.String()
}

// sweeping returns commits of so many files that they are worth several shards.
func sweeping(commits, files int) string {
	var all []string
	for i := range commits {
		line := fmt.Sprintf("2024-01-%02d x m", 1+i%28)
		for file := range files {
			if (file*file+i)%7 > 0 {
				line += fmt.Sprintf(" dir%d/f%d", file%9, file)
			}
		}
		all = append(all, line)
	}
	return logOf(all...)
}

func TestBytesDoNotDependOnWorkers(t *testing.T) {
	for _, dumps := range []map[string]string{
		{"wide": sweeping(70, 700)},
		{"deep": sweeping(400, 250)}, // One band, counted in several partial maps.
		{"a": synthetic(20_000, 3000, 1), "b": synthetic(300, 100, 2)},
	} {
		var want map[string]string
		for _, workers := range []int{1, 2, 7} {
			got := dataOf(t, runIn(t, dumps, func(o *pipeline.Options) {
				o.Workers = workers
				o.MaxFiles = 0
				o.Format = []string{"parquet", "tsv", "arrow"}
				o.Period = []string{"all", "year"}
			}))
			if want == nil {
				want = got
			} else if !maps.Equal(got, want) {
				t.Errorf("%d workers wrote other bytes than one", workers)
			}
		}
	}
}

func TestTwoRunsDoNotMix(t *testing.T) {
	opts := pipeline.Defaults()
	opts.Out = t.TempDir()
	opts.Force = true
	var clean []map[string]string
	var running sync.WaitGroup
	for seed := range uint64(2) {
		dump := synthetic(500, 200, seed)
		clean = append(clean, dataOf(t, runIn(t, map[string]string{"r": dump}, func(*pipeline.Options) {})))
		path := testkit.WriteFile(t, filepath.Join(t.TempDir(), "r.log"), dump)
		running.Go(func() {
			for range 10 {
				if _, err := pipeline.Run(t.Context(), []string{path}, opts); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	if got := dataOf(t, opts.Out); !maps.Equal(got, clean[0]) && !maps.Equal(got, clean[1]) {
		t.Error("the folder holds the outputs of neither run")
	}
}

func TestCancelLeavesNothing(t *testing.T) {
	n := newNight(t)
	n.in = testkit.WriteFile(t, filepath.Join(t.TempDir(), "wide.log"), sweeping(5, 2000))
	ctx, cancel := context.WithCancel(t.Context())
	n.opts.MaxFiles = 0
	n.opts.OnProgress = func(done, total int64) {
		if done > total/2 { // The first band is on its way out.
			cancel()
		}
	}
	_, err := pipeline.Run(ctx, []string{n.in}, n.opts)
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, len(testkit.Tree(t, n.opts.Out)), 0)
}

func TestPartsAreDisjointAndComplete(t *testing.T) {
	n := newNight(t)
	for i := range 30 {
		n.put(fmt.Sprint(i, ".log"), logOf("2024-01-01 x m a b"))
	}
	seen := map[string]int{}
	for k := range 3 {
		n.opts.Part = fmt.Sprint(k+1, "/3")
		results, err := pipeline.Run(t.Context(), []string{n.in}, n.opts)
		must(t, err)
		for _, r := range results {
			seen[r.Repo]++
			// Its part does not depend on the other inputs.
			alone, err := pipeline.Run(t.Context(), []string{r.Repo + "=" + filepath.Join(n.in, r.Repo+".log")}, n.opts)
			must(t, err)
			equal(t, slices.ContainsFunc(alone, func(a pipeline.Result) bool { return a.State == pipeline.Unchanged }), true)
		}
		equal(t, len(results) > 3, true)
		_, err = pipeline.Run(t.Context(), []string{filepath.Join(n.in, "unmounted")}, n.opts)
		refused(t, err, "may hold repositories of this part")
	}
	equal(t, len(seen), 32)
	equal(t, slices.Max(slices.Collect(maps.Values(seen))), 1)
}
