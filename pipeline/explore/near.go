package explore

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// near returns up to three names that may have been meant: those whose last
// part is like name's or contains it, the most alike first.
func near(name string, names []string) []string {
	type match struct {
		name string
		// These are the edit distances of the last part and of the whole name.
		base, whole int
	}
	name = strings.ToLower(name)
	base := path.Base(name)
	tolerance := min(3, 1+len(base)/4)
	var matches []match
	for _, candidate := range names {
		lower := strings.ToLower(candidate)
		other := path.Base(lower)
		distance := tolerance + 1
		// Most names are ruled out by their length, which costs nothing to compare.
		if max(len(other)-len(base), len(base)-len(other)) <= tolerance {
			distance = min(distance, levenshtein.ComputeDistance(base, other))
		}
		if distance <= tolerance || strings.Contains(other, base) {
			matches = append(matches, match{name: candidate, base: distance, whole: levenshtein.ComputeDistance(name, lower)})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(a.base-b.base, a.whole-b.whole) })
	var best []string
	for _, m := range top(matches, 3) {
		best = append(best, m.name)
	}
	return best
}

// suggest words the near matches of a name, or else what there is to choose from.
func suggest(name string, names []string) string {
	if best := near(name, names); len(best) > 0 {
		return "did you mean " + quoteAll(best, " or ") + "?"
	}
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("it has %s and %d more", quoteAll(names[:most], ", "), len(names)-most)
	}
	return "it has " + cmp.Or(quoteAll(names, ", "), "none")
}

func quoteAll(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(quoted, separator)
}
