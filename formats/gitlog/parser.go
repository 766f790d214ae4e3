package gitlog

import (
	"bytes"
	"regexp"
)

// Date says which of a commit's two dates is its [Commit.Time].
type Date uint8

// With AuthorDate or CommitterDate, a commit that shows only the other has no date.
const (
	// LandedDate is the committer's date where a commit shows one, and else the author's.
	LandedDate Date = iota
	AuthorDate
	CommitterDate
)

// Options says what [Log.Parse] keeps beyond ids, dates and paths.
type Options struct {
	Date Date
	// Authors keeps each author as "name <e-mail>".
	Authors bool
	// Subjects keeps the first paragraph of each message, as one line.
	Subjects bool
	// Ticket, if not nil, keeps the key of its first match in each message.
	Ticket *Ticket
	// Message, if not nil, sets [Commit.Matched] where it matches.
	Message *regexp.Regexp
	// MostPaths, if not 0, lets a listing of bare paths be cut once it has more
	// than that many. The rest are still checked.
	MostPaths int
}

// A parser turns a block's text into commits, whose names it leaves as text.
type parser struct {
	text
	opts  Options
	block *Block

	commits []Commit
	fields  Fields
	// ids has each commit's own, which may be empty, and then its parents'.
	ids mentions
	// paths and kinds have each change.
	paths mentions
	kinds []Kind
	// These have one for each commit, or none if they are not wanted.
	authors, tickets, subjects mentions
	subtrees                   []string // A commit's Subtree counts these from 1.
	message                    *Ticket  // Prepared from opts.Message.
	spelled                    []byte   // Holds the names that are not in the text as they stand.

	shown   Fields // Of the last commit.
	counted struct{ pos, line int }
	scratch []byte
}

func (b *Block) parse(opts Options) error {
	p := &b.parser
	*p = parser{
		text: text{data: b.data, endings: b.style.endings}, opts: opts, block: b, fields: NoCommits,
		commits: p.commits[:0], ids: p.ids.emptied(), paths: p.paths.emptied(), kinds: p.kinds[:0],
		authors: p.authors.emptied(), tickets: p.tickets.emptied(), spelled: p.spelled[:0], scratch: p.scratch,
		subjects: p.subjects.emptied(), message: NewTicket(opts.Message),
	}
	p.counted.line = b.line
	for pos := p.skipBlanks(0); pos < len(p.data); pos = p.skipBlanks(pos) {
		p.commits, p.shown = append(p.commits, Commit{}), 0
		if opts.Authors {
			p.authors.names = append(p.authors.names, withHash(""))
		}
		if opts.Ticket != nil {
			p.tickets.names = append(p.tickets.names, withHash(""))
		}
		if opts.Subjects {
			p.subjects.names = append(p.subjects.names, withHash(""))
		}
		c := &p.commits[len(p.commits)-1]
		c.parents.from, c.changes.from = uint32(len(p.ids.names)), uint32(len(p.paths.names))
		var err error
		if pos, err = b.style.header.parse(p, c, pos); err != nil {
			return err
		}
		c.parents.to, c.changes.to = uint32(len(p.ids.names)), uint32(len(p.paths.names))
		c.Merge = c.parents.to-c.parents.from > 2
		p.fields = p.fields.Join(p.shown)
	}
	return nil
}

// keep returns a copy of some parts, joined, that lasts as long as the block.
func (p *parser) keep(parts ...[]byte) []byte {
	start := len(p.spelled)
	for _, part := range parts {
		p.spelled = append(p.spelled, part...)
	}
	return p.spelled[start:]
}

func (p *parser) addID(id []byte) { p.ids.names = append(p.ids.names, withHash(view(id))) }

// dropChanges forgets all but the block's first n.
func (p *parser) dropChanges(n int) { p.paths.names, p.kinds = p.paths.names[:n], p.kinds[:n] }

// addParents reads ids with spaces between them, and returns what follows.
func (p *parser) addParents(list []byte) (rest []byte) {
	for {
		trimmed := bytes.TrimPrefix(list, []byte{' '})
		n := idLen(trimmed)
		if n == 0 {
			return list
		}
		p.addID(trimmed[:n])
		list = trimmed[n:]
	}
}

func (p *parser) setAuthor(name, email []byte) {
	if p.opts.Authors {
		p.authors.names[len(p.authors.names)-1] = withHash(view(p.keep(name, []byte(" <"), email, []byte(">"))))
	}
}

// dates holds the text of a header's dates.
type dates struct {
	author, committer       []byte
	hasAuthor, hasCommitter bool
}

// setDates takes an empty date for 1970, as git does: it prints nothing for one that it cannot read.
func (p *parser) setDates(c *Commit, shown *dates) {
	author, n := parseDate(shown.author)
	hasAuthor := shown.hasAuthor && n == len(shown.author)
	committer, hasCommitter := author, false
	if shown.hasCommitter {
		committer, n = parseDate(shown.committer)
		hasCommitter = n == len(shown.committer)
	}
	if hasAuthor {
		c.AuthorDay = author.localDay()
	} else if hasCommitter {
		c.AuthorDay = committer.localDay()
	}
	switch {
	case hasCommitter && p.opts.Date != AuthorDate:
		c.Time = committer.unix
		p.shown |= HasDate
	case hasAuthor && p.opts.Date != CommitterDate:
		c.Time = author.unix
		p.shown |= HasDate
	}
}

// wantsMessage reports whether anything is to be kept of a message, given as it stands in the dump.
func (p *parser) wantsMessage(text []byte) bool {
	return p.opts.Subjects || p.opts.Ticket != nil && p.opts.Ticket.mayMatch(text) || p.message != nil && p.message.mayMatch(text)
}

// setMessage keeps what the options ask of a message, given without its indent.
func (p *parser) setMessage(c *Commit, message []byte) {
	if p.opts.Subjects {
		paragraph, _, _ := bytes.Cut(message, []byte("\n\n"))
		p.subjects.names[len(p.subjects.names)-1] = withHash(view(p.keep(bytes.ReplaceAll(paragraph, []byte("\n"), []byte(" ")))))
	}
	if p.opts.Ticket != nil {
		p.tickets.names[len(p.tickets.names)-1] = withHash(view(p.keep(p.opts.Ticket.key(message))))
	}
	c.Matched = p.message != nil && p.message.mayMatch(message) && p.opts.Message.Match(message)
}

// lineAt returns the number of the line that holds pos.
func (p *parser) lineAt(pos int) int {
	if pos < p.counted.pos {
		p.counted.pos, p.counted.line = 0, p.block.line
	}
	p.counted.line += bytes.Count(p.data[p.counted.pos:pos], []byte{'\n'})
	p.counted.pos = pos
	return p.counted.line
}

func (p *parser) errorAt(pos int, cause, fix string) *Error {
	line, _ := p.line(pos)
	return &Error{Line: p.lineAt(pos), Text: excerpt(line), Cause: cause, Fix: fix}
}

func excerpt(line []byte) string {
	const most = 100
	if len(line) > most {
		return string(line[:most]) + "..."
	}
	return string(line)
}

// atEnd reports whether pos is the end of the whole dump.
func (p *parser) atEnd(pos int) bool { return p.block.last && pos == len(p.data) }
