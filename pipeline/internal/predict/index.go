package predict

import (
	"slices"

	"tandem/pipeline/history"
)

// An index holds sets of files, newest first, and finds the sets of a file. A
// set's number is thus also its age. Ages in sets suit a busy project and a quiet
// one alike, and no wrong clock upsets them.
type index struct {
	sets *history.Changesets
	// postings has the sets of each file in turn, and starts where each file's start.
	postings, starts []int32
	places           []int32 // Reused by matches, and all zero between its calls.
}

func newIndex(sets *history.Changesets, files int) *index {
	starts := make([]int32, files+1)
	for _, file := range sets.Members {
		starts[file]++
	}
	for file := range files {
		starts[file+1] += starts[file]
	}
	postings := make([]int32, len(sets.Members))
	for set := sets.Len() - 1; set >= 0; set-- {
		for _, file := range sets.Files(set) {
			starts[file]--
			postings[starts[file]] = int32(set)
		}
	}
	return &index{sets: sets, postings: postings, starts: starts, places: make([]int32, sets.Len())}
}

// files returns the files of a set, in rising order.
func (x *index) files(set int32) []int32 { return x.sets.Files(int(set)) }

// setsOf returns the sets that hold a file, newest first.
func (x *index) setsOf(file int32) []int32 { return x.postings[x.starts[file]:x.starts[file+1]] }

// latest returns at most n of the newest sets that hold a file.
func (x *index) latest(file int32, n int) []int32 {
	sets := x.setsOf(file)
	return sets[:min(n, len(sets))]
}

func (x *index) holds(set, file int32) bool {
	_, found := slices.BinarySearch(x.files(set), file)
	return found
}

// isFirst reports whether a set is the oldest that holds one of its files, and so added it.
func (x *index) isFirst(set, file int32) bool { return x.postings[x.starts[file+1]-1] == set }

// A match is a set that holds some of a query's files.
type match struct {
	set int32
	// shared is how many, and weight the sum of their weights.
	shared int
	weight float64
}

// matches returns the sets that hold any of some files, each of which has a weight.
func (x *index) matches(files []int32, weightOf func(file int32) float64) []match {
	var matches []match
	for _, file := range files {
		weight := weightOf(file)
		for _, set := range x.setsOf(file) {
			if x.places[set] == 0 {
				matches = append(matches, match{set: set})
				x.places[set] = int32(len(matches))
			}
			m := &matches[x.places[set]-1]
			m.shared++
			m.weight += weight
		}
	}
	for _, m := range matches {
		x.places[m.set] = 0
	}
	return matches
}

func unweighted(int32) float64 { return 1 }

// largestLanding leaves out the merges of whole release branches, in which files
// meet by accident.
const largestLanding = 100

// joinLandings makes one set of the changesets that one merge brought in, which
// a history has side by side. A changeset without a merge stands alone.
func joinLandings(h *history.History, changesets *history.Changesets) *history.Changesets {
	mergeOf := func(set int) string {
		// A changeset stands where the oldest of its commits did.
		end := h.Len()
		if set+1 < changesets.Len() {
			end = int(changesets.Commits[set+1])
		}
		return h.Commit(end - 1).Merge
	}
	landings := &history.Changesets{Members: make([]int32, 0, len(changesets.Members)), Ends: make([]int32, 0, changesets.Len())}
	var files []int32
	finish := func() {
		slices.Sort(files)
		files = slices.Compact(files)
		if 0 < len(files) && len(files) <= largestLanding {
			landings.Members = append(landings.Members, files...)
			landings.Ends = append(landings.Ends, int32(len(landings.Members)))
		}
		files = files[:0]
	}
	last := ""
	for set := range changesets.Len() {
		merge := mergeOf(set)
		if merge == "" || merge != last {
			finish()
		}
		files = append(files, changesets.Files(set)...)
		last = merge
	}
	finish()
	return landings
}

// candidates numbers the files that turn up while a query is answered, from 0.
// It is a map from files to those places that costs one look into a slice.
type candidates struct {
	places []int32 // By file: its place plus one, or 0 if it has none, or barred.
	files  []int32 // By place.
}

// barred marks a file that is deleted or in the query.
const barred = -1

func (c *candidates) begin(q Query) {
	for _, file := range q.Known {
		c.places[file] = barred
	}
}

func (c *candidates) end(q Query) {
	for _, file := range q.Known {
		c.places[file] = 0
	}
	for _, file := range c.files {
		c.places[file] = 0
	}
	c.files = c.files[:0]
}

// place returns the place of a file, which is the next if it had none.
func (c *candidates) place(file int32) (place int, ok bool) {
	if c.places[file] == 0 {
		c.files = append(c.files, file)
		c.places[file] = int32(len(c.files))
	}
	return int(c.places[file]) - 1, c.places[file] != barred
}
