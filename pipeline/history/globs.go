package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs is patterns that match as the lines of a .gitignore do.
type Globs []glob

type glob struct {
	pattern string
	// literal is text that every match holds, which rules out most paths cheaply.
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
		var g glob
		g.pattern, g.negated = strings.CutPrefix(pattern, "!")
		g.pattern, g.foldersOnly = strings.CutSuffix(g.pattern, "/")
		g.anchored = strings.Contains(g.pattern, "/")
		g.pattern = strings.TrimPrefix(strings.TrimPrefix(g.pattern, "./"), "/")
		if !strings.ContainsAny(g.pattern, `[\`) {
			for _, text := range strings.FieldsFunc(g.pattern, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
				if len(text) > len(g.literal) {
					g.literal = text
				}
			}
		}
		// To git, braces are plain text and "a/**" is what a holds, but not a.
		g.pattern = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(g.pattern)
		if strings.HasSuffix(g.pattern, "/**") {
			g.pattern += "/*"
		}
		if !doublestar.ValidatePattern(g.pattern) || strings.Contains(g.pattern, "[[:") {
			return nil, fmt.Errorf("%q is not a pattern that Tandem knows; check its brackets and backslashes", pattern)
		}
		globs = append(globs, g)
	}
	return globs, nil
}

// Matcher returns a test for paths that remembers each folder's answer.
func (globs Globs) Matcher() func(path string) bool {
	folders := map[string]bool{}
	var matches func(path string, isFolder bool) bool
	matches = func(path string, isFolder bool) bool {
		slash := strings.LastIndexByte(path, '/')
		if slash >= 0 {
			inside, known := folders[path[:slash]]
			if !known {
				inside = matches(path[:slash], true)
				folders[path[:slash]] = inside
			}
			if inside {
				return true
			}
		}
		for _, g := range slices.Backward(globs) {
			name := path
			if !g.anchored {
				name = path[slash+1:]
			}
			if (isFolder || !g.foldersOnly) && strings.Contains(name, g.literal) && doublestar.MatchUnvalidated(g.pattern, name) {
				return !g.negated
			}
		}
		return false
	}
	return func(path string) bool { return globs != nil && matches(path, false) }
}
