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
	var rules []rule
	for _, sets := range byOverlap {
		for _, t := range p.tally(q, sets) {
			support := float64(t.sets)
			rules = append(rules, rule{file: t.file, score: support + support/float64(len(sets))/2})
		}
	}
	return p.byBestRule(q, rules)
}

// Related ranks as tandem related does: by the query file that a file follows
// most surely, then by the last day that the two shared, and then by name.
func (p *Predictor) Related(q Query) []Suggestion {
	var rules []rule
	for _, file := range q.Known {
		sets := p.commits.setsOf(file)
		for _, t := range p.tally(q, sets) {
			rules = append(rules, rule{file: t.file, lastShared: t.lastDay, score: pairs.Wilson(t.sets, len(sets))})
		}
	}
	return p.byBestRule(q, rules)
}

// A rule is one reason to suggest a file. Only Related sets lastShared.
type rule struct {
	file       int32
	lastShared history.Day
	score      float64
}

func compareRules(a, b rule) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(cmp.Compare(b.lastShared, a.lastShared), cmp.Compare(a.file, b.file))
}

// byBestRule ranks each file by the best of its rules.
func (p *Predictor) byBestRule(q Query, rules []rule) []Suggestion {
	p.candidates.begin(q)
	defer p.candidates.end(q)
	var best []rule
	for _, r := range rules {
		place, _ := p.candidates.place(r.file)
		if place == len(best) {
			best = append(best, r)
		} else if compareRules(r, best[place]) < 0 {
			best[place] = r
		}
	}
	slices.SortFunc(best, compareRules)
	ranking := make([]Suggestion, len(best))
	for i, r := range best {
		ranking[i] = Suggestion{r.file, r.score}
	}
	return ranking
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
