package pairs

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

func TestAnyShardsAndBandsGiveTheNaiveMap(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		sets := &Changesets{Width: 1 + dice.IntN([]int{5, 100, 9000}[dice.IntN(3)])}
		want := map[[2]int32]cell{}
		for range dice.IntN(40) {
			files := make([]int32, 1+dice.IntN([]int{12, 12, 12, 60}[dice.IntN(4)]))
			for i := range files {
				files[i] = dice.Int32N(int32(min(sets.Width, 70))) * int32(max(1, sets.Width/70))
			}
			slices.Sort(files)
			files, day := slices.Compact(files), dice.Int32N(9)
			sets.Members = append(sets.Members, files...)
			sets.Ends, sets.Days = append(sets.Ends, int32(len(sets.Members))), append(sets.Days, day)
			for i, a := range files {
				for _, b := range files[i+1:] {
					c := want[[2]int32{a, b}]
					want[[2]int32{a, b}] = cell{c.same + 1, max(c.last, day)}
				}
			}
		}

		plan := Shard(sets, 1+dice.IntN(7))
		partials, spare := make([]Map, plan.Shards()), new(Map)
		for shard := range partials {
			plan.Index(shard)
		}
		previous := []int32{-1, -1}
		for _, band := range plan.Bands(1 + dice.IntN(200)) {
			for shard := range partials {
				plan.Count(&partials[shard], band, shard)
			}
			m := Merge(partials, spare, band)
			for row := range m.Ends {
				for i, to := m.Row(row); i < to; i++ {
					pair := [2]int32{m.First + int32(row), m.Second[i]}
					if got := (cell{m.Same[i], m.Last[i]}); got != want[pair] || slices.Compare(pair[:], previous) <= 0 {
						t.Fatalf("%v after %v is %v, want %v", pair, previous, got, want[pair])
					}
					delete(want, pair)
					previous = pair[:]
				}
			}
		}
		if len(want) > 0 {
			t.Fatalf("missing: %v", want)
		}
	}
}

func TestShardsCostAboutTheSame(t *testing.T) {
	sets := &Changesets{Width: 100}
	for i := range 400 { // The first tenth holds most of the work.
		for file := range map[bool]int32{true: 50, false: 5}[i < 40] {
			sets.Members = append(sets.Members, file)
		}
		sets.Ends, sets.Days = append(sets.Ends, int32(len(sets.Members))), append(sets.Days, 0)
	}
	var got []int
	for _, s := range Shard(sets, 4).shards {
		got = append(got, s.to-s.from)
	}
	if want := []int{11, 11, 11, 367}; !slices.Equal(got, want) {
		t.Errorf("the shards have %v changesets, want %v", got, want)
	}
}

func TestTwoWorkersAlwaysMergeAndMoreOnlyWhereItIsCheap(t *testing.T) {
	repeated := func(times int) *Changesets {
		sets := &Changesets{Width: 3}
		for range times {
			sets.Members = append(sets.Members, 0, 1, 2)
			sets.Ends = append(sets.Ends, int32(len(sets.Members)))
		}
		return sets
	}
	got := []int{Shards(repeated(1), 1), Shards(repeated(1), 16), Shards(repeated(100), 16), Shards(repeated(1000), 16)}
	if want := []int{1, 2, 5, 16}; !slices.Equal(got, want) {
		t.Errorf("got %v shards, want %v", got, want)
	}
}

func TestPValueAgreesWithSciPy(t *testing.T) {
	const script = `
import sys
from scipy.stats import fisher_exact
for line in sys.stdin:
    k, a, b, n = map(int, line.split())
    print(fisher_exact([[k, a - k], [b - k, n - a - b + k]], alternative="greater").pvalue)`
	python := testkit.Python(t, "scipy")
	const most = 8_000_000
	cases := []Counts{{1, 1, 1, 1}, {2, 4, 2, 4}, {1, 1, 1, most}, {40, 40, 40, most}, {1, most - 1, 2, most}, {1_000_900, most / 2, most / 4, most}}
	dice := rand.New(rand.NewPCG(3, 4))
	upTo := func(n int32) int32 { return int32(math.Pow(float64(n), dice.Float64())) }
	for range 400 {
		n := upTo(most)
		a, b := upTo(n), upTo(n)
		mean := float64(a) * float64(b) / float64(n)
		k := int32(mean+math.Sqrt(mean)*dice.NormFloat64()*4) + upTo(30)
		cases = append(cases, Counts{min(max(k, 1, a+b-n), a, b), a, b, n})
	}
	var input strings.Builder
	for _, c := range cases {
		fmt.Fprintln(&input, c.Same, c.First, c.Second, c.Total)
	}
	cmd := exec.Command(python, "-c", script)
	cmd.Stdin = strings.NewReader(input.String())
	answers, m := strings.Fields(testkit.Output(t, cmd)), NewMeasurer(most)
	for i, c := range cases {
		want, err := strconv.ParseFloat(answers[i], 64)
		if got := m.fisher(c); err != nil || !(math.Abs(got-want) <= 1e-6*want) {
			t.Errorf("%+v: got %g, want %s", c, got, answers[i])
		}
	}
}
