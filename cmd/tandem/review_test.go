package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// reviewed returns the pairs that the preset finds in the shop's history, with their first three counts.
func reviewed(t *testing.T, flags string) (rows []string) {
	t.Helper()
	args := append([]string{"run", "--preset", "review", "--as-of", "2024-06-01", shopDump(t)}, strings.Fields(flags)...)
	for line := range strings.Lines(explored(t, "", args...).expect(t, 0).out) {
		rows = append(rows, strings.Join(strings.Split(line, "\t")[:5], " "))
	}
	return rows[1:]
}

func TestReviewPreset(t *testing.T) {
	const (
		cart     = "api/cart.go web/js/cart.js 18 24 18"
		cardSQL  = "api/pay/card.go db/schema.sql 9 15 10"
		paySQL   = "db/schema.sql web/js/pay.js 9 10 13"
		cardPay  = "api/pay/card.go web/js/pay.js 9 15 13"
		cartTest = "api/cart_test.go web/js/cart.js 18 22 18"
		refund   = "api/pay/card.go api/pay/refund.go 6 15 6"
	)
	for flags, want := range map[string][]string{
		"":                     {cart, cardSQL, paySQL, cardPay},
		"--exclude db/":        {cart, cardPay},
		"--exclude !*_test.go": {cart, cartTest, cardSQL, paySQL, cardPay},
		// Left to itself, api/pay is a flat project.
		"--include api/pay/":                     {refund},
		"--include api/pay/ --flat-folder=false": {},
		// The commits of three files have a test among them.
		"--max-files 2 --flat-folder=false":                       {},
		"--max-files 2 --flat-folder=false --whole-commits=false": {cart},
	} {
		if diff := cmp.Diff(want, reviewed(t, flags)); diff != "" {
			t.Errorf("with %q (-want +got):\n%s", flags, diff)
		}
	}
}

func TestReviewPutsEvidenceFirst(t *testing.T) {
	rows := reviewed(t, "--cross-folder=false --min-shared 3 --top 4")
	// By confidence, the pair with 3 of 3 would come third.
	want := []string{
		"api/cart.go web/js/cart.js 18 24 18", "api/pay/card.go api/pay/refund.go 6 15 6",
		"api/pay/card.go db/schema.sql 9 15 10", "db/schema.sql web/js/pay.js 9 10 13",
	}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestReviewOfAnOldDumpNamesItsLastDay(t *testing.T) {
	explored(t, "", "run", "--preset", "review", "--as-of", "2030-01-01", shopDump(t)).expect(t, 0, "give --as-of 2024-03-16")
}
