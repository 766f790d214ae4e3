package history

import (
	"cmp"
	"iter"
	"slices"
)

// Changesets is a history as the sets of files that changed together, newest
// first, in flat lists of integers.
type Changesets struct {
	// Members has the files of each changeset in turn, in rising order, and Ends
	// has where each changeset's end.
	Members, Ends []int32
	// Days has the day of each changeset's newest commit.
	Days []Day
	// Commits has the index of each changeset's first commit. Its others follow that.
	Commits []int32
}

// Len returns the number of changesets.
func (c *Changesets) Len() int { return len(c.Ends) }

// Files returns the files of the i-th changeset.
func (c *Changesets) Files(i int) []int32 {
	if i == 0 {
		return c.Members[:c.Ends[0]]
	}
	return c.Members[c.Ends[i-1]:c.Ends[i]]
}

func (c *Changesets) end(day Day, commit int32) {
	c.Ends = append(c.Ends, int32(len(c.Members)))
	c.Days = append(c.Days, day)
	c.Commits = append(c.Commits, commit)
}

// Changesets returns the history's changesets, which the caller owns.
func (h *History) Changesets() *Changesets {
	count := h.facts.Counts.Changesets
	sets := &Changesets{
		Members: make([]int32, 0, len(h.changes)),
		Ends:    make([]int32, 0, count), Days: make([]Day, 0, count), Commits: make([]int32, 0, count),
	}
	for first, commits := range byChangeset(h.commits) {
		start := len(sets.Members)
		for i := range commits {
			for _, c := range h.changesOf(&commits[i]) {
				sets.Members = append(sets.Members, c.file)
			}
		}
		if files := sets.Members[start:]; len(commits) > 1 {
			slices.Sort(files)
			sets.Members = sets.Members[:start+len(slices.Compact(files))]
		}
		sets.end(lastDay(commits), int32(first))
	}
	return sets
}

// byChangeset yields the commits of each changeset, with the index of the first.
func byChangeset(commits []commit) iter.Seq2[int, []commit] {
	return func(yield func(int, []commit) bool) {
		for from := 0; from < len(commits); {
			to := from + 1
			for to < len(commits) && commits[to].changeset == commits[from].changeset {
				to++
			}
			if !yield(from, commits[from:to]) {
				return
			}
			from = to
		}
	}
}

func lastDay(commits []commit) Day {
	day := commits[0].day
	for i := range commits {
		day = max(day, commits[i].day)
	}
	return day
}

// joined returns the history in which the commits that share a key are one
// changeset, where the oldest of them stood. It leaves out the changesets of
// more than maxFiles files, unless that is 0.
func (h *History) joined(by string, maxFiles int) *History {
	commits := slices.Clone(h.commits)
	numbers := map[changesetKey]int32{}
	for i := range slices.Backward(commits) {
		c := &commits[i]
		key := h.keyOf(c, by)
		if number, known := numbers[key]; known {
			c.changeset = number
		} else if key.text != none {
			numbers[key] = c.changeset
		}
	}
	slices.SortStableFunc(commits, func(a, b commit) int { return cmp.Compare(b.changeset, a.changeset) })

	kept := make([]commit, 0, len(commits))
	files := newBuilder(len(h.files), 0, 0)
	for _, set := range byChangeset(commits) {
		for i := range set {
			for _, c := range h.changesOf(&set[i]) {
				files.add(c)
			}
		}
		if maxFiles == 0 || files.size() <= maxFiles {
			kept = append(kept, set...)
		}
		files.drop()
	}
	joined := h.only(kept)
	joined.facts.Counts.LeftOut.Changeset += len(commits) - len(kept)
	return joined
}

// A changesetKey is what joins commits. A commit whose text is none stands alone.
type changesetKey struct {
	text int32
	day  Day
}

func (h *History) keyOf(c *commit, by string) changesetKey {
	switch by {
	case byMerge:
		return changesetKey{text: c.merge}
	case byAuthorDay:
		return changesetKey{text: h.detailsOf(c).address, day: h.detailsOf(c).authorDay}
	}
	return changesetKey{text: h.detailsOf(c).ticket}
}
