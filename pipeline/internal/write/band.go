package write

import (
	"tandem/formats/arrow"
	"tandem/formats/parquet"
	"tandem/pipeline/internal/pairs"
)

// A Band is a merged map on its way out. Its memory is reused for the next.
type Band struct {
	period  *period
	pairs   *pairs.Map
	columns columnBuffers
	pages   parquet.Pages
	records []arrow.Record
}

// Encode prepares a merged map of the period with that number. Calls may
// overlap, and b refers to m until [Writer.Write].
func (w *Writer) Encode(b *Band, period int, m *pairs.Map) (err error) {
	p := w.periods[period]
	b.period, b.pairs, b.records = p, m, nil
	if w.AcrossRepos {
		w.keepAcrossRepos(p, m)
	}
	if w.Parquet {
		p.tally(m)
	}
	w.applyThresholds(p, m)
	if !w.tabular() {
		return nil
	}
	batch := w.pairsBatch(&b.columns, p, m)
	if w.converter != nil {
		b.records = w.converter.Records(batch)
	}
	if w.Parquet {
		b.pages, err = w.parquet.Encode(batch)
	}
	return err
}

// Write adds an encoded band to the outputs. Bands must come in order.
func (w *Writer) Write(b *Band) error {
	p, records := b.period, b.records
	b.period, b.records = nil, nil
	p.counts.Pairs += int64(b.pairs.Len())
	for _, r := range p.rankings {
		r.add(b.pairs)
	}
	for _, record := range records {
		if w.Arrow {
			if err := w.arrow.Write(record); err != nil {
				return err
			}
		}
		if w.Records != nil {
			if err := w.Records(record); err != nil {
				return err
			}
		}
	}
	if w.Parquet {
		return w.parquet.Write(b.pages)
	}
	return nil
}
