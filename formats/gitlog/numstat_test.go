package gitlog

import (
	"fmt"
	"strings"
	"testing"
)

func TestRenameReadings(t *testing.T) {
	for text, want := range map[string]string{
		"a => b":         "[{a b false}]",
		"d/{a => b}":     "[{d/a d/b true}]",
		"{a => b}/f":     "[{a/f b/f true}]",
		"d/{ => e}/f":    "[{d/f d/e/f true}]",
		"{{n}}/{a => b}": "[{{{n}}/a {{n}}/b true}]",
		"{a => b}":       "[{{a b} false}]",
		" => b":          "[]",
		"{x}/{a => b}/f": "[{x}/{a/f b/f true} {{x}/a/f {x}/b/f true}]",
		"a => b => c":    "[{  false} {  false}]",
	} {
		if got := fmt.Sprint(readRename(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestArrowsAreJudgedByTheWholeDump(t *testing.T) {
	const twoWays = "can be split in two ways"
	for _, test := range []struct {
		name    string
		commits []string // Newest first, with commas for tabs and semicolons between entries.
		// What is read under git's header, and under Code Maat's git2 if that differs.
		want, wantGit2 string
	}{
		{name: "the old name occurs", commits: []string{"1,0,a => b;1,0,c", "9,0,a"}, want: `[["a -> b" "c"] ["a"]]`},
		{name: "a chain", commits: []string{"1,0,b => c", "0,0,a => b"}, want: `[["b -> c"] ["a -> b"]]`},
		{name: "braces, and a dump that starts late", commits: []string{"1,0,d/{a => b}", "1,0,x => y"}, want: `[["d/a -> d/b"] ["x -> y"]]`},
		{name: "a move on two branches", commits: []string{"0,0,a => b", "0,0,a => b"}, want: `[["a -> b"] ["a -> b"]]`},
		{name: "a name that is changed", commits: []string{"1,1,in => out", "9,0,in => out;1,0,out"}, want: `[["in => out"] ["in => out" "out"]]`},
		{name: "a name with braces", commits: []string{"1,1,d/{a => b}", "9,0,d/{a => b}"}, want: `[["d/{a => b}"] ["d/{a => b}"]]`},
		{name: "a name beside a rename", commits: []string{"0,0,a => b;9,0,in => out", "9,0,a"}, want: `[["a -> b" "in => out"] ["a"]]`},
		{name: "lines are removed", commits: []string{"1,1,a => b"}, want: `[["a -> b"]]`, wantGit2: `[["a => b"]]`},
		{name: "the new name occurs", commits: []string{"1,0,b", "1,0,a => b"}, want: `[["b"] ["a -> b"]]`, wantGit2: `[["b"] ["a => b"]]`},
		{name: "quotes", commits: []string{`1,0,a => "b\tc";1,0,"d\t" => e;1,0,"f => g\t"`}, want: `[["a -> b\tc" "d\t -> e" "f => g\t"]]`},
		{name: "two ways", commits: []string{"1,0,a => b => c"}, want: twoWays, wantGit2: `[["a => b => c"]]`},
		{name: "two ways among renames", commits: []string{"1,0,a => b => c", "0,0,d => e"}, want: twoWays},
	} {
		for header, want := range map[string]string{gitStart: test.want, "--abcdef1--2024-01-01--A\n": test.wantGit2} {
			if want == "" {
				want = test.want
			}
			dump := header + strings.Join(test.commits, "\n\n"+header) + "\n"
			got := listings(t, strings.NewReplacer(",", "\t", ";", "\n").Replace(dump), "")
			if !strings.Contains(got, want) {
				t.Errorf("%s under %.8s: got %s, want %s", test.name, header, got, want)
			}
		}
	}
}
