package testkit

import (
	"bufio"
	"crypto/sha1"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Synthetic is a made-up history in the manner of the Linux kernel's:
// subsystems on branches of their own, merges both ways, busy and quiet files,
// and renames.
type Synthetic struct {
	Commits, Files int
	Seed           uint64
	// NameOnly is for a dump as plain git log --name-only prints it.
	NameOnly bool
}

func (h Synthetic) invent() *synthesis {
	s := &synthesis{dice: rand.New(rand.NewPCG(h.Seed, 0)), subsystems: make([]subsystem, max(2, h.Files/500))}
	s.add(nil, []entry{{status: "A", path: "Makefile"}})
	for len(s.commits) < h.Commits {
		s.step(h.Files * (len(s.commits) + h.Commits/10) / (h.Commits + h.Commits/10))
	}
	for i := range s.subsystems {
		s.merge(&s.mainline, s.subsystems[i].tip)
	}
	return s
}

// A synthesis is a [Synthetic] history as it is invented. Commits go by their indexes.
type synthesis struct {
	dice       *rand.Rand
	commits    []syntheticCommit
	subsystems []subsystem
	mainline   int
	files      int
}

type subsystem struct {
	tip   int
	files []string
}

type syntheticCommit struct {
	parents []int
	entries []entry
}

type entry struct{ status, old, path string }

func (s *synthesis) add(parents []int, entries []entry) int {
	s.commits = append(s.commits, syntheticCommit{parents: parents, entries: entries})
	return len(s.commits) - 1
}

func (s *synthesis) merge(into *int, from int) {
	if from != *into && from != 0 {
		*into = s.add([]int{*into, from}, nil)
	}
}

// skewed favours low numbers.
func (s *synthesis) skewed(n int) int { return int(float64(n) * math.Pow(s.dice.Float64(), 2)) }

// step adds one commit to a subsystem, or merges it with the mainline either way.
func (s *synthesis) step(filesByNow int) {
	number := s.skewed(len(s.subsystems))
	sub := &s.subsystems[number]
	switch luck := s.dice.IntN(100); {
	case luck < 5:
		s.merge(&s.mainline, sub.tip)
		return
	case luck < 7:
		s.merge(&sub.tip, s.mainline)
		return
	}
	sub.tip = s.add([]int{sub.tip}, s.changeFiles(number, filesByNow))
}

// changeFiles returns the entries of a commit in a subsystem. It changes files that
// lie near each other, and adds new ones while the history has fewer than it should by now.
func (s *synthesis) changeFiles(number, filesByNow int) []entry {
	sub := &s.subsystems[number]
	newPath := func() string {
		top := []string{"drivers", "arch", "net", "fs"}[number%4]
		return fmt.Sprintf("%s/subsystem-%d/part_%d/file_%x.c", top, number, s.dice.IntN(20), s.dice.Uint64()>>20)
	}
	var entries []entry
	size := min(int(math.Pow(1-s.dice.Float64(), -1/1.5)), 400) // A Pareto distribution: most commits are small.
	first := s.skewed(len(sub.files))
	for i := 0; i < size; i++ {
		switch at := first + i; {
		case at >= len(sub.files) || s.files < filesByNow:
			path := newPath()
			entries = append(entries, entry{status: "A", path: path})
			sub.files = append(sub.files, path)
			s.files++
			first--
			size = min(size, len(sub.files)-first-1)
		case s.dice.IntN(100) == 0:
			path := newPath()
			entries = append(entries, entry{status: "R100", old: sub.files[at], path: path})
			sub.files[at] = path
		default:
			entries = append(entries, entry{status: "M", path: sub.files[at]})
			first += s.skewed(12)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(entries, func(a, b entry) bool { return a.path == b.path })
}

// Dump writes the history as git log --name-status --parents --pretty=fuller --date=raw would.
func (h Synthetic) Dump(w io.Writer) error {
	s := h.invent()
	out := bufio.NewWriterSize(w, 1<<20)
	for i := range slices.Backward(s.commits) {
		s.print(out, i, h.NameOnly)
	}
	return out.Flush()
}

// String returns the dump.
func (h Synthetic) String() string {
	var dump strings.Builder
	_ = h.Dump(&dump) // A Builder does not fail.
	return dump.String()
}

// Import commits the history to a real repository. A merge changes no file.
func (h Synthetic) Import(r *Repo) {
	s := h.invent()
	var script strings.Builder
	content := map[string]string{}
	for i, c := range s.commits {
		who, when, message := s.describe(i)
		fmt.Fprintf(&script, "commit refs/heads/main\nmark :%d\ncommitter %s %d +0100\ndata %d\n%s", i+1, who, when, len(message), message)
		for k, parent := range c.parents {
			fmt.Fprintf(&script, "%s :%d\n", []string{"from", "merge"}[k], parent+1)
		}
		for _, e := range c.entries {
			content[e.path] = fmt.Sprint(e.path, i)
			if e.old != "" {
				content[e.path] = content[e.old]
				fmt.Fprintf(&script, "D %s\n", e.old)
			}
			fmt.Fprintf(&script, "M 644 inline %s\ndata %d\n%s\n", e.path, len(content[e.path]), content[e.path])
		}
	}
	load := r.Command("fast-import", "--quiet")
	load.Stdin = strings.NewReader(script.String())
	Output(r.t, load)
}

func (s *synthesis) describe(i int) (who string, when int64, message string) {
	const prose = "the quick brown fox jumps over the lazy dog, and then says why it did so"
	who = fmt.Sprintf("Person %d <person%[1]d@example.com>", s.skewed(3000))
	message = fmt.Sprintf("BUG-%d: change something\n\n", i/3)
	for range s.dice.IntN(14) {
		message += prose[:26+s.dice.IntN(len(prose)-26)] + "\n"
	}
	return who, 1_100_000_000 + 600_000_000*int64(i)/int64(len(s.commits)), message + "Signed-off-by: " + who + "\n"
}

func (s *synthesis) print(w io.Writer, i int, nameOnly bool) {
	id := func(i int) string { return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, i))) }
	c := s.commits[i]
	who, when, message := s.describe(i)
	fmt.Fprint(w, "commit ", id(i))
	for _, parent := range c.parents {
		if !nameOnly {
			fmt.Fprint(w, " ", id(parent))
		}
	}
	if len(c.parents) > 1 {
		fmt.Fprintf(w, "\nMerge: %.12s %.12s", id(c.parents[0]), id(c.parents[1]))
	}
	if nameOnly {
		fmt.Fprintf(w, "\nAuthor: %s\nDate:   %s\n\n", who, time.Unix(when, 0).UTC().Format("Mon Jan 2 15:04:05 2006 -0700"))
	} else {
		fmt.Fprintf(w, "\nAuthor:     %s\nAuthorDate: %d +0100\nCommit:     %[1]s\nCommitDate: %[2]d +0100\n\n", who, when)
	}
	for line := range strings.Lines(message) {
		fmt.Fprint(w, "    ", line)
	}
	fmt.Fprintln(w)
	for _, e := range c.entries {
		if !nameOnly {
			fmt.Fprint(w, strings.TrimSuffix(e.status+"\t"+e.old, "\t"), "\t")
		}
		fmt.Fprintln(w, e.path)
	}
	if len(c.entries) > 0 {
		fmt.Fprintln(w)
	}
}
