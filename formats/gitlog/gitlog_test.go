package gitlog

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tandem/scripts/testkit"
)

const (
	someID   = "abcdef7890123456789012345678901234567890"
	fields   = "commit " + someID + "\nAuthor: A <a>\nDate:   2024-01-01\n"
	gitStart = fields + "\n    Message\n\n"
)

// readInBlocks reads a dump in blocks of a size.
func readInBlocks(dump, format string, opts Options, size int) (*Log, Fields, error) {
	pretty, err := ParsePretty(format)
	if err != nil {
		return nil, 0, err
	}
	splitter := NewSplitter(strings.NewReader(dump), size, pretty)
	log := new(Log)
	block := new(Block)
	for err == nil {
		err = splitter.Next(block)
		if err == nil {
			err = log.Parse(block, opts)
		}
		if err == nil {
			err = log.Append(block)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	shown, err := log.Finish()
	return log, shown, err
}

func mustRead(t *testing.T, dump, format string, opts Options) *Log {
	t.Helper()
	log, _, err := readInBlocks(dump, format, opts, 1000)
	testkit.Must(t, err)
	return log
}

// describeListings returns each commit's paths, with "old -> new" for a rename.
func describeListings(t *testing.T, log *Log) string {
	lists := make([][]string, len(log.Commits))
	size := 0
	for i := range lists {
		old := ""
		for _, change := range log.Changes(&log.Commits[i]) {
			size++
			path := log.Paths.At(change.Path())
			if change.Kind() == RenamedFrom {
				old = path + " -> "
				continue
			}
			lists[i] = append(lists[i], old+path)
			old = ""
		}
	}
	if size != log.Size() {
		t.Errorf("the log has %d changes, and its size is %d", size, log.Size())
	}
	return fmt.Sprintf("%q", lists)
}

// listings describes a dump or its error, which must be the same in blocks of any size.
func listings(t *testing.T, dump, format string) string {
	t.Helper()
	var results []string
	for _, size := range []int{1 << 20, 1, 100} {
		log, _, err := readInBlocks(dump, format, Options{}, size)
		if err != nil {
			results = append(results, err.Error())
		} else {
			results = append(results, describeListings(t, log))
		}
	}
	if len(slices.Compact(results)) > 1 {
		t.Errorf("the size of blocks changes the result: %q", results)
	}
	return results[0]
}

func TestEdges(t *testing.T) {
	for _, test := range []struct{ name, dump, format, want string }{
		{"empty", "\n", "", "[]"},
		{"indented path", gitStart + "    a\nb\n", "", `[["    a" "b"]]`},
		{"spaces on an empty line", gitStart + "a\n \t\n" + gitStart + "b\n  ", "", `[["a"] ["b"]]`},
		{"padded lines", strings.ReplaceAll(gitStart+"a\n\"b\"\n\n", "\n", "  \n"), "", `[["a" "b"]]`},
		{"padded lines under a one-line header", "'abcdef1|A' \n1\t0\ta \n \n'abcdef2|B'  \n1\t0\tb \n", "", `[["a"] ["b"]]`},
		{"an empty subject", "abcdef1 \na \nb\n", "", `[["a " "b"]]`},
		{"old Mac line ends under a one-line header", "abcdef1 One\ra\r", "", "bare carriage return"},
		{"trimmed message", gitStart + "    More\n\nb\n", "", `[["b"]]`},
		{"joined after a message", fields + "\n    Message\n" + gitStart + "a\n", "", `[[] ["a"]]`},
		{"joined after a date", fields + gitStart + "a\n", "", `[[] ["a"]]`},
		{"path like a header, then a header", gitStart + "commit " + someID + "\n" + gitStart + "a\n", "", `[["commit ` + someID + `"] ["a"]]`},
		{"path like a status with -z", gitStart + "DATA\x00\x00" + gitStart + "a\x00", "", `[["DATA"] ["a"]]`},
		{"path like a header with -z", gitStart + "commit " + someID + "\x00\x00" + gitStart + "a\x00", "", `[["commit ` + someID + `"] ["a"]]`},
		{"longer abbreviation", "abcdef1 One\na\nabcdef12 Two\nb\n", "", `[["a"] ["b"]]`},
		{"padded with zeros", gitStart + "a\n\n" + gitStart + "b\n\x00\x00\x00", "", "line 16"},
		{"cut in the commit line", gitStart + "a\n\n" + gitStart + "commit abc", "", "middle of a commit's header"},
		{"cut before the date", gitStart + "a\n\ncommit " + someID + "\nAuthor: A <a>\n", "", "middle of a commit's header"},
		{"cut in the message", gitStart + "a\n\n" + fields + "\n    Mess", "", "middle of a commit's header"},
		{"message broken at a carriage return", fields + "\n    One\ntwo\n\na\n", "", `line 6: "two"`},
		{"patches", gitStart + "diff --git a/a b/a\n", "", "holds patches"},
		{"a status among names", gitStart + "a\n\n" + gitStart + "M\ta\n", "", `line 15: "M\ta"`},
		{"a name among statuses", gitStart + "M\ta\nb\n", "", `line 8: "b"`},
		{"old Mac line ends", strings.ReplaceAll(gitStart+"a\n", "\n", "\r"), "", "bare carriage return"},
		{"subjects", "One\na\n\nTwo\nb\n", "format:%s", "cannot be told from paths"},
		{"subjects over statuses", "One\nM\ta\n\nTwo\nM\tb\n", "format:%s", `[["a"] ["b"]]`},
		{"relative dates", "#2 days ago\n\na\n", "#%ad", `[["a"]]`},
		{"several lines", "", "%H%n%B", "several lines"},
		{"stray text that is also a quoted path", gitStart + "\"a\\tb\"\n\n" + gitStart + "c\n\n" + gitStart + "a\tb\n", "", `line 23: "a\tb"`},
		{"quotes around Code Maat's header", "'--abcdef1--2024-01-01--A'\n1\t0\ta\n\n'--abcdef2--2024-01-01--O'Neil'\n1\t0\tb\n", "", `[["a"] ["b"]]`},
		{"quotes around an id", "\"abcdef1|A\"\n\na\n\"b\"\n\"abcdef2|B\"\n\nb\n", "", `[["a" "b"] ["b"]]`},
		{"quotes around a given format", "'@A'\na\n\n'@B'\nb\n", "format:@%an", `[["a"] ["b"]]`},
		{"quotes in a given format", "'@A'\na\n\n'@B'\nb\n", "format:'@%an'", `[["a"] ["b"]]`},
		{"another format", "x\n", "%H", "does not match the --pretty format"},
	} {
		if got := listings(t, test.dump, test.format); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestLogsOfOtherToolsAreNamed(t *testing.T) {
	dashes := strings.Repeat("-", 72) + "\r\n"
	for dump, tool := range map[string]string{
		"rev: 1 author: ona date: 2024-03-02 files:\nrope.py\n":                 "Mercurial",
		"changeset:   4:0123456789ab\ntag:         tip\n":                       "Mercurial",
		"<?xml version=\"1.0\"?>\n<log>\n<logentry revision=\"4\" node=\"01\">": "Mercurial",
		"<?xml version=\"1.0\"?>\n<log>\n<logentry\n   revision='4'>\n":         "Subversion",
		dashes + "r12 | ona | 2024-03-02 | 1 line\r\n":                          "Subversion",
		"Change 1108116 by ona@desk on 2024/03/02 14:40:17\n":                   "Perforce",
		"Change 12 on 2024/03/02 by ona@desk 'Fix'\n":                           "Perforce",
		"1275543595|ona|A|/src/main.cpp\n1275543700|ona|M|/src/main.cpp\n":      "Gource",
		"user:Ona Test\n1275543595\n:100644 100644 abcdef1 abcdef2 M\ta\n":      "Gource",
		dashes + "Changeset: 5\r\nUser: Ona\r\n":                                "Team Foundation",
		dashes + "revno: 3\n":                                                   "Bazaar",
		"\nRCS file: /cvs/a.c,v\n":                                              "CVS",
	} {
		for _, format := range []string{"", "#%H"} {
			got := listings(t, dump, format)
			if !strings.Contains(got, "this is a log of "+tool) || strings.Contains(got, "with --pretty") {
				t.Errorf("%q: got %s, want %s", dump, got, tool)
			}
		}
	}
}

func TestHeadersFromGit(t *testing.T) {
	repo := testkit.NewRepo(t, t.TempDir())
	repo.Commit("Start\n\ngit-subtree-dir: squashed/", "a")
	repo.Git("checkout", "-q", "-b", "x(HEAD)")
	repo.Commit("A subject\nof two lines\n\nRevert this.\n\ngit-subtree-dir: ordinary", "b")
	repo.Git("checkout", "-q", "main")
	repo.Git("merge", "-q", "--no-ff", "-m", "Import\n\ngit-subtree-dir: first\ngit-subtree-dir: lib/x y", "x(HEAD)")
	repo.Git("update-ref", "refs/remotes/origin/HEAD", "HEAD~")

	const want = `"Import" "lib/x y" head; "A subject of two lines" "" matched; "Start" "squashed"`
	opts := Options{Subjects: true, Message: regexp.MustCompile(`(?m)^Revert`)}
	for _, flags := range []string{"--parents", "--pretty=raw", "--parents --color --decorate=full", "--parents -z", "--parents --reverse"} {
		dump := repo.Git(append(strings.Fields("log --name-status --topo-order --decorate"), strings.Fields(flags)...)...)
		log := mustRead(t, dump, "", opts)
		var commits []string
		for _, c := range log.Commits {
			text := fmt.Sprintf("%q %q", log.Subjects.At(log.Details(&c).Subject), log.Subtrees.At(log.Details(&c).Subtree))
			text += map[bool]string{true: " head"}[c.Head] + map[bool]string{true: " matched"}[c.Matched]
			commits = append(commits, text)
		}
		if strings.Contains(flags, "reverse") {
			slices.Reverse(commits)
		}
		if got := strings.Join(commits, "; "); got != want {
			t.Errorf("%s: got %s, want %s", flags, got, want)
		}
	}

	repo.Git("checkout", "-q", "--detach", "main^2")
	for _, format := range []string{"medium", "oneline", "%H%d %s", "%H|%D|%s"} {
		log := mustRead(t, repo.Git("log", "--name-only", "--decorate", "--topo-order", "--pretty="+format, "main"), format, opts)
		c := log.Commits
		if c[0].Head || !c[1].Head || c[2].Head || log.Subjects.At(log.Details(&c[1]).Subject) != "A subject of two lines" {
			t.Errorf("%s: got %+v and %q", format, c, log.Subjects.At(log.Details(&c[1]).Subject))
		}
	}
}

func TestChoiceOfDate(t *testing.T) {
	const (
		written = "2024-03-01T23:30:00-08:00"
		landed  = "2024-03-09T10:00:00Z"
		start   = "commit " + someID + "\nAuthor: A <a>\n"
		both    = start + "AuthorDate: " + written + "\nCommitDate: " + landed + "\n\n    Message\n\na\n"
		one     = start + "Date: " + written + "\n\n    Message\n\na\n"
		line    = someID + " " + landed + " " + written + "\n\na\n"
	)
	for _, test := range []struct {
		dump, format string
		date         Date
		want         string
	}{
		{both, "", LandedDate, landed}, {both, "", AuthorDate, written}, {both, "", CommitterDate, landed},
		{one, "", LandedDate, written}, {one, "", AuthorDate, written}, {one, "", CommitterDate, ""},
		{line, "%H %cI %aI", LandedDate, landed}, {line, "%H %cI %aI", AuthorDate, written},
	} {
		log, shown, err := readInBlocks(test.dump, test.format, Options{Date: test.date, Authors: true}, 1000)
		testkit.Must(t, err)
		c := log.Commits[0]
		want, err := time.Parse(time.RFC3339, test.want)
		if shown.Has(HasDate) != (err == nil) || err == nil && c.Time != want.Unix() {
			t.Errorf("%+v: got %v with the fields %b", test, time.Unix(c.Time, 0), shown)
		}
		if day := time.Unix(int64(log.Details(&c).AuthorDay)*secondsPerDay, 0).UTC().Day(); day != 1 {
			t.Errorf("%+v: the author's day is %d", test, day)
		}
	}
}

func TestKinds(t *testing.T) {
	for listing, want := range map[string][]Kind{
		"M\ta\nA\tb\nD\tc\nT\td\nC75\ta\te\nR099\tf\tg\nR100\th\ti\nMM\tj\nRR\tk\n": {
			Modified, Added, Deleted, TypeChanged, Copied, RenamedFrom, RenamedTo, RenamedFrom, MovedTo, Modified, Modified,
		},
		"1\t0\ta\n1\t10\tb\n-\t-\tc\n": {Touched, Edited, Touched},
	} {
		log := mustRead(t, gitStart+listing, "", Options{})
		var got []Kind
		for _, change := range log.Changes(&log.Commits[0]) {
			got = append(got, change.Kind())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", listing, got, want)
		}
	}
	letters := []byte{Touched.Letter(), Edited.Letter(), MovedTo.Letter(), Copied.Letter(), TypeChanged.Letter(), Deleted.Letter()}
	if string(letters) != "\x00\x00RCTD" {
		t.Errorf("the letters are %q", letters)
	}
}

// A listing that is cut must be over the limit, or its commit would be counted without some of its files.
func TestOnlyListingsOfTooManyFilesAreCut(t *testing.T) {
	for _, test := range []struct{ name, listing, want string }{
		{"too many", "d/a d/b d/c d/d", `[["d/a" "d/b" "d/c"]]`},
		{"a path that repeats", "d/a d/a d/a d/b", `[["d/a" "d/a" "d/a" "d/b"]]`},
		{"a path that repeats later", "d/a d/b d/a d/c", `[["d/a" "d/b" "d/a" "d/c"]]`},
		{"folders", "d d/e d/e/a d/e/b", `[["d/e/a" "d/e/b"]]`},
	} {
		log := mustRead(t, gitStart+strings.ReplaceAll(test.listing, " ", "\n"), "", Options{MostPaths: 2})
		if got := describeListings(t, log); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestCountsThatWouldOverflowAreRefused(t *testing.T) {
	defer func(numbers, paths int) {
		mostNumbers = numbers
		mostPaths = paths
	}(mostNumbers, mostPaths)
	mostNumbers = 5
	mostPaths = 3
	for dump, want := range map[string]string{
		strings.Repeat(gitStart, 5) + "a\n":                                              "5 commits",
		strings.Repeat(gitStart+"a\n", 3) + gitStart + "a\nb\nb\n":                       "5 changes to files",
		gitStart + "a\nb\nc\nd\n":                                                        "3 different paths",
		gitStart + "0\t0\ta => b\n0\t0\tc => d\n":                                        "3 different paths",
		strings.Replace(gitStart, someID, someID+" 1111 2222 3333 4444 5555", 1) + "a\n": "5 commit ids",
	} {
		_, _, err := readInBlocks(dump, "", Options{}, 1)
		if err == nil || !strings.Contains(err.Error(), "over the limit of "+want) {
			t.Errorf("%q: got %v, want %s", dump, err, want)
		}
	}
}
