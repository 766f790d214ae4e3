package gitlog

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Pretty is a one-line header, as described to git log --pretty.
type Pretty struct{ parts []part }

// A part is a field of a header, or the fixed text between two fields.
type part struct {
	role    role
	literal []byte
}

// A role is what a part tells.
type role uint8

const (
	literal role = iota
	id
	parents
	authorDate
	committerDate
	// The rest are free text.
	name
	email
	subject
	decorations
	other
	roles // How many there are.
)

var placeholderRoles = map[role][]string{
	id:            {"H", "h"},
	parents:       {"P", "p"},
	authorDate:    {"ad", "aD", "at", "ai", "aI", "as"},
	committerDate: {"cd", "cD", "ct", "ci", "cI", "cs"},
	name:          {"an", "aN"},
	email:         {"ae", "aE"},
	subject:       {"s"},
	decorations:   {"d", "D"},
}

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%(x[0-9a-fA-F]{2}|C(?:red|green|blue|reset|\(.*?\))|[<>w|]*\(.*?\)|[acgG].|.)`)
})

// ParsePretty reads the very string that was given to git log --pretty or
// --format. It returns nil for git's named styles, which need no description.
func ParsePretty(format string) (*Pretty, error) {
	switch format {
	case "", "oneline", "short", "medium", "full", "fuller", "raw":
		return nil, nil
	case "reference":
		format = "%h (%s, %ad)"
	}
	rest, separated := strings.CutPrefix(format, "format:")
	if !separated {
		rest = strings.TrimPrefix(rest, "tformat:")
	}
	// Line breaks around the header only add blank lines.
	for strings.HasPrefix(rest, "%n") || strings.HasSuffix(rest, "%n") {
		rest = strings.TrimSuffix(strings.TrimPrefix(rest, "%n"), "%n")
	}
	if rest == "" && !separated {
		return nil, errors.New("nothing separates the commits in this format")
	}
	f := new(Pretty)
	for rest != "" {
		token := placeholder().FindString(rest)
		if token == "" {
			token = rest[:1]
		}
		if err := f.add(token); err != nil {
			return nil, err
		}
		rest = rest[len(token):]
	}
	return f, nil
}

var errSeveralLines = errors.New("this header has several lines, whose text cannot be told from paths")

// add appends a placeholder, or a byte that stands for itself.
func (f *Pretty) add(token string) error {
	code := token[1:]
	switch {
	case code == "", code == "%":
		return f.addByte(token[0])
	case len(code) == len("x09") && code[0] == 'x':
		decoded, _ := hex.DecodeString(code[1:]) // The pattern has checked the digits.
		return f.addByte(decoded[0])
	case slices.Contains([]string{"n", "b", "B", "N", "GG", "+"}, code), strings.HasPrefix(code, "(trailers"):
		return errSeveralLines
	case strings.HasSuffix(code, ")") && strings.ContainsAny(code[:1], "<>w"), code == " ", code == "-":
		return fmt.Errorf("%s changes the text of the next field, which cannot be undone", token)
	case code[0] == 'C': // Colours are removed from the dump.
		return nil
	}
	found := other
	for r, codes := range placeholderRoles {
		if slices.Contains(codes, code) && !f.has(r) {
			found = r
		}
	}
	f.parts = append(f.parts, part{role: found})
	return nil
}

func (f *Pretty) addByte(c byte) error {
	if c == '\n' || c == 0 {
		return errSeveralLines
	}
	if len(f.parts) == 0 || f.parts[len(f.parts)-1].role != literal {
		f.parts = append(f.parts, part{role: literal})
	}
	last := &f.parts[len(f.parts)-1]
	last.literal = append(last.literal, c)
	return nil
}

func (f *Pretty) has(r role) bool {
	return slices.ContainsFunc(f.parts, func(p part) bool { return p.role == r })
}

// distinct reports whether the header has anything that most paths lack.
func (f *Pretty) distinct() bool {
	return len(f.parts) == 0 || slices.ContainsFunc(f.parts, func(p part) bool {
		return p.role == id || p.role == authorDate || p.role == committerDate || len(bytes.Trim(p.literal, " ")) > 0
	})
}

// undated returns the format with its dates as free text, for styles such as --date=relative.
func (f *Pretty) undated() *Pretty {
	parts := slices.Clone(f.parts)
	for i, p := range parts {
		if p.role == authorDate || p.role == committerDate {
			parts[i].role = other
		}
	}
	return &Pretty{parts: parts}
}

// between returns the format with some text before and after it.
func (f *Pretty) between(text []byte) *Pretty {
	edge := []part{{role: literal, literal: text}}
	return &Pretty{parts: slices.Concat(edge, f.parts, edge)}
}

// A match holds the text of each role in a header line.
type match struct {
	text  [roles][]byte
	tries int
	// pos and next are where the line starts and the next does, if it matched.
	pos, next int
}

// match reports whether parts describe all of line.
func (m *match) match(parts []part, line []byte) bool {
	for i, p := range parts {
		n := 0
		switch p.role {
		case literal:
			if bytes.HasPrefix(line, p.literal) {
				n = len(p.literal)
			}
		case id:
			n = idLen(line)
		case parents:
			n = idListLen(line)
		case authorDate, committerDate:
			_, n = parseDate(line)
		default:
			return m.matchText(p.role, parts[i+1:], line)
		}
		if n == 0 && p.role != parents {
			return false
		}
		m.text[p.role] = line[:n]
		line = line[n:]
	}
	return len(line) == 0
}

// idListLen returns the length of the ids that line starts with, and of the
// spaces between them. None is narrower than the first.
func idListLen(line []byte) int {
	width := idLen(line)
	n := width
	for n > 0 && byteAt(line, n) == ' ' && idLen(line[n+1:]) >= width {
		n += 1 + idLen(line[n+1:])
	}
	return n
}

// matchText matches a field of free text and the parts after it. The field takes as little as it can.
func (m *match) matchText(r role, after []part, line []byte) bool {
	if len(after) == 0 {
		m.text[r] = line
		return true
	}
	const mostTries = 10_000 // Several text fields could otherwise take forever to fail.
	for n := 0; n <= len(line) && m.tries < mostTries; n++ {
		skip := bytes.Index(line[n:], after[0].literal)
		if skip < 0 {
			break
		}
		n += skip
		m.tries++
		if m.match(after, line[n:]) {
			m.text[r] = line[:n]
			return true
		}
	}
	return false
}
