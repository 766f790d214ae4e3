package gitlog

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Ticket finds a pattern in messages. Package regexp takes some 20 ns a byte,
// so a message is first searched for text that every match must hold: for
// [A-Z]+-[0-9]+, a dash between a capital and a digit.
type Ticket struct {
	pattern       *regexp.Regexp
	literal       []byte
	before, after []rune // Ranges of what must stand next to the literal; nil for anything.
}

// NewTicket prepares a pattern. It returns nil for nil.
func NewTicket(pattern *regexp.Regexp) *Ticket {
	if pattern == nil {
		return nil
	}
	t := &Ticket{pattern: pattern}
	tree, _ := syntax.Parse(pattern.String(), syntax.Perl) // It has been compiled.
	for tree.Op == syntax.OpCapture {
		tree = tree.Sub[0]
	}
	if tree.Op != syntax.OpConcat {
		return t
	}
	for i, part := range tree.Sub {
		// A message is searched with its indents and line ends as they stand.
		text := string(part.Rune)
		if part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(text) > len(t.literal) && !strings.ContainsAny(text, "\n\ufffd") {
			t.literal, t.before, t.after = []byte(text), required(tree.Sub, i-1), required(tree.Sub, i+1)
		}
	}
	return t
}

// key returns the first capture group that took part in the first match, or else the whole match.
func (t *Ticket) key(message []byte) []byte {
	if !t.mayMatch(message) {
		return nil
	}
	groups := t.pattern.FindSubmatch(message)
	if groups == nil {
		return nil
	}
	for _, group := range groups[1:] {
		if group != nil {
			return group
		}
	}
	return groups[0]
}

// required returns the class of a part that is one or more of it.
func required(parts []*syntax.Regexp, i int) []rune {
	if i < 0 || i == len(parts) {
		return nil
	}
	part := parts[i]
	if part.Op == syntax.OpPlus || part.Op == syntax.OpRepeat && part.Min > 0 {
		part = part.Sub[0]
	}
	if part.Op != syntax.OpCharClass || allows(part.Rune, '\n') {
		return nil
	}
	return part.Rune
}

func allows(class []rune, c byte) bool {
	for bounds := range slices.Chunk(class, 2) {
		if bounds[0] <= rune(c) && rune(c) <= bounds[1] {
			return true
		}
	}
	return class == nil || c >= utf8.RuneSelf
}

// mayMatch is false only for text without a match.
func (t *Ticket) mayMatch(text []byte) bool {
	for at := 0; t.literal != nil; at++ {
		skip := bytes.Index(text[at:], t.literal)
		if skip < 0 {
			return false
		}
		at += skip
		if end := at + len(t.literal); (at == 0 || allows(t.before, text[at-1])) && (end == len(text) || allows(t.after, text[end])) {
			break
		}
	}
	return true
}
