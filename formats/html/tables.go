package html

import (
	"maps"
	"slices"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
)

// Tables is what the page can show of a repository whose history was not
// stored: its files, and the top of its pairs.
type Tables struct {
	Periods []Period
	// Default names the period to show first.
	Default string
	// AsOf is the date that windows such as 30d count back from.
	AsOf string
}

// A Period is one period's part of the pairs and files tables.
type Period struct {
	Counts manifest.Period
	// Top has the pairs with the most shared commits, in that order.
	Top   []parquet.PairRow
	Files []parquet.FileRow
}

// These are [Tables] in columns. page/tables.js reads them.
type (
	packedTables struct {
		Periods []packedPeriod `json:"periods"`
		Default string         `json:"default"`
		AsOf    string         `json:"asOf"`
	}
	packedPeriod struct {
		Counts manifest.Period `json:"counts"`
		// These have an entry for each file that changed in the period.
		Files   []int   `json:"files"`
		Commits []int32 `json:"commits"`
		// These have an entry for each pair, except that Last is empty without dates.
		First  []int         `json:"first"`
		Second []int         `json:"second"`
		Shared []int32       `json:"shared"`
		Last   []parquet.Day `json:"last"`
	}
)

// Pack compresses the tables for [Repo.Detail].
func (t *Tables) Pack() ([]byte, error) {
	commits := make([]map[string]int32, len(t.Periods))
	numbers := map[string]int{}
	for i, period := range t.Periods {
		commits[i] = period.commits()
		for name := range commits[i] {
			numbers[name] = 0
		}
	}
	var files []File
	for number, name := range slices.Sorted(maps.Keys(numbers)) {
		numbers[name] = number
		files = append(files, File{Name: name})
	}

	packed := &packedTables{Default: t.Default, AsOf: t.AsOf}
	for i, period := range t.Periods {
		p := packedPeriod{Counts: period.Counts}
		for _, name := range slices.Sorted(maps.Keys(commits[i])) {
			p.Files = append(p.Files, numbers[name])
			p.Commits = append(p.Commits, commits[i][name])
		}
		for _, pair := range period.Top {
			p.First = append(p.First, numbers[pair.File1])
			p.Second = append(p.Second, numbers[pair.File2])
			p.Shared = append(p.Shared, pair.Same)
			if pair.LastShared != parquet.NoDay {
				p.Last = append(p.Last, pair.LastShared)
			}
		}
		packed.Periods = append(packed.Periods, p)
	}
	return pack(packedDetail{Files: packFiles(files), Tables: packed})
}

// commits returns how often each file changed. It reads the pairs too, because
// a run may have written no files table.
func (p *Period) commits() map[string]int32 {
	commits := map[string]int32{}
	for _, file := range p.Files {
		commits[file.File] = file.Commits
	}
	for _, pair := range p.Top {
		commits[pair.File1] = pair.Commits1
		commits[pair.File2] = pair.Commits2
	}
	return commits
}
