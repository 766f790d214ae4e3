package predict

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"tandem/pipeline/internal/pairs"
)

// Evidence is a fact in favour of a file, such as "changed in 9 of the last 10
// commits to" and "db/schema.sql". The path stands apart so that it can be quoted.
type Evidence struct {
	Text string
	// Path is one of the query's, and ends the sentence. It may be empty.
	Path string

	strength float64
}

// Explain returns the plainest fact in favour of a file that a query may lack.
// That is not all that the model weighed. Unit is the plural name of the history's changesets.
func (p *Predictor) Explain(q Query, file int32, unit string) Evidence {
	var best Evidence
	consider := func(e Evidence) {
		if e.strength > best.strength {
			best = e
		}
	}
	// A record says how many of some sets hold the file: of all, or of the last few.
	considerRecord := func(x *index, sets []int32, what, path string) {
		const few = 10
		consider(record(x, sets, file, "", what, path))
		consider(record(x, sets[:min(few, len(sets))], file, "the last ", what, path))
	}

	paths := slices.Clone(q.New)
	for _, known := range q.Known {
		path := p.history.File(known)
		paths = append(paths, path)
		considerRecord(p.commits, p.commits.setsOf(known), unit+" to", path)
		considerRecord(p.landings, p.landings.setsOf(known), "merged changes to", path)
	}
	if len(q.Known) > 1 && len(q.New) == 0 {
		considerRecord(p.commits, p.setsWithAll(q.Known), unit+" to all of the given files", "")
	}
	for path, sets := range p.additionsBeside(q.New) {
		considerRecord(p.landings, sets, "merged changes that added a file beside", path)
	}
	stem := p.frequencies.phrase(p.name(file).stemWords)
	for _, path := range paths {
		// The same stem says about as much as two commits out of two.
		likeness := stem.likeness(p.frequencies.phrase(p.vocabulary.parse(path).stemWords))
		consider(Evidence{Text: "is named like", Path: path, strength: likeness * likeness * pairs.Wilson(2, 2)})
	}
	if best.strength == 0 {
		return Evidence{Text: "is close by or often changed, but has never changed with the given files"}
	}
	return best
}

func record(x *index, sets []int32, file int32, which, what, path string) Evidence {
	shared := 0
	for _, set := range sets {
		if x.holds(set, file) {
			shared++
		}
	}
	if shared == 0 {
		return Evidence{}
	}
	if len(sets) == 1 {
		what = strings.Replace(what, "s ", " ", 1) // The noun is the first word that ends in s.
	}
	text := fmt.Sprintf("changed in %d of %s%d %s", shared, which, len(sets), what)
	return Evidence{Text: text, Path: path, strength: pairs.Wilson(shared, len(sets))}
}

// setsWithAll returns the changesets that hold all of some files, newest first.
func (p *Predictor) setsWithAll(files []int32) []int32 {
	var sets []int32
	for _, m := range p.commits.matches(files, unweighted) {
		if m.shared == len(files) {
			sets = append(sets, m.set)
		}
	}
	return sets
}

// additionsBeside yields one of some paths for each of their folders, with the
// recent landings that added a file to that folder, newest first.
func (p *Predictor) additionsBeside(paths []string) iter.Seq2[string, []int32] {
	return func(yield func(string, []int32) bool) {
		seen := map[int32]bool{}
		for _, path := range paths {
			folder := p.vocabulary.parse(path).folder
			if seen[folder] {
				continue
			}
			seen[folder] = true
			var sets []int32
			for set := range int32(min(recentLandings, p.landings.sets.Len())) {
				isAddition := func(file int32) bool { return p.name(file).folder == folder && p.landings.isFirst(set, file) }
				if slices.ContainsFunc(p.landings.files(set), isAddition) {
					sets = append(sets, set)
				}
			}
			if !yield(path, sets) {
				return
			}
		}
	}
}
