package write

import (
	"context"
	"io"
	"slices"
	"sync"

	"tandem/formats/arrow"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/formats/table"
	"tandem/pipeline/internal/count"
	"tandem/pipeline/internal/pairs"
)

func (w *writer) pairsColumns() []table.Column {
	columns := []table.Column{
		{Name: "repo", Type: table.String, Dictionary: w.words.history.Repo, Sorted: true},
		{Name: "period", Type: table.String, Dictionary: w.words.periods, Sorted: true},
		{Name: "file_1", Type: table.String, Dictionary: w.words.history.Files, Sorted: true},
		{Name: "file_2", Type: table.String, Dictionary: w.words.history.Files, Sorted: true},
		{Name: "same_commits", Type: table.Int32, Dictionary: w.words.same},
		{Name: "commits_1", Type: table.Int32, Dictionary: w.words.commits},
		{Name: "commits_2", Type: table.Int32, Dictionary: w.words.commits},
		{Name: "total_commits", Type: table.Int32, Dictionary: w.words.totals},
		{Name: "last_shared", Type: table.Date, Dictionary: w.words.days, Optional: true},
	}
	if w.opts.Measures {
		for _, name := range pairs.MeasureNames {
			columns = append(columns, table.Column{Name: name, Type: table.Double})
		}
	}
	return columns
}

// pairsOutputs are the places that the pairs table goes to.
type pairsOutputs struct {
	parquet   *parquet.Writer  // It is nil if the table is not wanted as Parquet.
	converter *arrow.Converter // It is nil if nothing takes records.
	takers    []func(arrow.Record) error
	open      []io.Closer // In the order to close them.
}

// writePairs runs the counter. Each band goes to the pairs table, in each of its
// forms, and to the rankings of its period.
func (w *writer) writePairs(ctx context.Context, rankings [][]*ranking) error {
	out, err := w.openPairs()
	if err != nil {
		return err
	}
	err = w.counter.Run(ctx, func(band count.Band) (func() error, error) {
		pages, records, err := w.encode(out, band)
		return func() error {
			for _, r := range rankings[band.Period.Number] {
				r.add(band.Pairs)
			}
			return out.write(pages, records)
		}, err
	})
	if err != nil {
		return err
	}
	return closeAll(out.open...)
}

func (w *writer) openPairs() (*pairsOutputs, error) {
	out := new(pairsOutputs)
	columns := w.pairsColumns()
	if slices.Contains(w.opts.Tables, manifest.PairsTable) {
		file, err := w.create(manifest.PairsTable.Path(w.key))
		if err != nil {
			return nil, err
		}
		out.parquet, err = parquet.NewWriter(file, columns, w.codec)
		if err != nil {
			return nil, err
		}
		out.open = append(out.open, out.parquet, file)
	}
	if w.opts.Arrow || w.opts.Records != nil {
		out.converter = arrow.NewConverter(columns)
	}
	if w.opts.Arrow {
		file, err := w.create(manifest.ArrowPath(w.key))
		if err != nil {
			return nil, err
		}
		ipc, err := out.converter.NewFileWriter(file)
		if err != nil {
			return nil, err
		}
		out.takers = append(out.takers, ipc.Write)
		out.open = append(out.open, ipc, file)
	}
	if w.opts.Records != nil {
		out.takers = append(out.takers, w.opts.Records)
	}
	return out, nil
}

// encode returns a band in the forms that are wanted. Calls may overlap.
func (w *writer) encode(out *pairsOutputs, band count.Band) (pages parquet.Pages, records []arrow.Record, err error) {
	if out.parquet == nil && out.converter == nil {
		return pages, nil, nil
	}
	buffers := columnBufferPool.Get().(*columnBuffers)
	defer columnBufferPool.Put(buffers)
	batch := w.pairsBatch(buffers, band.Period, band.Pairs)
	if out.converter != nil {
		records = out.converter.Records(batch)
	}
	if out.parquet != nil {
		pages, err = out.parquet.Encode(batch)
	}
	return pages, records, err
}

func (out *pairsOutputs) write(pages parquet.Pages, records []arrow.Record) error {
	for _, record := range records {
		for _, take := range out.takers {
			if err := take(record); err != nil {
				return err
			}
		}
	}
	if out.parquet == nil {
		return nil
	}
	return out.parquet.Write(pages)
}

// columnBuffers holds the columns that a map does not have ready.
type columnBuffers struct {
	file1, commits1 []table.Run
	file2, commits2 []int32
	measures        [len(pairs.MeasureNames)][]float64
}

var columnBufferPool = sync.Pool{New: func() any { return new(columnBuffers) }}

func (w *writer) pairsBatch(c *columnBuffers, p *count.Period, m *pairs.Map) table.Batch {
	commitIndexes := w.words.commitIndexes[p.Number]
	c.file1 = c.file1[:0]
	c.commits1 = c.commits1[:0]
	for row := range m.Ends {
		if from, to := m.Row(row); to > from {
			first := int(m.First) + row
			c.file1 = append(c.file1, table.Run{Index: p.Files[first], Rows: to - from})
			c.commits1 = append(c.commits1, table.Run{Index: commitIndexes[first], Rows: to - from})
		}
	}
	file2 := m.Second
	if len(p.Files) < len(w.words.history.Files.Strings) {
		c.file2 = gather(c.file2, p.Files, m.Second)
		file2 = c.file2
	}
	c.commits2 = gather(c.commits2, commitIndexes, m.Second)
	batch := table.Batch{Rows: m.Len(), Vectors: []table.Vector{
		table.Constant(0, m.Len()),
		table.Constant(int32(p.Number), m.Len()),
		{Runs: c.file1},
		{Ints: file2},
		{Ints: m.Same},
		{Runs: c.commits1},
		{Ints: c.commits2},
		table.Constant(w.words.totalIndexes[p.Number], m.Len()),
		{Ints: m.Last},
	}}
	if w.opts.Measures {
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

// measure fills the columns of the measures. Most pairs have one of a few small
// sets of counts, so remembering recent ones spares most of the exact tests.
func (w *writer) measure(c *columnBuffers, p *count.Period, m *pairs.Map) {
	for k := range c.measures {
		c.measures[k] = slices.Grow(c.measures[k][:0], m.Len())[:m.Len()]
	}
	var recent [1 << 10]struct {
		counts   pairs.Counts
		measures pairs.Measures
	}
	for row := range m.Ends {
		for i, to := m.Row(row); i < to; i++ {
			counts := p.Counts(m.First+int32(row), m.Second[i], m.Same[i])
			known := &recent[uint32(counts.Second+counts.First*97+counts.Same*331)%uint32(len(recent))]
			if known.counts != counts {
				known.counts = counts
				known.measures = w.measurer.Measure(counts)
			}
			for k := range c.measures {
				c.measures[k][i] = known.measures[k]
			}
		}
	}
}
