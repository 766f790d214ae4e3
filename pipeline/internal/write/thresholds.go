package write

import (
	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/pairs"
	"tandem/pipeline/internal/shape"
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
}

func (w *Writer) applyThresholds(p *period, m *pairs.Map) {
	t, commits := &w.Thresholds, p.commits
	thresholds := [len(manifest.ThresholdNames)]struct {
		on   bool
		keep func(a, b, same int32) bool
	}{
		{t.MinShared > 1, func(_, _, same int32) bool { return int(same) >= t.MinShared }},
		{t.MinCommits > 1, func(a, b, _ int32) bool { return int(min(commits[a], commits[b])) >= t.MinCommits }},
		{t.MinMean > 1, func(a, b, _ int32) bool { return float64(commits[a])+float64(commits[b]) >= 2*t.MinMean }},
		{t.MinDegree > 0, func(a, b, same int32) bool { return p.countsOf(a, b, same).Degree() >= t.MinDegree }},
		// One division, so that a share of exactly the threshold passes.
		{t.MinConfidence > 0, func(a, b, same int32) bool {
			return 100*float64(same)/float64(min(commits[a], commits[b])) >= t.MinConfidence
		}},
		{t.CrossFolder, func(a, b, _ int32) bool { return w.folders[p.Files[a]] != w.folders[p.Files[b]] }},
	}
	for i, threshold := range thresholds {
		if threshold.on {
			p.noteBelow(manifest.ThresholdNames[i], m.Filter(threshold.keep))
		}
	}
}

func (w *Writer) keepAcrossRepos(p *period, m *pairs.Map) {
	files := w.history.Files
	m.Filter(func(a, b, _ int32) bool {
		repo := files[p.Files[a]].Repo
		return repo != files[p.Files[b]].Repo || repo == shape.Shared
	})
}

const rootFolder = 0

// folders numbers the folder of each file.
func folders(files []shape.File, components bool) []int32 {
	var names gitlog.Names
	names.Add(".")
	numbers := make([]int32, len(files))
	for i, f := range files {
		folder := f.Name
		if !components {
			folder = shape.Folders(gitlog.FromPrintable(f.Name), len(f.Name))
		}
		numbers[i], _ = names.Add(folder)
	}
	return numbers
}
