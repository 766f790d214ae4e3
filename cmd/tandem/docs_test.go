//go:build unix

package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

var update = flag.Bool("update", false, "rewrite the output shown in the docs' console blocks")

// An example is a fenced block. One that needs more than this test has is
// marked, on the line before, with a comment that says what.
var example = regexp.MustCompile("(?ms)^(<!-- not run here: [^\n]* -->\n)?```(\\w*)\n(.*?)^```$")

// TestDocs runs each page's examples in order, in a git repository that holds
// the samples. A console block must print what it shows, and a query some rows.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs/*.md"))
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			data, err := os.ReadFile(page)
			testkit.Must(t, err)
			repo := testkit.NewRepo(t, t.TempDir())
			repo.Commit("Start", "db/schema.sql", "orders/order.go")
			testkit.WriteFile(t, filepath.Join(repo.Dir, "db/schema.sql"), "changed")
			for _, folder := range []string{"testdata", "scripts"} {
				testkit.Must(t, os.Symlink(filepath.Join(testkit.Root(), folder), filepath.Join(repo.Dir, folder)))
			}
			text := example.ReplaceAllStringFunc(string(data), func(block string) string {
				if parts := example.FindStringSubmatch(block); parts[1] == "" && parts[2] != "text" && parts[2] != "json" {
					return "```" + parts[2] + "\n" + runExample(t, repo, parts[2], parts[3]) + "```"
				}
				return block
			})
			if *update {
				testkit.WriteFile(t, page, text)
			} else if text != string(data) {
				t.Errorf("an example prints other than it shows; see the difference with go test ./cmd/tandem -run TestDocs -update")
			}
			checkLinks(t, page, text)
		})
	}
}

// runExample returns the block as it should read.
func runExample(t *testing.T, repo *testkit.Repo, language, code string) string {
	shell := func(script string) string {
		if strings.Contains(script, "tandem load") {
			testkit.Program(t, "duckdb")
		}
		cmd := exec.Command("sh", "-ec", strings.ReplaceAll(script, "go run ./cmd/tandem", "tandem"))
		cmd.Dir = repo.Dir
		cmd.Env = append(repo.Command().Env, "GORACE=atexit_sleep_ms=0")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
		return string(out)
	}
	switch language {
	case "sh":
		shell(code)
	case "console":
		var shown strings.Builder
		for line := range strings.Lines(code) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				shown.WriteString(line + shell(command))
			}
		}
		return shown.String()
	case "sql":
		query := exec.Command(testkit.Program(t, "duckdb"), "-csv", "-noheader", "coupling.duckdb", code)
		query.Dir = repo.Dir
		if testkit.Output(t, query) == "" {
			t.Errorf("no rows from:\n%s", code)
		}
	default:
		t.Errorf("a block in the language %q is neither run nor marked:\n%s", language, code)
	}
	return code
}

func checkLinks(t *testing.T, page, text string) {
	for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(text, -1) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
			t.Error(err)
		}
	}
}
