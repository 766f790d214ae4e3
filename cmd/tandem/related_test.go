package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"tandem/pipeline/explore"
	"tandem/scripts/testkit"
)

func TestRelated(t *testing.T) {
	out := shopResults(t, "--period", "all,year")
	const cart = `
PARTNER           HOW OFTEN         LAST
api/cart_test.go  22 of 24 commits  2023-08-09
web/js/cart.js    18 of 24 commits  2023-08-09
db/schema.sql      1 of 24 commits  2023-08-19
`
	for _, c := range []struct {
		name, args, stdin string
		code              int
		out, note         string
	}{
		{name: "one file", args: "shop api/cart.go", out: cart},
		{name: "as a shell completes it", args: "shop ./api//cart.go", out: cart},
		{name: "old name", args: "shop api/basket.go", out: cart, note: "api/basket.go is now api/cart.go"},
		{name: "top", args: "--top 1 shop db/schema.sql", note: "The best 1 of 3", out: `
PARTNER          HOW OFTEN        LAST
api/pay/card.go  9 of 10 commits  2023-11-17
`},
		{name: "period", args: "--period 2024 shop api/pay/card.go", note: "In period 2024", out: `
PARTNER            HOW OFTEN       LAST
api/pay/refund.go  2 of 2 commits  2024-01-16
`},
		{name: "a change", args: "shop -", stdin: "\ufeffLICENSE\r\napi/cart.go\r\napi/cart_test.go\r\nnew.go\r\n", note: "new.go is not in the results", out: `
PARTNER         HOW OFTEN         LAST        WITH
web/js/cart.js  18 of 22 commits  2023-08-09  api/cart_test.go
README.md        1 of  1 commit   2024-03-06  LICENSE
db/schema.sql    1 of 24 commits  2023-08-19  api/cart.go
`},
		{name: "path that is not UTF-8", args: "--top 1 shop -", stdin: `"web/caf\351.js"`, out: `
PARTNER                          HOW OFTEN      LAST
"web/\x1b[2J\u009b\u202egnp.js"  1 of 1 commit  2024-02-25
`},
		{name: "empty change", args: "shop -", note: "No partners"},
		{name: "only new files", args: "shop -", stdin: "new.go\n", note: "new.go is not in the results"},
		{name: "no partners", args: "shop alone.txt", note: "No partners"},
		{name: "idle in the period", args: "--period 2024 shop api/cart.go", note: "api/cart.go has no commits in period 2024"},
		{name: "misspelt file", args: "shop api/crat.go", code: 2, note: "did you mean api/cart.go"},
		{name: "file without its folder", args: "shop schema.sql", code: 2, note: "did you mean db/schema.sql?"},
		{name: "misspelt repository", args: "shpo api/cart.go", code: 2, note: `did you mean "shop"?`},
		{name: "unknown period", args: "--period 90d shop api/cart.go", code: 2, note: `it has "2023", "2024", "all"`},
		{name: "no file", args: "shop", code: 2, note: "needs OUT, REPO and a FILE"},
		{name: "negative top", args: "--top -1 shop api/cart.go", code: 2, note: "--top"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := explored(t, c.stdin, append([]string{"related", out}, strings.Fields(c.args)...)...).expect(t, c.code, c.note)
			if diff := cmp.Diff(strings.TrimPrefix(c.out, "\n"), got.out); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRelatedPrintsPathsAsText(t *testing.T) {
	out := shopResults(t)
	table := explored(t, "", "related", out, "shop", "web/js/pay.js", controlPath+"x").expect(t, 0, "did you mean")
	lines := explored(t, "", "related", "--json", out, "shop", "web/js/pay.js").expect(t, 0).out
	if all := table.out + table.err + lines; strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("raw control characters in %q", all)
	}
	partners := map[string]explore.Partner{}
	for line := range strings.Lines(lines) {
		var p explore.Partner
		testkit.Must(t, json.Unmarshal([]byte(line), &p))
		partners[p.Partner] = p
	}
	want := explore.Partner{Partner: controlPath, File: "web/js/pay.js", Same: 1, Commits: 13, PartnerCommits: 1, LastShared: "2024-02-25"}
	if got := partners[controlPath]; got != want || partners[markupPath].Same != 3 {
		t.Errorf("want %+v among:\n%s", want, lines)
	}
}

func TestRelatedMarksDeletedPartners(t *testing.T) {
	const header = "commit %040d\nAuthor: Dev <dev@example.com>\nDate:   2024-01-31 12:00:00 +0000\n\n    Change\n\n"
	dump := fmt.Sprintf(header+"D\tgone.go\n\n"+header+"A\tcart.go\nA\tgone.go\nA\ttax.go\n", 2, 1)
	out := t.TempDir()
	explored(t, dump, "run", "--out", out, "shop=-").expect(t, 0)
	const want = `PARTNER            HOW OFTEN      LAST
gone.go (deleted)  1 of 1 commit  2024-01-31
tax.go             1 of 1 commit  2024-01-31
`
	if got := explored(t, "", "related", out, "shop", "cart.go").expect(t, 0).out; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestRelatedSaysWhatWasCounted(t *testing.T) {
	out := shopResults(t, "--changeset", "author-day", "--period", "30d,3650d", "--as-of", "2024-06-01")
	got := explored(t, "", "related", out, "shop", "api/cart.go").expect(t, 0, "In period 3650d")
	if !strings.Contains(got.out, "22 of 24 changesets") {
		t.Error(got.out)
	}
}

func TestRelatedAfterAFailedRun(t *testing.T) {
	out := shopResults(t)
	junk := testkit.WriteFile(t, out+".log", "not a dump\n")
	explored(t, "", "run", "--out", out, "shop="+junk, "org/.new="+junk).expect(t, 1)
	if got := explored(t, "", "related", out, "shop", "api/cart.go").expect(t, 0, "The last run failed"); !strings.Contains(got.out, "22 of 24") {
		t.Error(got.out)
	}
	explored(t, "", "related", out, "org/.new", "a").expect(t, 1, "has no results, because its run failed")
	explored(t, "", "related", out, "org/new", "a").expect(t, 2, `did you mean "org/.new"?`)
}
