package pipeline_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tandem/formats/arrow"
	"tandem/pipeline"
	"tandem/scripts/testkit"
)

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func refused(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func newRepo(t *testing.T) *testkit.Repo { return testkit.NewRepo(t, t.TempDir()) }

func recommended(r *testkit.Repo, more ...string) string {
	return r.Git(append([]string{"log", "--name-status", "--parents"}, more...)...)
}

func TestRenamedPairCountsOnce(t *testing.T) {
	r := newRepo(t)
	r.Commit("one", "a", "b")
	r.Commit("two", "a", "b")
	r.Move("a", "x")
	r.Move("b", "y")
	r.Commit("move")
	r.Commit("three", "x", "y")
	for _, dump := range []string{recommended(r), r.Git("log", "--name-status"), r.Git("log", "--numstat", "--reverse")} {
		equal(t, brief(t, dump, nil), "x y 4 4 4")
	}
	equal(t, brief(t, recommended(r), func(o *pipeline.Options) { o.NoFollow = true }), "a b 2 2 2; x y 2 2 2")
	equal(t, brief(t, recommended(r), func(o *pipeline.Options) { o.AsOf = "2024-01-02" }), "a b 2 2 2")
	equal(t, brief(t, recommended(r), func(o *pipeline.Options) {
		o.AsOf = "2024-01-02"
		o.Files = testkit.WriteFile(t, filepath.Join(t.TempDir(), "files"), "x\ny\n")
	}), "x y 2 2 2")
}

func TestMergedChangeCountsOnce(t *testing.T) {
	r := newRepo(t)
	r.Commit("start", "c")
	r.Git("checkout", "-qb", "side")
	r.Commit("work", "a", "b")
	r.Git("checkout", "-q", "main")
	r.Merge("side")
	listed := r.Git("log", "--name-only", "-m")
	equal(t, brief(t, listed, nil), "a b 1 1 1")
	equal(t, brief(t, listed, func(o *pipeline.Options) { o.Merges = "all" }), "a b 2 2 2")
	mainline := r.Git("log", "--name-only", "--first-parent")
	equal(t, brief(t, mainline, nil), "a b 1 1 1")
	equal(t, brief(t, mainline, func(o *pipeline.Options) { o.Merges = "none" }), "")
}

func TestSecondRootTakesNothingFromTheMainline(t *testing.T) {
	r := newRepo(t)
	r.Commit("start", "Makefile", "main.c")
	r.Commit("more", "Makefile", "main.c")
	r.Git("checkout", "-q", "--orphan", "lib")
	r.Git("rm", "-qrf", ".")
	r.Commit("a library", "Makefile", "lib/lib.c")
	r.Move("Makefile", "lib/Makefile")
	r.Commit("move")
	r.Git("checkout", "-q", "main")
	r.Merge("lib")
	r.Commit("again", "Makefile", "main.c")
	equal(t, brief(t, recommended(r), nil), "Makefile main.c 3 3 3; lib/Makefile lib/lib.c 1 2 1")

	// Without parents the rename cannot be placed, so it is not followed.
	opts := pipeline.Defaults()
	opts.Stdin = strings.NewReader(r.Git("log", "--name-status"))
	results, err := pipeline.Run(t.Context(), []string{"-"}, opts)
	must(t, err)
	equal(t, fmt.Sprint(results[0].Manifest.Renames), "{0 1}")
}

func TestSideBranchFollowsARename(t *testing.T) {
	r := newRepo(t)
	r.Commit("start", "a", "b")
	r.Git("branch", "side")
	r.Move("a", "x")
	r.Commit("move")
	r.Git("checkout", "-q", "side")
	r.Commit("edit", "a", "b")
	r.Git("checkout", "-q", "main")
	r.Merge("side")
	r.Commit("a new file with the old name", "a", "b")
	const want = "b x 2 3 3; a b 1 1 3"
	equal(t, brief(t, recommended(r), nil), want)
	equal(t, brief(t, r.Git("log", "--numstat", "--parents"), nil), want)
	// The same, where the dump starts after the file was added.
	equal(t, brief(t, recommended(r, "--since=2024-01-02T00:00:00Z"), nil), "a b 1 1 2; b x 1 2 2")
}

func TestParentsInACycleLoseNoCommit(t *testing.T) {
	const dump = "aaaaaaa bbbbbbb\nM\tx\nM\tz\n\nbbbbbbb ccccccc aaaaaaa\n\nccccccc bbbbbbb\nR100\tw\tx\nM\tz\n"
	equal(t, brief(t, dump, func(o *pipeline.Options) { o.Pretty = "%h %p" }), "x z 2 2 2")
}

func TestShallowEdgeIsLeftOut(t *testing.T) {
	r := newRepo(t)
	r.Commit("start", "a", "b", "c")
	r.Commit("edge", "d")
	r.Commit("last", "a", "b")
	clone := filepath.Join(t.TempDir(), "clone")
	r.Git("clone", "-q", "--depth=2", "file://"+r.Dir, clone)
	for _, style := range []string{"--pretty=medium", "--oneline"} {
		equal(t, brief(t, r.Git("-C", clone, "log", "--name-only", "--decorate", style), nil), "a b 1 1 1")
	}
}

// logOf makes a dump of commits written as "day author message file...", newest first.
func logOf(commits ...string) string {
	var b strings.Builder
	for i, c := range commits {
		words := strings.Split(c, " ")
		fmt.Fprintf(&b, "commit %040x\nAuthor: %s <%[2]s@example.com>\nDate:   %s\n\n    %s\n\n%s\n\n",
			i+1, words[1], words[0], words[2], strings.Join(words[3:], "\n"))
	}
	return b.String()
}

func TestPathsStayApart(t *testing.T) {
	equal(t, brief(t, logOf("2024-01-01 a m Makefile makefile"), nil), "Makefile makefile 1 1 1")
	equal(t, brief(t, logOf(`2024-01-01 a m "a\376" "a\377"`, "2024-01-01 a m a\xfe a\xff"), nil), `"a\376" "a\377" 2 2 2`)
	equal(t, brief(t, logOf(`2024-01-01 a m "\"a\\377\"" "a\377"`), nil), `"\"a\\377\"" "a\377" 1 1 1`)
}

func TestAwkwardText(t *testing.T) {
	dump := strings.Replace(logOf("2024-01-01 a one\rtwo NAME z"), "NAME", "commit log.md", 1)
	equal(t, brief(t, dump, nil), "commit log.md z 1 1 1")
	equal(t, brief(t, logOf("2024-01-01 a m +a -b"), nil), "./+a ./-b 1 1 1")
}

func runIn(t *testing.T, dumps map[string]string, set func(*pipeline.Options)) (out string) {
	t.Helper()
	dir := t.TempDir()
	for name, dump := range dumps {
		testkit.WriteFile(t, filepath.Join(dir, "in", name+".log"), dump)
	}
	opts := pipeline.Defaults()
	opts.Out = filepath.Join(dir, "out")
	set(&opts)
	_, err := pipeline.Run(t.Context(), []string{filepath.Join(dir, "in")}, opts)
	must(t, err)
	return opts.Out
}

func TestMeasures(t *testing.T) {
	dump := logOf("2024-01-04 x m a b", "2024-01-03 x m a b", "2024-01-02 x m a", "2024-01-01 x m a")
	p := readTables(t, runIn(t, map[string]string{"r": dump}, func(o *pipeline.Options) { o.Measures = true }), "r").Pairs[0]
	equal(t, fmt.Sprintf("%.1f %.1f %.1f %.1f %.1f %.1f", p.Confidence12, p.Confidence21, p.Degree, p.Jaccard, p.Lift, p.P), "0.5 1.0 66.7 0.5 1.0 1.0")
}

func TestPeriods(t *testing.T) {
	dump := logOf("2024-02-01 x m a b", "2024-01-02 x m a b", "2024-01-01 x m a b")
	out := runIn(t, map[string]string{"r": dump}, func(o *pipeline.Options) {
		o.Period = []string{"month", "30d"}
		o.AsOf = "2024-02-01"
	})
	var got []string
	for _, p := range readTables(t, out, "r").Pairs {
		got = append(got, fmt.Sprint(p.Period, ":", p.Same))
	}
	equal(t, strings.Join(got, " "), "2024-01:2 2024-02:1 30d:2")

	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	dump = logOf(day(3)+" x m a b", day(-1)+" x m a b", day(-40)+" x m a b")
	equal(t, brief(t, dump, func(o *pipeline.Options) { o.Period = []string{"30d", "all"} }), "a b 1 1 1")
	equal(t, brief(t, dump, func(o *pipeline.Options) { o.Period = []string{"all", "30d"} }), "a b 3 3 3")
}

func TestCombine(t *testing.T) {
	dumps := map[string]string{"back": logOf("2024-01-01 x T-1 api db"), "front": logOf("2024-01-02 x T-1 client")}
	out := runIn(t, dumps, func(o *pipeline.Options) {
		o.Combine = "both"
		o.Ticket = `T-\d+`
	})
	equal(t, testkit.Tree(t, out)["tsv/both/pairs.tsv"],
		"file 1\tfile 2\t# same commits\t# commits file 1\t# commits file 2\nback/api\tfront/client\t1\t1\t1\nback/db\tfront/client\t1\t1\t1\n")
	out = runIn(t, dumps, func(o *pipeline.Options) {
		o.Combine = "both"
		o.Changeset = "author-day"
	})
	equal(t, len(readTables(t, out, "both").Pairs), 0)
}

func TestFlagsNameTheFieldTheyLack(t *testing.T) {
	const dump = "1234567 Subject\na\nb\n"
	for want, set := range map[string]func(*pipeline.Options){
		"--since needs each commit's date":                    func(o *pipeline.Options) { o.Since = "2024-01-01" },
		"--period 30d needs each commit's date":               func(o *pipeline.Options) { o.Period = []string{"30d"} },
		"--date committer needs each commit's committer date": func(o *pipeline.Options) { o.Date = "committer" },
		"--no-bots needs each commit's author":                func(o *pipeline.Options) { o.NoBots = true },
		"author-day needs each commit's author e-mail":        func(o *pipeline.Options) { o.Changeset = "author-day" },
		"--merges none needs each commit's parents":           func(o *pipeline.Options) { o.Merges = "none" },
	} {
		opts := pipeline.Defaults()
		set(&opts)
		_, err := printed(dump, opts)
		refused(t, err, want)
	}
}

func TestMaxPairsNamesTheLargestCommit(t *testing.T) {
	opts := pipeline.Defaults()
	opts.MaxPairs = 6
	dump := logOf("2024-01-02 x m a b", "2024-01-01 x m a b c d")
	_, err := printed(dump, opts)
	refused(t, err, "7 pairs", "--max-pairs", fmt.Sprintf("%040x, has 4 files", 2))
	equal(t, brief(t, dump, func(o *pipeline.Options) {
		o.MaxPairs = 7
		o.Top = 1
	}), "a b 2 2 2")
}

func TestFilesListAsPeopleSaveIt(t *testing.T) {
	dump := logOf("2024-01-01 x m caf\u00e9.md gone src/a.go")
	with := func(list string) func(*pipeline.Options) {
		return func(o *pipeline.Options) { o.Files = testkit.WriteFile(t, filepath.Join(t.TempDir(), "files"), list) }
	}
	for _, list := range []string{
		"caf\u00e9.md\nsrc/a.go\n", "\ufeff./caf\u00e9.md\r\n\r\n./src/a.go", "\"caf\\303\\251.md\"\nsrc/a.go\n", "cafe\u0301.md \n.\\src\\a.go\n",
	} {
		equal(t, brief(t, dump, with(list)), "caf\u00e9.md src/a.go 1 1 1")
	}
	for list, want := range map[string]string{"": "names no file of the history", "caf\xe9.md\nsrc/a.go\n": "save the list as UTF-8"} {
		opts := pipeline.Defaults()
		with(list)(&opts)
		_, err := printed(dump, opts)
		refused(t, err, want)
	}
}

func TestDumpsJoinWhateverTheirAbbreviations(t *testing.T) {
	r := newRepo(t)
	for range 3 {
		r.Commit("work", "a", "b")
	}
	dir := t.TempDir()
	var text strings.Builder
	opts := pipeline.Defaults()
	opts.Text = &text
	results, err := pipeline.Run(t.Context(), []string{
		"r=" + testkit.WriteFile(t, filepath.Join(dir, "old"), r.Git("log", "--name-only", "--abbrev-commit", "HEAD~")),
		"r=" + testkit.WriteFile(t, filepath.Join(dir, "new"), r.Git("log", "--name-status", "-2")),
	}, opts)
	must(t, err)
	equal(t, fmt.Sprint(parseTSV(t, strings.NewReader(text.String()))), "[[a b 3 3 3]]")
	equal(t, results[0].Manifest.Head+"\n", r.Git("rev-parse", "HEAD"))
}

func TestLongRankingsAgreeWithTheTable(t *testing.T) {
	for _, top := range []int{0, 5000} {
		m := &model{Options: pipeline.Defaults()}
		m.Top = top
		out := runIn(t, map[string]string{"r": sweeping(3, 400)}, func(o *pipeline.Options) {
			o.MaxFiles = 0
			o.Top = top
		})
		want := m.ranked(readTables(t, out, "r").Pairs, "all")
		got := parseTSV(t, strings.NewReader(testkit.Tree(t, out)["tsv/r/pairs.tsv"]))
		equal(t, len(got) >= 5000 && slices.EqualFunc(got, want, slices.Equal), true)
	}
}

func TestAPanicFailsOnlyItsRepository(t *testing.T) {
	dir := t.TempDir()
	opts := pipeline.Defaults()
	opts.Out = filepath.Join(dir, "out")
	opts.MaxFiles = 0
	opts.Records = func(record arrow.Record) error {
		if record.Column(0).ValueStr(0) == "bad" {
			panic("a fault")
		}
		return nil
	}
	bad := testkit.WriteFile(t, filepath.Join(dir, "bad.log"), sweeping(3, 600))
	good := testkit.WriteFile(t, filepath.Join(dir, "good.log"), sweeping(1, 5))
	results, err := pipeline.Run(t.Context(), []string{bad, good}, opts)
	refused(t, err, "bad: internal error in", "TestAPanicFailsOnlyItsRepository", "a fault")
	equal(t, fmt.Sprintf("%s %s %s", results[0].State, results[0].Manifest.Status, results[1].State), "failed failed changed")
}

// Sokrates comes upon z's pairs commit by commit, and so upon its pair with b,
// which appears after a, before its pair with a.
func TestSokratesBreaksTiesByTheFirstSharedCommit(t *testing.T) {
	opts, err := pipeline.Preset("sokrates")
	must(t, err)
	opts.AsOf = "2024-02-01"
	text, err := printed(logOf("2024-01-04 x m a", "2024-01-03 x m b", "2024-01-02 x m b z", "2024-01-01 x m a z"), opts)
	must(t, err)
	equal(t, fmt.Sprint(parseTSV(t, strings.NewReader(text))), "[[z b 1 2 2] [z a 1 2 2]]")
}

func TestDaysAreTheCommittersButAnAuthorsDayIsTheirOwn(t *testing.T) {
	commit := func(id int, authored, files string) string {
		return fmt.Sprintf("commit %040x\nAuthor: A <a@example.com>\nAuthorDate: %s\nCommit: C <c>\nCommitDate: 2024-06-01 12:00:00 +0000\n\n    m\n\n%s\n\n",
			id, authored, files)
	}
	// In UTC, this afternoon in California is two days.
	dump := commit(2, "2024-01-01 18:00:00 -0800", "a\nb") + commit(1, "2024-01-01 13:00:00 -0800", "c")
	equal(t, brief(t, dump, func(o *pipeline.Options) { o.Since = "2024-05-25" }), "a b 1 1 1")
	equal(t, brief(t, dump, func(o *pipeline.Options) {
		o.Since = "2024-05-25"
		o.Date = "author"
	}), "")
	equal(t, brief(t, dump, func(o *pipeline.Options) { o.Changeset = "author-day" }), "a b 1 1 1; a c 1 1 1; b c 1 1 1")
}
