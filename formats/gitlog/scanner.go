package gitlog

import "bytes"

// A scanner steps through part of a dump. Positions are offsets into its data,
// and a step past the last byte gives the length.
type scanner struct {
	data    []byte
	endings endings
	// Each header is first looked for and then read. These hold the last one that
	// matched, of one line or of git's own, and save matching it twice.
	header     match
	commitLine commitLine
}

// endings says how a dump's lines end.
type endings struct {
	nul    bool // Made with -z: NUL ends each path, and some headers.
	padded bool // Copied from a console: spaces at the end are no part of a path.
}

var newline = []byte{'\n'}

// line returns the line at pos, without its ending, and where the next starts.
func (s *scanner) line(pos int) (line []byte, next int) {
	line = s.data[pos:]
	next = len(s.data)
	if s.endings.nul {
		line, next = s.until(pos, 0)
	}
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end]
		next = pos + end + 1
	}
	for len(line) > 0 && (line[len(line)-1] == '\r' || s.endings.padded && line[len(line)-1] == ' ') {
		line = line[:len(line)-1]
	}
	return line, next
}

// until returns the text from pos up to a byte, and the position after that byte.
func (s *scanner) until(pos int, stop byte) (field []byte, next int) {
	end := bytes.IndexByte(s.data[pos:], stop)
	if end < 0 {
		return s.data[pos:], len(s.data)
	}
	return s.data[pos : pos+end], pos + end + 1
}

// entry is line for a listing, where -z lets a path hold any line ending.
func (s *scanner) entry(pos int) (entry []byte, next int) {
	if s.endings.nul {
		return s.until(pos, 0)
	}
	return s.line(pos)
}

// terminator returns the byte that ends an entry.
func (s *scanner) terminator() byte {
	if s.endings.nul {
		return 0
	}
	return '\n'
}

// ended reports whether the line that ends before next has its ending.
func (s *scanner) ended(next int) bool {
	return s.data[next-1] == '\n' || s.data[next-1] == s.terminator()
}

// atEnd reports whether there is nothing at pos.
func (s *scanner) atEnd(pos int) bool { return pos == len(s.data) }

// blank reports whether an empty line is at pos.
func (s *scanner) blank(pos int) bool {
	return pos < len(s.data) && s.data[pos] <= ' ' && s.blankLen(pos) > 0
}

// blankLen returns the length of an empty line at pos, where an editor may have
// left spaces, or 0 if the line is not empty.
func (s *scanner) blankLen(pos int) int {
	if s.data[pos] == '\n' {
		return 1
	}
	end := pos
	for !s.endings.nul && end < len(s.data) && (s.data[end] == ' ' || s.data[end] == '\t') {
		end++
	}
	for end < len(s.data) && s.data[end] == '\r' {
		end++
	}
	switch {
	case s.atEnd(end):
		return end - pos
	case s.ended(end + 1):
		return end + 1 - pos
	}
	return 0
}

// skipBlanks returns the start of the first line from pos on that is not empty.
func (s *scanner) skipBlanks(pos int) int {
	for pos < len(s.data) && s.data[pos] <= ' ' {
		n := s.blankLen(pos)
		if n == 0 {
			break
		}
		pos += n
	}
	return pos
}

// skipIndented returns the start of the first line after pos that does not begin with a space.
func (s *scanner) skipIndented(pos int) int {
	const emptyLine = indent + "\n" // A quarter of the lines of messages, which need no search.
	for {
		end := bytes.IndexByte(s.data[pos:], '\n')
		if end < 0 {
			return len(s.data)
		}
		pos += end + 1
		if s.has(pos, emptyLine) {
			pos += len(emptyLine)
		}
		if s.atEnd(pos) || s.data[pos] != ' ' {
			return pos
		}
	}
}

// has reports whether the text at pos starts with prefix.
func (s *scanner) has(pos int, prefix string) bool { return hasPrefix(s.data[pos:], prefix) }

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutDigits splits b after the digits that it starts with.
func cutDigits(b []byte) (digits, rest []byte) {
	n := 0
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return b[:n], b[n:]
}

var isHex = func() (set [256]bool) {
	for _, c := range "0123456789abcdef" {
		set[c] = true
	}
	return set
}()

// hexLen returns how many lower-case hexadecimal digits b starts with. Ids are a
// good part of a dump, and taking four digits a turn saves a twentieth of reading it.
func hexLen(b []byte) int {
	rest := b
	for len(rest) >= 4 && isHex[rest[0]] && isHex[rest[1]] && isHex[rest[2]] && isHex[rest[3]] {
		rest = rest[4:]
	}
	for len(rest) > 0 && isHex[rest[0]] {
		rest = rest[1:]
	}
	return len(b) - len(rest)
}

// The widths of a commit id.
const (
	shortestID = 4  // The least that git accepts.
	defaultID  = 7  // The least that it prints by default.
	sha1ID     = 40 // A whole id.
	sha256ID   = 64
)

// idLen returns the length of the commit id that b starts with, or 0.
func idLen(b []byte) int {
	n := hexLen(b)
	if n < shortestID || n > sha256ID {
		return 0
	}
	return n
}

// A header may start with a colour, or with the byte order mark that is left
// where two saved dumps were joined.
const (
	colourStart   = "\x1b["
	byteOrderMark = "\xef\xbb\xbf"
)

func mayStartColour(c byte) bool { return c == colourStart[0] || c == byteOrderMark[0] }

// withoutColour returns a header line without its colours and byte order mark.
func withoutColour(line []byte) []byte {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	if bytes.IndexByte(line, colourStart[0]) < 0 {
		return line
	}
	var plain []byte
	for {
		before, after, coloured := bytes.Cut(line, []byte(colourStart))
		plain = append(plain, before...)
		if !coloured {
			return plain
		}
		_, line, _ = bytes.Cut(after, []byte("m"))
	}
}
