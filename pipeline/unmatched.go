package pipeline

import (
	"slices"

	"tandem/formats/manifest"
)

// Unmatched returns the patterns, and the lines of groups files, that match
// nothing in any repository of a run. A repository that was skipped or failed
// speaks through its manifest, for the last time that it was counted.
//
// It returns nothing for one part of a run, since the other parts may have matches.
func Unmatched(results []Result, opts Options) []manifest.Pattern {
	if part, _ := parsePart(opts.Part); part.n > 1 {
		return nil
	}
	var repos [][]manifest.Pattern
	for _, r := range results {
		switch {
		case r.State == Changed || r.State == Unchanged:
			repos = append(repos, r.Manifest.Patterns)
		case r.State == Failed && r.Manifest != nil: // Its other patterns may no longer be in use.
			repos = append(repos, slices.DeleteFunc(slices.Clone(r.Manifest.Patterns), func(p manifest.Pattern) bool { return !p.Matched }))
		}
	}
	return slices.DeleteFunc(manifest.MergePatterns(repos...), func(p manifest.Pattern) bool { return p.Matched })
}
