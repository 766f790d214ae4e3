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

// DefaultMinChance is the chance from which a file is worth a warning.
const DefaultMinChance = 0.5

// An Input is one number that the model weighs.
type Input struct {
	Name  string
	value func(c *signals, q *querySignals) float64
}

// Inputs has all the inputs. Those that depend on the query alone raise or lower
// every chance, and leave the order of the files as it is.
var Inputs = []Input{
	{"close commits", func(c *signals, _ *querySignals) float64 { return logOf(c.close) }},
	{"broad commits", func(c *signals, _ *querySignals) float64 { return c.broad }},
	{"landings of rare files", func(c *signals, _ *querySignals) float64 { return logOf(c.rare) }},
	{"exact landings", func(c *signals, _ *querySignals) float64 { return logOf(c.exact) }},
	{"exact landings, by size", func(c *signals, q *querySignals) float64 { return logOf(c.exact) * q.logSize() }},
	{"last commits", func(c *signals, _ *querySignals) float64 { return c.lastCommits }},
	{"last landings", func(c *signals, _ *querySignals) float64 { return c.lastLandings }},
	{"nearby", func(c *signals, _ *querySignals) float64 { return logOf(c.nearby) }},
	{"added beside", func(c *signals, _ *querySignals) float64 { return c.added }},
	{"activity", func(c *signals, _ *querySignals) float64 { return logOf(c.activity) }},
	{"bulk", func(c *signals, _ *querySignals) float64 { return math.Log(c.bulk) }},
	{"missing kind", func(c *signals, _ *querySignals) float64 { return c.missingKind }},
	{"missing folder", func(c *signals, _ *querySignals) float64 { return c.missingFolder }},
	{"folder share", func(c *signals, _ *querySignals) float64 { return logOf(c.folderShare) }},
	{"same stem", func(c *signals, _ *querySignals) float64 { return c.sameStem }},
	{"like stem", func(c *signals, _ *querySignals) float64 { return c.stemLikeness }},
	{"like path", func(c *signals, _ *querySignals) float64 { return c.pathLikeness }},
	{"like path, by close commits", func(c *signals, _ *querySignals) float64 { return c.pathLikeness * logOf(c.close) }},
	{"precedent", func(_ *signals, q *querySignals) float64 { return logOf(q.precedent) }},
	{"turnout", func(_ *signals, q *querySignals) float64 { return logOf(q.turnout) }},
	{"size", func(_ *signals, q *querySignals) float64 { return q.logSize() }},
	{"one file", func(_ *signals, q *querySignals) float64 { return float64(max(0, 2-q.known-q.added)) }},
	{"none known", func(_ *signals, q *querySignals) float64 { return float64(max(0, 1-q.known)) }},
	{"one known", func(_ *signals, q *querySignals) float64 { return float64(max(0, 2-q.known)) }},
	{"new", func(_ *signals, q *querySignals) float64 { return math.Log1p(float64(q.added)) }},
	{"constant", func(*signals, *querySignals) float64 { return 1 }},
}

// logOf is a logarithm that is 0 for 0. It tells 1% from 10% as well as 10% from 100%.
func logOf(share float64) float64 { return math.Log1p(100 * share) }

func (q *querySignals) logSize() float64 { return math.Log(float64(max(1, q.known))) }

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
	candidates, overall := p.survey(q)
	rows := make([]Row, len(candidates))
	for i := range candidates {
		rows[i] = Row{File: candidates[i].file, Values: make([]float64, len(Inputs))}
		for k, input := range Inputs {
			rows[i].Values[k] = input.value(&candidates[i].signals, &overall)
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
