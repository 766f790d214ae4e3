package gitlog

import "bytes"

// A layout is where a dump with one-line headers has blank lines.
type layout uint8

const (
	tight      layout = iota // Nowhere, as from --oneline.
	separated                // After each listing, as from format:.
	terminated               // Before each listing, as from tformat:.
)

// lineHeader is a header of one line. A path can look like one, so the line
// must also have an id of the dump's width and stand where the layout has headers.
type lineHeader struct {
	format     *Pretty
	idLen      int
	layout     layout
	structured bool // No entry of the listing can be taken for a header.
	// noRenames is set for a header that is meant to go with --no-renames.
	noRenames bool
}

// Code Maat's two headers need no --pretty.
const (
	codeMaatGit  = "[%h] %aN %ad %s"
	codeMaatGit2 = "--%h--%ad--%aN"
)

// newLineHeader describes a dump's headers from the first, or returns nil if it
// does not fit. pretty is what the user says of them, or nil.
func newLineHeader(line []byte, pretty *Pretty) *lineHeader {
	git, _ := ParsePretty(codeMaatGit)
	git2, _ := ParsePretty(codeMaatGit2)
	formats := []*Pretty{git, git2, formatFromID(line)}
	if pretty != nil {
		formats = []*Pretty{pretty, pretty.undated()}
	}
	for _, format := range formats {
		h := fitFormat(format, line)
		if h != nil {
			h.noRenames = fitFormat(git2, line) != nil
			return h
		}
	}
	return nil
}

// fitFormat returns a header if the format describes the line, and else nil.
// The line may stand in quotes: cmd.exe passes those of '%h' on to git.
func fitFormat(format *Pretty, line []byte) *lineHeader {
	if format == nil {
		return nil
	}
	if quote, _ := cutQuotes(line); quote != nil {
		quoted := format.between(quote)
		var m match
		if m.match(quoted.parts, line) {
			return &lineHeader{format: quoted, idLen: len(m.text[id])}
		}
	}
	var m match
	if len(format.parts) > 0 && !m.match(format.parts, line) {
		return nil
	}
	return &lineHeader{format: format, idLen: len(m.text[id])}
}

// cutQuotes returns the quote that encloses a line, or nil, and what it encloses.
func cutQuotes(line []byte) (quote, inside []byte) {
	if len(line) < 2 || line[0] != line[len(line)-1] || line[0] != '\'' && line[0] != '"' {
		return nil, line
	}
	return []byte{line[0]}, line[1 : len(line)-1]
}

// formatFromID describes a line that starts with a commit id, or returns nil.
// After a space comes the subject, as in --oneline. Any other field is unknown.
func formatFromID(line []byte) *Pretty {
	_, line = cutQuotes(line)
	n := idLen(line)
	// A line of Gource's starts with a time, which looks like an id.
	if digits, _ := cutDigits(line); n < defaultID || len(digits) == n && otherToolOf(line) != nil {
		return nil
	}
	format := &Pretty{parts: []part{{role: id}}}
	if n < len(line) {
		rest := other
		if line[n] == ' ' {
			rest = subject
		}
		format.parts = append(format.parts, part{role: literal, literal: []byte{line[n]}}, part{role: rest})
	}
	return format
}

// detectLayout looks at what surrounds the first listing after the header at pos.
func (h *lineHeader) detectLayout(in *scanner, pos int) layout {
	for {
		next, ok := h.matchAt(in, pos)
		if !ok {
			break
		}
		pos = in.skipBlanks(next)
		if pos > next {
			return terminated
		}
	}
	for !in.atEnd(pos) && !in.blank(pos) {
		_, pos = in.entry(pos)
	}
	if !in.atEnd(in.skipBlanks(pos)) || len(h.format.parts) == 0 {
		return separated
	}
	return tight
}

func (h *lineHeader) opensWith(c byte) bool {
	parts := h.format.parts
	switch {
	case len(parts) == 0:
		return true
	case parts[0].role == literal:
		return c == parts[0].literal[0]
	}
	return parts[0].role != id || isHex[c]
}

// matchAt reports whether the line at pos has the header's form, and if so
// leaves its fields in in.header.
func (h *lineHeader) matchAt(in *scanner, pos int) (next int, ok bool) {
	m := &in.header
	if m.pos == pos && m.next > pos {
		return m.next, true
	}
	if in.atEnd(pos) || len(h.format.parts) == 0 {
		return pos, false
	}
	// Most paths that start with a hexadecimal digit are told from an id by their next few bytes.
	start := in.data[pos:min(pos+shortestID, len(in.data))]
	if h.format.parts[0].role == id && !mayStartColour(start[0]) && hexLen(start) < shortestID {
		return pos, false
	}
	line, next := in.line(pos)
	if h.structured && isStructured(line, in.endings) {
		return next, false
	}
	m.tries = 0
	m.next = 0
	if !m.match(h.format.parts, withoutColour(line)) || !h.fits(m.text[id]) {
		return next, false
	}
	m.pos = pos
	m.next = next
	return next, true
}

// fits allows for git making an abbreviated id longer to keep it unique. One of
// another width must then have a letter, unlike "20240131 minutes.txt".
func (h *lineHeader) fits(id []byte) bool {
	if len(id) == h.idLen || h.structured {
		return true
	}
	const mostAdded = 3
	difference := max(len(id)-h.idLen, h.idLen-len(id))
	return h.idLen < sha1ID && len(id) >= min(h.idLen, defaultID) && difference <= mostAdded && bytes.ContainsAny(id, "abcdef")
}

func (h *lineHeader) startsAt(in *scanner, pos int) bool {
	if in.blank(pos) { // A format of free text would match it.
		return false
	}
	if h.layout == separated {
		before := bytes.TrimRight(in.data[:pos-1], "\r")
		return len(before) > 0 && before[len(before)-1] == in.terminator()
	}
	next, ok := h.matchAt(in, pos)
	if !ok || !in.ended(next) {
		return false
	}
	return h.layout == tight || in.blank(next) && !in.atEnd(in.skipBlanks(next))
}

func (h *lineHeader) endsList(in *scanner, pos int, first bool) bool {
	if h.layout == separated && !first && !h.structured {
		return false
	}
	next, ok := h.matchAt(in, pos)
	if !ok || h.layout != terminated || h.structured || in.atEnd(next) || in.blank(next) {
		return ok
	}
	_, ok = h.matchAt(in, next) // Only a commit without files has no blank line after it.
	return ok
}

func (h *lineHeader) parse(p *parser, c *Commit, start int) (int, error) {
	if err := p.setLine(start); err != nil {
		return 0, err
	}
	if len(h.format.parts) == 0 {
		p.out.ids.add(nil)
		return p.parseListing(c, start, true)
	}
	pos, ok := h.matchAt(&p.in, start)
	if !ok {
		return 0, p.strayAt(start)
	}
	h.record(p, c, &p.in.header)
	if h.layout == terminated {
		pos = p.in.skipBlanks(pos)
	}
	if p.in.atEnd(pos) || p.in.blank(pos) || h.endsList(&p.in, pos, true) {
		return pos, nil
	}
	return p.parseListing(c, pos, true)
}

// record fills a commit from the fields of its header.
func (h *lineHeader) record(p *parser, c *Commit, m *match) {
	p.out.ids.add(m.text[id])
	var author, committer []byte
	for _, part := range h.format.parts {
		text := m.text[part.role]
		switch part.role {
		case parents:
			p.addParents(text)
			p.shown |= HasParents | HasMerges
		case authorDate:
			author = text
		case committerDate:
			committer = text
		case name:
			p.shown |= HasAuthor
		case email:
			p.shown |= HasAuthor | HasEmail
		case decorations:
			c.decorate(bytes.Trim(text, " ()"))
		case subject:
			h.recordSubject(p, c, text)
		}
	}
	p.setDates(c, author, committer)
	p.setAuthor(m.text[name], m.text[email])
}

func (h *lineHeader) recordSubject(p *parser, c *Commit, text []byte) {
	p.shown |= HasMessage
	// With --oneline, decorations stand before the subject.
	if hasPrefix(text, "(grafted") || hasPrefix(text, "(HEAD") {
		list, rest := cutParenthesised(text)
		c.decorate(list)
		if c.Grafted || c.Head {
			text = rest
		}
	}
	if p.wantsMessage(text) {
		p.setMessage(c, text)
	}
}
