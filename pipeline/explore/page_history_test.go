package explore

import "testing"

func TestPageGetsNoAuthorsAddress(t *testing.T) {
	for author, want := range map[string]string{
		"Ada Lind <ada@example.org>":        "Ada Lind",
		"ada@example.org <ada@example.org>": "ada",
		"ada@example.org":                   "ada",
		"@ada <ada@example.org>":            "@ada",
	} {
		if got := withoutAddress(author); got != want {
			t.Errorf("%s: got %q, want %q", author, got, want)
		}
	}
}
