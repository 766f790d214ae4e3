package write

import (
	"cmp"
	"fmt"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/count"
)

// sokrates names and orders the text files as Sokrates does. It numbers files by
// their first appearance in a newest-first history, and shows their totals over
// all of it, whatever the period.
type sokrates struct {
	counter *count.Counter
	text    *Text
	// These go by the history's numbers of files.
	appearance, totals []int32
}

func newSokrates(counter *count.Counter, text *Text) *sokrates {
	files := counter.History.Facts().Counts.Files
	s := &sokrates{counter: counter, text: text, appearance: make([]int32, files), totals: make([]int32, files)}
	var seen int32
	for _, file := range counter.History.Changesets().Members {
		if s.totals[file] == 0 {
			s.appearance[file] = seen
			seen++
		}
		s.totals[file]++
	}
	return s
}

// files returns a period's file, and its twin of the pairs in different folders.
func (s *sokrates) files(p *count.Period) []textFile {
	suffix := "_" + p.Name
	if p.Name == s.text.FirstPeriod {
		suffix = ""
	} else if days, ok := history.Span(p.Name).Window(); ok {
		suffix = fmt.Sprintf("_%d_days", days)
	}
	all := textFile{
		name: "temporal_dependencies" + suffix + ".txt", period: p, order: order{tie: s.tie(p)},
		separator: '\t', header: tandemHeader,
		arrange: func(r row) row { return s.laterFirst(p, r) },
		numbers: func(numbers []int32, r row) []int32 {
			return append(numbers, r.same, s.totals[p.Files[r.first]], s.totals[p.Files[r.second]])
		},
	}
	if s.text.Single {
		return []textFile{all}
	}
	twin := all
	twin.name = "temporal_dependencies_different_folders" + suffix + ".txt"
	twin.order.keep = func(r row) bool {
		a, b := s.counter.Folder(p.Files[r.first]), s.counter.Folder(p.Files[r.second])
		return a != b && a != count.RootFolder && b != count.RootFolder
	}
	return []textFile{all, twin}
}

func (s *sokrates) compare(p *count.Period, a, b int32) int {
	return cmp.Compare(s.appearance[p.Files[a]], s.appearance[p.Files[b]])
}

// laterFirst puts first the file that appears later.
func (s *sokrates) laterFirst(p *count.Period, r row) row {
	if s.compare(p, r.first, r.second) < 0 {
		r.first, r.second = r.second, r.first
	}
	return r
}

// tie returns the order in which Sokrates comes upon pairs: by the first file's
// appearance, then by the first changeset with both, then by the second's appearance.
func (s *sokrates) tie(p *count.Period) func(a, b row) int {
	changesets := make([][]int32, len(p.Files)) // Of each file, in order.
	free := make([]int32, len(p.Changesets.Members))
	for file, n := range p.Commits {
		changesets[file] = free[:0:n]
		free = free[n:]
	}
	for i := range p.Changesets.Ends {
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
		a, b = s.laterFirst(p, a), s.laterFirst(p, b)
		if a.first != b.first {
			return s.compare(p, a.first, b.first)
		}
		return cmp.Or(cmp.Compare(firstShared(a), firstShared(b)), s.compare(p, a.second, b.second))
	}
}
