package gitlog

import (
	"bytes"
	"regexp"
	"slices"
)

// knownLines are the one-line headers that need no --pretty, beside any that
// starts with the commit id.
var knownLines = []struct {
	format        string
	literalArrows bool
}{
	{format: "[%h] %aN %ad %s"},                     // Code Maat's git.
	{format: "--%h--%ad--%aN", literalArrows: true}, // Code Maat's git2, made with --no-renames.
}

// shortestID is git's shortest abbreviation by default.
const shortestID = 7

var parentsShown = regexp.MustCompile(`(?m)(^|\x00)(commit [0-9a-f]+|parent) [0-9a-f]{4}`)

func (s *style) detectHeader(t *text, start int, pretty *Pretty) header {
	if _, next, n := commitLine(t, start); n > 0 && (authorFollows(t, next) || pretty == nil) {
		fields, _, _ := bytes.Cut(t.data[start:], []byte("\n"+indent))
		return &gitHeader{
			idLen:        n,
			showsParents: parentsShown.Match(undecorated(t.data[:min(len(t.data), 4<<10)])),
			dated:        bytes.Contains(fields, []byte("Date: ")) || t.has(next, "tree "),
			untrimmed:    bytes.Contains(t.data, []byte("\n"+indent+"\n")) || bytes.Contains(t.data, []byte("\n"+indent+"\r\n")),
		}
	}
	line, _ := t.line(start)
	line = undecorated(line)
	try := func(f *Pretty) header {
		var m match
		if len(f.parts) > 0 && !m.match(f.parts, line) {
			return nil
		}
		return &lineHeader{Pretty: f, idLen: len(m.text[id])}
	}
	var known header
	for _, k := range knownLines {
		if f, _ := ParsePretty(k.format); known == nil {
			known = try(f)
			s.literalArrows = known != nil && k.literalArrows
		}
	}
	if pretty != nil {
		if h := try(pretty); h != nil {
			return h
		}
		return try(pretty.undated())
	}
	if known != nil {
		return known
	}
	if _, _, _, rest, ok := cutSokrates(line); ok {
		return &sokratesHeader{fields: 4 + bytes.Count(rest, []byte{' '})}
	}
	if n := idLen(line); n >= shortestID {
		return try(idThen(line[n:]))
	}
	return nil
}

// idThen describes a line that starts with the id, given the rest of the first.
// After a space comes the subject, as in --oneline; any other field is unknown.
func idThen(rest []byte) *Pretty {
	f := &Pretty{[]part{{role: id}}}
	if len(rest) > 0 {
		tail := other
		if rest[0] == ' ' {
			tail = subject
		}
		f.parts = append(f.parts, part{literal: slices.Clone(rest[:1])}, part{role: tail})
	}
	return f
}

// unrecognised explains the first line, given the dump up to its end.
func unrecognised(head, line []byte, pretty *Pretty) error {
	e := &Error{
		Line: 1 + bytes.Count(head[:max(len(head)-1, 0)], []byte{'\n'}), Text: excerpt(line),
		Cause: "this is not the start of a git log that Tandem knows",
		Fix:   "give git's format string with --pretty, or " + Remake,
	}
	switch cause, fix := notAPath(line); {
	case bytes.IndexByte(line, '\r') >= 0:
		e.Cause, e.Fix = "its lines end in a bare carriage return", "save it with LF or CRLF line ends"
	case len(line) == 1 && head[len(head)-1] == 0:
		e.Cause, e.Fix = e.Cause+" (UTF-16 needs a byte order mark)", "save it as UTF-8, or "+Remake
	case hasPrefix(undecorated(line), "* "):
		e.Cause, e.Fix = "the dump was made with --graph", Remake
	case cause != "" && cause != causeStray:
		e.Cause, e.Fix = cause, fix
	case pretty != nil:
		e.Cause = "this line does not match the --pretty format"
	}
	return e
}
