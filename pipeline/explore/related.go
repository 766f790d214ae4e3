package explore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/pairs"
)

// An Answer is what [Related] found.
type Answer struct {
	Scope
	// Partners is the best of the Total that there are, best first.
	Partners []Partner
	Total    int
}

// A Partner is a file outside the query that changes with one in it.
type Partner struct {
	Partner string `json:"partner"`
	// File is the query's file that it follows most surely. Of that file's
	// Commits, Same changed the partner too.
	File    string `json:"file"`
	Same    int    `json:"same_commits"`
	Commits int    `json:"commits"`
	// PartnerCommits is how often the partner changed at all.
	PartnerCommits int `json:"partner_commits"`
	// LastShared is a date, or empty if the dump has none.
	LastShared string `json:"last_shared,omitempty"`
	// Deleted marks a partner that no longer exists. Only the changes table can tell.
	Deleted bool `json:"deleted,omitempty"`
}

// Related answers a query from the output folder out. An unknown file is no
// error, since a change may add files: see [File].
func Related(ctx context.Context, out string, q Query) (*Answer, error) {
	f, scope, err := q.open(ctx, out)
	if err != nil {
		return nil, err
	}
	m := scope.Manifest
	scope.Files, err = f.resolve(ctx, m, scope.Period, q.Files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Repo, err)
	}
	partners, err := f.partners(ctx, m, scope.Period, scope.Files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Repo, err)
	}
	answer := &Answer{Scope: scope, Partners: top(partners, q.Top), Total: len(partners)}
	if err := f.markDeleted(ctx, m, answer.Partners); err != nil {
		return nil, fmt.Errorf("%s: %w", m.Repo, err)
	}
	return answer, nil
}

func (f folder) markDeleted(ctx context.Context, m *manifest.Manifest, partners []Partner) error {
	if len(partners) == 0 || !m.Has(manifest.ChangesTable) {
		return nil
	}
	f.largestFetched = 0 // Only the ends of the table are needed.
	return f.read(ctx, m, manifest.ChangesTable, func(r *parquet.Reader) error {
		deleted, err := history.DeletedFiles(ctx, r)
		for i, p := range partners {
			_, partners[i].Deleted = slices.BinarySearch(deleted, p.Partner)
		}
		return err
	})
}

// partners returns each partner of some files once, with the file that it follows most surely.
func (f folder) partners(ctx context.Context, m *manifest.Manifest, period string, files []File) ([]Partner, error) {
	asked := map[string]bool{}
	for _, file := range files {
		if file.Commits > 0 {
			asked[file.Name] = true
		}
	}
	if len(asked) == 0 {
		return nil, nil
	}
	best := map[string]Partner{}
	filter := parquet.Filter{Periods: []string{period}, Files: slices.Collect(maps.Keys(asked))}
	err := f.read(ctx, m, manifest.PairsTable, func(r *parquet.Reader) error {
		return r.Pairs(ctx, filter, func(row parquet.PairRow) {
			if asked[row.File1] && asked[row.File2] {
				return
			}
			if asked[row.File2] {
				row.File1, row.File2 = row.File2, row.File1
				row.Commits1, row.Commits2 = row.Commits2, row.Commits1
			}
			p := Partner{
				Partner: row.File2, PartnerCommits: int(row.Commits2),
				File: row.File1, Commits: int(row.Commits1),
				Same: int(row.Same), LastShared: row.LastShared.String(),
			}
			if other, seen := best[p.Partner]; !seen || comparePartners(p, other) < 0 {
				best[p.Partner] = p
			}
		})
	})
	return slices.SortedFunc(maps.Values(best), comparePartners), err
}

// comparePartners puts the surer first, and then the more recent.
func comparePartners(a, b Partner) int {
	return cmp.Or(cmp.Compare(b.sureness(), a.sureness()), strings.Compare(b.LastShared, a.LastShared), strings.Compare(a.Partner, b.Partner))
}

func (p Partner) sureness() float64 { return pairs.Wilson(p.Same, p.Commits) }
