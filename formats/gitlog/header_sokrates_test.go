package gitlog

import (
	"strings"
	"testing"
)

// sokratesHistory spells out "@1" and "@2" as the starts of lines of two commits.
func sokratesHistory(lines ...string) string {
	return strings.NewReplacer(
		"@1", "2024-03-01 ona@example.org "+strings.Repeat("1", sha1ID),
		"@2", "2024-03-02 (no author)@0a1b-2c3d "+strings.Repeat("2", sha1ID),
	).Replace(strings.Join(lines, "\n") + "\n")
}

func TestSokratesForms(t *testing.T) {
	const damaged = "cut short, or has other fields"
	for _, test := range []struct{ name, dump, want string }{
		{"no spaces", sokratesHistory("@2 a", "@2 b", "@1 a"), `[["a" "b"] ["a"]]`},
		{"some spaces", sokratesHistory("@2 a b.c", "@2 d", "@1 a b.c"), `[["a b.c" "d"] ["a b.c"]]`},
		{"a space in every folder", sokratesHistory("@2 My App/a", "@1 My App/b"), `[["My App/a"] ["My App/b"]]`},
		{"a space in every name", sokratesHistory("@2 a/my notes.txt", "@2 b/my notes.txt"), `[["a/my notes.txt" "b/my notes.txt"]]`},
		{"a space before any last word", sokratesHistory("@2 Read Me", "@2 Read You"), `[["Read Me" "Read You"]]`},
		{"names", sokratesHistory("@2 a&nbsp;b.c No&nbsp;One", "@1 d Ona"), `[["a b.c"] ["d"]]`},
		{"names of one word", sokratesHistory("@2 a.go j.doe", "@2 Makefile j.doe", "@1 LICENSE ona"), `[["a.go" "Makefile"] ["LICENSE"]]`},
		{"an empty name", sokratesHistory("@2 a ", "@1 b Ona&nbsp;Test"), `[["a"] ["b"]]`},
		{"numbers after names", sokratesHistory("@1 a Ona 1 0", "@1 b Ona 20 3"), `[["a" "b"]]`},
		{"cut in a path", strings.TrimSpace(sokratesHistory("@2 a Al", "@2 b Al", "@1 sr")), damaged},
		{"both forms", sokratesHistory("@2 a No&nbsp;One", "@1 b c/d", "@1 e"), damaged},
		{"one file at a time", sokratesHistory("@1 a", "@2 b c", "@1 b c", "@2 d", "@2 b c"), `[["b c" "d"] ["a" "b c"]]`},
		{"the same commit twice", sokratesHistory("@1 a", "@2 b", "@1 a"), `[["a"] ["b"] ["a"]]`},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			got := listings(t, strings.ReplaceAll(test.dump, "\n", ending), "")
			if !strings.Contains(got, test.want) {
				t.Errorf("%s: got %s, want %s", test.name, got, test.want)
			}
		}
	}
}

func TestSokratesAuthors(t *testing.T) {
	for line, want := range map[string]string{"@2 a b.c": " <(no author)@0a1b-2c3d>", "@1 a Ona&nbsp;Test": "Ona Test <ona@example.org>"} {
		log := mustRead(t, sokratesHistory(line), "", Options{Authors: true})
		if got := log.Authors.At(log.Details(&log.Commits[0]).Author); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
