// Package codeowners reads a CODEOWNERS file and tells who owns a path, by
// GitHub's rules.
//
// A line is a pattern and its owners. The last line that matches a path decides,
// and one without owners leaves the path unowned. Patterns are those of a
// .gitignore, except that "docs/*" does not reach into the folders of docs, and
// that a line with a leading "!" or a character range is invalid. As GitHub
// does, Parse skips invalid lines.
package codeowners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tandem/formats/lists"
)

// Rules is a parsed CODEOWNERS file. It is safe for concurrent use.
type Rules struct {
	rules []rule
	// byName lists, in file order, the rules that can only match a path with a
	// folder or file of that name. The rules without such a name are under "".
	// A path is thus compared with a few rules and not with all.
	byName map[string][]int
}

type rule struct {
	globs  []string // One for the file itself, and one for the files in a folder.
	owners []string
}

var (
	// field is a run of characters up to a space that no backslash escapes.
	field = regexp.MustCompile(`(?:\\.|\S)+`)
	// owner is @user, @organization/team or an e-mail address.
	owner = regexp.MustCompile(`^(@[\w.-]+(/[\w.-]+)*|[\w.%+'-]+@[\w-]+(\.[\w-]+)+)$`)
	// unsupported finds the syntax of .gitignore that GitHub rejects.
	unsupported = regexp.MustCompile(`^!|^\\#|(^|[^\\])\[|\*\*\*`)
)

// Parse reads a CODEOWNERS file. It fails only if the data is not text.
func Parse(data []byte) (*Rules, error) {
	lines, err := lists.Lines(data)
	if err != nil {
		return nil, err
	}
	r := &Rules{byName: map[string][]int{}}
	for _, line := range lines {
		pattern, owners, ok := parseLine(line)
		if !ok {
			continue
		}
		name := requiredName(pattern)
		r.byName[name] = append(r.byName[name], len(r.rules))
		r.rules = append(r.rules, rule{globs: globsOf(pattern), owners: owners})
	}
	return r, nil
}

// parseLine reports false for a comment or an invalid line.
func parseLine(line string) (pattern string, owners []string, ok bool) {
	fields := field.FindAllString(line, -1)
	comment := slices.IndexFunc(fields, func(f string) bool { return f[0] == '#' })
	if comment >= 0 {
		fields = fields[:comment]
	}
	if len(fields) == 0 || unsupported.MatchString(fields[0]) {
		return "", nil, false
	}
	for _, name := range fields[1:] {
		if !owner.MatchString(name) {
			return "", nil, false
		}
		if !slices.Contains(owners, name) {
			owners = append(owners, name)
		}
	}
	pattern = lists.EscapeBraces(fields[0])
	return pattern, slices.Clip(owners), doublestar.ValidatePattern(pattern)
}

// globsOf returns globs over whole paths that match the same files as a pattern.
func globsOf(pattern string) []string {
	glob, foldersOnly := strings.CutSuffix(pattern, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/")
	inside := glob + "/**/*"
	switch {
	case foldersOnly, strings.HasSuffix(glob, "/**"):
		return []string{inside}
	case glob == "*", strings.HasSuffix(glob, "/*"):
		return []string{glob}
	}
	return []string{glob, inside}
}

// requiredName returns the last part of a pattern that has no wildcard, or "".
func requiredName(pattern string) string {
	for _, name := range slices.Backward(strings.Split(pattern, "/")) {
		if name != "" && !strings.ContainsAny(name, `*?\`) {
			return name
		}
	}
	return ""
}

// Of returns the owners of a path from the root of the repository, as the file
// spells them, or nil if it has none. The caller must not change the slice.
func (r *Rules) Of(path string) []string {
	last := r.lastMatch("", path, -1)
	for name := range strings.SplitSeq(path, "/") {
		last = r.lastMatch(name, path, last)
	}
	if last < 0 {
		return nil
	}
	return r.rules[last].owners
}

// lastMatch returns the last rule under a name that matches the path, if that
// comes after the rule best, and otherwise best.
func (r *Rules) lastMatch(name, path string, best int) int {
	for _, i := range slices.Backward(r.byName[name]) {
		if i <= best {
			break
		}
		for _, glob := range r.rules[i].globs {
			if doublestar.MatchUnvalidated(glob, path) {
				return i
			}
		}
	}
	return best
}
