package lists

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// Groups is the lines of a groups file, which put paths into named components.
// The first line that matches a path wins.
type Groups []Group

// A Group is one line of a groups file.
type Group struct {
	Line int
	// Match is a folder or file, or a regular expression that starts with ^.
	Match string
	Name  string

	matches func(path string) (bool, error)
}

const arrow = "=>"

// ParseGroups reads Code Maat's "prefix => name" and "^regex$ => name" lines,
// also as a spreadsheet saves them. A line that starts with # is a comment.
func ParseGroups(data []byte) (Groups, error) {
	lines, err := Lines(data)
	if err != nil {
		return nil, err
	}
	var groups Groups
	for number, line := range lines {
		text := cellText(withoutLaterCells(line))
		if text == "" || text[0] == '#' {
			continue
		}
		g, err := parseGroup(text)
		if err != nil {
			return nil, fmt.Errorf("line %d: %q: %w", number, strings.TrimSpace(line), err)
		}
		g.Line = number
		groups = append(groups, g)
	}
	if groups == nil {
		return nil, errors.New(`it names no group; write lines such as "src/api => API"`)
	}
	return groups, nil
}

// emptyCell finds an empty cell of a spreadsheet's row, and all that follows it.
var emptyCell = regexp.MustCompile(`[,;]("")?([,;].*|\s*)$`)

// withoutLaterCells cuts a row at the first empty cell after the arrow. What a
// later column holds is no part of the name.
func withoutLaterCells(row string) string {
	name := max(strings.LastIndex(row, arrow), 0)
	return row[:name] + emptyCell.ReplaceAllString(row[name:], "")
}

// cellText takes from some text what a spreadsheet adds when it saves a cell:
// the separators of the empty cells around it, and quotes.
func cellText(text string) string {
	text = strings.TrimSpace(strings.Trim(strings.TrimSpace(text), ",;\t "))
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	inside := text[1 : len(text)-1]
	if strings.Contains(strings.ReplaceAll(inside, `""`, ""), `"`) {
		return text // It is several cells.
	}
	return strings.TrimSpace(strings.ReplaceAll(inside, `""`, `"`))
}

func parseGroup(line string) (Group, error) {
	if !utf8.ValidString(line) {
		return Group{}, errors.New("this is not UTF-8; save the file as UTF-8")
	}
	line = strings.Replace(line, `"`+arrow+`"`, arrow, 1) // The arrow may be a quoted cell of its own.
	at := strings.LastIndex(line, arrow)
	if at < 0 {
		return NewGroup("", "")
	}
	return NewGroup(cellText(line[:at]), cellText(line[at+len(arrow):]))
}

// NewGroup returns the group of the line "match => name".
func NewGroup(match, name string) (Group, error) {
	g := Group{Match: match, Name: name}
	if match == "" || name == "" {
		return g, errors.New(`write "folder => name" or "^regex$ => name"`)
	}
	if match[0] == '^' {
		var err error
		g.matches, err = compile(match)
		return g, err
	}
	prefix := strings.Trim(strings.TrimPrefix(match, "./"), "/")
	g.matches = func(path string) (bool, error) {
		rest, ok := strings.CutPrefix(path, prefix)
		return ok && (rest == "" || rest[0] == '/' || prefix == ""), nil
	}
	return g, nil
}

// matchTimeLimit is far more than any useful expression takes on a path.
var matchTimeLimit = 2 * time.Second

// compile prefers Go's engine, whose time is linear. Code Maat takes Java's
// expressions, and those with look-ahead or back references need an engine that
// backtracks, which can take forever.
func compile(expression string) (func(string) (bool, error), error) {
	if linear, err := regexp.Compile(expression); err == nil {
		return func(path string) (bool, error) { return linear.MatchString(path), nil }, nil
	}
	backtracking, err := regexp2.Compile(expression, regexp2.RE2)
	if err != nil {
		return nil, err
	}
	backtracking.MatchTimeout = matchTimeLimit
	return backtracking.MatchString, nil
}

// String returns the group as a line.
func (g Group) String() string { return g.Match + " " + arrow + " " + g.Name }

// Matches reports whether a path is in the group. A prefix is a whole folder or
// file. It fails if a regular expression takes too long.
func (g Group) Matches(path string) (bool, error) {
	matches, err := g.matches(path)
	if err != nil {
		return false, fmt.Errorf("line %d: %s takes too long to try on %q (%w); write it without a repeat inside a repeat",
			g.Line, g.Match, path, err)
	}
	return matches, nil
}

// Find returns the index of the first group that a path is in, or -1.
func (groups Groups) Find(path string) (int, error) {
	for i := range groups {
		matches, err := groups[i].Matches(path)
		if matches || err != nil {
			return i, err
		}
	}
	return -1, nil
}
