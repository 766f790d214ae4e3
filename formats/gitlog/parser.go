package gitlog

import (
	"bytes"
	"math"
	"regexp"
	"slices"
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
	// Authors keeps each author as "name <e-mail>", and [Details.AuthorDay].
	Authors bool
	// Subjects keeps the first paragraph of each message, as one line.
	Subjects bool
	// Ticket, if not nil, keeps the key of its first match in each message.
	Ticket *Ticket
	// Message, if not nil, sets [Commit.Matched] where it matches.
	Message *regexp.Regexp
	// MostPaths, if not 0, lets a listing of bare paths be cut once it has more
	// than that many different files. That saves a tenth of the time of reading.
	MostPaths int
}

// parsed is what a block says. Its names are still text, and its commits'
// extents are ranges of its own arrays.
type parsed struct {
	commits []Commit
	headers []parsedHeader // One for each commit.
	fields  Fields
	// ids has each commit's own, which may be empty, and then its parents'.
	ids mentions
	// The range of widths among the ids that must be compared.
	narrowestID, widestID int
	// paths and kinds have one element for each change.
	paths mentions
	kinds []Kind
	// These have one name for each commit, or none if they are not wanted.
	authors, tickets, subjects mentions
	arrows                     []arrowEntry
	// oddPaths is set if a path that is new to the log is one that git would never print bare.
	oddPaths bool
}

// A parsedHeader is what a header says that a [Commit] has no room for.
type parsedHeader struct {
	ids             extent
	subtree         string
	authorDay, line int32
}

// emptied returns a value without commits that reuses the memory of p.
func (p *parsed) emptied() parsed {
	return parsed{
		commits:     p.commits[:0],
		headers:     p.headers[:0],
		fields:      NoCommits,
		ids:         p.ids.emptied(),
		narrowestID: sha256ID,
		paths:       p.paths.emptied(),
		kinds:       p.kinds[:0],
		authors:     p.authors.emptied(),
		tickets:     p.tickets.emptied(),
		subjects:    p.subjects.emptied(),
	}
}

// A parser reads the commits of one block.
type parser struct {
	in      scanner
	out     *parsed
	block   *Block
	style   *style
	opts    Options
	strict  bool
	message *filter // For opts.Message.

	header  *parsedHeader // That of the commit at hand.
	shown   Fields        // What the commit at hand shows.
	scratch []byte        // Holds the message at hand.
	// countedLines is how many lines of the block end before countedTo.
	countedLines, countedTo int
}

// parse fills b.parsed. Unless strict, it does not ask whether a path is stray text.
func (b *Block) parse(opts Options, strict bool) error {
	b.parsed = b.parsed.emptied()
	p := &parser{
		in:      scanner{data: b.data, endings: b.style.endings},
		out:     &b.parsed,
		block:   b,
		style:   b.style,
		opts:    opts,
		strict:  strict,
		message: newFilter(opts.Message),
	}
	pos := p.in.skipBlanks(0)
	for !p.in.atEnd(pos) {
		end, err := p.parseCommit(pos)
		if err != nil {
			return err
		}
		pos = p.in.skipBlanks(end)
	}
	return nil
}

// parseCommit adds the commit at pos, and returns its end.
func (p *parser) parseCommit(pos int) (int, error) {
	out := p.out
	if p.opts.Authors {
		out.authors.add(nil)
	}
	if p.opts.Ticket != nil {
		out.tickets.add(nil)
	}
	if p.opts.Subjects {
		out.subjects.add(nil)
	}
	out.commits = append(out.commits, Commit{})
	c := &out.commits[len(out.commits)-1]
	out.headers = append(out.headers, parsedHeader{})
	p.header = &out.headers[len(out.headers)-1]
	p.header.ids.from = uint32(out.ids.len())
	c.changes.from = uint32(out.paths.len())
	p.shown = 0
	arrows := len(out.arrows)

	end, err := p.style.header.parse(p, c, pos)
	if err != nil {
		return 0, err
	}

	c.changes.to = uint32(out.paths.len())
	c.Merge = len(p.parents()) > 1
	out.fields = out.fields.Join(p.shown)

	// The parents on a "Merge:" line matter only if the merge lists files.
	if !p.shown.Has(HasParents) && c.Empty() && len(out.arrows) == arrows {
		p.dropParents()
	}
	p.header.ids.to = uint32(out.ids.len())
	for _, id := range out.ids.texts[p.header.ids.from:] {
		out.narrowestID = min(out.narrowestID, len(id))
		out.widestID = max(out.widestID, len(id))
	}
	return end, nil
}

// addParents reads ids with spaces between them, and returns what follows.
func (p *parser) addParents(list []byte) (rest []byte) {
	for {
		trimmed := bytes.TrimPrefix(list, []byte{' '})
		n := idLen(trimmed)
		if n == 0 {
			return list
		}
		p.out.ids.add(trimmed[:n])
		list = trimmed[n:]
	}
}

// parents returns those that the commit at hand has so far.
func (p *parser) parents() []string { return p.out.ids.texts[p.header.ids.from+1:] }

func (p *parser) dropParents() { p.out.ids.truncate(int(p.header.ids.from) + 1) }

func (p *parser) setAuthor(name, email []byte) {
	if p.opts.Authors {
		p.out.authors.setLast(slices.Concat(name, []byte(" <"), email, []byte(">")))
	}
}

// decorate reads a list of decorations, such as "grafted, HEAD -> main, tag: v1".
func (c *Commit) decorate(list []byte) {
	for name := range bytes.SplitSeq(list, []byte(", ")) {
		c.Grafted = c.Grafted || string(name) == "grafted"
		c.Head = c.Head || string(name) == "HEAD" || hasPrefix(name, "HEAD -> ")
	}
}

// cutParenthesised splits "(a, b) rest", or "(a, b)" alone. The name of a branch
// may hold a parenthesis, but no space.
func cutParenthesised(text []byte) (inside, rest []byte) {
	_, text, _ = bytes.Cut(text, []byte("("))
	inside, rest, found := bytes.Cut(text, []byte(") "))
	if !found {
		inside = bytes.TrimSuffix(inside, []byte(")"))
	}
	return inside, rest
}

// setDates is given the text of a header's dates, which is nil for one that it lacks.
// It parses only what the options need.
func (p *parser) setDates(c *Commit, author, committer []byte) {
	chosen := committer
	if p.opts.Date == AuthorDate || p.opts.Date == LandedDate && committer == nil {
		chosen = author
	}
	d, exact := readDate(chosen)
	if exact {
		c.Time = d.unix
		p.shown |= HasDate
	}
	if !p.opts.Authors {
		return
	}
	if own, exact := readDate(author); exact {
		d = own
	}
	p.header.authorDay = d.localDay()
}

// readDate reports false for a date that is missing or in an inexact style. It takes
// an empty one for 1970: git prints nothing for a date that it cannot read, and does the same.
func readDate(text []byte) (d date, exact bool) {
	trimmed := bytes.TrimSpace(text)
	d, n := parseDate(trimmed)
	if text == nil || n < len(trimmed) {
		return date{}, false
	}
	return d, true
}

// wantsMessage reports whether there may be anything to keep of a message,
// given as it stands in the dump.
func (p *parser) wantsMessage(text []byte) bool {
	return p.opts.Subjects ||
		p.opts.Ticket != nil && p.opts.Ticket.filter.mayMatch(text) ||
		p.message != nil && p.message.mayMatch(text)
}

// setMessage keeps what the options ask of a message, given without its indent.
func (p *parser) setMessage(c *Commit, message []byte) {
	if p.opts.Subjects {
		paragraph, _, _ := bytes.Cut(message, []byte("\n\n"))
		p.out.subjects.setLast(bytes.ReplaceAll(paragraph, newline, []byte(" ")))
	}
	if p.opts.Ticket != nil {
		p.out.tickets.setLast(bytes.Clone(p.opts.Ticket.key(message)))
	}
	if p.message != nil {
		c.Matched = p.message.mayMatch(message) && p.opts.Message.Match(message)
	}
}

// setLine notes that the one-line header of the commit at hand is at pos.
func (p *parser) setLine(pos int) error {
	line := p.lineAt(pos)
	if line > math.MaxInt32 {
		return overLimit("lines", math.MaxInt32)
	}
	p.header.line = int32(line)
	return nil
}

// lineAt returns the number, in the whole dump, of the line that holds pos.
func (p *parser) lineAt(pos int) int {
	if pos < p.countedTo {
		p.countedTo = 0
		p.countedLines = 0
	}
	p.countedLines += bytes.Count(p.in.data[p.countedTo:pos], newline)
	p.countedTo = pos
	return p.block.firstLine + p.countedLines
}

// endsDump reports whether pos is the end of the whole dump.
func (p *parser) endsDump(pos int) bool { return p.block.last && p.in.atEnd(pos) }

// errorAt returns an error about the line at pos.
func (p *parser) errorAt(pos int, cause, fix string) *Error {
	line, _ := p.in.line(pos)
	return &Error{Line: p.lineAt(pos), Text: excerpt(line), Cause: cause, Fix: fix}
}

// strayAt is the error for a line that has no place where it stands.
func (p *parser) strayAt(pos int) *Error {
	line, _ := p.in.line(pos)
	cause, fix := notAPath(line)
	if cause == "" {
		return p.errorAt(pos, causeStray, Remake)
	}
	return p.errorAt(pos, cause, fix)
}
