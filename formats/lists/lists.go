// Package lists reads the small text files that people keep by hand: lists of
// paths, of inputs, of commits and of groups.
package lists

import (
	"fmt"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tandem/formats/gitlog"
)

// Lines returns the lines that are not blank, by their number from 1, whatever
// the line ends or byte order mark.
func Lines(data []byte) (iter.Seq2[int, string], error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return nil, err
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, fmt.Errorf("line %d holds a NUL byte; save the list as UTF-8 with one entry a line (and without git's -z)",
			1+strings.Count(text[:at], "\n"))
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.SplitSeq(text, "\n") {
			number++
			if strings.TrimSpace(line) != "" && !yield(number, line) {
				return
			}
		}
	}, nil
}

// Paths reads a list such as git ls-files or find prints.
func Paths(data []byte) ([]string, error) {
	lines, err := Lines(data)
	if err != nil {
		return nil, err
	}
	var paths []string
	for number, line := range lines {
		if strings.HasPrefix(line, `"`) {
			var ok bool
			line, ok = gitlog.Unquote(line)
			if !ok {
				return nil, fmt.Errorf("line %d: a quoted path is cut short or damaged; make the list with: git ls-files", number)
			}
		}
		paths = append(paths, strings.TrimPrefix(line, "./"))
	}
	return paths, nil
}

var braces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// EscapeBraces puts a backslash before each brace of a pattern that has none.
// Braces are plain text in the patterns of git, but alternatives in most others.
func EscapeBraces(pattern string) string { return braces.Replace(pattern) }
