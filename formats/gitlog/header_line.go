package gitlog

import (
	"bytes"
)

// A layout is where a dump with one-line headers has blank lines.
type layout uint8

const (
	tight      layout = iota // Nowhere: --oneline.
	separated                // After each listing: format:.
	terminated               // Before each listing: tformat:.
)

// lineHeader is a header of one line. A path can look like one, so the line
// must also have an id of the dump's width and stand where the layout has headers.
type lineHeader struct {
	*Pretty
	idLen      int
	layout     layout
	structured bool // No entry of the listing can be taken for a header.
}

func (h *lineHeader) opensWith(c byte) bool {
	switch {
	case len(h.parts) == 0:
		return true
	case h.parts[0].role == literal:
		return c == h.parts[0].literal[0]
	}
	return h.parts[0].role != id || hexLen([]byte{c}) > 0
}

// matchAt reports whether the line at pos has the header's form, and if so leaves its fields in t.header.
func (h *lineHeader) matchAt(t *text, pos int) (next int, ok bool) {
	m := &t.header
	if m.pos == pos && m.next > pos {
		return m.next, true
	}
	if pos == len(t.data) || len(h.parts) == 0 {
		return pos, false
	}
	if c := t.data[pos]; h.parts[0].role == id && c != escape && c != bomStart && idLen(t.data[pos:min(pos+8, len(t.data))]) == 0 {
		return pos, false
	}
	line, next := t.line(pos)
	if h.structured && isStructured(t, line) {
		return next, false
	}
	m.tries, m.next = 0, 0
	if ok = m.match(h.parts, undecorated(line)) && h.fits(m.text[id]); ok {
		m.pos, m.next = pos, next
	}
	return next, ok
}

// fits allows for git making an abbreviated id longer to keep it unique. One of
// another width must then have a letter, unlike "20240131 minutes.txt".
func (h *lineHeader) fits(id []byte) bool {
	const full = 40
	return len(id) == h.idLen || h.structured ||
		h.idLen < full && len(id) >= min(h.idLen, shortestID) && max(len(id)-h.idLen, h.idLen-len(id)) <= 3 &&
			bytes.ContainsAny(id, "abcdef")
}

func (h *lineHeader) startsAt(t *text, pos int) bool {
	if h.layout == separated {
		before := bytes.TrimRight(t.data[:pos-1], "\r")
		return len(before) > 0 && before[len(before)-1] == t.terminator() && !t.blank(pos)
	}
	next, ok := h.matchAt(t, pos)
	return ok && t.ended(next) && (h.layout == tight || t.blank(next) && t.skipBlanks(next) < len(t.data))
}

func (h *lineHeader) endsList(t *text, pos int, first bool) bool {
	if h.layout == separated && !first && !h.structured {
		return false
	}
	next, ok := h.matchAt(t, pos)
	if !ok || h.layout != terminated || h.structured || next == len(t.data) || t.blank(next) {
		return ok
	}
	_, ok = h.matchAt(t, next) // A commit without files.
	return ok
}

func (h *lineHeader) parse(p *parser, c *Commit, start int) (int, error) {
	c.Line = int32(p.lineAt(start))
	if len(h.parts) == 0 {
		p.addID(nil)
		return p.parseListing(start, true)
	}
	pos, ok := h.matchAt(&p.text, start)
	if !ok {
		return 0, p.strayAt(start)
	}
	h.record(p, c, &p.header)
	if h.layout == terminated {
		pos = p.skipBlanks(pos)
	}
	if pos == len(p.data) || p.blank(pos) || h.endsList(&p.text, pos, true) {
		return pos, nil
	}
	return p.parseListing(pos, true)
}

func (h *lineHeader) record(p *parser, c *Commit, m *match) {
	p.addID(m.text[id])
	var shown dates
	for _, part := range h.parts {
		switch text := m.text[part.role]; part.role {
		case parents:
			p.addParents(text)
			p.shown |= HasParents | HasMerges
		case authorDate:
			shown.author, shown.hasAuthor = text, true
		case committerDate:
			shown.committer, shown.hasCommitter = text, true
		case name:
			p.shown |= HasAuthor
		case email:
			p.shown |= HasAuthor | HasEmail
		case decorations:
			c.decorate(bytes.Trim(text, " ()"))
		case subject:
			// --oneline puts decorations before the subject.
			if hasPrefix(text, "(grafted") || hasPrefix(text, "(HEAD") {
				list, _, _ := bytes.Cut(text[1:], []byte(") "))
				c.decorate(bytes.TrimSuffix(list, []byte(")")))
			}
			p.shown |= HasMessage
			if p.wantsMessage(text) {
				p.setMessage(c, text)
			}
		}
	}
	p.setDates(c, &shown)
	p.setAuthor(m.text[name], m.text[email])
}
