package write

import (
	"slices"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/formats/table"
)

// tables lists what makes each output table. The pairs are too many to hold, so
// they are written as they are counted, and have no entry.
var tables = []struct {
	name manifest.Table
	make func(*writer) table.Table
	// afterPairs marks a table that has to wait for the last band.
	afterPairs bool
}{
	{name: manifest.ChangesTable, make: func(w *writer) table.Table { return w.words.history.Changes() }},
	{name: manifest.CommitsTable, make: func(w *writer) table.Table { return w.words.history.Commits() }},
	{name: manifest.RenamesTable, make: func(w *writer) table.Table { return w.words.history.Renames() }},
	{name: manifest.OwnersTable, make: func(w *writer) table.Table { return w.words.history.Owners() }},
	{name: manifest.FilesTable, make: (*writer).filesTable, afterPairs: true},
}

// tableJobs returns a job for each wanted table: those that can run beside the
// counting, and those that must follow it.
func (w *writer) tableJobs() (before, after []func() error) {
	for _, t := range tables {
		job := func() error { return w.writeTable(t.name, t.make(w)) }
		switch {
		case !slices.Contains(w.opts.Tables, t.name):
		case t.afterPairs:
			after = append(after, job)
		default:
			before = append(before, job)
		}
	}
	return before, after
}

func (w *writer) writeTable(name manifest.Table, t table.Table) error {
	file, err := w.create(name.Path(w.key))
	if err != nil {
		return err
	}
	if err := parquet.WriteTable(file, t, w.codec); err != nil {
		return err
	}
	return file.Close()
}
