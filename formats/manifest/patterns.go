package manifest

// A Pattern is one value of a flag such as --exclude, or one line of a groups
// file, with what came of it in a repository.
type Pattern struct {
	Flag string `json:"flag"`
	Text string `json:"text"`
	// Line is the number of a groups file's line.
	Line int `json:"line,omitempty"`
	// Matched is set if it matched a file, author or message, or if a file went to the group.
	Matched bool `json:"matched"`
	// Shadowed is set for a group all of whose files went to earlier ones.
	Shadowed bool `json:"shadowed,omitempty"`
	// Try has what was probably meant, as one or more patterns that do match.
	Try []string `json:"try,omitempty"`
}

// MergePatterns returns each pattern of several repositories once, in the order
// of its first mention, with the best that came of it in any.
func MergePatterns(repos ...[]Pattern) []Pattern {
	type key struct {
		flag, text string
		line       int
	}
	var merged []Pattern
	places := map[key]int{}
	for _, patterns := range repos {
		for _, p := range patterns {
			k := key{flag: p.Flag, text: p.Text, line: p.Line}
			place, seen := places[k]
			switch {
			case !seen:
				places[k] = len(merged)
				merged = append(merged, p)
			case p.merit() > merged[place].merit():
				merged[place] = p
			}
		}
	}
	return merged
}

func (p Pattern) merit() int {
	switch {
	case p.Matched:
		return 3
	case p.Shadowed:
		return 2
	case p.Try != nil:
		return 1
	}
	return 0
}
