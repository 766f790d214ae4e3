package prune

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		gone, total int
		maxPercent  float64
		want        string
	}{
		{0, 0, DefaultMax, "<nil>"},
		{1, 1, 0, "<nil>"},
		{2, 20, DefaultMax, "<nil>"},
		{2, 19, DefaultMax, "2 of 19 repositories would go (r, r); check the inputs, or allow it with --max-prune 11"},
		{2, 19, 11, "<nil>"},
		{7, 7, 99, "(r, r, r, r, r and 2 more)"},
		{7, 7, 100, "<nil>"},
	} {
		got := fmt.Sprint(Check(slices.Repeat([]string{"r"}, c.gone), c.total, c.maxPercent))
		if !strings.Contains(got, c.want) {
			t.Errorf("%d of %d at %v%%: got %s, want %s", c.gone, c.total, c.maxPercent, got, c.want)
		}
	}
}
