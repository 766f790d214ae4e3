package write

import (
	"slices"

	"tandem/formats/table"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/count"
)

// dictionaries holds every value of the pairs and files tables, so that encoding
// them needs no lookup.
type dictionaries struct {
	// history has the dictionaries of the repository's name and of its files.
	history *history.Tables
	periods *table.Dictionary
	// A number is its own index in same.
	same, commits, totals *table.Dictionary
	days                  *table.Dictionary // It is nil without dates.

	// For each period, these have the index in commits of each file's
	// changesets, and the index in totals of its own.
	commitIndexes [][]int32
	totalIndexes  []int32
}

func newDictionaries(repo string, counter *count.Counter) *dictionaries {
	d := &dictionaries{history: counter.History.Tables(repo), periods: new(table.Dictionary)}
	if counter.History.Facts().Dated {
		d.days = counter.Days
	}
	for _, p := range counter.Periods {
		d.periods.Strings = append(d.periods.Strings, p.Name)
		d.commitIndexes = append(d.commitIndexes, slices.Clone(p.Commits))
		d.totalIndexes = append(d.totalIndexes, int32(len(p.Changesets.Ends)))
	}
	d.commits = table.Index(d.commitIndexes...)
	d.totals = table.Index(d.totalIndexes)
	var most int32
	if len(d.commits.Ints) > 0 {
		most = slices.Max(d.commits.Ints)
	}
	d.same = new(table.Dictionary)
	for same := range most + 1 {
		d.same.Ints = append(d.same.Ints, same)
	}
	return d
}
