package gitlog

import "bytes"

// gitHeader is git's medium, short, full, fuller or raw header: a commit line,
// fields, and an indented message that notes may follow.
type gitHeader struct {
	idLen int
	dated bool
	// untrimmed is set where empty lines of messages still have their indent.
	untrimmed bool
	// showsParents is set where a commit without parents is a root.
	showsParents bool
}

const indent = "    "

// commitLine returns what follows "commit " in the line at pos, and the length
// of the id there, which is 0 unless the line names a commit.
func commitLine(t *text, pos int) (rest []byte, next, n int) {
	plain := t.has(pos, "commit ")
	if !plain && (pos == len(t.data) || t.data[pos] != escape && t.data[pos] != bomStart) {
		return nil, 0, 0
	}
	line, next := t.line(pos)
	if !plain {
		line = undecorated(line)
	}
	if !hasPrefix(line, "commit ") {
		return nil, 0, 0
	}
	line = line[len("commit "):]
	if n = idLen(line); n < len(line) && line[n] != ' ' && line[n] != '\t' || t.data[next-1] != '\n' {
		return nil, 0, 0
	}
	return line, next, n
}

func (h *gitHeader) opensWith(c byte) bool { return c == 'c' }

// startsAt looks for an author after the commit line. A file may be called
// "commit 1234abcd", but no sorted list has "Author: " after that.
func (h *gitHeader) startsAt(t *text, pos int) bool {
	_, next, n := commitLine(t, pos)
	return n > 0 && authorFollows(t, next)
}

func authorFollows(t *text, pos int) bool {
	const mostLines = 1000 // Of signatures, or an octopus merge's raw parents.
	for range mostLines {
		if t.has(pos, "Author: ") || t.has(pos, "author ") {
			return true
		}
		if _, _, n := commitLine(t, pos); n > 0 || pos == len(t.data) || t.blank(pos) {
			break
		}
		if _, pos = t.line(pos); t.data[pos-1] != '\n' {
			break
		}
	}
	return false
}

func (h *gitHeader) endsList(t *text, pos int, _ bool) bool { return h.startsAt(t, pos) }

func (h *gitHeader) parse(p *parser, c *Commit, start int) (int, error) {
	line, pos, n := commitLine(&p.text, start)
	if n == 0 || !authorFollows(&p.text, pos) {
		if h.isCut(p, start) {
			return 0, p.errorAt(start, causeCutHeader, Remake)
		}
		return 0, p.strayAt(start)
	}
	p.addID(line[:n])
	parents := len(p.ids.names)
	remarks := p.addParents(line[n:])
	if len(p.ids.names) > parents {
		p.shown |= HasParents
	}
	for rest := remarks; len(rest) > 0; {
		var list []byte
		_, rest, _ = bytes.Cut(rest, []byte("("))
		list, rest, _ = bytes.Cut(rest, []byte(") "))
		c.decorate(bytes.TrimSuffix(list, []byte(")")))
	}

	pos, dated := h.parseFields(p, c, pos, parents)
	if p.atEnd(pos) && (h.dated && !dated || !p.ended(pos)) {
		return 0, p.errorAt(start, causeCutHeader, Remake)
	}
	pos, err := h.parseMessage(p, c, p.skipBlanks(pos))
	if err != nil || pos == len(p.data) || h.startsAt(&p.text, pos) {
		return pos, err
	}
	if h.isCut(p, pos) {
		return 0, p.errorAt(pos, causeCutHeader, Remake)
	}
	listed := len(p.paths.names)
	pos, err = p.parseListing(pos, false)
	// With -m a merge comes once for each parent, and only the first counts.
	if _, from, ok := bytes.Cut(remarks, []byte("(from ")); ok && len(p.ids.names) > parents {
		first := p.ids.names[parents].name
		if n := min(len(first), hexLen(from)); first[:n] != string(from[:n]) {
			p.dropChanges(listed)
		}
	}
	return pos, err
}

// isCut reports whether the dump ends in the first lines of a header at pos.
func (h *gitHeader) isCut(p *parser, pos int) bool {
	if !p.block.last || len(p.data)-pos > 1000 || p.nul && bytes.IndexByte(p.data[pos:], 0) >= 0 {
		return false
	}
	rest := undecorated(p.data[pos:])
	id, named := bytes.CutPrefix(rest, []byte("commit "))
	if !named {
		return bytes.HasPrefix([]byte("commit "), rest)
	}
	return hexLen(id) == len(id) || hexLen(id) >= h.idLen && !bytes.Contains(id, []byte("\ncommit "))
}

// decorate reads a list such as "grafted, HEAD -> main, tag: v1".
func (c *Commit) decorate(list []byte) {
	for name := range bytes.SplitSeq(list, []byte(", ")) {
		c.Grafted = c.Grafted || string(name) == "grafted"
		c.Head = c.Head || string(name) == "HEAD" || hasPrefix(name, "HEAD -> ")
	}
}

// parseFields reads up to the blank line, passing over signatures and the like.
// The commit's parents start at that offset in p.ids.names.
func (h *gitHeader) parseFields(p *parser, c *Commit, pos, parents int) (next int, dated bool) {
	var shown dates
	for pos < len(p.data) && (!p.block.style.special[p.data[pos]] || !p.blank(pos) && !h.startsAt(&p.text, pos)) {
		var line []byte
		line, pos = p.line(pos)
		space := 0
		for space < len(line) && line[space] != ' ' {
			space++
		}
		value := line[space:]
		switch name := line[:space]; string(name) {
		case "Author:":
			h.setAuthor(p, value)
		case "Date:", "AuthorDate:":
			shown.author, shown.hasAuthor = bytes.TrimSpace(value), true
		case "CommitDate:":
			shown.committer, shown.hasCommitter = bytes.TrimSpace(value), true
		case "Merge:":
			if len(p.ids.names) == parents {
				p.addParents(value)
			}
		case "tree": // The raw style, whose parents come next.
			p.ids.names = p.ids.names[:parents]
			p.shown |= HasParents
		case "parent":
			p.addParents(value)
		case "author", "committer":
			end := bytes.LastIndexByte(value, '>') + 1
			if name[0] == 'a' {
				h.setAuthor(p, value[:end])
				shown.author, shown.hasAuthor = bytes.TrimSpace(value[end:]), true
			} else {
				shown.committer, shown.hasCommitter = bytes.TrimSpace(value[end:]), true
			}
		}
	}
	p.setDates(c, &shown)
	return pos, shown.hasAuthor || shown.hasCommitter
}

func (h *gitHeader) setAuthor(p *parser, ident []byte) {
	p.shown |= HasAuthor | HasEmail | HasMessage | HasMerges
	if p.opts.Authors {
		p.authors.names[len(p.authors.names)-1] = withHash(view(bytes.TrimSpace(ident)))
	}
}
