// Package predict names the files that a change may have forgotten.
//
// A [Predictor] indexes one history. It turns the paths of a change into a
// [Query], and ranks the living files outside the query by one of four methods.
// [Predictor.Check] is Tandem's own, and the other three are what a backtest
// compares it with. The command tandem check and the backtest both come here, so
// the backtest measures the very code that users run.
package predict

import (
	"cmp"
	"context"
	"slices"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/work"
)

// A Predictor answers queries about one history. It reuses its buffers, so only
// one goroutine may use it at a time.
type Predictor struct {
	history *history.History
	renames []history.Rename

	// commits has the changesets, and landings those that one merge brought in, joined.
	commits, landings *index
	days              []history.Day // Of each changeset.

	vocabulary  *Vocabulary
	names       []*name // By file. A deleted file's is nil until it is needed.
	living      []int32
	frequencies frequencies

	candidates candidates
	signals    []signals // Reused by each survey.
}

// New returns the predictor of a history. Predictors that one goroutine uses may
// share a vocabulary, which spares them from taking the same paths apart again.
func New(ctx context.Context, h *history.History, vocabulary *Vocabulary) (*Predictor, error) {
	files := h.Facts().Counts.Files
	p := &Predictor{
		history:    h,
		renames:    h.Renames(),
		vocabulary: vocabulary,
		names:      make([]*name, files),
		candidates: candidates{places: make([]int32, files)},
	}
	// The two indexes share nothing. Making them at once saves a quarter of a check of a large history.
	return p, work.From(ctx).Do(ctx, p.indexChangesets, p.indexNames)
}

func (p *Predictor) indexChangesets() error {
	changesets := p.history.Changesets()
	p.commits = newIndex(changesets, len(p.names))
	p.landings = newIndex(joinLandings(p.history, changesets), len(p.names))
	p.days = changesets.Days
	return nil
}

func (p *Predictor) indexNames() error {
	for file := range int32(len(p.names)) {
		if p.history.Deleted(file) {
			p.candidates.places[file] = barred
			continue
		}
		p.living = append(p.living, file)
		p.frequencies.count(p.name(file))
	}
	return nil
}

func (p *Predictor) name(file int32) *name {
	if p.names[file] == nil {
		p.names[file] = p.vocabulary.parse(p.history.File(file))
	}
	return p.names[file]
}

// Find returns the living file that has a path, or that had it before a rename.
func (p *Predictor) Find(path string) (file int32, known bool) {
	file, known = p.history.Find(path)
	if known && !p.history.Deleted(file) {
		return file, true
	}
	// A name that several files have had goes to the last that gave it up.
	from, _ := slices.BinarySearchFunc(p.renames, path, func(r history.Rename, path string) int { return cmp.Compare(r.Old, path) })
	to := from
	for to < len(p.renames) && p.renames[to].Old == path {
		to++
	}
	if from == to {
		return 0, false
	}
	last := slices.MaxFunc(p.renames[from:to], func(a, b history.Rename) int { return cmp.Compare(a.Day, b.Day) })
	file, known = p.history.Find(last.File)
	return file, known && !p.history.Deleted(file)
}

// A Query is the files of a change.
type Query struct {
	// Known has the living files among them, in rising order.
	Known []int32
	// New has the other paths, in order. The change is taken to add them.
	New []string
}

// Query returns the query of a change's paths, which may repeat and come in any order.
func (p *Predictor) Query(paths []string) Query {
	var q Query
	for _, path := range paths {
		file, known := p.Find(path)
		if known {
			q.Known = append(q.Known, file)
		} else {
			q.New = append(q.New, path)
		}
	}
	slices.Sort(q.Known)
	slices.Sort(q.New)
	return Query{Known: slices.Compact(q.Known), New: slices.Compact(q.New)}
}

func (q Query) has(file int32) bool {
	_, found := slices.BinarySearch(q.Known, file)
	return found
}

// A Suggestion is a file with its score. The scores of one method compare across
// queries, so a threshold on them decides when to warn.
type Suggestion struct {
	File  int32
	Score float64
}

// compareSuggestions puts the higher score first. Files are numbered in the order
// of their names, so ties go by name.
func compareSuggestions(a, b Suggestion) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.File, b.File))
}

// A Method ranks the files that a query may lack, best first.
type Method struct {
	Name string
	Rank func(*Predictor, Query) []Suggestion
}

// Methods has the methods from the oldest to Tandem's own.
var Methods = []Method{
	{"rose", (*Predictor).Rose},
	{"tarmaq", (*Predictor).Tarmaq},
	{"related", (*Predictor).Related},
	{"check", (*Predictor).Check},
}
