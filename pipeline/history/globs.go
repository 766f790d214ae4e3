package history

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tandem/formats/lists"
)

// Globs is patterns that match as the lines of a .gitignore do.
type Globs []glob

type glob struct {
	pattern string // For doublestar.
	// literal is text that every match holds in lower case, which rules out most paths cheaply.
	literal                        string
	negated, foldersOnly, anchored bool
}

// ParseGlobs checks patterns. It returns nil for none.
func ParseGlobs(patterns []string) (Globs, error) {
	var globs Globs
	for _, pattern := range patterns {
		if pattern == "" {
			continue
		}
		g := parseGlob(pattern)
		if !doublestar.ValidatePattern(g.pattern) || strings.Contains(g.pattern, "[[:") {
			return nil, fmt.Errorf("%q is not a pattern that Tandem knows; check its brackets and backslashes", pattern)
		}
		globs = append(globs, g)
	}
	return globs, nil
}

func parseGlob(pattern string) glob {
	var g glob
	pattern, g.negated = strings.CutPrefix(pattern, "!")
	pattern, g.foldersOnly = strings.CutSuffix(pattern, "/")
	g.anchored = strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	g.literal = longestLiteral(pattern)
	g.pattern = lists.EscapeBraces(pattern)
	if strings.HasSuffix(g.pattern, "/**") { // To git, "a/**" is what a holds, but not a.
		g.pattern += "/*"
	}
	return g
}

// wildcard finds whatever in a pattern is not plain text within one name.
var wildcard = regexp.MustCompile(`[*?/]|\\.|\[[!^]?\]?(\\.|[^]])*\]`)

// longestLiteral returns the longest text that every match holds, in lower case.
// A class such as [Tt] counts as text, since the review preset has many.
func longestLiteral(pattern string) string {
	marked := wildcard.ReplaceAllStringFunc(strings.ToLower(pattern), func(found string) string {
		if len(found) == len("[tt]") && found[1] == found[2] && 'a' <= found[1] && found[1] <= 'z' {
			return found[1:2]
		}
		return "/"
	})
	return slices.MaxFunc(strings.Split(marked, "/"), func(a, b string) int { return len(a) - len(b) })
}

// Matcher returns a test for paths that remembers each folder's answer.
func (globs Globs) Matcher() func(path string) bool {
	folders := map[string]bool{}
	var matches func(path string, isFolder bool) bool
	matches = func(path string, isFolder bool) bool {
		if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
			inside, known := folders[path[:slash]]
			if !known {
				inside = matches(path[:slash], true)
				folders[path[:slash]] = inside
			}
			if inside {
				return true
			}
		}
		return globs.matchItself(path, isFolder)
	}
	return func(path string) bool { return globs != nil && matches(path, false) }
}

// matchItself judges a path whose folders do not match. The last pattern that matches decides.
func (globs Globs) matchItself(path string, isFolder bool) bool {
	base := path[strings.LastIndexByte(path, '/')+1:]
	lowerPath := strings.ToLower(path)
	lowerBase := lowerPath[strings.LastIndexByte(lowerPath, '/')+1:]
	for i := range slices.Backward(globs) {
		g := &globs[i]
		name := base
		lower := lowerBase
		if g.anchored {
			name = path
			lower = lowerPath
		}
		if (isFolder || !g.foldersOnly) && strings.Contains(lower, g.literal) && doublestar.MatchUnvalidated(g.pattern, name) {
			return !g.negated
		}
	}
	return false
}
