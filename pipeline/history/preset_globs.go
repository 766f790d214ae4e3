package history

import "strings"

// presetGlobs are a preset's patterns, with those by which the user takes files back.
//
// The two cannot be the lines of one .gitignore. There, "!tests/" would not bring
// back tests/test_a.py if "test_*" matches it too, and nothing could bring back
// one file of an excluded folder. A user who has not read the preset expects both.
type presetGlobs struct{ excluded, takenBack Globs }

func parsePresetGlobs(preset, exclude []string) (presetGlobs, error) {
	excluded, err := ParseGlobs(preset)
	if err != nil || excluded == nil {
		return presetGlobs{}, err
	}
	var negated []string
	for _, pattern := range exclude {
		if rest, ok := strings.CutPrefix(pattern, "!"); ok {
			negated = append(negated, rest)
		}
	}
	takenBack, err := ParseGlobs(negated)
	return presetGlobs{excluded, takenBack}, err
}

// matcher returns a test for the paths that the preset leaves out.
func (p presetGlobs) matcher() func(path string) bool {
	isExcluded := p.excluded.Matcher()
	isTakenBack := p.takenBack.Matcher()
	return func(path string) bool { return isExcluded(path) && !isTakenBack(path) }
}
