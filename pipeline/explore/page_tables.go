package explore

import (
	"cmp"
	"context"
	"slices"

	"tandem/formats/html"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
)

// pageTables reads what the page can show of a repository without its history:
// every file, and the top pairs of each period.
func (f folder) pageTables(ctx context.Context, m *manifest.Manifest, limits map[string]int) (*html.Tables, error) {
	rankings := map[string]*ranking{}
	for name, limit := range limits {
		rankings[name] = &ranking{limit: limit}
	}
	files := map[string][]parquet.FileRow{}
	filter := parquet.Filter{Periods: periodNames(m), Floor: func(period string) int32 { return rankings[period].floor }}

	// With neither table, reading the pairs says what is missing.
	if m.Has(manifest.PairsTable) || !m.Has(manifest.FilesTable) {
		err := f.read(ctx, m, manifest.PairsTable, func(r *parquet.Reader) error {
			return r.Pairs(ctx, filter, func(row parquet.PairRow) { rankings[row.Period].add(row) })
		})
		if err != nil {
			return nil, err
		}
	}
	if m.Has(manifest.FilesTable) {
		err := f.read(ctx, m, manifest.FilesTable, func(r *parquet.Reader) error {
			return r.Files(ctx, filter, func(row parquet.FileRow) { files[row.Period] = append(files[row.Period], row) })
		})
		if err != nil {
			return nil, err
		}
	}

	tables := &html.Tables{Default: defaultPeriod(m).Name, AsOf: m.AsOf}
	for _, p := range m.Periods {
		tables.Periods = append(tables.Periods, html.Period{Counts: p, Top: rankings[p.Name].best(), Files: files[p.Name]})
	}
	return tables, nil
}

// pairLimits returns how many pairs of each period a page of several
// repositories holds: top, unless that is 0. Otherwise the repositories share a
// few megabytes. The years together then get the room of one period, as do the
// quarters and the months, since there may be hundreds.
func pairLimits(m *manifest.Manifest, top, repos int) map[string]int {
	const pagePairs, leastPairs, mostPairs = 240_000, 200, 20_000
	room := min(max(pagePairs/repos, leastPairs), mostPairs)
	siblings := map[string]int{}
	for _, p := range m.Periods {
		siblings[calendarUnit(p.Name)]++
	}
	limits := map[string]int{}
	for _, p := range m.Periods {
		limits[p.Name] = cmp.Or(top, room/siblings[calendarUnit(p.Name)])
	}
	limits[defaultPeriod(m).Name] = cmp.Or(top, room)
	return limits
}

// A ranking keeps the pairs with the most shared commits, in memory for twice
// its limit. Ties go to the earlier row, as in the TSV.
type ranking struct {
	limit int
	floor int32 // A later row must beat this.
	rows  []parquet.PairRow
}

func (r *ranking) add(row parquet.PairRow) {
	if row.Same <= r.floor || r.limit == 0 {
		return
	}
	r.rows = append(r.rows, row)
	if len(r.rows)/2 >= r.limit {
		r.floor = r.best()[r.limit-1].Same
	}
}

func (r *ranking) best() []parquet.PairRow {
	slices.SortStableFunc(r.rows, func(a, b parquet.PairRow) int { return cmp.Compare(b.Same, a.Same) })
	r.rows = r.rows[:min(r.limit, len(r.rows))]
	return r.rows
}
