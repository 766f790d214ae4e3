package write

import (
	"cmp"
	"fmt"

	"tandem/pipeline/internal/shape"
)

// sokratesRankings returns a period's file as Sokrates names and orders it, and
// its twin of the pairs in different folders.
func (w *Writer) sokratesRankings(p *period) []*ranking {
	suffix := "_" + p.Name
	if p.Name == w.Text.FirstPeriod {
		suffix = ""
	} else if days, ok := shape.Span(p.Name).Window(); ok {
		suffix = fmt.Sprintf("_%d_days", days)
	}
	tie := w.sokratesTie(p)
	rankings := []*ranking{
		{name: "temporal_dependencies" + suffix + ".txt", tie: tie},
		{name: "temporal_dependencies_different_folders" + suffix + ".txt", tie: tie, keep: func(r row) bool {
			a, b := w.folders[p.Files[r.first]], w.folders[p.Files[r.second]]
			return a != b && a != rootFolder && b != rootFolder
		}},
	}
	if w.Text.Single {
		return rankings[:1]
	}
	return rankings
}

func (w *Writer) place(p *period, file int32) int32 { return w.history.Files[p.Files[file]].Place }

// laterFirst puts first the file that appears later in the dump.
func (w *Writer) laterFirst(p *period, r row) row {
	if w.place(p, r.first) < w.place(p, r.second) {
		r.first, r.second = r.second, r.first
	}
	return r
}

// sokratesTie returns the order in which Sokrates comes upon pairs: by the first
// file's place, then by the first changeset with both, then by the second's place.
func (w *Writer) sokratesTie(p *period) func(a, b row) int {
	changesets := make([][]int32, p.Width) // Of each file, in order.
	free := make([]int32, len(p.Members))
	for file, n := range p.commits {
		changesets[file], free = free[:0:n], free[n:]
	}
	for i := range p.Ends {
		for _, file := range p.Changesets.Files(i) {
			changesets[file] = append(changesets[file], int32(i))
		}
	}
	firstShared := func(r row) int32 {
		a, b := changesets[r.first], changesets[r.second]
		for a[0] != b[0] {
			if a[0] < b[0] {
				a = a[1:]
			} else {
				b = b[1:]
			}
		}
		return a[0]
	}
	return func(a, b row) int {
		a, b = w.laterFirst(p, a), w.laterFirst(p, b)
		if a.first != b.first {
			return cmp.Compare(w.place(p, a.first), w.place(p, b.first))
		}
		return cmp.Or(cmp.Compare(firstShared(a), firstShared(b)), cmp.Compare(w.place(p, a.second), w.place(p, b.second)))
	}
}
