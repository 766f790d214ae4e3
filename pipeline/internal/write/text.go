package write

import (
	"cmp"
	"context"
	"math"

	"tandem/formats/manifest"
	"tandem/formats/tsv"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/shape"
)

// Text describes the ranked text files.
type Text struct {
	Style  Style
	RankBy Rank
	// Top is how many rows each keeps, or 0 for all.
	Top int
	// FirstPeriod is the period that was listed first.
	FirstPeriod string
	// Single asks for one file a period, where a style has more.
	Single bool
}

// A Style is the names, columns and order of the ranked text files.
type Style string

// The styles of text.
const (
	Tandem   Style = "tandem"
	Sokrates Style = "sokrates"
	CodeMaat Style = "code-maat"
)

// Rank says what puts a row first.
type Rank string

// The choices of [Rank].
const (
	ByStyle      Rank = ""
	BySame       Rank = "same"
	ByConfidence Rank = "confidence"
	ByDegree     Rank = "degree"
)

// rankings returns a ranking for each text file of a period.
func (w *Writer) rankings(p *period) []*ranking {
	suffix := "_" + p.Name
	if p.Name == string(shape.All) {
		suffix = ""
	}
	counts := func(r row) pairs.Counts { return p.countsOf(r.first, r.second, r.same) }
	rankings := []*ranking{{name: "pairs" + suffix + ".tsv"}}
	switch w.Text.Style {
	case Sokrates:
		rankings = w.sokratesRankings(p)
	case CodeMaat:
		rankings[0].name = "coupling" + suffix + ".csv"
		rankings[0].score = func(r row) uint64 {
			degree, revisions := codeMaat(counts(r))
			return uint64(degree)<<32 | uint64(revisions)
		}
	}
	for _, r := range rankings {
		r.top, r.shelves = w.Text.Top, map[uint64]*shelf{}
		switch w.Text.RankBy {
		case BySame:
			r.score = nil
		case ByConfidence:
			r.score, r.tie = func(r row) uint64 { return math.Float64bits(counts(r).Confidence()) }, bySameThenFiles
		case ByDegree:
			r.score, r.tie = func(r row) uint64 { return math.Float64bits(counts(r).Degree()) }, bySameThenFiles
		}
	}
	return rankings
}

func bySameThenFiles(a, b row) int {
	return cmp.Or(cmp.Compare(b.same, a.same), cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
}

// codeMaat returns the degree rounded down, and the mean of the files' changesets rounded up.
func codeMaat(c pairs.Counts) (degree, revisions int32) {
	sum := int64(c.First) + int64(c.Second)
	return int32(200 * int64(c.Same) / sum), int32((sum + 1) / 2)
}

func (w *Writer) writeText(ctx context.Context, p *period, r *ranking) error {
	file, err := w.create(manifest.TextPath(manifest.Key(w.repo), r.name))
	if err != nil {
		return err
	}
	separator, header := byte('\t'), []string{"file 1", "file 2", "# same commits", "# commits file 1", "# commits file 2"}
	if w.Text.Style == CodeMaat {
		separator, header = ',', []string{"entity", "coupled", "degree", "average-revs"}
	}
	if w.Measures {
		header = append(header, pairs.MeasureNames[:]...)
	}
	t := tsv.NewWriter(file, separator, header)
	fields := make([]string, p.Width)
	rows := 0
	for row := range r.ranked {
		if rows++; rows%4096 == 0 && (t.Err() != nil || ctx.Err() != nil) {
			break
		}
		if w.Text.Style == Sokrates {
			row = w.laterFirst(p, row)
		}
		for _, f := range [...]int32{row.first, row.second} {
			if fields[f] == "" {
				fields[f] = tsv.Field(w.history.Files[p.Files[f]].Name, separator)
			}
			t.Text(fields[f])
		}
		w.writeNumbers(t, p, row)
		t.EndRow()
	}
	return cmp.Or(closeAll(t, file), context.Cause(ctx))
}

func (w *Writer) writeNumbers(t *tsv.Writer, p *period, r row) {
	counts := p.countsOf(r.first, r.second, r.same)
	switch w.Text.Style {
	case CodeMaat:
		degree, revisions := codeMaat(counts)
		t.Int(degree)
		t.Int(revisions)
	case Sokrates:
		t.Int(r.same)
		t.Int(w.totals[p.Files[r.first]])
		t.Int(w.totals[p.Files[r.second]])
	default:
		t.Int(r.same)
		t.Int(counts.First)
		t.Int(counts.Second)
	}
	if w.Measures {
		for _, measure := range w.measurer.Measure(counts) {
			t.Float(measure)
		}
	}
}
