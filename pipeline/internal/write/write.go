// Package write is the last stage. It encodes each merged band as it arrives,
// keeps the running top rows, and writes the tables and ranked text files.
package write

import (
	"context"
	"io"

	"github.com/apache/arrow/go/v15/arrow/ipc"

	"tandem/formats/arrow"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/formats/table"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/shape"
	"tandem/pipeline/internal/work"
)

// Options says what to write.
type Options struct {
	Parquet, Arrow bool
	Compression    string
	// Text is nil for no ranked text.
	Text       *Text
	Measures   bool
	Thresholds Thresholds
	// AcrossRepos keeps only the pairs that span two repositories.
	AcrossRepos bool
	// Components says that the files are components, each its own folder.
	Components bool
	// Records, if not nil, receives the pairs table in order.
	Records func(arrow.Record) error
}

// A Target makes the files of one repository, under the names of package manifest.
type Target func(name string) (io.WriteCloser, error)

// A Writer writes the outputs of one repository.
type Writer struct {
	Options
	repo    string
	create  Target
	history *shape.History
	periods []*period
	words   dictionaries

	folders  []int32 // By file; nil unless something depends on them.
	totals   []int32 // By file, over all history; nil unless the text shows them.
	measurer pairs.Measurer

	codec     *parquet.Codec
	parquet   *parquet.Writer
	converter *arrow.Converter
	arrow     *ipc.FileWriter
	open      []io.Closer // In the order to close them.
}

// New starts the outputs for the periods of a sorted history. After an error,
// here or later, the target must discard what it was given.
func New(repo string, h *shape.History, periods []*shape.Period, days []int32, opts Options, create Target) (*Writer, error) {
	w := &Writer{Options: opts, repo: repo, create: create, history: h}
	largest := 0
	for i, p := range periods {
		w.periods, largest = append(w.periods, newPeriod(i, p)), max(largest, len(p.Ends))
	}
	if opts.Measures {
		w.measurer = pairs.NewMeasurer(largest)
	}
	sokrates := opts.Text != nil && opts.Text.Style == Sokrates
	if sokrates || opts.Thresholds.CrossFolder {
		w.folders = folders(h.Files, opts.Components)
	}
	if sokrates {
		w.totals = h.Totals()
	}
	if opts.Text != nil {
		for _, p := range w.periods {
			p.rankings = w.rankings(p)
		}
	}
	if !w.tabular() {
		return w, nil
	}
	w.words = newDictionaries(repo, h, w.periods, days)
	return w, w.startTables()
}

func (w *Writer) tabular() bool { return w.Parquet || w.Arrow || w.Records != nil }

func (w *Writer) startTables() (err error) {
	columns := w.pairsColumns()
	if w.Parquet {
		if w.codec, err = parquet.NewCodec(w.Compression); err != nil {
			return err
		}
		var file io.Closer
		if w.parquet, file, err = w.startParquet(manifest.PairsTable, columns); err != nil {
			return err
		}
		w.open = append(w.open, w.parquet, file)
	}
	if w.Arrow || w.Records != nil {
		w.converter = arrow.NewConverter(columns)
	}
	if w.Arrow {
		file, err := w.create(manifest.ArrowPath(manifest.Key(w.repo)))
		if err != nil {
			return err
		}
		if w.arrow, err = w.converter.NewFileWriter(file); err != nil {
			return err
		}
		w.open = append(w.open, w.arrow, file)
	}
	return nil
}

func (w *Writer) startParquet(t manifest.Table, columns []table.Column) (*parquet.Writer, io.Closer, error) {
	file, err := w.create(t.Path(manifest.Key(w.repo)))
	if err != nil {
		return nil, nil, err
	}
	pw, err := parquet.NewWriter(file, columns, w.codec)
	return pw, file, err
}

// Prepare does all that needs no pairs. It comes before [Writer.Close], and may
// overlap with the bands.
func (w *Writer) Prepare() error {
	if !w.Parquet {
		return nil
	}
	for _, p := range w.periods {
		p.findDays()
	}
	return w.writeRenames()
}

// Close writes all that had to wait for the last band, and returns each period's counts.
func (w *Writer) Close(ctx context.Context, budget *work.Budget) ([]manifest.Period, error) {
	jobs := []func() error{func() error { return closeAll(w.open...) }}
	if w.Parquet {
		jobs = append(jobs, w.writeFiles)
	}
	var counts []manifest.Period
	for _, p := range w.periods {
		counts = append(counts, p.counts)
		for _, r := range p.rankings {
			jobs = append(jobs, func() error { return w.writeText(ctx, p, r) })
		}
	}
	return counts, budget.Do(ctx, jobs...)
}

// closeAll closes everything and returns the first error, since the rest repeat it.
func closeAll(closers ...io.Closer) (first error) {
	for _, c := range closers {
		if err := c.Close(); first == nil {
			first = err
		}
	}
	return first
}
