package count

import (
	"fmt"
	"slices"
	"sync"

	"tandem/formats/manifest"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/pairs"
)

// A Period is part of a history, with its own numbers for the files that it
// holds, so that its cost does not depend on the size of the rest. Its slices go
// by those numbers.
type Period struct {
	Name string
	// Number is its index among the counter's periods.
	Number int
	// Files has the history's number for each of the period's, in order.
	Files      []int32
	Changesets pairs.Changesets
	// Commits has how many changesets hold each file.
	Commits []int32
	// Totals is complete once the counter has run, if its options ask for that.
	Totals []Totals

	plan    *pairs.Plan
	apart   func(a, b int32) bool
	mu      sync.Mutex // Guards Totals and summary, which bands add to in any order.
	summary manifest.Period
}

// Totals are one file's pairs before any threshold: how many, and the sum of their shared changesets.
type Totals struct{ Partners, Coupling int64 }

// newPeriod takes over a period's changesets. numbers is scratch with a cell
// for each of the history's files, which it leaves all zero.
func newPeriod(source history.Period, number int, numbers []int32) *Period {
	sets := source.Changesets
	p := &Period{Name: source.Name, Number: number, Files: make([]int32, 0, min(len(numbers), len(sets.Members)))}
	for _, file := range sets.Members {
		if numbers[file] == 0 {
			p.Files = append(p.Files, file)
		}
		numbers[file]++
	}
	if len(p.Files) == len(numbers) {
		p.keepNumbers(numbers)
	} else {
		p.renumber(sets.Members, numbers)
	}

	days := make([]int32, sets.Len())
	for i, day := range sets.Days {
		days[i] = int32(day)
	}
	p.Changesets = pairs.Changesets{Width: len(p.Files), Members: sets.Members, Ends: sets.Ends, Days: days}
	p.summary = manifest.Period{Name: p.Name, Changesets: sets.Len(), Files: len(p.Files)}
	return p
}

// keepNumbers serves a period that holds every file, given how many changesets hold each.
func (p *Period) keepNumbers(commits []int32) {
	for file := range p.Files {
		p.Files[file] = int32(file)
	}
	p.Commits = slices.Clone(commits)
	clear(commits)
}

// renumber gives members the period's own numbers. At first, numbers has how many changesets hold each file.
func (p *Period) renumber(members, numbers []int32) {
	slices.Sort(p.Files)
	p.Commits = make([]int32, len(p.Files))
	for own, file := range p.Files {
		p.Commits[own] = numbers[file]
		numbers[file] = int32(own)
	}
	for i, file := range members {
		members[i] = numbers[file]
	}
	for _, file := range p.Files {
		numbers[file] = 0
	}
}

// Counts returns the counts of a pair whose files share some changesets.
func (p *Period) Counts(first, second, same int32) pairs.Counts {
	return pairs.Counts{Same: same, First: p.Commits[first], Second: p.Commits[second], Total: int32(len(p.Changesets.Ends))}
}

// addTotals adds a band's pairs to both of their files.
func (p *Period) addTotals(m *pairs.Map) {
	p.mu.Lock()
	defer p.mu.Unlock()
	totals := p.Totals
	for row := range m.Ends {
		from, to := m.Row(row)
		same := m.Same[from:to]
		var sum int64
		for i, second := range m.Second[from:to] {
			totals[second].Partners++
			totals[second].Coupling += int64(same[i])
			sum += int64(same[i])
		}
		totals[int(m.First)+row].Partners += int64(to - from)
		totals[int(m.First)+row].Coupling += sum
	}
}

// checkWork refuses changesets that would take more than maxPairs of work, unless that is 0.
func checkWork(h *history.History, sets *history.Changesets, maxPairs int64) error {
	var cost int64
	largest := 0
	for i := range sets.Len() {
		cost += pairs.Cost(len(sets.Files(i)))
		if len(sets.Files(i)) > len(sets.Files(largest)) {
			largest = i
		}
	}
	if maxPairs == 0 || cost <= maxPairs {
		return nil
	}
	first := int(sets.Commits[largest])
	commit := h.Commit(first)
	joined := first+1 < h.Len() && h.Commit(first+1).Changeset == commit.Changeset
	what := "commit"
	switch {
	case joined && commit.ID != "":
		what = "changeset, which holds the commit " + commit.ID + ","
	case joined:
		what = "changeset"
	case commit.ID != "":
		what = "commit, " + commit.ID + ","
	}
	return fmt.Errorf("counting would take %d pairs of work, over the --max-pairs limit of %d; the largest %s has %d files; "+
		"leave it out with --max-files, or raise --max-pairs", cost, maxPairs, what, len(sets.Files(largest)))
}
