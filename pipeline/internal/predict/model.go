package predict

import (
	"math"
	"slices"
)

// The model is a multinomial logistic regression. Its choices are the files on
// the shortlist, and "none of these", which is also the answer for a complete
// change. A file's score is a weighted sum of its inputs, and "none" scores 0:
//
//	chance(file) = exp(score(file)) / (1 + the sum of exp(score) over the shortlist)
//
// So the chances of one query add up to less than 1, and two equally good files
// get at most a half each. The weights are in weights.go, which scripts/fit writes.
//
// The model is this small because none of these raises the share of tests that
// are right first by as much as a point: summed and reverse confidences, ages in
// days, how often a file changes alone, how often files of two kinds with one stem
// change together, a second model for whether anything is missing, and a small
// neural network on the same inputs.

// DefaultMinChance is the chance from which a file is worth a warning.
const DefaultMinChance = 0.5

// An Input is one number that the model weighs.
type Input struct {
	Name  string
	value func(s *signals) float64
}

// Inputs has all the inputs.
var Inputs = []Input{
	// What changed with the query's files.
	{"close commits", func(s *signals) float64 { return logOf(s.close) }},
	{"broad commits", func(s *signals) float64 { return s.broad }},
	{"landings of rare files", func(s *signals) float64 { return logOf(s.rare) }},
	{"exact landings", func(s *signals) float64 { return logOf(s.exact) }},
	{"last commits", func(s *signals) float64 { return s.lastCommits }},
	{"last landings", func(s *signals) float64 { return s.lastLandings }},

	// What changed in its folders.
	{"added beside", func(s *signals) float64 { return s.added }},
	{"missing kind", func(s *signals) float64 { return s.missingKind }},
	{"missing folder", func(s *signals) float64 { return s.missingFolder }},

	// The candidate's name, and its own habits.
	{"folder share", func(s *signals) float64 { return logOf(s.folderShare) }},
	{"same stem", func(s *signals) float64 { return s.sameStem }},
	{"like stem", func(s *signals) float64 { return s.stemLikeness }},
	{"like path", func(s *signals) float64 { return s.pathLikeness }},
	{"activity", func(s *signals) float64 { return logOf(s.activity) }},
	{"bulk", func(s *signals) float64 { return math.Log(s.bulk) }},

	// Products let one input count for less where another says the same, or for more in a larger change.
	{"close commits x like path", func(s *signals) float64 { return logOf(s.close) * s.pathLikeness }},
	{"close commits x added beside", func(s *signals) float64 { return logOf(s.close) * s.added }},
	{"activity x like stem", func(s *signals) float64 { return logOf(s.activity) * s.stemLikeness }},
	{"close commits x size", func(s *signals) float64 { return logOf(s.close) * s.query.size() }},
	{"exact landings x size", func(s *signals) float64 { return logOf(s.exact) * s.query.size() }},
	{"missing kind x size", func(s *signals) float64 { return s.missingKind * s.query.size() }},
	{"activity x few known", func(s *signals) float64 { return logOf(s.activity) * shortOf(2, s.query.known) }},

	// These depend on the query alone. They raise or lower every chance, and leave the order as it is.
	{"precedent", func(s *signals) float64 { return logOf(s.query.precedent) }},
	{"turnout", func(s *signals) float64 { return logOf(s.query.turnout) }},
	{"size", func(s *signals) float64 { return s.query.size() }},
	{"one file", func(s *signals) float64 { return shortOf(2, s.query.known+s.query.added) }},
	{"none known", func(s *signals) float64 { return shortOf(1, s.query.known) }},
	{"constant", func(*signals) float64 { return 1 }},
}

// logOf is a logarithm that is 0 for 0. It tells 1% from 10% nearly as well as 10% from 100%.
func logOf(share float64) float64 { return math.Log1p(100 * share) }

func shortOf(wanted, files int) float64 { return float64(max(0, wanted-files)) }

// size stops growing where the examples end, as the weights say nothing of what lies beyond.
func (q *querySignals) size() float64 {
	const largestExample = 30
	return math.Log(float64(min(max(1, q.known), largestExample)))
}

// A Row is a file on the shortlist, with a value for each of [Inputs].
type Row struct {
	File   int32
	Values []float64
}

// Rows returns what the model sees of a query. An empty query has no rows.
func (p *Predictor) Rows(q Query) []Row {
	if len(q.Known)+len(q.New) == 0 {
		return nil
	}
	candidates := p.survey(q)
	rows := make([]Row, len(candidates))
	for i := range candidates {
		rows[i] = Row{File: candidates[i].file, Values: make([]float64, len(Inputs))}
		for k, input := range Inputs {
			rows[i].Values[k] = input.value(&candidates[i].signals)
		}
	}
	return rows
}

// Check ranks files by the chance, from 0 to 1, that the change forgot them.
func (p *Predictor) Check(q Query) []Suggestion {
	rows := p.Rows(q)
	ranking := make([]Suggestion, len(rows))
	total := 1.0
	for i, row := range rows {
		score := 0.0
		for k, input := range Inputs {
			score += weights[input.Name] * row.Values[k]
		}
		ranking[i] = Suggestion{row.File, math.Exp(score)}
		total += ranking[i].Score
	}
	for i := range ranking {
		ranking[i].Score /= total
	}
	slices.SortFunc(ranking, compareSuggestions)
	return ranking
}
