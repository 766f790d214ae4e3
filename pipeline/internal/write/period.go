package write

import (
	"math"
	"slices"
	"sync"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/shape"
)

// A period is what the writer knows of one. Its slices go by its own file numbers.
type period struct {
	*shape.Period
	number              int
	commits             []int32
	firstDays, lastDays []int32
	// commitIndexes and totalIndex are places in the dictionaries.
	commitIndexes []int32
	totalIndex    int32
	rankings      []*ranking

	mu      sync.Mutex // Guards tallies and counts.Below, which bands add to in any order.
	tallies []tally
	counts  manifest.Period
}

type tally struct{ partners, coupling int64 }

func newPeriod(number int, source *shape.Period) *period {
	p := &period{
		Period: source, number: number,
		commits: make([]int32, source.Width), tallies: make([]tally, source.Width),
		counts: manifest.Period{Name: source.Name, Changesets: len(source.Ends), Files: source.Width},
	}
	for _, file := range source.Members {
		p.commits[file]++
	}
	return p
}

func (p *period) findDays() {
	first, last := slices.Repeat([]int32{math.MaxInt32}, p.Width), make([]int32, p.Width)
	for i, day := range p.Days {
		for _, file := range p.Changesets.Files(i) {
			first[file], last[file] = min(first[file], day), max(last[file], day)
		}
	}
	p.firstDays, p.lastDays = first, last
}

func (p *period) countsOf(first, second, same int32) pairs.Counts {
	return pairs.Counts{Same: same, First: p.commits[first], Second: p.commits[second], Total: int32(len(p.Ends))}
}

// tally adds a band's pairs to both of their files.
func (p *period) tally(m *pairs.Map) {
	p.mu.Lock()
	defer p.mu.Unlock()
	tallies := p.tallies
	for row := range m.Ends {
		from, to := m.Row(row)
		same, sum := m.Same[from:to], int64(0)
		for i, second := range m.Second[from:to] {
			t := &tallies[second]
			t.partners++
			t.coupling += int64(same[i])
			sum += int64(same[i])
		}
		t := &tallies[int(m.First)+row]
		t.partners += int64(to - from)
		t.coupling += sum
	}
}

func (p *period) noteBelow(threshold string, removed int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.counts.Below == nil {
		p.counts.Below = map[string]int64{}
	}
	p.counts.Below[threshold] += int64(removed)
}
