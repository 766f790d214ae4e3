package codeowners

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

const sample = `# Everything else
*                 @all
*.js              @js-owner #An inline comment
*.go              docs@example.technology
/build/logs/      @doctocat
docs/*            @org/docs
apps/             @octocat	@octocat @two
**/tmp            @tmp
/apps/github
/lib/**           @lib
my\ folder/       @spaces
/café/{a,b}.$x    @odd
/pages/\[id\].tsx @pages
/c#/              @sharp

!*.js             @negated
*.[ch]            @range
\#notes           @hash
*.go              not-an-owner
`

func TestOwners(t *testing.T) {
	for saved, text := range map[string]string{"clean": sample, "Windows": "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		rules, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range map[string]string{
			"README": "@all", "a/b.c": "@all", "#notes": "@all", "a/b.js": "@js-owner", "a/B.JS": "@all", "a.go": "docs@example.technology",
			"build/logs/a/b": "@doctocat", "x/build/logs/a": "@all", "build/logs": "@all",
			"docs/a.md": "@org/docs", "docs/a/b.md": "@all", "x/docs/a.md": "@all",
			"apps/a": "@octocat @two", "x/apps/a/b.js": "@octocat @two", "apps/github/a": "", "apps/github": "", "apps/githubs": "@octocat @two",
			"tmp/a": "@tmp", "x/tmp": "@tmp", "lib/a/b": "@lib", "lib": "@all",
			"my folder/a": "@spaces", "café/{a,b}.$x": "@odd", "café/a.$x": "@all", "pages/[id].tsx": "@pages", "c#/a": "@sharp",
		} {
			if got := strings.Join(rules.Of(path), " "); got != want {
				t.Errorf("%s: %s is owned by %q, want %q", saved, path, got, want)
			}
		}
	}
}

func FuzzIndexMissesNoRule(f *testing.F) {
	f.Add(sample, "apps/github/tmp/a.js")
	f.Add("a/*/b @x\n/a @y\n?/ @z", "a/c/b")
	f.Fuzz(func(t *testing.T, text, path string) {
		rules, err := Parse([]byte(text))
		if err != nil || path != strings.ToValidUTF8(path, "") || text != strings.ToValidUTF8(text, "") {
			return
		}
		var want []string
		for _, r := range rules.rules {
			if slices.ContainsFunc(r.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }) {
				want = r.owners
			}
		}
		if got := rules.Of(path); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkTwentyThousandFilesByAThousandRules(b *testing.B) {
	var text strings.Builder
	for i := range 950 {
		fmt.Fprintf(&text, "/services/s%d/ @team%d\n", i, i)
	}
	for i := range 50 {
		fmt.Fprintf(&text, "*.x%d @team%d\n", i, i)
	}
	for b.Loop() {
		rules, _ := Parse([]byte(text.String()))
		for i := range 20_000 {
			rules.Of(fmt.Sprintf("services/s%d/src/main/file%d.go", i%1000, i))
		}
	}
}
