package count

import (
	"math"
	"slices"

	"tandem/formats/gitlog"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/review"
)

// Thresholds remove pairs. The zero value removes none.
type Thresholds struct {
	// MinShared is the least number of changesets with both files, and
	// MinCommits with each. MinMean is the least mean of those two.
	MinShared  int     `json:"min_shared,omitempty"`
	MinCommits int     `json:"min_commits,omitempty"`
	MinMean    float64 `json:"min_mean,omitempty"`
	// MinDegree and MinConfidence are percentages. Confidence may hold in either direction.
	MinDegree     float64 `json:"min_degree,omitempty"`
	MinConfidence float64 `json:"min_confidence,omitempty"`
	// CrossFolder keeps only pairs whose folders differ.
	CrossFolder bool `json:"cross_folder,omitempty"`
	// FlatFolder relaxes CrossFolder for a folder that has most of a period's
	// changes. Its pairs stay, unless their names share a stem.
	FlatFolder bool `json:"flat_folder,omitempty"`
}

// A filter is one threshold, under the name of its flag.
type filter struct {
	flag  string
	inUse bool
	keeps func(p *Period, a, b, same int32) bool
}

// thresholds returns the filters that are in use, in the order that they apply.
func (c *Counter) thresholds() []filter {
	t := c.opts.Thresholds
	all := []filter{
		{"min-shared", t.MinShared > 1, func(_ *Period, _, _, same int32) bool {
			return int(same) >= t.MinShared
		}},
		{"min-commits", t.MinCommits > 1, func(p *Period, a, b, _ int32) bool {
			return int(min(p.Commits[a], p.Commits[b])) >= t.MinCommits
		}},
		{"min-mean", t.MinMean > 1, func(p *Period, a, b, _ int32) bool {
			return float64(p.Commits[a])+float64(p.Commits[b]) >= 2*t.MinMean
		}},
		{"min-degree", t.MinDegree > 0, func(p *Period, a, b, same int32) bool {
			return p.Counts(a, b, same).Degree() >= t.MinDegree
		}},
		{"min-confidence", t.MinConfidence > 0, func(p *Period, a, b, same int32) bool {
			// There is one division, so that a share of exactly the threshold passes.
			return 100*float64(same)/float64(min(p.Commits[a], p.Commits[b])) >= t.MinConfidence
		}},
		{"cross-folder", t.CrossFolder, func(p *Period, a, b, _ int32) bool {
			if p.apart != nil {
				return p.apart(a, b)
			}
			return c.Folder(p.Files[a]) != c.Folder(p.Files[b])
		}},
	}
	return slices.DeleteFunc(all, func(f filter) bool { return !f.inUse })
}

// apartIn returns the test that replaces that of CrossFolder in a period, or nil.
func (c *Counter) apartIn(p *Period) func(a, b int32) bool {
	if !c.opts.Thresholds.FlatFolder || c.History.Facts().Components {
		return nil
	}
	names := make([]string, len(p.Files))
	for i, file := range p.Files {
		names[i] = c.History.File(file)
	}
	return review.Apart(names, p.Commits)
}

// filter removes from a band the pairs that the result does not keep, and counts the rest.
func (c *Counter) filter(p *Period, m *pairs.Map) {
	if c.History.Facts().Combined {
		m.Filter(func(a, b, _ int32) bool { return !c.History.SameRepository(p.Files[a], p.Files[b]) })
	}
	if c.opts.Totals {
		p.addTotals(m)
	}
	removed := make([]int, len(c.filters))
	for i, f := range c.filters {
		removed[i] = m.Filter(func(a, b, same int32) bool { return f.keeps(p, a, b, same) })
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary.Pairs += int64(m.Len())
	for i, f := range c.filters {
		if p.summary.Below == nil {
			p.summary.Below = map[string]int64{}
		}
		p.summary.Below[f.flag] += int64(removed[i])
	}
}

// RootFolder is the [Counter.Folder] of a file at the top of its repository.
const RootFolder = 0

// Folder returns a number for the folder of one of the history's files. Each
// component is a folder of its own.
func (c *Counter) Folder(file int32) int32 { return c.folders()[file] }

func numberFolders(h *history.History) []int32 {
	var folders gitlog.Names
	folders.Add(".")
	components := h.Facts().Components
	var numbers []int32
	for _, name := range h.Files() {
		if !components {
			name = history.Folders(gitlog.FromPrintable(name), math.MaxInt)
		}
		number, _ := folders.Add(name)
		numbers = append(numbers, number)
	}
	return numbers
}
