package write

import (
	"cmp"
	"context"
	"math"

	"tandem/formats/manifest"
	"tandem/formats/tsv"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/count"
	"tandem/pipeline/internal/pairs"
)

// Text describes the ranked text files.
type Text struct {
	// Style gives their names, columns and order.
	Style  history.Style
	RankBy Rank
	// Top is how many rows each keeps, or 0 for all.
	Top int
	// FirstPeriod is the period that was listed first.
	FirstPeriod string
	// Single asks for one file a period, where a style has more.
	Single bool
}

// Rank says what puts a row first.
type Rank string

// The choices of [Rank]. Without one, the style decides.
const (
	BySame       Rank = "same"
	ByConfidence Rank = "confidence"
	ByWilson     Rank = "wilson"
	ByDegree     Rank = "degree"
)

// A textFile is one ranked text file: which rows it has, and how it shows them.
type textFile struct {
	name   string
	period *count.Period
	order  order

	separator byte
	header    []string
	// arrange, if not nil, chooses which of a row's files stands first.
	arrange func(row) row
	// numbers appends what follows a row's files.
	numbers func([]int32, row) []int32
}

// newRankings returns, for each period, a ranking for each of its text files.
func (w *writer) newRankings() [][]*ranking {
	rankings := make([][]*ranking, len(w.counter.Periods))
	text := w.opts.Text
	if text == nil {
		return rankings
	}
	filesOf := tandemFiles
	switch text.Style {
	case history.Sokrates:
		filesOf = newSokrates(w.counter, text).files
	case history.CodeMaat:
		filesOf = codeMaatFiles
	}
	for i, p := range w.counter.Periods {
		for _, file := range filesOf(p) {
			file.order.rankBy(text.RankBy, p)
			rankings[i] = append(rankings[i], newRanking(file, text.Top))
		}
	}
	return rankings
}

// rankBy overrides a style's order.
func (o *order) rankBy(rank Rank, p *count.Period) {
	byMeasure := func(measure func(pairs.Counts) float64) {
		// The bits of a number that is not negative sort as it does.
		o.score = func(r row) uint64 { return math.Float64bits(measure(r.counts(p))) }
		o.tie = bySameThenFiles
	}
	switch rank {
	case BySame:
		o.score = nil
	case ByConfidence:
		byMeasure(pairs.Counts.Confidence)
	case ByWilson:
		byMeasure(pairs.Counts.Sureness)
	case ByDegree:
		byMeasure(pairs.Counts.Degree)
	}
}

func bySameThenFiles(a, b row) int {
	return cmp.Or(cmp.Compare(b.same, a.same), cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
}

var tandemHeader = []string{"file 1", "file 2", "# same commits", "# commits file 1", "# commits file 2"}

func tandemFiles(p *count.Period) []textFile {
	return []textFile{{
		name: "pairs" + periodSuffix(p) + ".tsv", period: p, separator: '\t', header: tandemHeader,
		numbers: func(numbers []int32, r row) []int32 {
			return append(numbers, r.same, p.Commits[r.first], p.Commits[r.second])
		},
	}}
}

// codeMaatFiles shows, and ranks by, the degree rounded down and the mean of the
// two files' changesets rounded up.
func codeMaatFiles(p *count.Period) []textFile {
	measure := func(r row) (degree, revisions int32) {
		sum := int64(p.Commits[r.first]) + int64(p.Commits[r.second])
		return int32(200 * int64(r.same) / sum), int32((sum + 1) / 2)
	}
	return []textFile{{
		name: "coupling" + periodSuffix(p) + ".csv", period: p,
		separator: ',', header: []string{"entity", "coupled", "degree", "average-revs"},
		order: order{score: func(r row) uint64 {
			degree, revisions := measure(r)
			return uint64(degree)<<32 | uint64(revisions)
		}},
		numbers: func(numbers []int32, r row) []int32 {
			degree, revisions := measure(r)
			return append(numbers, degree, revisions)
		},
	}}
}

func periodSuffix(p *count.Period) string {
	if p.Name == string(history.All) {
		return ""
	}
	return "_" + p.Name
}

func (w *writer) writeText(ctx context.Context, ranked *ranking) error {
	text := ranked.file
	p := text.period
	file, err := w.create(manifest.TextPath(w.key, text.name))
	if err != nil {
		return err
	}
	header := text.header
	if w.opts.Measures {
		header = append(header[:len(header):len(header)], pairs.MeasureNames[:]...)
	}
	t := tsv.NewWriter(file, text.separator, header)
	fields := make([]string, len(p.Files)) // Each file is quoted only once.
	var numbers []int32
	rows := 0
	for r := range ranked.rows {
		rows++
		if rows%4096 == 0 && (t.Err() != nil || ctx.Err() != nil) {
			break
		}
		if text.arrange != nil {
			r = text.arrange(r)
		}
		for _, f := range [...]int32{r.first, r.second} {
			if fields[f] == "" {
				fields[f] = tsv.Field(w.counter.History.File(p.Files[f]), text.separator)
			}
			t.Text(fields[f])
		}
		numbers = text.numbers(numbers[:0], r)
		for _, number := range numbers {
			t.Int(number)
		}
		if w.opts.Measures {
			for _, measure := range w.measurer.Measure(r.counts(p)) {
				t.Float(measure)
			}
		}
		t.EndRow()
	}
	return cmp.Or(closeAll(t, file), context.Cause(ctx))
}
