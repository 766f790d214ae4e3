package write

import (
	"slices"

	"tandem/formats/table"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/shape"
)

// dictionaries holds every value of the tables, so that encoding needs no lookup.
type dictionaries struct {
	repo, periods, files *table.Dictionary
	// A number is its own index in same.
	same, commits, totals *table.Dictionary
	days                  *table.Dictionary // nil without dates.
}

func newDictionaries(repo string, h *shape.History, periods []*period, days []int32) dictionaries {
	d := dictionaries{
		repo:    &table.Dictionary{Strings: []string{repo}},
		periods: new(table.Dictionary),
		files:   &table.Dictionary{Strings: make([]string, len(h.Files))},
		same:    &table.Dictionary{Ints: []int32{0}},
	}
	for i, f := range h.Files {
		d.files.Strings[i] = f.Name
	}
	if h.Dated {
		d.days = &table.Dictionary{Ints: days}
	}
	var commits [][]int32
	var totals []int32
	for _, p := range periods {
		d.periods.Strings = append(d.periods.Strings, p.Name)
		p.commitIndexes = slices.Clone(p.commits)
		commits, totals = append(commits, p.commitIndexes), append(totals, int32(len(p.Ends)))
	}
	d.commits, d.totals = table.Index(commits...), table.Index(totals)
	for i, p := range periods {
		p.totalIndex = totals[i]
	}
	if n := len(d.commits.Ints); n > 0 {
		for same := range d.commits.Ints[n-1] {
			d.same.Ints = append(d.same.Ints, same+1)
		}
	}
	return d
}

func (w *Writer) pairsColumns() []table.Column {
	columns := []table.Column{
		{Name: "repo", Type: table.String, Dictionary: w.words.repo},
		{Name: "period", Type: table.String, Dictionary: w.words.periods},
		{Name: "file_1", Type: table.String, Dictionary: w.words.files},
		{Name: "file_2", Type: table.String, Dictionary: w.words.files},
		{Name: "same_commits", Type: table.Int32, Dictionary: w.words.same},
		{Name: "commits_1", Type: table.Int32, Dictionary: w.words.commits},
		{Name: "commits_2", Type: table.Int32, Dictionary: w.words.commits},
		{Name: "total_commits", Type: table.Int32, Dictionary: w.words.totals},
		{Name: "last_shared", Type: table.Date, Dictionary: w.words.days},
	}
	if w.Measures {
		for _, name := range pairs.MeasureNames {
			columns = append(columns, table.Column{Name: name, Type: table.Double})
		}
	}
	return columns
}

// columnBuffers holds the columns that a map does not have ready.
type columnBuffers struct {
	file1, commits1 []table.Run
	file2, commits2 []int32
	measures        [len(pairs.MeasureNames)][]float64
}

func (w *Writer) pairsBatch(c *columnBuffers, p *period, m *pairs.Map) table.Batch {
	c.file1, c.commits1 = c.file1[:0], c.commits1[:0]
	for row := range m.Ends {
		if from, to := m.Row(row); to > from {
			first := int(m.First) + row
			c.file1 = append(c.file1, table.Run{Index: p.Files[first], Rows: to - from})
			c.commits1 = append(c.commits1, table.Run{Index: p.commitIndexes[first], Rows: to - from})
		}
	}
	file2 := m.Second
	if p.Width < len(w.history.Files) {
		c.file2 = gather(c.file2, p.Files, m.Second)
		file2 = c.file2
	}
	c.commits2 = gather(c.commits2, p.commitIndexes, m.Second)
	batch := table.Batch{Rows: m.Len(), Vectors: []table.Vector{
		table.Constant(0, m.Len()),
		table.Constant(int32(p.number), m.Len()),
		{Runs: c.file1},
		{Ints: file2},
		{Ints: m.Same},
		{Runs: c.commits1},
		{Ints: c.commits2},
		table.Constant(p.totalIndex, m.Len()),
		{Ints: m.Last},
	}}
	if w.Measures {
		w.measure(c, p, m)
		for _, values := range c.measures {
			batch.Vectors = append(batch.Vectors, table.Vector{Doubles: values})
		}
	}
	return batch
}

func gather(dst, values, indexes []int32) []int32 {
	dst = slices.Grow(dst[:0], len(indexes))[:len(indexes)]
	for i, index := range indexes {
		dst[i] = values[index]
	}
	return dst
}

func (w *Writer) measure(c *columnBuffers, p *period, m *pairs.Map) {
	for k := range c.measures {
		c.measures[k] = slices.Grow(c.measures[k][:0], m.Len())[:m.Len()]
	}
	// Most pairs have one of a few small sets of counts.
	var recent [1 << 10]struct {
		counts   pairs.Counts
		measures pairs.Measures
	}
	for row := range m.Ends {
		for i, to := m.Row(row); i < to; i++ {
			counts := p.countsOf(m.First+int32(row), m.Second[i], m.Same[i])
			known := &recent[uint32(counts.Second+counts.First*97+counts.Same*331)%uint32(len(recent))]
			if known.counts != counts {
				known.counts, known.measures = counts, w.measurer.Measure(counts)
			}
			for k := range c.measures {
				c.measures[k][i] = known.measures[k]
			}
		}
	}
}
