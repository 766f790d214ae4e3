package testkit

import (
	"bufio"
	"crypto/sha1"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// Dump writes the history as git log --name-status --parents --pretty=fuller --date=raw would.
func (h Synthetic) Dump(w io.Writer) error {
	s, out := h.invent(), bufio.NewWriterSize(w, 1<<20)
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
