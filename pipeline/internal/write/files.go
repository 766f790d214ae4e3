package write

import (
	"tandem/formats/manifest"
	"tandem/formats/table"
)

// writeFiles writes the files table, whose tallies are complete after the last band.
func (w *Writer) writeFiles() error {
	columns := []table.Column{
		{Name: "repo", Type: table.String, Dictionary: w.words.repo},
		{Name: "period", Type: table.String, Dictionary: w.words.periods},
		{Name: "file", Type: table.String, Dictionary: w.words.files},
		{Name: "commits", Type: table.Int32, Dictionary: w.words.commits},
		{Name: "partners", Type: table.Int32},
		{Name: "sum_of_coupling", Type: table.Int64},
		{Name: "first_changed", Type: table.Date, Dictionary: w.words.days},
		{Name: "last_changed", Type: table.Date, Dictionary: w.words.days},
	}
	return w.writeTable(manifest.FilesTable, columns, len(w.periods), func(number int) table.Batch {
		p := w.periods[number]
		partners, coupling := make([]int32, p.Width), make([]int64, p.Width)
		for file, t := range p.tallies {
			partners[file], coupling[file] = int32(t.partners), t.coupling
		}
		return table.Batch{Rows: p.Width, Vectors: []table.Vector{
			table.Constant(0, p.Width), table.Constant(int32(number), p.Width),
			{Ints: p.Files}, {Ints: p.commitIndexes}, {Ints: partners}, {Int64s: coupling}, {Ints: p.firstDays}, {Ints: p.lastDays},
		}}
	})
}

func (w *Writer) writeRenames() error {
	renames := w.history.SortedRenames()
	old, files, days := make([]string, len(renames)), make([]string, len(renames)), make([]int32, len(renames))
	for i, r := range renames {
		old[i], files[i] = r.Old, r.File
		if w.history.Dated {
			days[i] = r.Day
		}
	}
	oldWords, oldIndexes := table.Strings(old)
	fileWords, fileIndexes := table.Strings(files)
	dayWords := table.Index(days)
	if !w.history.Dated {
		dayWords = nil
	}
	columns := []table.Column{
		{Name: "repo", Type: table.String, Dictionary: w.words.repo},
		{Name: "old_file", Type: table.String, Dictionary: oldWords},
		{Name: "file", Type: table.String, Dictionary: fileWords},
		{Name: "day", Type: table.Date, Dictionary: dayWords},
	}
	return w.writeTable(manifest.RenamesTable, columns, 1, func(int) table.Batch {
		return table.Batch{Rows: len(renames), Vectors: []table.Vector{
			table.Constant(0, len(renames)), {Ints: oldIndexes}, {Ints: fileIndexes}, {Ints: days},
		}}
	})
}

func (w *Writer) writeTable(t manifest.Table, columns []table.Column, batches int, batch func(int) table.Batch) error {
	pw, file, err := w.startParquet(t, columns)
	if err != nil {
		return err
	}
	for i := range batches {
		pages, err := pw.Encode(batch(i))
		if err == nil {
			err = pw.Write(pages)
		}
		if err != nil {
			return err
		}
	}
	return closeAll(pw, file)
}
