package gitlog

import "bytes"

// isStructured reports whether an entry is more than a bare path.
func isStructured(t *text, entry []byte) bool {
	_, _, hasStatus := cutStatus(t, entry)
	_, hasCounts := cutCounts(entry)
	return hasStatus || hasCounts
}

// parseEntry reads an entry of --name-status, --raw or --numstat from pos to next.
// With -z its paths may lie beyond, so it returns where the next entry starts.
func (l *listing) parseEntry(p *parser, entry []byte, pos, next int) (int, error) {
	if status, paths, ok := cutStatus(&p.text, entry); ok {
		if !l.hasStatus {
			l.hasStatus = true
			p.dropChanges(l.first)
			p.shown |= HasStatus
		}
		return p.parseStatus(status, paths, pos, next)
	}
	paths, ok := cutCounts(entry)
	switch {
	case ok && p.nul && len(paths) == 0: // A rename.
		if !l.hasStatus {
			return p.parseStatus([]byte("R"), nil, pos, next)
		}
		_, next = p.pathEntry(next)
		_, next = p.pathEntry(next)
		return next, nil
	case ok && !l.hasStatus:
		return next, p.parseCounted(paths, pos)
	case ok, hasPrefix(entry, " ") && len(p.paths.names) > l.first && !p.nul: // --summary or --shortstat as well.
		return next, nil
	}
	return 0, p.strayAt(pos)
}

// cutStatus splits "R100<tab>old<tab>new", which --raw starts with modes and ids.
func cutStatus(t *text, entry []byte) (status, paths []byte, ok bool) {
	status = entry
	if len(entry) > 1 && entry[1] == '\t' {
		status, paths = entry[:1], entry[2:]
	} else if tab := bytes.IndexByte(entry, '\t'); tab >= 0 {
		status, paths = entry[:tab], entry[tab+1:]
	}
	if hasPrefix(status, ":") {
		status = status[bytes.LastIndexByte(status, ' ')+1:]
	}
	letters := 0
	for letters < len(status) && isStatusLetter(status[letters]) {
		letters++
	}
	_, rest := cutDigits(status[letters:])
	return status, paths, letters > 0 && len(rest) == 0 && t.nul == (paths == nil)
}

func isStatusLetter(c byte) bool {
	return c == 'M' || c == 'A' || c == 'D' || c == 'R' || c == 'C' || c == 'T' || c == 'U' || c == 'X' || c == 'B'
}

func (p *parser) parseStatus(status, paths []byte, pos, next int) (int, error) {
	kind := Modified
	exact := string(status) == "R100"
	for isDigit(status[len(status)-1]) {
		status = status[:len(status)-1]
	}
	// A merge shown with -c has a letter for each parent, and always one path.
	switch last := status[len(status)-1]; {
	case len(status) == 1 && (last == 'R' || last == 'C'):
		var old []byte
		if p.nul {
			old, next = p.pathEntry(next)
		} else {
			old, paths, _ = bytes.Cut(paths, []byte{'\t'})
		}
		kind = Copied
		if last == 'R' {
			kind = RenamedTo
			if exact {
				kind = MovedTo
			}
			p.shown |= HasRenames
			if err := p.addPath(old, RenamedFrom, pos); err != nil {
				return 0, err
			}
		}
	case last == 'A' && status[0] == 'A':
		kind = Added
	case last == 'D':
		kind = Deleted
	case last == 'T' && status[0] == 'T':
		kind = TypeChanged
	}
	if p.nul {
		paths, next = p.pathEntry(next)
	}
	return next, p.addPath(paths, kind, pos)
}

// pathEntry returns a path that -z puts in an entry of its own, or nothing
// where a block could have been cut.
func (p *parser) pathEntry(pos int) (path []byte, next int) {
	if pos < len(p.data) && p.block.style.header.startsAt(&p.text, pos) {
		return nil, pos
	}
	return p.entry(pos)
}
