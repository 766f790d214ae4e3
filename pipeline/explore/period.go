package explore

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tandem/formats/manifest"
	"tandem/pipeline/history"
)

// calendarUnit returns "year", "quarter" or "month" for a period such as 2024,
// 2024-Q1 or 2024-03, and nothing for all or 30d.
func calendarUnit(period string) string {
	switch {
	case period == "all" || strings.HasSuffix(period, "d"):
		return ""
	case strings.Contains(period, "Q"):
		return "quarter"
	case strings.Contains(period, "-"):
		return "month"
	}
	return "year"
}

func periodNames(m *manifest.Manifest) []string {
	names := make([]string, len(m.Periods))
	for i, p := range m.Periods {
		names[i] = p.Name
	}
	return names
}

// defaultPeriod is all history, or else the widest window, or else the latest
// of the calendar's periods.
func defaultPeriod(m *manifest.Manifest) manifest.Period {
	if len(m.Periods) == 0 {
		return manifest.Period{}
	}
	reach := func(p manifest.Period) int {
		if history.Span(p.Name) == history.All {
			return math.MaxInt
		}
		if days, ok := history.Span(p.Name).Window(); ok {
			return int(days)
		}
		return -1
	}
	return slices.MaxFunc(m.Periods, func(a, b manifest.Period) int {
		return cmp.Or(cmp.Compare(reach(a), reach(b)), strings.Compare(a.Name, b.Name))
	})
}
