package gitlog

import "bytes"

// Options says what [Log.Parse] keeps beyond ids, dates and paths.
type Options struct {
	// CommitterDate takes the committer's date in place of the author's.
	CommitterDate bool
	// Authors keeps each author as "name <e-mail>".
	Authors bool
	// Ticket, if not nil, keeps its first match in each message.
	Ticket *Ticket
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
	// authors and tickets have one for each commit, or none if they are not wanted.
	authors, tickets mentions
	spelled          []byte // Holds the names that are not in the text as they stand.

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

func (p *parser) setDate(c *Commit, date []byte) {
	// Git prints nothing for a date that it cannot read, and takes it for 1970.
	if unix, n := parseDate(date); n == len(date) {
		c.Time = unix
		p.shown |= HasDate
	}
}

func (p *parser) setTicket(message []byte) {
	p.tickets.names[len(p.tickets.names)-1] = withHash(view(p.keep(p.opts.Ticket.pattern.Find(message))))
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
