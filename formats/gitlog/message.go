package gitlog

import (
	"bytes"
	"strings"
)

// parseMessage passes over a message and its notes, and the blank lines after them.
func (h *gitHeader) parseMessage(p *parser, c *Commit, start int) (int, error) {
	pos, end, noted := start, start, false
	for pos < len(p.data) {
		notes := isNotes(&p.text, pos)
		if !notes && !p.has(pos, indent) {
			break
		}
		next := p.skipIndented(pos)
		if p.nul { // No message holds a NUL, and a block may be cut at any.
			text, _, _ := bytes.Cut(p.data[pos:next], []byte{0})
			next = pos + len(text)
		}
		joined := next < len(p.data) && !p.blank(next) && !h.startsAt(&p.text, next)
		if joined { // Unless the empty line before it has gained a space or two.
			for _, next = p.line(pos); p.has(next, indent); {
				_, next = p.line(next)
			}
			joined = !p.blank(next)
		}
		// An editor may have emptied a message's blank lines. Otherwise, what is
		// indented after one is a path that starts with spaces.
		if pos > start && !notes && !p.block.style.structured && (h.untrimmed || joined || p.nul) {
			break
		}
		if joined {
			return 0, p.strayAt(next)
		}
		if p.atEnd(next) && !p.ended(next) {
			return 0, p.errorAt(bytes.LastIndexByte(p.data, '\n')+1, causeCutHeader, Remake)
		}
		if noted = noted || notes; !noted {
			end = next
		}
		pos = p.skipBlanks(next)
	}
	if parents := len(p.ids.names) - int(c.parents.from) - 1; parents > 1 || parents == 0 && h.showsParents {
		p.setSubtree(c, p.data[start:end])
	}
	if p.wantsMessage(p.data[start:end]) {
		p.scratch = p.scratch[:0]
		for line := range bytes.Lines(p.data[start:end]) {
			p.scratch = append(p.scratch, bytes.TrimRight(bytes.TrimPrefix(line, []byte(indent)), "\r\n")...)
			p.scratch = append(p.scratch, '\n')
		}
		p.setMessage(c, bytes.TrimSuffix(p.scratch, []byte{'\n'}))
	}
	return pos, nil
}

// setSubtree keeps the folder of a message's last git-subtree-dir trailer.
func (p *parser) setSubtree(c *Commit, message []byte) {
	const trailer = indent + "git-subtree-dir:"
	if !bytes.Contains(message, []byte("-subtree-dir:")) {
		return
	}
	for line := range bytes.Lines(message) {
		if value, ok := bytes.CutPrefix(line, []byte(trailer)); ok {
			folder := string(bytes.TrimSpace(value))
			if unquoted, ok := Unquote(folder); ok {
				folder = unquoted
			}
			p.subtrees = append(p.subtrees, strings.TrimRight(strings.TrimPrefix(folder, "./"), "/"))
			c.Subtree = int32(len(p.subtrees))
		}
	}
}

// isNotes reports whether "Notes:" or "Notes (ref):" heads indented text at pos.
func isNotes(t *text, pos int) bool {
	if !t.has(pos, "Notes") {
		return false
	}
	line, next := t.line(pos)
	titled := string(line) == "Notes:" || hasPrefix(line, "Notes (") && bytes.HasSuffix(line, []byte("):"))
	return titled && t.has(next, indent)
}
