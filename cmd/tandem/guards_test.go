package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/scripts/testkit"
)

// A nightlyJob is the current folder, with its dumps and out.
type nightlyJob struct{ *testing.T }

// newNightlyJob has run once, on a dump of 60 commits for each name.
func newNightlyJob(t *testing.T, names ...string) nightlyJob {
	t.Chdir(t.TempDir())
	j := nightlyJob{t}
	for _, name := range names {
		j.write("dumps/"+name+".log", commitsLog(60))
	}
	if names != nil {
		j.run(0, "dumps")
	}
	return j
}

// commitsLog returns a log of so many commits, each of which changes a.go and b.go.
func commitsLog(commits int) string {
	var log strings.Builder
	for i := commits; i > 0; i-- {
		fmt.Fprintf(&log, "commit %040x\nAuthor: A <a@example.com>\nDate:   2024-01-01 12:00:00 +0000\n\n    Change\n\nM\ta.go\nM\tb.go\n\n", i)
	}
	return log.String()
}

func (j nightlyJob) write(name, content string) { testkit.WriteFile(j, name, content) }

func (j nightlyJob) remove(names ...string) {
	for _, name := range names {
		testkit.Must(j, os.RemoveAll(name))
	}
}

func (j nightlyJob) link(target, name string) {
	if os.Symlink(target, name) != nil {
		j.Skip("needs the right to make links")
	}
}

// tandem checks a command's exit code, and returns all that it printed.
func (j nightlyJob) tandem(code int, args string) printed {
	j.Helper()
	var output bytes.Buffer
	if got := tandem(j.Context(), strings.Fields(args), streams{out: &output, err: &output}); got != code {
		j.Fatalf("tandem %s: exit code %d, want %d:\n%s", args, got, code, &output)
	}
	return printed{j.T, output.String()}
}

func (j nightlyJob) run(code int, args string) printed {
	j.Helper()
	return j.tandem(code, "run --quiet --out out "+args)
}

type printed struct {
	t    *testing.T
	text string
}

func (p printed) has(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.text, text) {
			p.t.Errorf("want %q in:\n%s", text, p.text)
		}
	}
}

func (j nightlyJob) manifest(repo string) *manifest.Manifest {
	j.Helper()
	data, err := os.ReadFile(filepath.Join("out", manifest.Path(manifest.Key(repo))))
	testkit.Must(j, err)
	m, err := manifest.Parse(data)
	testkit.Must(j, err)
	return m
}

// data returns the output folder's files, but for the manifests.
func (j nightlyJob) data() map[string]string {
	files := testkit.Tree(j, "out")
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, manifest.Dir) })
	return files
}

// keeps checks that a run fails, and leaves every data file as it was.
func (j nightlyJob) keeps(args string) printed {
	j.Helper()
	before := j.data()
	output := j.run(1, args)
	after := j.data()
	for name, content := range before {
		if after[name] != content {
			j.Errorf("%s was changed or removed:\n%s", name, output.text)
		}
	}
	return output
}

// holds checks which repositories have any file in the output folder.
func (j nightlyJob) holds(repos ...string) {
	j.Helper()
	got := map[string]bool{}
	want := map[string]bool{}
	for name := range testkit.Tree(j, "out") {
		if key, ok := manifest.Owner(name); ok {
			got[key] = true
		}
	}
	for _, repo := range repos {
		want[manifest.Key(repo)] = true
	}
	j.same(got, want)
}

func (j nightlyJob) same(got, want any) {
	j.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		j.Errorf("(-want +got)\n%.2000s", diff)
	}
}

func TestPruneNeedsEveryInput(t *testing.T) {
	for name, c := range map[string]struct {
		mishap       func(nightlyJob)
		inputs, want string
	}{
		"missing folder":  {func(nightlyJob) {}, "dumps/a.log unmounted", "unmounted: no such file or directory; nothing was done"},
		"unmatched glob":  {func(nightlyJob) {}, "dumps/a.log dumps/b/*.log", "*.log: no such file"},
		"stray file":      {func(j nightlyJob) { j.write("dumps/README.txt", "Mount the disk here.\n") }, "dumps", "README.txt: line 1"},
		"dangling folder": {func(j nightlyJob) { j.link("../unmounted", "dumps/org") }, "dumps", "nothing was pruned, as this could not be read: the link dumps/org"},
		"dangling dump":   {func(j nightlyJob) { j.link("../unmounted", "dumps/c.log") }, "dumps", "c.log: no such file"},
	} {
		t.Run(name, func(t *testing.T) {
			// One repository is within any limit, so only the bad input saves it.
			j := newNightlyJob(t, "a", "org/b")
			j.remove("dumps/org")
			c.mishap(j)
			j.keeps("--prune --max-prune 100 "+c.inputs).has(c.want, "nothing was ")
		})
	}
}

func TestPruneHasALimit(t *testing.T) {
	j := newNightlyJob(t, "a", "org/b", "org/c", "org/d")
	j.keeps("--prune dumps/org").has("nothing was pruned, as 4 of 4 repositories would go (a, org/b, org/c, org/d)")
	j.run(0, "--prune --max-prune 43 dumps").has("b: pruned\n", "c: pruned\n", "d: pruned\n")

	j.remove("dumps/org")
	j.keeps("--prune --json dumps").has("3 of 4 repositories", "--max-prune 75", `{"repo":"org/b","state":"absent"}`)
	j.run(0, "--prune --max-prune 75 dumps").has("org/b: pruned\n", "org/c: pruned\n", "org/d: pruned\n")
	j.holds("a")
	j.run(2, "--prune --max-prune -1 dumps").has("--max-prune")
}

func TestPruneAllowsOneRepositoryOrATenth(t *testing.T) {
	names := strings.Split("abcdefghijklmnopqrst", "")
	j := newNightlyJob(t, names...)
	j.remove("dumps/a.log", "dumps/b.log")
	j.run(0, "--prune dumps")
	j.remove("dumps/c.log", "dumps/d.log")
	j.keeps("--prune dumps").has("2 of 18")
	j.write("dumps/d.log", commitsLog(60))
	j.run(0, "--prune --max-prune 0 dumps").has("c: pruned")
	j.holds(names[3:]...)
}

func TestPruneTakesAnEmptyFolderForAMissingDisk(t *testing.T) {
	for _, inputs := range []string{"dumps", "dumps/a.log", "../elsewhere/dumps"} {
		j := newNightlyJob(t, "a", "org/team/b")
		j.remove("dumps/org/team")
		if strings.HasPrefix(inputs, "..") { // The manifest's path then leads nowhere.
			testkit.Must(t, os.Mkdir("../elsewhere", 0o777))
			testkit.Must(t, os.Rename("dumps", inputs))
		}
		j.keeps("--prune --force --max-prune 100 "+inputs).has("org/team/b may not be gone", "org is empty: mount it")
		j.remove("dumps/org", "../elsewhere/dumps/org")
		j.run(0, "--prune "+inputs).has("org/team/b: pruned")
	}
}

func TestPruneOfAFoldersLastClone(t *testing.T) {
	for _, inputs := range []string{"dumps", "--clones clones"} {
		j := newNightlyJob(t)
		j.commit("a", 1)
		j.commit("org/team/b", 1)
		j.tandem(0, dumpEveryClone)
		j.run(0, inputs)
		j.remove("clones/org/team")
		j.keeps("--prune --clones clones").has("org is empty: mount it")
		j.remove("clones/org")
		j.tandem(0, dumpEveryClone+" --prune")
		j.run(0, "--prune "+inputs).has("org/team/b: pruned")
	}
}

func TestPruneRemovesWhatIsLeftOffTheInputs(t *testing.T) {
	j := newNightlyJob(t, "a", "b")
	j.run(0, "--prune dumps/a.log").has("b: pruned")
}

func TestADestroyedDumpInACloneFails(t *testing.T) {
	for inputs, repo := range map[string]string{"dumps": "b", "both=dumps": "both", "--combine both --changeset author-day dumps": "both"} {
		j := newNightlyJob(t)
		testkit.NewRepo(t, "dumps")
		j.write("dumps/a.txt", commitsLog(60))
		j.write("dumps/b.txt", commitsLog(61))
		j.write("dumps/LICENSE.txt", "Anyone may use this.\n")
		j.run(0, inputs)
		j.write("dumps/b.txt", "This was lost.\n"+commitsLog(61)[20:])
		for range 2 {
			j.keeps("--prune --force " + inputs).has("b.txt: line 1")
			j.same(j.manifest(repo).Status, manifest.Failed)
		}
	}
}

func TestPruneSeesALinkedFolder(t *testing.T) {
	j := newNightlyJob(t, "a", "org/b")
	testkit.Must(t, os.Rename("dumps/org", "disk"))
	j.link("../disk", "dumps/org")
	j.run(0, "--prune --json dumps").has(`{"repo":"org/b","state":"unchanged"}`)
}

func TestPruneKeepsCombinedResultsWithTheirMembers(t *testing.T) {
	j := newNightlyJob(t, "a", "b", "other/c")
	const combine = "--combine both --changeset author-day dumps/a.log dumps/b.log"
	j.run(0, combine)
	j.run(0, "--prune dumps")
	j.holds("a", "b", "other/c", "both")
	j.remove("dumps/b.log")
	j.run(0, "--prune dumps")
	j.holds("a", "other/c", "both")

	j.write("dumps/b.log", commitsLog(60))
	j.remove("dumps/other")
	j.run(0, "--prune "+combine)
	j.write("dumps/other/c.log", commitsLog(60))
	j.holds("a", "both")
	j.run(0, "dumps")
	j.remove("dumps/a.log", "dumps/b.log")
	j.run(0, "--prune --max-prune 100 dumps")
	j.holds("other/c")
}

func TestFilesAreFoundByTheLayout(t *testing.T) {
	j := newNightlyJob(t, "a", "org/b", "c")
	j.run(0, "--period all,year,quarter,month,30d --format parquet,tsv,arrow dumps")
	mine := map[string]string{"tsv/c/pairs_reviewed.tsv": "mine", "pairs/all.parquet": "mine", "manifest/notes.json": "[]", "README": "mine"}
	for name, content := range mine {
		j.write("out/"+name, content)
	}
	j.write("out/manifest/a.json", "{")
	j.write("out/"+manifest.Path(manifest.Key("org/b")), "{")
	j.remove("out/manifest/c.json", "dumps/org", "dumps/c.log")
	j.run(0, "--prune --max-prune 100 --format tsv dumps").has("c: pruned", manifest.Key("org/b")+": pruned")
	want := append(slices.Collect(maps.Keys(mine)), "manifest/a.json", "tsv/a/pairs.tsv")
	j.same(slices.Sorted(maps.Keys(testkit.Tree(t, "out"))), slices.Sorted(slices.Values(want)))
}

func TestDryRunChangesNothing(t *testing.T) {
	j := newNightlyJob(t, "a", "b", "c")
	j.remove("dumps/b.log")
	j.write("dumps/c.log", commitsLog(61))
	before := testkit.Tree(t, ".")
	j.run(0, "--dry-run --prune --json dumps").has(`"a","state":"unchanged"`, `"b","state":"pruned"`, `"c","state":"changed"`, "b: would be pruned\n")
	j.tandem(0, "run --dry-run --out new dumps").has("Nothing was written")
	j.run(1, "--dry-run a=missing.log")
	j.same(testkit.Tree(t, "."), before)
	if _, err := os.Stat("new"); err == nil {
		t.Error("the output folder was made")
	}
}

func TestADumpThatShrinksFails(t *testing.T) {
	j := newNightlyJob(t, "a")
	j.write("dumps/a.log", commitsLog(3))
	for range 2 { // The failure is not taken for the new normal.
		j.keeps("dumps").has("a.log", "3 commits, where the last run had 60", "--max-shrink", "--force")
	}
	j.keeps("--max-files 5 a=dumps/../dumps/a.log").has("3 commits, where the last run had 60")
	j.same(j.manifest("a").Status, manifest.Failed)

	for _, step := range []struct {
		commits, code int
		flags         string
	}{
		{50, 0, ""}, {200, 0, ""}, {179, 1, ""}, {180, 0, ""}, {100, 1, "--max-shrink 44"}, {100, 0, "--max-shrink 45"},
		{3, 0, "--force"}, {0, 1, ""}, {0, 0, "--max-shrink 100"},
	} {
		j.write("dumps/a.log", commitsLog(step.commits))
		j.run(step.code, step.flags+" dumps")
	}
}

func TestOneOfSeveralDumpsThatShrinksFails(t *testing.T) {
	for _, inputs := range []string{"both=dumps", "--combine both --changeset author-day dumps"} {
		j := newNightlyJob(t, "small")
		j.write("dumps/large.log", commitsLog(1000))
		j.run(0, inputs)
		j.write("dumps/small.log", commitsLog(3))
		j.keeps(inputs).has("small.log", "3 commits")
	}
}

func TestAListOfFilesThatMatchesNothingFails(t *testing.T) {
	j := newNightlyJob(t, "a")
	for _, list := range []string{"", "src/a.go\nsrc/b.go\n"} {
		j.write("dumps/a.files", list)
		j.keeps("--files dumps dumps").has("the --files list names no file of the history", "--force")
	}
	j.run(0, "--files dumps --force dumps")
	j.write("dumps/a.files", "a.go\nnew.go\n")
	j.run(0, "--files dumps dumps")
	// Other rules may leave nothing to count, which is no fault of the list.
	j.run(0, "--files dumps --since 2030-01-01 dumps")
	j.run(0, "--files dumps --exclude *.go dumps")
}

func TestReportLeavesOtherFilesAlone(t *testing.T) {
	j := newNightlyJob(t, "a")
	// The first release kept a journal in each lock file, and this one says to remove thesis.txt.
	const journal = "-thesis.txt\x00!\x00"
	site := map[string]string{"thesis.txt": "mine", ".other.tandem-lock": journal}
	for name, content := range site {
		j.write("site/"+name, content)
	}
	j.write("site/.page.html.tandem-lock", journal)
	j.tandem(0, "report --out site/page.html out")
	j.remove("site/page.html")
	j.same(testkit.Tree(t, "site"), site)
}

// commit adds commits to the clone clones/NAME, which it makes if need be.
func (j nightlyJob) commit(name string, commits int) {
	var stream strings.Builder
	for i := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n", 1704110400+i)
		fmt.Fprintf(&stream, "M 644 inline a.go\ndata <<.\n%[1]d\n.\nM 644 inline b.go\ndata <<.\n%[1]d\n.\n", i)
	}
	dir := filepath.Join("clones", name)
	testkit.Output(j, exec.Command("git", "init", "--quiet", "--bare", "--initial-branch=main", dir))
	load := exec.Command("git", "--git-dir", dir, "fast-import", "--quiet", "--force")
	load.Stdin = strings.NewReader(stream.String())
	testkit.Output(j, load)
}

const dumpEveryClone = "dump --quiet --out dumps clones"

// checkedAt sets the time in a clone's state, in place of waiting for another night.
func (j nightlyJob) checkedAt(name string, at time.Time) {
	data, err := os.ReadFile("dumps/" + name + state.Suffix)
	testkit.Must(j, err)
	record, err := state.Parse(data)
	testkit.Must(j, err)
	record.CheckedAt = at
	data, err = record.Marshal()
	testkit.Must(j, err)
	j.write("dumps/"+name+state.Suffix, string(data))
}

func TestAnUnchangedNightRefreshesOnlyCheckedAt(t *testing.T) {
	j := newNightlyJob(t)
	j.commit("org/a", 3)
	j.tandem(0, dumpEveryClone)
	for day, inputs := range []string{"dumps", "org/a=dumps/org/a.log.zst"} {
		j.run(0, inputs)
		want := j.manifest("org/a")
		j.same([]any{want.Ref, want.LastCommit, want.Shallow, want.CheckedAt.IsZero()}, []any{"main", "2024-01-01", false, false})
		// An old generated_at shows any rebuild, however fast the test is.
		name := "out/" + manifest.Path(manifest.Key("org/a"))
		j.write(name, strings.Replace(testkit.Tree(t, ".")[name], want.GeneratedAt.Format(time.RFC3339), "2020-01-01T00:00:00Z", 1))
		want.GeneratedAt = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
		want.CheckedAt = time.Date(2040, 1, 1+day, 0, 0, 0, 0, time.UTC)
		j.checkedAt("org/a", want.CheckedAt)
		j.run(0, "--json "+inputs).has(`"unchanged"`)
		j.same(j.manifest("org/a"), want)
	}
}

func TestABrokenCloneFailsItsManifest(t *testing.T) {
	j := newNightlyJob(t)
	for _, name := range []string{"a", "b", "gone"} {
		j.commit(name, 3)
	}
	j.tandem(0, dumpEveryClone)
	j.run(0, "--period all,30d --today 2030-01-01 dumps")
	good := j.manifest("a")
	pairs := j.data()["pairs/a.parquet"]

	j.remove("clones/gone", "clones/a/objects")
	j.commit("never", 3)
	j.remove("clones/never/objects")
	for _, name := range []string{"a", "never"} {
		testkit.Must(t, os.Mkdir("clones/"+name+"/objects", 0o777))
	}
	j.tandem(1, dumpEveryClone)
	j.remove("dumps/gone"+state.LogSuffix, "dumps/gone"+state.Suffix)
	j.run(1, "--prune --period all,30d --today 2030-01-02 dumps").has("tandem: a: ", "tandem: never: ", "gone: pruned")

	failed := j.manifest("a")
	for _, m := range []*manifest.Manifest{failed, j.manifest("never")} {
		if m.Status != manifest.Failed || !strings.Contains(m.Error, "git") || m.CheckedAt.IsZero() {
			t.Errorf("the manifest hides the failure: %+v", m)
		}
	}
	j.same([]any{failed.AsOf, failed.GeneratedAt, failed.Outputs, j.data()["pairs/a.parquet"]}, []any{good.AsOf, good.GeneratedAt, good.Outputs, pairs})
	j.same(j.manifest("b").AsOf, "2030-01-02")

	j.run(1, "--combine all --changeset author-day dumps").has("tandem: all: a: ")
	var failures int
	for part := range 3 {
		var output bytes.Buffer
		tandem(t.Context(), strings.Fields(fmt.Sprintf("run --json --out parts --part %d/3 dumps", part+1)), streams{out: &output, err: io.Discard})
		failures += strings.Count(output.String(), `"failed"`)
	}
	j.same(failures, 2)

	j.remove("clones/a", "clones/never")
	j.commit("a", 4)
	j.commit("never", 4)
	j.tandem(0, dumpEveryClone)
	j.run(0, "dumps")
	j.same([]any{j.manifest("a").Error, j.manifest("never").Commits}, []any{"", 4})
}

func TestOnlyTandemsOwnDumpMayShrink(t *testing.T) {
	j := newNightlyJob(t)
	j.commit("a", 60)
	j.tandem(0, dumpEveryClone)
	j.run(0, "--files dumps dumps")
	j.remove("clones/a")
	j.commit("a", 30)
	j.tandem(0, dumpEveryClone)
	j.run(0, "--files dumps dumps")

	// The state beside this file describes another.
	j.write("dumps/a"+state.LogSuffix, commitsLog(3))
	j.keeps("dumps").has("3 commits, where the last run had 30")
	j.run(0, "--force dumps")
	j.same([]any{j.manifest("a").Ref, j.manifest("a").CheckedAt}, []any{"", time.Time{}})
}

func TestCloneStatesOnS3(t *testing.T) {
	server := testkit.StartS3(t)
	bucket := server.Use(t)
	j := newNightlyJob(t)
	j.commit("a", 3)
	j.commit("b", 3)
	j.tandem(0, dumpEveryClone)
	night := func(code int) printed {
		server.Put(t, bucket+"/dumps", testkit.Tree(t, "dumps"))
		return j.tandem(code, "run --json --out "+bucket+"/out "+bucket+"/dumps/a.log.zst b="+bucket+"/dumps/b.log.zst")
	}
	night(0)
	j.checkedAt("a", time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC))
	j.write("dumps/b"+state.Suffix, `{"format_version":1,"repo":"b","status":"failed","error":"git fetch: no route"}`)
	night(1).has(`"a","state":"unchanged"`)
	stored := server.Tree(t, bucket+"/out")
	printed{t, stored["manifest/a.json"] + stored["manifest/b.json"]}.has(`"checked_at":"2040-01-01`, `"status":"failed","error":"git fetch: no route"`)
}

func TestPruneOfClonesNeedsEveryFolder(t *testing.T) {
	j := newNightlyJob(t)
	j.commit("a", 3)
	j.commit("b", 3)
	j.run(0, "--clones clones/a clones/b")
	j.remove("clones/b")
	j.keeps("--prune --clones clones/a clones/unmounted").has("unmounted", "nothing was done")
	j.run(0, "--prune --clones clones").has("b: pruned")
}

func TestAFailedCloneWithoutOutputsGetsThoseOfItsLastDump(t *testing.T) {
	j := newNightlyJob(t)
	j.commit("a", 3)
	j.tandem(0, dumpEveryClone)
	j.tandem(1, dumpEveryClone+" --ref missing")
	for range 2 {
		j.run(1, "dumps").has("tandem: a: ", "missing")
		m := j.manifest("a")
		j.same([]any{m.Status, m.Commits, m.Ref, m.Has(manifest.PairsTable)}, []any{manifest.Failed, 3, "main", true})
	}
	j.tandem(1, "run dumps").has("a.go\tb.go\t3", "missing")
}

// A file that the layout does not account for would never be removed.
func TestTheLayoutAccountsForEveryOutput(t *testing.T) {
	j := newNightlyJob(t, "org/a")
	j.write("CODEOWNERS", "* @team\n")
	for _, preset := range []string{"", "sokrates", "code-maat", "review"} {
		periods := "7d,all,year,quarter,month"
		if preset == "sokrates" {
			periods = "7d,all,30d"
		}
		j.run(0, "--today 2024-01-02 --owners CODEOWNERS --format parquet,tsv,arrow --preset="+preset+" --period "+periods+" dumps")
		want := []string{manifest.Path(manifest.Key("org/a"))}
		for _, output := range j.manifest("org/a").Outputs {
			if _, ok := manifest.Owner(output.Path); !ok {
				t.Errorf("%s has no owner", output.Path)
			}
			want = append(want, output.Path)
		}
		j.same(slices.Sorted(maps.Keys(testkit.Tree(t, "out"))), slices.Sorted(slices.Values(want)))
	}
}

func TestAShallowCloneSaysSoInItsManifest(t *testing.T) {
	j := newNightlyJob(t)
	j.commit("whole", 5)
	origin, err := filepath.Abs("clones/whole")
	testkit.Must(t, err)
	testkit.Output(t, exec.Command("git", "clone", "--quiet", "--bare", "--depth=3", "file://"+origin, "clones/shallow"))
	j.tandem(0, dumpEveryClone)
	j.run(0, "dumps")
	j.run(0, "--combine both --changeset author-day dumps")
	j.same([]bool{j.manifest("whole").Shallow, j.manifest("shallow").Shallow, j.manifest("both").Shallow}, []bool{false, true, true})
	j.same([]string{j.manifest("both").Ref, j.manifest("both").LastCommit}, []string{"", "2024-01-01"})
}
