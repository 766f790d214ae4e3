package gitlog

import "bytes"

// parseListing reads a commit's files up to a blank line or the next header.
// With ordered set, bare paths must come in git's order: under a one-line
// header nothing else tells them from stray text.
func (p *parser) parseListing(start int, ordered bool) (int, error) {
	style := p.block.style
	if style.probing {
		return 0, listingFound(start)
	}
	list := listing{first: len(p.paths.names), ordered: ordered}
	pos := start
	for pos < len(p.data) {
		if style.special[p.data[pos]] && (p.blank(pos) || style.header.endsList(&p.text, pos, pos == start)) {
			break
		}
		entry, next := p.entry(pos)
		var err error
		if style.structured {
			next, err = list.parseEntry(p, entry, pos, next)
		} else {
			err = list.parseName(p, entry, pos)
		}
		if err != nil {
			return 0, err
		}
		if len(p.paths.names)-list.first > MaxListed {
			return 0, p.errorAt(start, "this commit's list is over the limit of 4,194,304 paths", "leave it out with a range or a pathspec")
		}
		if p.nul && p.data[next-1] != 0 {
			return 0, p.errorAt(pos, "the dump is cut short: its last path has no final NUL", Remake)
		}
		pos = next
	}
	return pos, nil
}

// A listing is the state of reading one commit's files.
type listing struct {
	first    int // The commit's first change.
	ordered  bool
	previous []byte
	full     bool // It is over Options.MostPaths.
	// With --raw and --numstat together every path comes twice, and only the
	// entries with a status count.
	hasStatus bool
}

func (l *listing) parseName(p *parser, entry []byte, pos int) error {
	path, err := p.path(entry, pos)
	if err != nil {
		return err
	}
	if l.ordered && bytes.Compare(path, l.previous) < 0 {
		return p.errorAt(pos, "this list is not in git's order, so other text is being taken for paths", Remake)
	}
	if l.previous = path; l.full {
		return nil
	}
	p.addChange(path, Touched)
	if listed := p.paths.names[l.first:]; len(listed) == p.opts.MostPaths+1 && p.opts.MostPaths > 0 {
		l.full = true // If they are all different, which is sure if they rise.
		for i := range listed[1:] {
			l.full = l.full && listed[i].name < listed[i+1].name
		}
	}
	return nil
}

// addPath records a change to a path as git spelled it in the entry at pos.
func (p *parser) addPath(spelled []byte, kind Kind, pos int) error {
	path, err := p.path(spelled, pos)
	p.addChange(path, kind)
	return err
}

func (p *parser) addChange(path []byte, kind Kind) {
	p.paths.names, p.kinds = append(p.paths.names, withHash(view(path))), append(p.kinds, kind)
}

// path returns the true form of a path in the entry at pos.
func (p *parser) path(path []byte, pos int) ([]byte, error) {
	switch {
	case p.nul:
	case hasPrefix(path, `"`):
		unquoted, rest, ok := appendUnquoted(p.scratch[:0], path)
		if !ok || len(rest) > 0 {
			return nil, p.errorAt(pos, "this quoted path is cut short or damaged", Remake)
		}
		p.scratch, path = unquoted, p.keep(unquoted)
	default:
		if cause, fix := notAPath(path); cause != "" {
			return nil, p.errorAt(pos, cause, fix)
		}
	}
	if !validPath(path) {
		return nil, p.badPath(path, pos)
	}
	return path, nil
}

func validPath(path []byte) bool { return 0 < len(path) && len(path) <= MaxPath }

func (p *parser) badPath(path []byte, pos int) error {
	if len(path) == 0 {
		return p.errorAt(pos, "a path is missing here", Remake)
	}
	return p.errorAt(pos, "this path is over the limit of 64 KiB", Remake)
}

func cutDigits(b []byte) (digits, rest []byte) {
	n := 0
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return b[:n], b[n:]
}
