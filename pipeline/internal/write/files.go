package write

import (
	"math"
	"slices"

	"tandem/formats/table"
	"tandem/pipeline/internal/count"
)

// filesTable has each file of each period. Its totals are complete after the last band.
func (w *writer) filesTable() table.Table {
	columns := []table.Column{
		{Name: "repo", Type: table.String, Dictionary: w.words.history.Repo, Sorted: true},
		{Name: "period", Type: table.String, Dictionary: w.words.periods, Sorted: true},
		{Name: "file", Type: table.String, Dictionary: w.words.history.Files, Sorted: true},
		{Name: "commits", Type: table.Int32, Dictionary: w.words.commits},
		{Name: "partners", Type: table.Int32},
		{Name: "sum_of_coupling", Type: table.Int64},
		{Name: "first_changed", Type: table.Date, Dictionary: w.words.days, Optional: true},
		{Name: "last_changed", Type: table.Date, Dictionary: w.words.days, Optional: true},
	}
	var batches []table.Batch
	for _, p := range w.counter.Periods {
		batches = append(batches, w.filesBatch(p))
	}
	return table.Of(columns, batches...)
}

func (w *writer) filesBatch(p *count.Period) table.Batch {
	rows := len(p.Files)
	partners := make([]int32, rows)
	coupling := make([]int64, rows)
	for file, totals := range p.Totals {
		partners[file] = int32(totals.Partners)
		coupling[file] = totals.Coupling
	}
	first := slices.Repeat([]int32{math.MaxInt32}, rows)
	last := make([]int32, rows)
	for i, day := range p.Changesets.Days {
		for _, file := range p.Changesets.Files(i) {
			first[file] = min(first[file], day)
			last[file] = max(last[file], day)
		}
	}
	return table.Batch{Rows: rows, Vectors: []table.Vector{
		table.Constant(0, rows),
		table.Constant(int32(p.Number), rows),
		{Ints: p.Files},
		{Ints: w.words.commitIndexes[p.Number]},
		{Ints: partners},
		{Int64s: coupling},
		{Ints: first},
		{Ints: last},
	}}
}
