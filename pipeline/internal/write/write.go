// Package write turns a counted history into output files. It encodes each band
// of pairs as it arrives, keeps the running top rows, and writes the tables and
// the ranked text. It decides nothing about what counts.
package write

import (
	"context"
	"io"

	"tandem/formats/arrow"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/pipeline/internal/count"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/work"
)

// Options says what to write.
type Options struct {
	// Tables are written as Parquet files.
	Tables      []manifest.Table
	Compression string
	// Arrow asks for the pairs table as an Arrow file.
	Arrow bool
	// Records, if not nil, receives the pairs table in order.
	Records func(arrow.Record) error
	// Text is nil for no ranked text.
	Text     *Text
	Measures bool
}

// A Target makes the files of one repository, under the names of package
// manifest. Its calls may overlap.
type Target func(name string) (io.WriteCloser, error)

// A writer is what the outputs of one repository share.
type writer struct {
	opts    Options
	key     string
	create  Target
	counter *count.Counter

	codec    *parquet.Codec
	words    *dictionaries
	measurer pairs.Measurer // It is nil without measures.
}

// Outputs runs a counter, and writes the outputs of its repository. After an
// error, the target must discard what it was given.
func Outputs(ctx context.Context, repo string, counter *count.Counter, opts Options, create Target) error {
	codec, err := parquet.NewCodec(opts.Compression)
	if err != nil {
		return err
	}
	w := &writer{opts: opts, key: manifest.Key(repo), create: create, counter: counter, codec: codec, words: newDictionaries(repo, counter)}
	if opts.Measures {
		w.measurer = pairs.NewMeasurer(counter.History.Facts().Counts.Changesets)
	}
	rankings := w.newRankings()
	before, after := w.tableJobs()
	countPairs := func() error { return w.writePairs(ctx, rankings) }
	budget := work.From(ctx)
	if err := budget.Do(ctx, append(before, countPairs)...); err != nil {
		return err
	}
	for _, ofPeriod := range rankings {
		for _, r := range ofPeriod {
			after = append(after, func() error { return w.writeText(ctx, r) })
		}
	}
	return budget.Do(ctx, after...)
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
