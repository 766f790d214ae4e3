package history

import (
	"cmp"
	"slices"
	"strings"

	"tandem/formats/gitlog"
)

// finished returns the history as its users see it. It keeps only the files and
// paths that some commit changed, under names that are valid UTF-8, and numbers
// the files in the order of those.
func (h *History) finished(spans []Span, asOf Day) *History {
	done := &History{texts: h.texts, details: h.details, renames: h.sortedRenames(), spans: spans, asOf: asOf, facts: h.facts}
	numbers := done.takeFiles(h)
	done.takeCommits(h, numbers)
	counts := &done.facts.Counts
	counts.Counted = len(done.commits)
	counts.Files = len(done.files)
	for range byChangeset(done.commits) {
		counts.Changesets++
	}
	return done
}

// takeFiles returns the new number of each of a draft's files, or none.
func (h *History) takeFiles(draft *History) []int32 {
	type named struct {
		name   string
		number int32
	}
	used := draft.usedFiles()
	sorted := make([]named, len(used))
	for i, number := range used {
		sorted[i] = named{name: gitlog.Printable(draft.paths[number]), number: number}
	}
	slices.SortFunc(sorted, func(a, b named) int { return strings.Compare(a.name, b.name) })

	numbers := slices.Repeat([]int32{none}, len(draft.files))
	h.files = make([]file, len(sorted))
	h.paths = make([]string, len(sorted))
	for i, s := range sorted {
		h.files[i] = draft.files[s.number]
		h.paths[i] = s.name
		h.addOwners(int32(i), draft.owners[s.number]...)
		numbers[s.number] = int32(i)
	}
	return numbers
}

// takeCommits renumbers a draft's changes. In a draft, a file and its path have
// one number, so numbers serves for both. A path that is no file gets the next.
func (h *History) takeCommits(draft *History, numbers []int32) {
	h.commits = draft.commits
	h.changes = make([]change, len(draft.changes))
	for i := range h.commits {
		changes := h.changesOf(&h.commits[i])
		inOrder := true
		for k, old := range draft.changesOf(&h.commits[i]) {
			path := old.path.Path()
			if numbers[path] == none {
				numbers[path] = int32(len(h.paths))
				h.paths = append(h.paths, gitlog.Printable(draft.paths[path]))
			}
			changes[k] = change{file: numbers[old.file], path: gitlog.NewChange(numbers[path], old.path.Kind())}
			inOrder = inOrder && (k == 0 || changes[k-1].file < changes[k].file)
		}
		if !inOrder {
			slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.file, b.file) })
		}
	}
}

// usedFiles returns the files that some commit changed, in the order of their numbers.
func (h *History) usedFiles() []int32 {
	isUsed := make([]bool, len(h.files))
	for _, c := range h.changes {
		isUsed[c.file] = true
	}
	used := make([]int32, 0, len(h.files))
	for number, yes := range isUsed {
		if yes {
			used = append(used, int32(number))
		}
	}
	return used
}

// sortedRenames returns each old name once for each file, with the day of its last rename.
func (h *History) sortedRenames() []Rename {
	renames := make([]Rename, len(h.renames))
	for i, r := range h.renames {
		renames[i] = Rename{Old: gitlog.Printable(r.Old), File: gitlog.Printable(r.File)}
		if h.facts.Dated {
			renames[i].Day = r.Day
		}
	}
	slices.SortFunc(renames, func(a, b Rename) int {
		if a.Old != b.Old {
			return strings.Compare(a.Old, b.Old)
		}
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(b.Day, a.Day))
	})
	return slices.CompactFunc(renames, func(a, b Rename) bool { return a.Old == b.Old && a.File == b.File })
}
