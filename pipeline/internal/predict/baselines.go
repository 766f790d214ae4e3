package predict

import (
	"cmp"
	"encoding/binary"
	"slices"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/pairs"
)

// The methods here count changesets and nothing else. Like Check, they never
// suggest a deleted file, and they pass over the query's new files, so that they
// are compared at their best.

// Rose ranks a file by the changesets that hold it and all of the query
// (Zimmermann, Weißgerber, Diehl and Zeller, 2004). It is silent on a
// combination of files that never changed together.
func (p *Predictor) Rose(q Query) []Suggestion {
	return p.rankRules(q, p.commits.matches(q.Known, unweighted), len(q.Known))
}

// Tarmaq asks only the changesets that hold the most of the query (Rolfsnes, Di
// Alesio, Behjati, Moonen and Binkley, 2016). Where some hold all of it, it is Rose.
func (p *Predictor) Tarmaq(q Query) []Suggestion {
	matches := p.commits.matches(q.Known, unweighted)
	most := 0
	for _, m := range matches {
		most = max(most, m.shared)
	}
	return p.rankRules(q, matches, most)
}

// rankRules takes the matches that hold a given number of the query's files. Each
// gives the rules "these files of the query imply that other file". A file ranks
// by its best rule: by the support, and then by the confidence. The score is the
// support plus half of the confidence, which sorts the same way.
func (p *Predictor) rankRules(q Query, matches []match, shared int) []Suggestion {
	byOverlap := map[string][]int32{}
	var overlap []byte
	for _, m := range matches {
		if m.shared != shared {
			continue
		}
		overlap = overlap[:0]
		for _, file := range p.commits.files(m.set) {
			if q.has(file) {
				overlap = binary.AppendUvarint(overlap, uint64(file))
			}
		}
		byOverlap[string(overlap)] = append(byOverlap[string(overlap)], m.set)
	}
	var rules []Suggestion
	for _, sets := range byOverlap {
		for _, t := range p.tally(q, sets) {
			support := float64(t.sets)
			rules = append(rules, Suggestion{t.file, support + support/float64(len(sets))/2})
		}
	}
	slices.SortFunc(rules, compareSuggestions)
	return firstOfEach(rules)
}

// Related ranks as tandem related does: by the query file that a file follows
// most surely, then by the last day that the two shared, and then by name.
func (p *Predictor) Related(q Query) []Suggestion {
	type partner struct {
		suggestion Suggestion
		lastShared history.Day
	}
	var partners []partner
	for _, file := range q.Known {
		sets := p.commits.setsOf(file)
		for _, t := range p.tally(q, sets) {
			partners = append(partners, partner{Suggestion{t.file, pairs.Wilson(t.sets, len(sets))}, t.lastDay})
		}
	}
	slices.SortFunc(partners, func(a, b partner) int {
		if a.suggestion.Score == b.suggestion.Score && a.lastShared != b.lastShared {
			return cmp.Compare(b.lastShared, a.lastShared)
		}
		return compareSuggestions(a.suggestion, b.suggestion)
	})
	ranking := make([]Suggestion, len(partners))
	for i, partner := range partners {
		ranking[i] = partner.suggestion
	}
	return firstOfEach(ranking)
}

// A tally is how many of some changesets hold a file, and the day of the last.
type tally struct {
	file    int32
	sets    int
	lastDay history.Day
}

// tally counts the living files of some changesets, other than the query's.
func (p *Predictor) tally(q Query, sets []int32) []tally {
	p.candidates.begin(q)
	defer p.candidates.end(q)
	var tallies []tally
	for _, set := range sets {
		for _, file := range p.commits.files(set) {
			place, ok := p.candidates.place(file)
			if !ok {
				continue
			}
			if place == len(tallies) {
				tallies = append(tallies, tally{file: file, lastDay: p.days[set]})
			}
			tallies[place].sets++
			tallies[place].lastDay = max(tallies[place].lastDay, p.days[set])
		}
	}
	return tallies
}

func firstOfEach(ranking []Suggestion) []Suggestion {
	seen := make(map[int32]bool, len(ranking))
	return slices.DeleteFunc(ranking, func(s Suggestion) bool {
		repeated := seen[s.File]
		seen[s.File] = true
		return repeated
	})
}
