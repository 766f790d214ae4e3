package explore

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tandem/formats/parquet"
)

func TestRankingIsTheHeadOfAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := ranking{limit: rapid.IntRange(0, 6).Draw(t, "limit")}
		var all []parquet.PairRow
		for i, same := range rapid.SliceOfN(rapid.Int32Range(1, 5), 0, 60).Draw(t, "same") {
			all = append(all, parquet.PairRow{File1: fmt.Sprint(i), Same: same})
			r.add(all[i])
		}
		slices.SortStableFunc(all, func(a, b parquet.PairRow) int { return int(b.Same - a.Same) })
		want := all[:min(r.limit, len(all))]
		if got := r.best(); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
