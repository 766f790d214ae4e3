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
		"Docs/A.GO",
	}
	repo := testkit.NewRepo(t, t.TempDir())
	for _, patterns := range []string{
		"*.go", "/a.go", "docs", "docs/", "src/*.go", "src/**", "docs/**", "**/src", "src/**/c.go", "src/*", "*", "?.*", "[ab].*", "[!a].*",
		"{a,b}.go", `a\*.go`, "*.go !a.go", "src/ !src/a.go", "src/* !src/deep", `\!x`, "**", "lib/src/", "s**c",
		"[Dd][Oo]cs/", "*.[Gg][Oo]", "*.GO", "[!dd]ocs", "[a-c].go",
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
	for _, author := range []string{
		"dependabot[bot] <1+dependabot[bot]@example.com>", "k8s-ci-robot <ci@example.com>", "Renovate Bot <bot@example.com>",
		"github-actions <a@example.com>", "GitHub Action <action@github.com>", "Orchard Release Bot <orchard@example.org>",
		"Release Bot <release.bot@example.org>", "Orchard Bot <team@example.org>", "OrchardBot <team@example.org>",
		"orchard bot <orchardbot@example.org>", "orchardbot <team@example.org>", "Orchard Whitespace Robot <contact@example.org>",
		"Jenkins <jenkins@build-03>", "Orchard Builder <jenkins@example.org>", " <jenkins@example.org>", "Jenkins CI <ci@example.org>",
		"Orchard <jenkins-ci@example.org>", "Copilot <1+Copilot@users.noreply.github.com>", "GitHub Copilot <a@example.org>", "bors <bors@example.org>",
		"Orchard Bot <orchard-bot@users.noreply.github.com>", "Orchard Builder <robot@example.org>", "MangoBot <team@example.org>",
	} {
		if !looksLikeBot(author) {
			t.Errorf("%s is not taken for a bot", author)
		}
	}
	for _, author := range []string{
		"", "Jan Bot <jan.bot@example.com>", "Jan Bot <jb@example.com>", "Sander de Bot <sdebot@example.com>", "Ann Talbot <talbot@example.com>",
		"talbot <a@example.com>", "Talbot <a@example.com>", "ANN TALBOT <a@example.com>", "Abbot <a@robot.example>", "mchabot <a@example.com>",
		"Amy Jenkins <jenkins@example.org>", "Jenkins, Amy <jenkins@example.org>", "Amy Jenkins-Lee <amy@example.org>",
		"Jenkins <amy@jenkins.example>", "ajenkins <ajenkins@example.org>", "Ben Ito <ben@thoughtbot.example>", "Botond Kiss <botond@example.org>",
		"Ada Lind <robot@lind.example>", "Ada <lind-bot@users.noreply.github.com>", "Ada Lind <ada@dependabot.com>", "Ada Bors <bors@example.org>",
		"Jan Bot <jan-bot@protonmail.example>", "bimbot <ada@gmail.example>", "McCoyBot <1+McCoyBot@users.noreply.github.com>", "Mr Robot <a@example.org>",
	} {
		if looksLikeBot(author) {
			t.Errorf("%s is taken for a bot", author)
		}
	}
}
