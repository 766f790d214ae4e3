package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tandem/scripts/testkit"
)

const (
	markupPath  = "web/</script><img src=x onerror=alert(1)>"
	controlPath = "web/\x1b[2J\u009b\u202egnp.js"
)

// An outcome is what a command line did.
type outcome struct {
	code     int
	out, err string
}

func explored(t testing.TB, stdin string, args ...string) outcome {
	t.Helper()
	var out, err strings.Builder
	code := tandem(t.Context(), args, streams{in: strings.NewReader(stdin), out: &out, err: &err})
	return outcome{code, out.String(), err.String()}
}

// expect checks the exit code, and that standard error has each of the texts.
func (o outcome) expect(t testing.TB, code int, texts ...string) outcome {
	t.Helper()
	if o.code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(o.err, text) }) {
		t.Fatalf("want exit %d and %q, got exit %d and:\n%s", code, texts, o.code, o.err)
	}
	return o
}

// shopDump writes a history as text, since not every file system takes its
// paths. It has a commit every ten days from the start of 2023.
func shopDump(t testing.TB) string {
	t.Helper()
	edit := func(paths ...string) string { return "M\t" + strings.Join(paths, "\nM\t") }
	commits := slices.Concat(
		slices.Repeat([]string{edit("api/basket.go", "api/cart_test.go")}, 4),
		[]string{"R100\tapi/basket.go\tapi/cart.go"},
		slices.Repeat([]string{edit("api/cart.go", "api/cart_test.go", "web/js/cart.js")}, 18),
		[]string{edit("api/cart.go", "db/schema.sql")},
		slices.Repeat([]string{edit("api/pay/card.go", "db/schema.sql", "web/js/pay.js")}, 9),
		slices.Repeat([]string{edit("api/pay/card.go", "api/pay/refund.go")}, 6),
		slices.Repeat([]string{edit(markupPath, "web/js/pay.js")}, 3),
		[]string{edit(`"web/\033[2J\302\233\342\200\256gnp.js"`, `"web/caf\351.js"`, "web/js/pay.js")},
		[]string{edit("LICENSE", "README.md")},
		[]string{edit("alone.txt")},
	)
	var dump strings.Builder
	for i, listing := range slices.Backward(commits) {
		date := time.Date(2023, 1, 1+10*i, 12, 0, 0, 0, time.UTC).Format("Mon Jan 2 15:04:05 2006 -0700")
		fmt.Fprintf(&dump, "commit %040x\nAuthor: Dev <dev@example.com>\nDate:   %s\n\n    Change\n\n%s\n\n", i+1, date, listing)
	}
	return testkit.WriteFile(t, filepath.Join(t.TempDir(), "shop.log"), dump.String())
}

// shopResults returns an output folder with the repository shop, and whatever args add.
func shopResults(t testing.TB, args ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	explored(t, "", append([]string{"run", "--out", out, shopDump(t)}, args...)...).expect(t, 0)
	return out
}
