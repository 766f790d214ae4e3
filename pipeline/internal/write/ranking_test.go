package write

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"tandem/pipeline/internal/count"
	"tandem/pipeline/internal/pairs"
)

// randomBands returns the pairs of some files, both in bands and as one list.
func randomBands(dice *rand.Rand, files int32) (*count.Period, []*pairs.Map, []row) {
	period := new(count.Period)
	for range files {
		period.Commits = append(period.Commits, 1+dice.Int32N(1+dice.Int32N(200)))
	}
	var bands []*pairs.Map
	var all []row
	for first := range files {
		if first%16 == 0 {
			bands = append(bands, &pairs.Map{First: first})
		}
		band := bands[len(bands)-1]
		for second := first + 1; second < files; second += 1 + dice.Int32N(3) {
			same := 1 + dice.Int32N(1+dice.Int32N(min(period.Commits[first], period.Commits[second])))
			band.Second = append(band.Second, second)
			band.Same = append(band.Same, same)
			all = append(all, row{first: first, second: second, same: same})
		}
		band.Ends = append(band.Ends, int32(band.Len()))
	}
	return period, bands, all
}

func TestARankingIsTheStartOfAllRowsSorted(t *testing.T) {
	period, bands, all := randomBands(rand.New(rand.NewPCG(1, 2)), 300)
	bySecond := func(a, b row) int { return cmp.Or(cmp.Compare(b.second, a.second), cmp.Compare(a.first, b.first)) }
	for name, o := range map[string]order{
		"by same":  {},
		"with tie": {tie: bySecond},
		"by score": {score: func(r row) uint64 { return uint64(r.same%3) << 6 }},
		"filtered": {keep: func(r row) bool { return r.second%2 == 0 }},
	} {
		score := func(r row) uint64 { return uint64(r.same) }
		if o.score != nil {
			score = o.score
		}
		sorted := slices.DeleteFunc(slices.Clone(all), func(r row) bool { return o.keep != nil && !o.keep(r) })
		if o.tie != nil {
			slices.SortFunc(sorted, o.tie)
		}
		slices.SortStableFunc(sorted, func(a, b row) int { return cmp.Compare(score(b), score(a)) })

		for _, top := range []int{0, 1, 32, 33, 700, 9000, len(all) + 1} {
			ranked := newRanking(textFile{period: period, order: o}, top)
			for _, band := range bands {
				ranked.add(band)
			}
			want := sorted[:min(len(sorted), cmp.Or(top, len(sorted)))]
			if got := slices.Collect(ranked.rows); !slices.Equal(got, want) {
				t.Errorf("%s, top %d: the %d rows are not the first %d in order", name, top, len(got), len(want))
			}
		}
	}
}
