package history

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

func TestGlobsMatchAsGitIgnores(t *testing.T) {
	paths := []string{
		"a.go", "b.md", "docs", "src/a.go", "src/docs/b.md", "src/deep/er/c.go", "lib/src/a.go", "lib/docs", "{a,b}.go", "a*.go", "x/.hidden", "!x",
	}
	repo := testkit.NewRepo(t, t.TempDir())
	for _, patterns := range []string{
		"*.go", "/a.go", "docs", "docs/", "src/*.go", "src/**", "docs/**", "**/src", "src/**/c.go", "src/*", "*", "?.*", "[ab].*", "[!a].*",
		"{a,b}.go", `a\*.go`, "*.go !a.go", "src/ !src/a.go", "src/* !src/deep", `\!x`, "**", "lib/src/", "s**c",
	} {
		testkit.WriteFile(t, filepath.Join(repo.Dir, ".gitignore"), strings.ReplaceAll(patterns, " ", "\n"))
		cmd := repo.Command("check-ignore", "--no-index", "--stdin")
		cmd.Stdin = strings.NewReader(strings.Join(paths, "\n"))
		want, _ := cmd.Output() // It fails when nothing matches.
		globs, err := ParseGlobs(strings.Fields(patterns))
		testkit.Must(t, err)
		matches := globs.Matcher()
		got := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !matches(path) })
		if !slices.Equal(got, strings.Fields(string(want))) {
			t.Errorf("%s matches %q, and for git %q", patterns, got, strings.Fields(string(want)))
		}
	}
}

func TestBots(t *testing.T) {
	for author, want := range map[string]bool{
		"dependabot[bot] <1+dependabot[bot]@example.com>": true, "k8s-ci-robot <ci@example.com>": true,
		"Renovate Bot <bot@example.com>": true, "github-actions <a@example.com>": true,
		"Jan Bot <jan.bot@example.com>": false, "Ann Talbot <talbot@example.com>": false, "Abbot <a@robot.example>": false,
	} {
		if got := bot().MatchString(author); got != want {
			t.Errorf("%s is a bot: %v", author, got)
		}
	}
}
