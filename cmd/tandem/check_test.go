package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"tandem/scripts/testkit"
)

// A warningLine is a line of check --json.
type warningLine struct {
	Partner  string  `json:"partner"`
	Chance   float64 `json:"chance"`
	File     string  `json:"file"`
	Evidence string  `json:"evidence"`
	// Deleted is for the lines of related.
	Deleted bool `json:"deleted"`
}

func decodeLines[T any](t testing.TB, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		testkit.Must(t, json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	return values
}

// resultsOf runs on a history of the repository app, which has a commit for each listing, oldest first.
func resultsOf(t *testing.T, listings []string, flags ...string) string {
	t.Helper()
	var dump strings.Builder
	for i, listing := range slices.Backward(listings) {
		fmt.Fprintf(&dump, "commit %040x\nAuthor: Dev <dev@example.com>\nDate:   %d +0000\n\n    Change\n\n%s\n\n", i+1, 1_700_000_000+i*86400, listing)
	}
	out := filepath.Join(t.TempDir(), "out")
	explored(t, dump.String(), append([]string{"run", "--out", out, "app=-"}, flags...)...).expect(t, 0)
	return out
}

// habit is twenty commits to the same paths.
func habit(paths ...string) []string {
	return slices.Repeat([]string{"M\t" + strings.Join(paths, "\nM\t")}, 20)
}

func TestCheck(t *testing.T) {
	out := resultsOf(t, slices.Concat(
		habit("db/old.sql", "api/model.go"),
		[]string{"R100\tdb/old.sql\tdb/schema.sql\nM\tapi/model.go"},
		habit(`"web/caf\303\251.js"`, "docs/menu.md"),
		habit("two words.c", "lib/two.h"),
	))
	for _, c := range []struct {
		name, args, stdin string
		code              int
		partner, note     string
	}{
		{name: "a forgotten file", args: "app db/schema.sql", partner: "api/model.go"},
		{name: "a complete change", args: "--fail app db/schema.sql api/model.go"},
		{name: "fail", args: "--fail app db/schema.sql", code: 3, partner: "api/model.go"},
		{name: "a higher threshold", args: "--fail --min-chance 100 app db/schema.sql"},
		{name: "top", args: "--min-chance 0 --top 1 app db/schema.sql", partner: "api/model.go"},
		{name: "an old name", args: "app db/old.sql", partner: "api/model.go"},
		{name: "as a shell completes it", args: "app ./db//schema.sql", partner: "api/model.go"},
		{name: "piped", args: "app -", stdin: "db/schema.sql\nnew.go\n", partner: "api/model.go"},
		{name: "quoted by git", args: "app -", stdin: `"web/caf\303\251.js"` + "\n", partner: "docs/menu.md"},
		{name: "with -z", args: "app -", stdin: "two words.c\x00new\nline\x00", partner: "lib/two.h"},
		{name: "saved on Windows", args: "app -", stdin: "\ufefftwo words.c\r\n", partner: "lib/two.h"},
		{name: "in UTF-16", args: "app -", stdin: "\xff\xfe" + strings.Join(strings.Split("db/old.sql", ""), "\x00") + "\x00", partner: "api/model.go"},
		{name: "an empty change", args: "--fail --min-chance 0 app -"},
		{name: "only new files", args: "--fail app -", stdin: "new.go\n"},
		{name: "one typed file is new", args: "app db/schema.sql db/new.sql", partner: "api/model.go", note: "db/new.sql is not in the results"},
		{name: "a misspelt file", args: "app db/shcema.sql", code: 2, note: "did you mean db/schema.sql?"},
		{name: "a misspelt repository", args: "apq db/schema.sql", code: 2, note: `did you mean "app"?`},
		{name: "no file", args: "app", code: 2, note: "needs OUT, REPO and a FILE"},
		{name: "a chance over 100", args: "--min-chance 101 app a", code: 2, note: "--min-chance must be from 0 to 100"},
		{name: "a chance that is no number", args: "--min-chance NaN app a", code: 2, note: "--min-chance"},
		{name: "a negative top", args: "--top -1 app a", code: 2, note: "--top"},
		{name: "two formats", args: "--format markdown app a", code: 2, note: "cannot both be given"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := explored(t, c.stdin, append([]string{"check", "--json", out}, strings.Fields(c.args)...)...).expect(t, c.code, c.note)
			var partners []string
			for _, line := range decodeLines[warningLine](t, got.out) {
				partners = append(partners, line.Partner)
			}
			if strings.Join(partners, " ") != c.partner || c.note == "" && got.err != "" {
				t.Errorf("want %q, got:\n%s%s", c.partner, got.out, got.err)
			}
		})
	}
	explored(t, "", "check", "--format", "html", out, "app", "a").expect(t, 2, "--format must be")
}

func TestCheckNeverNamesADeletedFile(t *testing.T) {
	// The commit that deletes the file is too large to count, so no row of a table shows that.
	out := resultsOf(t, append(habit("a.go", "gone.go"), "D\tgone.go\nA\tx\nA\ty\nA\tz"), "--max-files", "3")
	if got := explored(t, "", "check", "--min-chance", "0", out, "app", "a.go").expect(t, 0); got.out != "" {
		t.Error(got.out)
	}
}

func TestCheckFollowsTheRunsRules(t *testing.T) {
	history := slices.Concat(habit("api/a.go", "web/a.js", "api/a.lock"), habit("docs/x.md"))
	check := func(out, change string) string { return explored(t, change, "check", out, "app", "-").expect(t, 0).out }

	out := resultsOf(t, history, "--exclude", "*.lock")
	if with, without := check(out, "api/a.go\napi/a.lock\n"), check(out, "api/a.go\n"); with != without || !strings.Contains(with, "web/a.js") {
		t.Errorf("an excluded file turns\n%sinto\n%s", without, with)
	}
	if got := check(resultsOf(t, history, "--group-depth", "1"), "api/a.go\n"); !strings.Contains(got, "  web  changed in 20 of 20 commits to api\n") {
		t.Error(got)
	}
	explored(t, "", "check", resultsOf(t, history, "--tables", "pairs"), "app", "api/a.go").expect(t, 1, "no changes table")
}

func TestCheckPrintsPathsAsText(t *testing.T) {
	const (
		given   = "`a,b:100%`"
		partner = "<b>@all ``[x](y)\n::error::\x1b[2J\u202e"
		quoted  = `"<b>@all ` + "``" + `[x](y)\n::error::\x1b[2J\u202e"`
	)
	out := resultsOf(t, habit(given, "\"<b>@all ``[x](y)\\n::error::\\033[2J\\342\\200\\256\""))
	printed := func(format string) string {
		text := explored(t, "", "check", "--format", format, out, "app", given).expect(t, 0).out
		if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("%s has raw control characters: %q", format, text)
		}
		return text
	}
	line := decodeLines[warningLine](t, printed("json"))[0]
	if line.Partner != partner || line.File != given || line.Chance < 0.5 || line.Chance >= 1 {
		t.Errorf("got %+v", line)
	}
	percent := int(100 * line.Chance)
	for format, want := range map[string]string{
		"text":     fmt.Sprintf("%d%%  %s  changed in 20 of 20 commits to %s\n", percent, quoted, given),
		"markdown": fmt.Sprintf("This change may have forgotten:\n\n- ```%s``` (%d%%): changed in 20 of 20 commits to `` %s ``\n", quoted, percent, given),
		"github": fmt.Sprintf("::warning file=`a%%2Cb%%3A100%%25`,title=Possibly forgotten file::%s (%d%%25): changed in 20 of 20 commits to `a,b:100%%25`\n",
			quoted, percent),
	} {
		if got := printed(format); got != want {
			t.Errorf("%s: got\n%swant\n%s", format, got, want)
		}
	}
}
