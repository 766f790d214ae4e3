package history

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/graph"
)

// A pattern that matches nothing is often a mistake, and changes no result that
// would give it away. So a history notes of each pattern whether it matched. For
// one that did not, it tries the ways in which people write a pattern for another
// tool or shell, and offers the first respelling that does match.

// checkPatterns returns what came of each pattern that the user gave for a repository.
func checkPatterns(src *source, files *fileMap, in Inputs, rules *compiledRules) []manifest.Pattern {
	g := src.graph
	var patterns []manifest.Pattern
	check := func(flag string, texts []string, matches func(string) bool, respell func(string) [][]string) {
		for _, text := range texts {
			if text != "" {
				patterns = append(patterns, checkPattern(flag, text, matches, respell))
			}
		}
	}

	var names []string
	if len(rules.Include)+len(rules.Exclude)+len(in.Groups) > 0 {
		names = fileNames(g, files)
	}
	matchesFile := func(text string) bool {
		globs, err := ParseGlobs([]string{strings.TrimPrefix(text, "!")})
		return err == nil && slices.ContainsFunc(names, globs.Matcher())
	}
	check("include", rules.Include, matchesFile, respellGlob)
	check("exclude", rules.Exclude, matchesFile, respellGlob)

	matchesAuthor := func(text string) bool {
		re, err := regexp.Compile(text)
		return err == nil && hasAuthor(g, re.MatchString)
	}
	check("exclude-author", rules.ExcludeAuthor, matchesAuthor, respellRegexp)

	// Messages are not kept, so their patterns cannot be told apart or respelled.
	never := func(string) [][]string { return nil }
	check("ticket", []string{rules.Ticket}, func(string) bool { return g.Log.Tickets.Len() > 1 }, never)
	matchesMessage := func(string) bool {
		return slices.ContainsFunc(g.Commits, func(c gitlog.Commit) bool { return c.Matched })
	}
	check("exclude-message", rules.ExcludeMessage, matchesMessage, never)

	for i := range names {
		names[i] = rules.folder + names[i]
	}
	return append(patterns, checkGroups(in.Groups, src.groups, names)...)
}

// checkPattern is given a way to respell a pattern as one or several.
func checkPattern(flag, text string, matches func(string) bool, respell func(string) [][]string) manifest.Pattern {
	p := manifest.Pattern{Flag: flag, Text: text, Matched: matches(text)}
	if p.Matched {
		return p
	}
	for _, others := range respell(text) {
		if !slices.Contains(others, text) && slices.ContainsFunc(others, matches) {
			p.Try = others
			break
		}
	}
	return p
}

// fileNames returns the last name of each file, which is what patterns are matched with.
func fileNames(g *graph.Graph, files *fileMap) []string {
	var names []string
	seen := make([]bool, g.Log.Paths.Len())
	for commit := range int32(len(g.Commits)) {
		for i, change := range g.Changes(commit) {
			if change.Kind() == gitlog.RenamedFrom {
				continue
			}
			file := files.of(commit, i, change)
			if !seen[file] {
				seen[file] = true
				names = append(names, g.Log.Paths.At(file))
			}
		}
	}
	return names
}

func hasAuthor(g *graph.Graph, test func(author string) bool) bool {
	for i := 1; i < g.Log.Authors.Len(); i++ {
		if test(g.Log.Authors.At(int32(i))) {
			return true
		}
	}
	return false
}

// bracketHints warns of a pattern such as [bot], which was meant as text but matches any b, o or t.
func bracketHints(g *graph.Graph, rules *compiledRules) []string {
	var hints []string
	for _, text := range rules.ExcludeAuthor {
		if !strings.Contains(text, "[") || !hasAuthor(g, func(author string) bool { return strings.Contains(author, text) }) {
			continue
		}
		re := regexp.MustCompile(text) // It has been checked.
		if hasAuthor(g, func(author string) bool { return re.MatchString(author) && !strings.Contains(author, text) }) {
			hints = append(hints, fmt.Sprintf("the brackets of --exclude-author '%s' match any one of the letters in them; "+
				"to leave out only the authors with that very text, write '%s'", text, regexp.QuoteMeta(text)))
		}
	}
	return hints
}

// respellGlob returns what may have been meant by a pattern for files, most likely first.
func respellGlob(text string) [][]string {
	text = unquoted(text)
	negation := ""
	if rest, ok := strings.CutPrefix(text, "!"); ok {
		negation = "!"
		text = rest
	}
	var listed []string
	for _, alternative := range expandBraces(text) {
		listed = append(listed, splitList(alternative)...)
	}
	respellings := [][]string{
		{text},
		{strings.NewReplacer("[", `\[`, "]", `\]`).Replace(text)},
		{strings.ReplaceAll(text, `\`, "/")},
		listed,
		{globFromRegexp(text)},
		{"*" + text},   // An extension alone.
		{"**/" + text}, // A folder that is not at the root.
		{strings.ToLower(text)},
	}
	for _, texts := range respellings {
		for i := range texts {
			texts[i] = negation + texts[i]
		}
	}
	return respellings
}

// respellRegexp returns what may have been meant by a pattern for authors, most likely first.
func respellRegexp(text string) [][]string {
	text = unquoted(text)
	return [][]string{{text}, {regexp.QuoteMeta(text)}, splitList(text), {"(?i)" + text}, {strings.TrimSuffix(text, "$") + " <"}}
}

// respellGroup returns what may have been meant by the left side of a line of a groups file.
func respellGroup(match string) [][]string {
	anyDepth := ""
	if !strings.Contains(match, "/") {
		anyDepth = "(.*/)?"
	}
	fromGlob := strings.NewReplacer(`\*\*/`, "(.*/)?", `\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]").Replace(regexp.QuoteMeta(strings.Trim(match, "/")))
	return [][]string{
		{strings.ReplaceAll(match, `\`, "/")},
		{"^" + anyDepth + fromGlob + "$"},
		{"^" + anyDepth + fromGlob + "/"},
		{"^" + match},
		splitList(match),
	}
}

// unquoted takes off the quotes that cmd.exe passes on.
func unquoted(text string) string {
	if len(text) > 2 && text[0] == text[len(text)-1] && (text[0] == '\'' || text[0] == '"') {
		return text[1 : len(text)-1]
	}
	return text
}

// splitList splits several patterns that were given as one.
func splitList(text string) []string {
	separators := ",;|"
	if !strings.ContainsAny(text, separators) {
		separators = " "
	}
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		parts = append(parts, strings.TrimSpace(part))
	}
	return parts
}

// expandBraces turns "*.{a,b}" into "*.a" and "*.b", as a shell does. It gives up at more than a person would type.
func expandBraces(text string) []string {
	const most = 32
	pending := []string{text}
	var expanded []string
	for len(pending) > 0 {
		if len(pending)+len(expanded) > most {
			return []string{text}
		}
		next := pending[0]
		pending = pending[1:]
		closing := strings.IndexByte(next, '}')
		opening := strings.LastIndexByte(next[:max(closing, 0)], '{')
		if opening < 0 {
			expanded = append(expanded, next)
			continue
		}
		for choice := range strings.SplitSeq(next[opening+1:closing], ",") {
			pending = append(pending, next[:opening]+choice+next[closing+1:])
		}
	}
	return expanded
}

// globFromRegexp translates the simplest regular expressions, such as ^docs/.*\.md$.
func globFromRegexp(text string) string {
	if rest, ok := strings.CutPrefix(text, "^"); ok {
		text = "/" + rest
	} else if strings.HasPrefix(text, `\.`) {
		text = "*" + text
	}
	return strings.NewReplacer(".*", "*", `\.`, ".", `\/`, "/").Replace(strings.TrimSuffix(text, "$"))
}

// checkGroups returns what came of each line of a groups file.
func checkGroups(groups lists.Groups, found pathGroups, names []string) []manifest.Pattern {
	used := map[int]bool{}
	for _, name := range names {
		if g := found[name]; g != nil {
			used[g.Line] = true
		}
	}
	patterns := make([]manifest.Pattern, len(groups))
	for i, g := range groups {
		p := manifest.Pattern{Flag: "groups", Text: g.String(), Line: g.Line, Matched: used[g.Line]}
		if !p.Matched {
			p.Shadowed = matchesAny(g, names)
		}
		if !p.Matched && !p.Shadowed {
			matches := func(match string) bool {
				respelled, err := lists.NewGroup(match, g.Name)
				return err == nil && matchesAny(respelled, names)
			}
			for _, match := range checkPattern("groups", g.Match, matches, respellGroup).Try {
				p.Try = append(p.Try, lists.Group{Match: match, Name: g.Name}.String())
			}
		}
		patterns[i] = p
	}
	return patterns
}

// matchesAny gives up on an expression that takes too long.
func matchesAny(g lists.Group, names []string) bool {
	for _, name := range names {
		matches, err := g.Matches(name)
		if matches || err != nil {
			return matches
		}
	}
	return false
}
