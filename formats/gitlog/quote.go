package gitlog

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// In a quoted path, git writes each byte of escaped as a backslash and the letter below it.
const (
	escaped = "\a\b\t\n\v\f\r\"\\"
	escapes = `abtnvfr"\`
)

// Unquote undoes git's quoting of a path. It reports false unless s is one
// whole quoted path.
func Unquote(s string) (string, bool) {
	if !strings.HasPrefix(s, `"`) {
		return "", false
	}
	path, rest, ok := appendUnquoted(nil, []byte(s))
	return string(path), ok && len(rest) == 0
}

// appendUnquoted appends the quoted path that b starts with, and returns what follows it.
func appendUnquoted(dst, b []byte) (path, rest []byte, ok bool) {
	if !hasPrefix(b, `"`) {
		return dst, nil, false
	}
	octal := func(c byte) bool { return '0' <= c && c <= '7' }
	for i := 1; i < len(b); i++ {
		switch c := b[i]; {
		case c == '"':
			return dst, b[i+1:], true
		case c != '\\':
			dst = append(dst, c)
		case i+3 < len(b) && octal(b[i+1]) && b[i+1] <= '3' && octal(b[i+2]) && octal(b[i+3]):
			dst = append(dst, (b[i+1]-'0')<<6|(b[i+2]-'0')<<3|(b[i+3]-'0'))
			i += 3
		case i+1 < len(b) && strings.IndexByte(escapes, b[i+1]) >= 0:
			dst = append(dst, escaped[strings.IndexByte(escapes, b[i+1])])
			i++
		default:
			return dst, nil, false
		}
	}
	return dst, nil, false
}

// Printable returns path if it is valid UTF-8, and otherwise git's quoted form.
// No two paths get the same result.
func Printable(path string) string {
	if !needsQuotes(path) {
		return path
	}
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		if i := strings.IndexByte(escaped, c); i >= 0 {
			quoted = append(quoted, '\\', escapes[i])
		} else if c < ' ' || c > '~' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// FromPrintable is the inverse of [Printable].
func FromPrintable(name string) string {
	if path, ok := Unquote(name); ok && Printable(path) == name {
		return path
	}
	return name
}

// needsQuotes is also true of a path that reads like another's quoted form.
func needsQuotes(path string) bool {
	if !utf8.ValidString(path) {
		return true
	}
	inner, ok := Unquote(path)
	return ok && needsQuotes(inner)
}
