package history

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Span is one entry of --period: all, a number of days such as 30d, or year,
// quarter or month.
type Span string

// All is the whole history.
const All Span = "all"

// ParseSpan checks an entry of --period.
func ParseSpan(text string) (Span, error) {
	s := Span(strings.TrimSpace(text))
	if days, ok := s.Window(); ok {
		return Span(fmt.Sprintf("%dd", days)), nil
	}
	if s != All && !s.Calendar() {
		return "", fmt.Errorf("%q is not all, a number of days such as 30d, year, quarter or month", text)
	}
	return s, nil
}

// ParseSpans checks the entries of --period, and returns each once.
func ParseSpans(texts []string) ([]Span, error) {
	if len(texts) == 0 {
		return nil, errors.New("it needs at least one period")
	}
	var spans []Span
	for _, text := range texts {
		span, err := ParseSpan(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	return spans, nil
}

// Window returns the days of a span such as 30d.
func (s Span) Window() (days int32, ok bool) {
	digits, ok := strings.CutSuffix(string(s), "d")
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 24)
	return int32(n), err == nil
}

// Calendar reports whether the span gives a period for each year, quarter or month.
func (s Span) Calendar() bool { return s == "year" || s == "quarter" || s == "month" }

// PeriodOf returns the name of the span's period that holds a day, or "".
func (s Span) PeriodOf(day, asOf Day) string {
	if days, ok := s.Window(); ok && (day < asOf-Day(days) || day > asOf) {
		return ""
	}
	switch s {
	case "year":
		return day.Time().Format("2006")
	case "quarter":
		return day.Time().Format("2006-Q") + strconv.Itoa(int(day.Time().Month()+2)/3)
	case "month":
		return day.Time().Format("2006-01")
	}
	return string(s)
}

// within returns the history without the changesets that are in no period.
func (h *History) within(spans []Span, asOf Day) *History {
	widest := int32(0)
	for _, span := range spans {
		days, ok := span.Window()
		if !ok {
			return h
		}
		widest = max(widest, days)
	}
	var kept []commit
	for _, commits := range byChangeset(h.commits) {
		if day := lastDay(commits); asOf-Day(widest) <= day && day <= asOf {
			kept = append(kept, commits...)
		}
	}
	recent := h.only(kept)
	recent.facts.Counts.LeftOut.Dates += len(h.commits) - len(kept)
	return recent
}

// A Period is the changesets of some days.
type Period struct {
	// Name is all, or as in 30d, 2024, 2024-Q1 or 2024-03.
	Name       string
	Changesets *Changesets
}

// Periods returns the periods that the rules asked for, in the order of their
// names. A calendar period without changesets is not among them. The caller owns
// the result.
func (h *History) Periods() []Period {
	all := h.Changesets()
	periods := map[string]*Changesets{}
	named := func(name string) *Changesets {
		if periods[name] == nil && name != "" {
			periods[name] = new(Changesets)
		}
		return periods[name]
	}
	for _, span := range h.spans {
		if span == All {
			periods[string(All)] = all
			continue
		}
		if !span.Calendar() {
			named(string(span))
		}
		byDay := map[Day]*Changesets{}
		for i, day := range all.Days {
			period, known := byDay[day]
			if !known {
				period = named(span.PeriodOf(day, h.asOf))
				byDay[day] = period
			}
			if period != nil {
				period.Members = append(period.Members, all.Files(i)...)
				period.end(day, all.Commits[i])
			}
		}
	}
	var sorted []Period
	for _, name := range slices.Sorted(maps.Keys(periods)) {
		sorted = append(sorted, Period{Name: name, Changesets: periods[name]})
	}
	return sorted
}
