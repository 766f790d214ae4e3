package explore

import (
	"cmp"
	"context"
	"path"
	"slices"

	"tandem/formats/gitlog"
	"tandem/formats/html"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
)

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
	if r.rows = append(r.rows, row); len(r.rows)/2 >= r.limit {
		r.floor = r.best()[r.limit-1].Same
	}
}

func (r *ranking) best() []parquet.PairRow {
	slices.SortStableFunc(r.rows, func(a, b parquet.PairRow) int { return cmp.Compare(b.Same, a.Same) })
	r.rows = head(r.rows, r.limit)
	return r.rows
}

func head[T any](s []T, n int) []T { return s[:min(n, len(s))] }

// tops reads the top of each period, up to its limit, and what those files did
// in every period.
func (f folder) tops(ctx context.Context, m *manifest.Manifest, limits map[string]int) ([]html.Period, error) {
	type tally struct {
		*html.Period
		all, cross ranking
	}
	periods := make([]html.Period, len(m.Periods))
	tallies := map[string]*tally{}
	for i, p := range m.Periods {
		periods[i].Period = p
		tallies[p.Name] = &tally{&periods[i], ranking{limit: limits[p.Name]}, ranking{limit: limits[p.Name]}}
	}
	filter := parquet.Filter{Periods: periodNames(m)}
	components := settingsOf(m).components()

	err := f.read(ctx, m, manifest.PairsTable, func(r *parquet.Reader) error {
		return r.Pairs(ctx, filter, func(row parquet.PairRow) {
			t := tallies[row.Period]
			t.all.add(row)
			if components || folderOf(row.File1) != folderOf(row.File2) {
				t.CrossPairs++
				t.cross.add(row)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	for _, t := range tallies {
		t.Top, t.CrossTop = t.all.best(), t.cross.best()
	}

	filter.Files = html.Paths(periods)
	return periods, f.read(ctx, m, manifest.FilesTable, func(r *parquet.Reader) error {
		return r.Files(ctx, filter, func(row parquet.FileRow) {
			t := tallies[row.Period]
			t.Activity = append(t.Activity, row)
		})
	})
}

func folderOf(file string) string {
	dir, _ := path.Split(gitlog.FromPrintable(file))
	return dir
}
