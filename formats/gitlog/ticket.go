package gitlog

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Ticket finds the key of a ticket in messages. The key is the first capture
// group that took part in the pattern's first match, or else the whole match.
type Ticket struct {
	pattern *regexp.Regexp
	filter  *filter
}

// NewTicket prepares a pattern. It returns nil for nil.
func NewTicket(pattern *regexp.Regexp) *Ticket {
	if pattern == nil {
		return nil
	}
	return &Ticket{pattern: pattern, filter: newFilter(pattern)}
}

// key returns the key in a message, or nil.
func (t *Ticket) key(message []byte) []byte {
	if !t.filter.mayMatch(message) {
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

// A filter rules out most messages before a regular expression is run on them.
// It looks for text that every match must hold: for [A-Z]+-[0-9]+, a dash between
// a capital and a digit. Package regexp takes some 20 ns a byte, which is over
// twenty times what all the rest of reading takes.
type filter struct {
	literal       []byte // nil if the pattern has no such text.
	before, after []rune // Ranges of what must stand next to the literal; nil for anything.
}

// newFilter returns nil for nil.
func newFilter(pattern *regexp.Regexp) *filter {
	if pattern == nil {
		return nil
	}
	tree, _ := syntax.Parse(pattern.String(), syntax.Perl) // It has been compiled.
	parts := sequence(tree)
	f := new(filter)
	for i, part := range parts {
		if part.Op != syntax.OpLiteral || part.Flags&syntax.FoldCase != 0 {
			continue
		}
		// A message is searched with its indents and line ends as they stand.
		text := string(part.Rune)
		if len(text) > len(f.literal) && !strings.ContainsAny(text, "\n\ufffd") {
			f.literal = []byte(text)
			f.before = requiredClass(parts, i-1)
			f.after = requiredClass(parts, i+1)
		}
	}
	return f
}

// sequence returns the parts that a pattern matches one after another.
func sequence(tree *syntax.Regexp) []*syntax.Regexp {
	if tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture {
		return []*syntax.Regexp{tree}
	}
	var parts []*syntax.Regexp
	for _, sub := range tree.Sub {
		parts = append(parts, sequence(sub)...)
	}
	return parts
}

// requiredClass returns the ranges of a part that is one or more of a class, or else nil.
func requiredClass(parts []*syntax.Regexp, i int) []rune {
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

// allows reports whether c may be a byte of a character in the class.
func allows(class []rune, c byte) bool {
	for bounds := range slices.Chunk(class, 2) {
		if bounds[0] <= rune(c) && rune(c) <= bounds[1] {
			return true
		}
	}
	return class == nil || c >= utf8.RuneSelf
}

// mayMatch is false only for text without a match.
func (f *filter) mayMatch(text []byte) bool {
	if f.literal == nil {
		return true
	}
	for at := 0; ; at++ {
		skip := bytes.Index(text[at:], f.literal)
		if skip < 0 {
			return false
		}
		at += skip
		end := at + len(f.literal)
		if (at == 0 || allows(f.before, text[at-1])) && (end == len(text) || allows(f.after, text[end])) {
			return true
		}
	}
}
