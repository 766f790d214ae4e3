package review

import (
	"cmp"
	"slices"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/pairs"
)

// A Finding is a group of files that move together.
type Finding struct {
	// Members starts with the two files of the group's surest pair, the less active first.
	Members []Member
	// Changesets has the indexes of the changesets that hold both of those files.
	Changesets []int32
}

// A Member is a file of a finding. Of its Commits, Shared changed Partner too.
type Member struct{ File, Partner, Shared, Commits int32 }

// A pair is two files that pass the rules, and the changesets that hold both.
type pair struct {
	first, second int32
	changesets    []int32
	sureness      float64
}

// Findings returns the findings of a history in the [Days] up to a day, the
// surest first. It leaves out deleted files. The changesets are the history's.
func Findings(h *history.History, sets *history.Changesets, until history.Day) ([]Finding, error) {
	filesOf, err := reviewed(h, sets, until)
	if err != nil {
		return nil, err
	}
	names := h.Files()
	changesetsOf := make([][]int32, len(names))
	commits := make([]int32, len(names))
	for set, files := range filesOf {
		for _, file := range files {
			changesetsOf[file] = append(changesetsOf[file], int32(set))
			commits[file]++
		}
	}
	var apart func(a, b int32) bool
	switch {
	case h.Facts().Combined:
		apart = func(a, b int32) bool { return !h.SameRepository(a, b) }
	case h.Facts().Components:
		apart = func(_, _ int32) bool { return true }
	default:
		apart = Apart(names, commits)
	}

	var strong []pair
	shared := map[int32][]int32{}
	for first := range int32(len(names)) {
		if commits[first] < MinShared {
			continue
		}
		clear(shared)
		for _, set := range changesetsOf[first] {
			for _, second := range filesOf[set] {
				if second > first && commits[second] >= MinShared {
					shared[second] = append(shared[second], set)
				}
			}
		}
		for second, changesets := range shared {
			counts := pairs.Counts{Same: int32(len(changesets)), First: commits[first], Second: commits[second]}
			if counts.Same >= MinShared && 100*counts.Confidence() >= MinConfidence && apart(first, second) {
				strong = append(strong, pair{first: first, second: second, changesets: changesets, sureness: counts.Sureness()})
			}
		}
	}
	slices.SortFunc(strong, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.sureness, a.sureness), cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
	})
	return group(strong, commits), nil
}

// reviewed returns the files of each changeset that a review counts. It has
// none for a changeset that is too old or too large.
func reviewed(h *history.History, sets *history.Changesets, until history.Day) ([][]int32, error) {
	noise, err := history.ParseGlobs(Noise())
	if err != nil {
		return nil, err
	}
	isNoise := noise.Matcher()
	facts := h.Facts()
	wanted := map[int32]bool{}
	isWanted := func(file int32) bool {
		answer, known := wanted[file]
		if !known {
			name := h.File(file)
			if facts.Components {
				name += "/*" // So that a pattern for a folder matches.
			}
			answer = !h.Deleted(file) && !isNoise(name)
			wanted[file] = answer
		}
		return answer
	}

	filesOf := make([][]int32, sets.Len())
	for i, day := range sets.Days {
		if len(sets.Files(i)) > MaxFiles || facts.Dated && (day < until-Days || day > until) {
			continue
		}
		for _, file := range sets.Files(i) {
			if isWanted(file) {
				filesOf[i] = append(filesOf[i], file)
			}
		}
	}
	return filesOf, nil
}

// group makes findings of pairs, which come surest first.
//
// Ten files that every release changes make 45 pairs, but only one finding.
// Linking all pairs that share a file would go too far, since a busy file such
// as a router changes with many others for unrelated reasons. So pairs are
// grouped by their evidence. The surest pair starts a finding. A later pair
// joins it if at least half of the changesets of each are the other's too, or,
// when it has a file in the finding already, at least half of those of either.
func group(strong []pair, commits []int32) []Finding {
	var findings []Finding
	findingsOf := map[int32][]int{} // By the changesets of their first pairs.
	overlaps := map[int]int{}
	for _, p := range strong {
		clear(overlaps)
		for _, set := range p.changesets {
			for _, i := range findingsOf[set] {
				overlaps[i]++
			}
		}
		chosen := len(findings)
		for i, overlap := range overlaps {
			if i < chosen && findings[i].explains(p, overlap) {
				chosen = i
			}
		}
		if chosen == len(findings) {
			findings = append(findings, Finding{Changesets: p.changesets})
			for _, set := range p.changesets {
				findingsOf[set] = append(findingsOf[set], chosen)
			}
		}
		findings[chosen].add(p, commits)
	}
	return findings
}

// explains reports whether a pair belongs in the finding, given how many changesets they share.
func (f *Finding) explains(p pair, overlap int) bool {
	hasFirst := f.has(p.first)
	hasSecond := f.has(p.second)
	switch {
	case hasFirst && hasSecond:
		return true
	case hasFirst || hasSecond:
		return 2*overlap >= min(len(p.changesets), len(f.Changesets))
	}
	return 2*overlap >= max(len(p.changesets), len(f.Changesets))
}

func (f *Finding) has(file int32) bool {
	return slices.ContainsFunc(f.Members, func(m Member) bool { return m.File == file })
}

// add makes members of those files of a pair that are none yet.
func (f *Finding) add(p pair, commits []int32) {
	files := []int32{p.first, p.second}
	if commits[p.second] < commits[p.first] {
		slices.Reverse(files)
	}
	for i, file := range files {
		if !f.has(file) {
			f.Members = append(f.Members, Member{File: file, Partner: files[1-i], Shared: int32(len(p.changesets)), Commits: commits[file]})
		}
	}
}
