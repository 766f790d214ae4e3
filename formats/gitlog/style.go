package gitlog

import (
	"bytes"
	"errors"
)

// A style is how one dump is written. A sample from its start settles it, whose
// size has nothing to do with that of the blocks.
type style struct {
	header     header
	endings    endings
	structured bool // Its entries are more than bare paths.
	// opens marks the bytes that may start a blank line or a header.
	opens [256]bool
	// probing makes parsing stop at the first listing, with a listingFound.
	probing bool
}

// A header is the part of a style that opens a commit.
type header interface {
	// opensWith reports whether a header, uncoloured, may start with c.
	opensWith(c byte) bool
	// startsAt reports whether a commit is sure to start with the line at pos,
	// whatever follows the scanner's data. Blocks are cut there. pos is not 0.
	startsAt(in *scanner, pos int) bool
	// endsList reports whether the line at pos, in the place of a listing's
	// first or a later entry, is the next header.
	endsList(in *scanner, pos int, first bool) bool
	// parse reads the commit at pos, with its listing, and returns its end.
	parse(p *parser, c *Commit, pos int) (int, error)
}

// listingFound ends a probe, at this position.
type listingFound int

func (listingFound) Error() string { return "listing found" }

// errShortSample asks for a longer sample.
var errShortSample = errors.New("the sample has no listing")

// detectStyle finds the style of a dump from its start, or from all of it if whole.
func detectStyle(sample []byte, whole bool, pretty *Pretty) (*style, error) {
	in := &scanner{data: sample}
	start := in.skipBlanks(0)
	in.endings.nul = true // Until more is known, a NUL ends a line too.
	first, next := in.line(start)
	const afterFirstLine = 1 << 10
	if !whole && len(sample)-next < afterFirstLine {
		return nil, errShortSample
	}
	in.endings.padded = isPadded(in, start)
	s := &style{header: detectHeader(in, start, pretty), endings: endings{padded: in.endings.padded}}
	onlyReturns := bytes.IndexByte(first, '\r') >= 0 && in.atEnd(next) && !in.ended(next)
	if s.header == nil || onlyReturns {
		return nil, unrecognised(in, start, pretty)
	}
	for i := range s.opens {
		c := byte(i)
		s.opens[c] = c <= ' ' || mayStartColour(c) || s.header.opensWith(c)
	}

	// A NUL marks -z only if it comes before the second commit.
	if end := bytes.IndexByte(sample, 0); end >= 0 {
		s.endings.nul = s.lastStart(&scanner{data: sample[:end]}, start+1) < 0
	}
	switch s.header.(type) {
	case *gitHeader:
		s.endings.padded = bytes.HasSuffix(first, []byte(" "))
	case *sokratesHeader:
		s.endings = endings{padded: true}
	}
	in.endings = s.endings

	line, oneLine := s.header.(*lineHeader)
	if oneLine {
		// A header such as %s can be told only from entries with a status.
		line.structured = !line.format.distinct()
		line.layout = line.detectLayout(in, start)
	}
	if !whole {
		in.data = sample[:max(0, s.lastStart(in, start+1))]
	}
	err := s.detectListing(in, whole)
	if oneLine {
		if line.structured && !s.structured {
			return nil, &Error{Cause: "headers in the --pretty format cannot be told from paths", Fix: Remake}
		}
		line.structured = s.structured
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// isPadded reports whether the first lines, from pos on, all end in spaces. One
// is not enough, since a one-line header may end in an empty field.
func isPadded(in *scanner, pos int) bool {
	const enough = 5
	lines := 0
	for lines < enough && !in.atEnd(pos) {
		var line []byte
		line, pos = in.line(pos)
		if len(line) > 0 && line[len(line)-1] != ' ' {
			return false
		}
		lines++
	}
	return lines > 1
}

// detectHeader returns the kind of header that is at start, or nil.
func detectHeader(in *scanner, start int, pretty *Pretty) header {
	commit, ok := commitLineAt(in, start)
	if ok && (pretty == nil || authorFollows(in, commit.next)) {
		return newGitHeader(in, start)
	}
	line, _ := in.line(start)
	line = withoutColour(line)
	if h := newLineHeader(line, pretty); h != nil {
		return h
	}
	if _, ok := cutSokrates(line); ok && pretty == nil {
		return newSokratesHeader(in.data[start:])
	}
	return nil
}

// detectListing parses the sample up to its first listing, and sets s.structured by the entry there.
func (s *style) detectListing(in *scanner, whole bool) error {
	parseAs := func(s *style) error {
		b := Block{data: in.data, style: s, firstLine: 1, last: whole}
		return b.parse(Options{}, true)
	}
	probe := *s
	probe.probing = true
	err := parseAs(&probe)
	at, found := errors.AsType[listingFound](err)
	switch {
	case found:
		entry, _ := in.entry(int(at))
		s.structured = isStructured(entry, s.endings)
		// With -z, a first file called DATA or M looks like a status.
		if s.structured && s.endings.nul && !bytes.ContainsAny(entry, ":\t") {
			s.structured = parseAs(s) == nil
		}
		return nil
	case err != nil:
		return err
	case !whole:
		return errShortSample
	}
	return &Error{Cause: "no commit in the dump lists any file", Fix: Remake}
}

// lastStart returns the last place from pos on where a commit is sure to start, or -1.
// Only a forward search is fast, so it searches windows that double from the end.
func (s *style) lastStart(in *scanner, pos int) int {
	found := -1
	end := len(in.data)
	for window := 1 << 10; found < 0 && end > pos; window *= 2 {
		from := max(pos, end-window)
		for _, at := in.until(from-1, in.terminator()); at < end; _, at = in.until(at, in.terminator()) {
			if s.opens[in.data[at]] && s.header.startsAt(in, at) {
				found = at
			}
		}
		end = from
	}
	return found
}
