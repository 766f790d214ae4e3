package gitlog

import (
	"bytes"
	"errors"
)

// A style is how one dump is written. Its first commits settle it.
type style struct {
	header header
	endings
	structured    bool // Its entries are more than bare paths.
	literalArrows bool // " => " is part of a path, and marks no rename.
	// special marks the bytes that may start a blank line or a header.
	special [256]bool
	probing bool // Parsing stops at the first listing.
}

// A header is the part of a style that opens a commit.
type header interface {
	// opensWith reports whether a header, uncoloured, may start with c.
	opensWith(c byte) bool
	// startsAt reports whether a commit is sure to start with the line at pos,
	// whatever follows t. Blocks are cut there. pos is not 0.
	startsAt(t *text, pos int) bool
	// endsList reports whether the line at pos, in the place of a listing's
	// first or a later entry, is the next header.
	endsList(t *text, pos int, first bool) bool
	// parse reads the commit at pos, with its listing, and returns its end.
	parse(p *parser, c *Commit, pos int) (int, error)
}

// listingFound ends a probe, at this position.
type listingFound int

func (listingFound) Error() string { return "listing found" }

// errMore asks for a longer sample.
var errMore = errors.New("the sample has no listing")

// detect finds the style of a dump from its start, or from all of it if whole.
func detect(sample []byte, whole bool, pretty *Pretty) (*style, error) {
	t := &text{data: sample, endings: endings{nul: true}}
	start := (&text{data: sample}).skipBlanks(0)
	first, next := t.line(start)
	if !whole && len(sample)-next < 1<<10 {
		return nil, errMore
	}
	s := &style{}
	if s.header = s.detectHeader(t, start, pretty); s.header == nil {
		return nil, unrecognised(sample[:next], first, pretty)
	}
	for c := range len(s.special) {
		s.special[c] = c <= ' ' || c == bomStart || s.header.opensWith(byte(c))
	}
	// A NUL marks -z only if it comes before the second commit.
	if end := bytes.IndexByte(sample, 0); end >= 0 {
		s.nul = s.lastStart(&text{data: sample[:end]}, start+1) < 0
	}
	line, oneLine := s.header.(*lineHeader)
	s.padded = !oneLine && bytes.HasSuffix(first, []byte(" "))
	t.endings = s.endings
	if oneLine {
		// A header such as %s can be told only from entries with a status.
		line.structured = !line.distinct()
		line.layout = detectLayout(line, t, start)
	}
	if !whole {
		t.data = sample[:max(0, s.lastStart(t, start+1))]
	}
	err := s.detectListing(t, whole)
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

// detectLayout looks at what surrounds the first listing.
func detectLayout(h *lineHeader, t *text, pos int) layout {
	for {
		next, ok := h.matchAt(t, pos)
		if !ok {
			break
		}
		if pos = t.skipBlanks(next); pos > next {
			return terminated
		}
	}
	for pos < len(t.data) && !t.blank(pos) {
		_, pos = t.entry(pos)
	}
	if t.skipBlanks(pos) < len(t.data) || len(h.parts) == 0 {
		return separated
	}
	return tight
}

func (s *style) detectListing(t *text, whole bool) error {
	parse := func(s style) error {
		return (&Block{data: t.data, style: &s, line: 1, last: whole}).parse(Options{})
	}
	probe := *s
	probe.probing = true
	err := parse(probe)
	at, found := errors.AsType[listingFound](err)
	switch {
	case found:
		entry, _ := t.entry(int(at))
		// With -z, a first file called DATA or M looks like a status.
		if s.structured = isStructured(t, entry); s.structured && s.nul && !bytes.ContainsAny(entry, ":\t") {
			s.structured = parse(*s) == nil
		}
		return nil
	case err != nil:
		return err
	case !whole:
		return errMore
	}
	return &Error{Cause: "no commit in the dump lists any file", Fix: Remake}
}
