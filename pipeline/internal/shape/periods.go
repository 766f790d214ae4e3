package shape

import (
	"fmt"
	"maps"
	"slices"

	"tandem/formats/gitlog"
	"tandem/formats/table"
	"tandem/pipeline/internal/pairs"
)

// Trim leaves out the changesets that are in no period.
func (h *History) Trim(spans []Span, asOf int32) {
	widest := int32(0)
	for _, span := range spans {
		days, ok := span.Window()
		if !ok {
			return
		}
		widest = max(widest, days)
	}
	b := newBuilder(len(h.Files), 0, 0)
	for _, s := range h.sets {
		if asOf-widest <= s.day && s.day <= asOf {
			b.add(h.files(&s)...)
		}
		b.finish(s, 0, &h.Counts.LeftOut.Dates, nil)
	}
	h.sets, h.members = b.sets, b.members
}

// A Period is part of a history, with its own numbers for the files that it
// holds, so that its cost does not depend on the size of the rest.
type Period struct {
	Name string
	// Files has the history's number for each of the period's, in order.
	Files []int32
	// Changesets has each day as its place in the history's days.
	pairs.Changesets
}

// Periods cuts a sorted history into periods, in the order of their names, and
// returns the distinct days as well. It refuses a period of more than maxPairs
// work, unless that is 0. The history keeps only its files and their totals.
func (h *History) Periods(spans []Span, asOf int32, maxPairs int64) (periods []*Period, days []int32, err error) {
	days, places := h.days()
	chosen := map[string]*[]int32{}
	for _, span := range spans {
		if !span.Calendar() { // It has its period even if that is empty.
			chosen[string(span)] = new(make([]int32, 0, len(h.sets)))
		}
		byDay := make([]*[]int32, len(days))
		for i, day := range days {
			if name := span.period(day, asOf); name != "" {
				if chosen[name] == nil {
					chosen[name] = new([]int32)
				}
				byDay[i] = chosen[name]
			}
		}
		for i, place := range places {
			if sets := byDay[place]; sets != nil {
				*sets = append(*sets, int32(i))
			}
		}
	}
	numbers := make([]int32, len(h.Files))
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		p, work := h.period(name, *chosen[name], places, numbers)
		if maxPairs > 0 && work > maxPairs {
			return nil, nil, h.tooMuchWork(*chosen[name], work, maxPairs)
		}
		periods = append(periods, p)
	}
	h.sets, h.keys = nil, gitlog.Names{}
	return periods, days, nil
}

// days returns the distinct days in order, and each changeset's place among them.
func (h *History) days() (days, places []int32) {
	places = make([]int32, len(h.sets))
	for i := range h.sets {
		places[i] = h.sets[i].day
	}
	return table.Index(places).Ints, places
}

// period gathers some changesets, and returns their cost. numbers is scratch, which it leaves all zero.
func (h *History) period(name string, sets, places, numbers []int32) (p *Period, work int64) {
	p = &Period{Name: name}
	p.Ends, p.Days = make([]int32, len(sets)), make([]int32, len(sets))
	size := int32(0)
	for i, set := range sets {
		n := h.sets[set].end - h.sets[set].start
		size, work = size+n, work+pairs.Cost(int(n))
		p.Ends[i], p.Days[i] = size, places[set]
	}
	if len(sets) == len(h.sets) {
		p.Files, p.Members, p.Width = sameNames(len(h.Files)), h.members, len(h.Files)
		return p, work
	}
	p.Members = make([]int32, 0, size)
	for _, set := range sets {
		p.Members = append(p.Members, h.files(&h.sets[set])...)
	}
	for _, file := range p.Members {
		if numbers[file] == 0 {
			numbers[file], p.Files = 1, append(p.Files, file)
		}
	}
	slices.Sort(p.Files)
	for i, file := range p.Files {
		numbers[file] = int32(i)
	}
	for i, file := range p.Members {
		p.Members[i] = numbers[file]
	}
	for _, file := range p.Files {
		numbers[file] = 0
	}
	p.Width = len(p.Files)
	return p, work
}

func (h *History) tooMuchWork(sets []int32, work, maxPairs int64) error {
	largest := h.sets[slices.MaxFunc(sets, func(a, b int32) int { return len(h.files(&h.sets[a])) - len(h.files(&h.sets[b])) })]
	what := "commit"
	if largest.joined {
		what = "changeset"
	}
	if largest.key != gitlog.NoID {
		what += ", " + h.keys.At(largest.key) + ","
	}
	return fmt.Errorf("counting would take %d pairs of work, over the --max-pairs limit of %d; the largest %s has %d files; "+
		"leave it out with --max-files, or raise --max-pairs", work, maxPairs, what, largest.end-largest.start)
}
