package gitlog

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// gitHeader is git's medium, short, full, fuller or raw header: a commit line,
// fields, and an indented message that notes may follow.
type gitHeader struct {
	idLen int
	dated bool
	// showsParents is set where a commit without parents is a root.
	showsParents bool
	// untrimmed is set where the empty lines of messages still have their indent.
	untrimmed bool
}

const indent = "    "

// newGitHeader describes the headers of a sample, the first of which is at start.
func newGitHeader(in *scanner, start int) *gitHeader {
	first, _ := commitLineAt(in, start)
	fields, _, _ := bytes.Cut(in.data[start:], []byte("\n"+indent))
	raw := in.has(first.next, "tree ")
	return &gitHeader{
		idLen:        len(first.id),
		dated:        raw || bytes.Contains(fields, []byte("Date: ")),
		showsParents: raw || namesParents(in.data[start:]),
		untrimmed:    bytes.Contains(in.data, []byte("\n"+indent+"\n")) || bytes.Contains(in.data, []byte("\n"+indent+"\r\n")),
	}
}

// namesParents looks at two commit lines, since --reverse puts a root first.
func namesParents(sample []byte) bool {
	in := &scanner{data: sample}
	pos := 0
	for seen := 0; seen < 2 && !in.atEnd(pos); {
		if line, ok := commitLineAt(in, pos); ok {
			if idLen(bytes.TrimPrefix(line.rest, []byte{' '})) > 0 {
				return true
			}
			seen++
		}
		_, pos = in.line(pos)
	}
	return false
}

// A commitLine is the first line of a header.
type commitLine struct {
	id          []byte
	rest        []byte // Parents and decorations.
	start, next int    // Of this line, and of the next.
}

// commitLineAt reports false unless the line at pos is "commit " and an id.
func commitLineAt(in *scanner, pos int) (line commitLine, ok bool) {
	ok = line.readAt(in, pos)
	return line, ok
}

// readAt is commitLineAt in the memory of c.
func (c *commitLine) readAt(in *scanner, pos int) bool {
	const word = "commit "
	plain := in.has(pos, word)
	if !plain && (in.atEnd(pos) || !mayStartColour(in.data[pos])) {
		return false
	}
	line, next := in.line(pos)
	if !plain {
		line = withoutColour(line)
	}
	if !hasPrefix(line, word) || in.data[next-1] != '\n' {
		return false
	}
	line = line[len(word):]
	n := idLen(line)
	if n == 0 || n < len(line) && line[n] != ' ' && line[n] != '\t' {
		return false
	}
	c.id = line[:n]
	c.rest = line[n:]
	c.start = pos
	c.next = next
	return true
}

func (h *gitHeader) opensWith(c byte) bool { return c == 'c' }

// startsAt looks for an author after the commit line. A file may be called
// "commit 1234abcd", but no sorted list has "Author: " after that.
func (h *gitHeader) startsAt(in *scanner, pos int) bool {
	if in.commitLine.start == pos && in.commitLine.id != nil {
		return true
	}
	if in.commitLine.readAt(in, pos) && authorFollows(in, in.commitLine.next) {
		return true
	}
	in.commitLine.id = nil
	return false
}

// authorFollows reports whether the fields that start at pos have an author.
func authorFollows(in *scanner, pos int) bool {
	const mostLines = 1000 // Of signatures, or an octopus merge's raw parents.
	for range mostLines {
		if in.has(pos, "Author: ") || in.has(pos, "author ") {
			return true
		}
		if _, another := commitLineAt(in, pos); another || in.atEnd(pos) || in.blank(pos) {
			return false
		}
		_, pos = in.line(pos)
		if in.data[pos-1] != '\n' {
			return false
		}
	}
	return false
}

func (h *gitHeader) endsList(in *scanner, pos int, _ bool) bool { return h.startsAt(in, pos) }

func (h *gitHeader) parse(p *parser, c *Commit, start int) (int, error) {
	if !h.startsAt(&p.in, start) {
		if h.isCut(p, start) {
			return 0, p.errorAt(start, causeCutHeader, Remake)
		}
		return 0, p.strayAt(start)
	}
	line := &p.in.commitLine
	comparedWith := h.parseCommitLine(p, c, line)

	pos, dated := h.parseFields(p, c, line.next)
	if p.endsDump(pos) && (h.dated && !dated || !p.in.ended(pos)) {
		return 0, p.errorAt(start, causeCutHeader, Remake)
	}
	pos, err := h.parseMessage(p, c, p.in.skipBlanks(pos))
	if err != nil || p.in.atEnd(pos) || h.startsAt(&p.in, pos) {
		return pos, err
	}
	if h.isCut(p, pos) {
		return 0, p.errorAt(pos, causeCutHeader, Remake)
	}
	pos, err = p.parseListing(c, pos, false)

	// With -m a merge comes once for each parent, and only the first counts.
	if comparedWith != nil && len(p.parents()) > 0 {
		first := p.parents()[0]
		n := min(len(first), len(comparedWith))
		if first[:n] != string(comparedWith[:n]) {
			p.dropChanges(c)
		}
	}
	return pos, err
}

// parseCommitLine returns the parent that -m names in "(from ID)", or nil.
func (h *gitHeader) parseCommitLine(p *parser, c *Commit, line *commitLine) (comparedWith []byte) {
	p.out.ids.add(line.id)
	rest := p.addParents(line.rest)
	if len(p.parents()) > 0 {
		p.shown |= HasParents
	}
	for len(rest) > 0 {
		var remark []byte
		remark, rest = cutParenthesised(rest)
		if id, ok := bytes.CutPrefix(remark, []byte("from ")); ok {
			comparedWith = id[:hexLen(id)]
		} else {
			c.decorate(remark)
		}
	}
	return comparedWith
}

// isCut reports whether the dump ends in the first lines of a header at pos.
func (h *gitHeader) isCut(p *parser, pos int) bool {
	const longestStart = 1000
	rest := p.in.data[pos:]
	if !p.block.last || len(rest) > longestStart || p.in.endings.nul && bytes.IndexByte(rest, 0) >= 0 {
		return false
	}
	rest = withoutColour(rest)
	id, named := bytes.CutPrefix(rest, []byte("commit "))
	if !named {
		return bytes.HasPrefix([]byte("commit "), rest)
	}
	return hexLen(id) == len(id) || hexLen(id) >= h.idLen && !bytes.Contains(id, []byte("\ncommit "))
}

// parseFields reads up to the blank line, passing over signatures and the like.
// It also reports whether there was a date, in whatever style.
func (h *gitHeader) parseFields(p *parser, c *Commit, pos int) (next int, dated bool) {
	var author, committer []byte
	for !p.endsSection(pos, false) {
		var line []byte
		line, pos = p.in.line(pos)
		switch {
		case hasPrefix(line, "Author:"):
			h.setAuthor(p, line[len("Author:"):])
		case hasPrefix(line, "Date:"):
			author = line[len("Date:"):]
		case hasPrefix(line, "AuthorDate:"):
			author = line[len("AuthorDate:"):]
		case hasPrefix(line, "CommitDate:"):
			committer = line[len("CommitDate:"):]
		case hasPrefix(line, "Merge:") && len(p.parents()) == 0:
			p.addParents(line[len("Merge:"):])

		// The rest are from the raw style.
		case hasPrefix(line, "tree "): // The parents come next, also if the commit line had them.
			p.dropParents()
			p.shown |= HasParents
		case hasPrefix(line, "parent "):
			p.addParents(line[len("parent"):])
		case hasPrefix(line, "author "):
			var person []byte
			person, author = cutIdentity(line[len("author"):])
			h.setAuthor(p, person)
		case hasPrefix(line, "committer "):
			_, committer = cutIdentity(line)
		}
	}
	p.setDates(c, author, committer)
	return pos, author != nil || committer != nil
}

// cutIdentity splits "name <e-mail> date".
func cutIdentity(value []byte) (person, when []byte) {
	end := bytes.LastIndexByte(value, '>') + 1
	return value[:end], value[end:]
}

func (h *gitHeader) setAuthor(p *parser, person []byte) {
	p.shown |= HasAuthor | HasEmail | HasMessage | HasMerges
	if p.opts.Authors {
		p.out.authors.setLast(bytes.TrimSpace(person))
	}
}

// parseMessage reads a message, and passes over its notes and the blank lines after them.
func (h *gitHeader) parseMessage(p *parser, c *Commit, start int) (int, error) {
	end, next, err := h.skipMessage(p, start)
	if err != nil {
		return 0, err
	}
	message := p.in.data[start:end]
	parents := len(p.parents())
	if parents > 1 && p.shown.Has(HasParents) || parents == 0 && h.showsParents {
		p.setSubtree(message)
	}
	if p.wantsMessage(message) {
		p.scratch = appendUnindented(p.scratch[:0], message)
		p.setMessage(c, p.scratch)
	}
	return next, nil
}

// skipMessage returns where the message at start ends, and where the next thing
// after its notes starts.
//
// As git prints it, a message is one run of indented lines. An editor that trims
// lines breaks it into several runs with blank lines between, and each set of
// notes is another run. But a path that starts with spaces looks like a run too,
// so a later run is taken for a listing unless something rules that out.
func (h *gitHeader) skipMessage(p *parser, start int) (end, next int, err error) {
	in := &p.in
	inNotes := false
	end = start
	pos := start
	for !in.atEnd(pos) {
		notes := isNotes(in, pos)
		if !notes && !in.has(pos, indent) {
			break
		}
		runEnd, joined := h.skipRun(in, pos)
		mayBePath := pos > start && !notes && !p.style.structured
		if mayBePath && (h.untrimmed || joined || in.endings.nul) {
			break
		}
		if joined {
			return 0, 0, p.strayAt(runEnd)
		}
		if p.endsDump(runEnd) && !in.ended(runEnd) {
			return 0, 0, p.errorAt(bytes.LastIndexByte(in.data, '\n')+1, causeCutHeader, Remake)
		}
		inNotes = inNotes || notes
		if !inNotes {
			end = runEnd
		}
		pos = in.skipBlanks(runEnd)
	}
	return end, pos, nil
}

// skipRun returns the end of the run of indented lines that goes on from the line
// at pos. It is joined if other text than a blank line or a header follows at once.
func (h *gitHeader) skipRun(in *scanner, pos int) (end int, joined bool) {
	end = in.skipIndented(pos)
	if in.endings.nul { // No message holds a NUL, and a block may be cut at any.
		text, _, _ := bytes.Cut(in.data[pos:end], []byte{0})
		end = pos + len(text)
	}
	if in.atEnd(end) || in.blank(end) || h.startsAt(in, end) {
		return end, false
	}
	// The blank line may have gained a space or two, and so have been passed over.
	_, end = in.line(pos)
	for in.has(end, indent) {
		_, end = in.line(end)
	}
	return end, !in.blank(end)
}

// isNotes reports whether "Notes:" or "Notes (ref):" heads indented text at pos.
func isNotes(in *scanner, pos int) bool {
	if !in.has(pos, "Notes") {
		return false
	}
	line, next := in.line(pos)
	titled := string(line) == "Notes:" || hasPrefix(line, "Notes (") && bytes.HasSuffix(line, []byte("):"))
	return titled && in.has(next, indent)
}

// appendUnindented appends a message as its author wrote it, less the last line end.
func appendUnindented(dst, message []byte) []byte {
	for line := range bytes.Lines(message) {
		line = bytes.TrimPrefix(line, []byte(indent))
		dst = append(dst, bytes.TrimRight(line, "\r\n")...)
		dst = append(dst, '\n')
	}
	return bytes.TrimSuffix(dst, newline)
}

// setSubtree keeps the folder of a message's last git-subtree-dir trailer, or
// else those of its tandem-parent-dir trailers. See [Log.ParentFolder].
func (p *parser) setSubtree(message []byte) {
	if !bytes.Contains(message, []byte("-dir:")) { // A search for a rare first byte is far faster.
		return
	}
	subtree := ""
	byParent := make([]string, len(p.parents()))
	for line := range strings.Lines(string(message)) {
		key, value, _ := strings.Cut(line, ":")
		switch key {
		case indent + "git-subtree-dir":
			subtree = trailerFolder(value)
		case indent + "tandem-parent-dir":
			number, folder, _ := strings.Cut(strings.TrimSpace(value), " ")
			n, _ := strconv.Atoi(number)
			if 1 <= n && n <= len(byParent) {
				byParent[n-1] = trailerFolder(folder)
			}
		}
	}
	if subtree == "" && slices.ContainsFunc(byParent, func(folder string) bool { return folder != "" }) {
		subtree = strings.Join(byParent, "\x00")
	}
	p.header.subtree = subtree
}

func trailerFolder(value string) string {
	folder := strings.TrimSpace(value)
	if unquoted, ok := Unquote(folder); ok {
		folder = unquoted
	}
	return strings.TrimRight(strings.TrimPrefix(folder, "./"), "/")
}
