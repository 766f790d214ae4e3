package shape

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/work"
)

// Sort ends the reshaping. It keeps only the files that some changeset holds,
// under names that are valid UTF-8, and numbers them in the order of those.
func (h *History) Sort(ctx context.Context, budget *work.Budget) error {
	numbers := make([]int32, len(h.Files))
	keys := make([]sortKey, 0, len(h.Files))
	for _, file := range h.members {
		if numbers[file] == 0 {
			numbers[file], keys = 1, append(keys, sortKey{number: file})
		}
	}
	err := budget.Split(ctx, len(keys), budget.Parts(len(keys)), func(_, from, to int) {
		for i := from; i < to; i++ {
			f := &h.Files[keys[i].number]
			f.Name, f.Place = gitlog.Printable(f.Name), int32(i)
		}
	})
	if err == nil {
		err = sortByName(ctx, budget, keys, func(file int32) string { return h.Files[file].Name })
	}
	if err != nil {
		return err
	}
	files := make([]File, len(keys))
	for i, key := range keys {
		files[i], numbers[key.number] = h.Files[key.number], int32(i)
	}
	var counted atomic.Int64
	err = budget.Split(ctx, len(h.sets), budget.Parts(len(h.sets)), func(_, from, to int) {
		commits := int64(0)
		for i := from; i < to; i++ {
			members, sorted, last := h.files(&h.sets[i]), true, int32(0)
			for k, file := range members {
				members[k], sorted, last = numbers[file], sorted && numbers[file] >= last, numbers[file]
			}
			if commits += int64(h.sets[i].commits); !sorted { // Seldom, as git lists paths in this order.
				slices.Sort(members)
			}
		}
		counted.Add(commits)
	})
	h.Files, h.Counts.Counted, h.Counts.Files, h.Counts.Changesets = files, int(counted.Load()), len(files), len(h.sets)
	return err
}

// SortedRenames returns each old name once for each file, with the day of its last rename.
func (h *History) SortedRenames() []Rename {
	renames := make([]Rename, len(h.Renames))
	for i, r := range h.Renames {
		renames[i] = Rename{gitlog.Printable(r.Old), gitlog.Printable(r.File), r.Day}
	}
	slices.SortFunc(renames, func(a, b Rename) int {
		if order := strings.Compare(a.Old, b.Old); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(b.Day, a.Day))
	})
	return slices.CompactFunc(renames, func(a, b Rename) bool { return a.Old == b.Old && a.File == b.File })
}

// Totals returns how many changesets of the whole history hold each file.
func (h *History) Totals() []int32 {
	totals := make([]int32, len(h.Files))
	for _, file := range h.members {
		totals[file]++
	}
	return totals
}
