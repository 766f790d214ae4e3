package gitlog

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// The limits of a dump, in bytes.
const (
	MaxPath   = 64 << 10
	MaxLine   = 64 << 20
	MaxCommit = 128 << 20
)

// MaxListed is the most paths that one commit may list.
const MaxListed = 4 << 20

// An Error is a dump that cannot be read without guessing.
type Error struct {
	Line  int    // From 1; 0 if the fault is in no one line.
	Text  string // The start of that line.
	Cause string
	Fix   string
}

func (e *Error) Error() string {
	where := ""
	if e.Line > 0 {
		where = fmt.Sprintf("line %d: %q: ", e.Line, e.Text)
	}
	return where + e.Cause + "; " + e.Fix
}

// Remake is the way out of most errors.
const Remake = "make the dump with: git log --name-status --parents --pretty=fuller --date=raw --decorate"

const (
	causeStray     = "this is neither a header nor an entry of a file list"
	causeCutHeader = "the dump ends in the middle of a commit's header"
)

// excerpt returns the start of a line, for [Error.Text].
func excerpt(line []byte) string {
	const most = 100
	if len(line) > most {
		return string(line[:most]) + "..."
	}
	return string(line)
}

// notAPath explains a line that git would never print as a bare path. The cause
// is empty for any other line.
func notAPath(line []byte) (cause, fix string) {
	switch {
	case len(line) == 0:
	case hasPrefix(line, "warning: "), hasPrefix(line, "fatal: "), hasPrefix(line, "error: "), hasPrefix(line, "hint: "):
		return "git's own messages are mixed into the dump", "leave out 2>&1, and " + Remake
	case hasPrefix(line, "diff --git "), hasPrefix(line, "diff --cc "):
		return "the dump holds patches", Remake
	case line[0] == ' ' && isStat(line):
		return "this is from --stat or --summary, which shorten or omit paths", Remake
	case line[len(line)-1] == '/' || slices.ContainsFunc(line, isControl):
		return causeStray, Remake
	}
	return "", ""
}

// isOdd reports whether a path, were it not quoted, would be refused as other text.
func isOdd(path string) bool {
	cause, _ := notAPath([]byte(path))
	return cause != ""
}

func isControl(c byte) bool { return c < ' ' }

func isStat(line []byte) bool {
	_, rest := cutDigits(line[1:])
	return hasPrefix(rest, " file changed") || hasPrefix(rest, " files changed") ||
		hasPrefix(line, " create mode ") || hasPrefix(line, " delete mode ")
}

// unrecognised explains why no style fits the first line, which is at pos.
func unrecognised(in *scanner, pos int, pretty *Pretty) error {
	line, next := in.line(pos)
	e := &Error{
		Line:  1 + bytes.Count(in.data[:pos], newline),
		Text:  excerpt(line),
		Cause: "this is not the start of a git log that Tandem knows",
		Fix:   Remake,
	}
	other := otherToolOf(in.data[pos:])
	cause, fix := notAPath(line)
	switch {
	case other != nil:
		e.Cause = "this is a log of " + other.name + ", and Tandem reads only the output of git log"
		e.Fix = other.first + Remake
	case bytes.IndexByte(line, '\r') >= 0:
		e.Cause = "its lines end in a bare carriage return"
		e.Fix = "save it with LF or CRLF line ends"
	case len(line) == 1 && in.data[next-1] == 0:
		e.Cause += " (UTF-16 needs a byte order mark)"
		e.Fix = "save it as UTF-8, or " + Remake
	case hasPrefix(withoutColour(line), "* "):
		e.Cause = "the dump was made with --graph"
	case cause != "" && cause != causeStray:
		e.Cause = cause
		e.Fix = fix
	default:
		e.Fix = "give git's format string with --pretty, or " + Remake
		if pretty != nil {
			e.Cause = "this line does not match the --pretty format"
		}
	}
	return e
}

// An otherTool writes logs that people bring in place of git's.
type otherTool struct {
	name  string
	start string // A regular expression for the start of its logs.
	first string // What to do before making a dump.
}

const (
	xmlEntry = `(<\?xml[^>]*>\s*)?<log>\s*<logentry\s+revision=["']\d+["']`
	dashes   = `-{20,}\s+`
)

var otherTools = []otherTool{
	{
		name:  "Mercurial",
		start: `(@ +|o +)?changeset: +\d+:[0-9a-f]{12}|rev: \d+ author: |# HG changeset patch|` + xmlEntry + `\s+node=`,
		first: "convert the repository with hg-fast-export, and ",
	},
	{
		name:  "Subversion",
		start: `(` + dashes + `)?r\d+ \| |` + xmlEntry,
		first: "convert the repository with git svn clone, and ",
	},
	{
		name:  "Perforce",
		start: `(text: |info: )?Change \d+ (by|on) |\.\.\. change \d+`,
		first: "convert the depot with git p4 clone, and ",
	},
	{
		name:  "Team Foundation Version Control",
		start: `(` + dashes + `)?Changeset: \d+\s+User: `,
		first: "convert the repository with git tfs clone, and ",
	},
	{name: "Bazaar", start: dashes + `revno: \d`, first: "convert the repository with brz fast-export, and "},
	{name: "CVS", start: `RCS file: `, first: "convert the repository with cvs-fast-export, and "},
	// Gource has a format of its own, and a way of calling git with a header of two lines.
	{name: "Gource", start: `\d{1,11}\|[^|\n]*\|[AMD]\||user:.*\n\d+\r?\n`},
}

// otherToolStarts has the compiled start of each of otherTools.
var otherToolStarts = sync.OnceValue(func() (starts []*regexp.Regexp) {
	for _, tool := range otherTools {
		starts = append(starts, regexp.MustCompile(`^(`+tool.start+`)`))
	}
	return starts
})

// otherToolOf returns the tool whose log starts with this text, or nil.
func otherToolOf(text []byte) *otherTool {
	for i, start := range otherToolStarts() {
		if start.Match(text[:min(len(text), 1<<10)]) {
			return &otherTools[i]
		}
	}
	return nil
}
