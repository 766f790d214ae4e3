package gitlog

import (
	"bytes"
	"slices"
	"strings"
)

// parseListing reads a commit's files up to a blank line or the next header. With
// ordered, bare paths must come in git's order: under a one-line header nothing
// else tells them from stray text.
func (p *parser) parseListing(c *Commit, start int, ordered bool) (int, error) {
	switch {
	case p.style.probing:
		return 0, listingFound(start)
	case p.style.structured:
		return p.parseEntries(c, start)
	}
	return p.parseBarePaths(c, start, ordered)
}

// endsSection reports whether the block's end, a blank line or the next header
// is at pos, which may be the place of a listing's first entry.
func (p *parser) endsSection(pos int, first bool) bool {
	return pos >= len(p.in.data) || p.style.opens[p.in.data[pos]] && p.opensSection(pos, first)
}

func (p *parser) opensSection(pos int, first bool) bool {
	return p.in.blank(pos) || p.style.header.endsList(&p.in, pos, first)
}

// checkListing is given the number of entries of the listing at start so far, and where the last one starts and ends.
func (p *parser) checkListing(start, entries, last, end int) error {
	switch {
	case entries > MaxListed:
		return p.errorAt(start, "this commit's list is over the limit of 4,194,304 paths", "leave it out with a range or a pathspec")
	case entries > 0 && p.in.endings.nul && p.in.data[end-1] != 0:
		return p.errorAt(last, "the dump is cut short: its last path has no final NUL", Remake)
	}
	return nil
}

// parseBarePaths reads the entries of --name-only.
func (p *parser) parseBarePaths(c *Commit, start int, ordered bool) (int, error) {
	var previous []byte
	var entries, last int
	full := false // There are more files than Options.MostPaths.
	pos := start
	for entries <= MaxListed && !p.endsSection(pos, pos == start) {
		var entry []byte
		last = pos
		entry, pos = p.in.entry(pos)
		entries++
		if full && !ordered {
			continue
		}
		path, err := p.path(entry, last)
		if err != nil {
			return 0, err
		}
		if ordered && !inGitOrder(previous, path) {
			return 0, p.errorAt(last, "this list is not in git's order, so other text is being taken for paths", Remake)
		}
		previous = path
		if full {
			continue
		}
		p.addChange(path, Touched)
		if p.opts.MostPaths > 0 && entries == p.opts.MostPaths+1 {
			full = areDistinctFiles(p.out.paths.texts[c.changes.from:])
		}
	}
	return pos, p.checkListing(start, entries, last, pos)
}

// inGitOrder allows for the folders of -t, which git sorts as if they ended in a slash.
func inGitOrder(previous, path []byte) bool {
	if bytes.Compare(previous, path) <= 0 {
		return true
	}
	return bytes.HasPrefix(previous, path) && previous[len(path)] < '/'
}

// areDistinctFiles reports whether a listing surely has as many files as paths.
// They are distinct if they rise. None is a folder of -t if the folder of the
// last is missing, since -t would list that too.
func areDistinctFiles(listed []string) bool {
	for i := 1; i < len(listed); i++ {
		if listed[i-1] >= listed[i] {
			return false
		}
	}
	folder, nested := folderOf(listed[len(listed)-1])
	return nested && !slices.Contains(listed, folder)
}

// isStructured reports whether an entry is more than a bare path.
func isStructured(entry []byte, e endings) bool {
	_, _, hasStatus := cutStatus(entry, e)
	_, hasCounts := cutCounts(entry)
	return hasStatus || hasCounts
}

// A listing is the state of reading one commit's entries that are more than paths.
type listing struct {
	commit *Commit
	start  int // Its position in the block.
	// hasStatus is set once an entry had a status. With --raw and --numstat
	// together every path comes twice, and only those entries count.
	hasStatus bool
}

// parseEntries reads the entries of --name-status, --raw or --numstat.
func (p *parser) parseEntries(c *Commit, start int) (int, error) {
	list := listing{commit: c, start: start}
	var entries, last int
	pos := start
	for entries <= MaxListed && !p.endsSection(pos, pos == start) {
		var err error
		last = pos
		pos, err = p.parseEntry(&list, pos)
		if err != nil {
			return 0, err
		}
		entries++
	}
	return pos, p.checkListing(start, entries, last, pos)
}

// parseEntry reads the entry at pos.
// With -z its paths may lie beyond, so it returns where the next entry starts.
func (p *parser) parseEntry(list *listing, pos int) (int, error) {
	entry, next := p.in.entry(pos)
	if status, paths, ok := cutStatus(entry, p.in.endings); ok {
		if !list.hasStatus {
			list.hasStatus = true
			p.dropChanges(list.commit)
			p.shown |= HasStatus
		}
		return p.parseStatus(kindOf(status), paths, pos, next)
	}
	paths, counted := cutCounts(entry)
	renamed := counted && p.in.endings.nul && len(paths) == 0                 // Its two paths follow.
	summary := hasPrefix(entry, " ") && pos > list.start && !p.in.endings.nul // From --summary or --shortstat.
	switch {
	case renamed && list.hasStatus:
		_, next = p.pathEntry(next)
		_, next = p.pathEntry(next)
		return next, nil
	case renamed:
		return p.parseStatus(RenamedTo, nil, pos, next)
	case counted && !list.hasStatus:
		return next, p.parseCounted(entry, paths, pos)
	case counted, summary:
		return next, nil
	}
	return 0, p.strayAt(pos)
}

// cutStatus splits "R100<tab>old<tab>new", which --raw starts with modes and ids.
// With -z the paths are entries of their own.
func cutStatus(entry []byte, e endings) (status, paths []byte, ok bool) {
	switch {
	case isDigit(byteAt(entry, 0)):
		return nil, nil, false
	case byteAt(entry, 1) == '\t':
		return entry[:1], entry[2:], statusLetters(entry[:1]) == 1 && !e.nul
	}
	status, paths, hasPaths := bytes.Cut(entry, []byte{'\t'})
	if hasPrefix(status, ":") {
		status = status[bytes.LastIndexByte(status, ' ')+1:]
	}
	letters := statusLetters(status)
	_, rest := cutDigits(status[letters:])
	return status, paths, letters > 0 && len(rest) == 0 && hasPaths != e.nul
}

// statusLetters returns how many letters a status has before its score.
func statusLetters(status []byte) int {
	for i, c := range status {
		switch c {
		case 'M', 'A', 'D', 'R', 'C', 'T', 'U', 'X', 'B':
		default:
			return i
		}
	}
	return len(status)
}

// kindOf reads a status. A merge shown with -c has a letter for each parent, and always one path.
func kindOf(status []byte) Kind {
	letters := statusLetters(status)
	first := status[0]
	last := status[letters-1]
	switch {
	case string(status) == "R100":
		return MovedTo
	case letters == 1 && first == 'R':
		return RenamedTo
	case letters == 1 && first == 'C':
		return Copied
	case first == 'A' && last == 'A':
		return Added
	case first == 'T' && last == 'T':
		return TypeChanged
	case last == 'D':
		return Deleted
	}
	return Modified
}

// parseStatus reads the paths of the entry from pos to next, and returns where the next entry starts.
func (p *parser) parseStatus(kind Kind, paths []byte, pos, next int) (int, error) {
	var old []byte
	twoPaths := kind.IsRenameTarget() || kind == Copied
	switch {
	case p.in.endings.nul && twoPaths:
		old, next = p.pathEntry(next)
		paths, next = p.pathEntry(next)
	case p.in.endings.nul:
		paths, next = p.pathEntry(next)
	case twoPaths:
		old, paths, _ = bytes.Cut(paths, []byte{'\t'})
	}
	if kind.IsRenameTarget() {
		return next, p.addRename(old, paths, kind, pos)
	}
	return next, p.addPath(paths, kind, pos)
}

// pathEntry returns a path that -z puts in an entry of its own, or nothing
// where a block could have been cut.
func (p *parser) pathEntry(pos int) (path []byte, next int) {
	if !p.in.atEnd(pos) && p.style.header.startsAt(&p.in, pos) {
		return nil, pos
	}
	return p.in.entry(pos)
}

func (p *parser) addRename(from, to []byte, kind Kind, pos int) error {
	p.shown |= HasRenames
	if err := p.addPath(from, RenamedFrom, pos); err != nil {
		return err
	}
	return p.addPath(to, kind, pos)
}

// addPath records a change to a path as git spelled it in the entry at pos.
func (p *parser) addPath(spelled []byte, kind Kind, pos int) error {
	path, err := p.path(spelled, pos)
	if err != nil {
		return err
	}
	p.addChange(path, kind)
	return nil
}

func (p *parser) addChange(path []byte, kind Kind) {
	p.out.paths.add(path)
	p.out.kinds = append(p.out.kinds, kind)
}

// dropChanges forgets the listing of the commit at hand.
func (p *parser) dropChanges(c *Commit) {
	out := p.out
	out.paths.truncate(int(c.changes.from))
	out.kinds = out.kinds[:c.changes.from]
	for len(out.arrows) > 0 && out.arrows[len(out.arrows)-1].commit == len(out.commits)-1 {
		out.arrows = out.arrows[:len(out.arrows)-1]
	}
}

// path returns the true form of a path in the entry at pos.
func (p *parser) path(path []byte, pos int) ([]byte, error) {
	switch {
	case p.in.endings.nul:
	case hasPrefix(path, `"`):
		unquoted, rest, ok := appendUnquoted(make([]byte, 0, len(path)), path)
		if !ok || len(rest) > 0 {
			return nil, p.errorAt(pos, "this quoted path is cut short or damaged", Remake)
		}
		path = unquoted
	case p.strict:
		if cause, fix := notAPath(path); cause != "" {
			return nil, p.errorAt(pos, cause, fix)
		}
	}
	return path, p.checkLength(path, pos)
}

func (p *parser) checkLength(path []byte, pos int) error {
	switch {
	case len(path) == 0:
		return p.errorAt(pos, "a path is missing here", Remake)
	case len(path) > MaxPath:
		return p.errorAt(pos, "this path is over the limit of 64 KiB", Remake)
	}
	return nil
}

// folderOf returns the folder that holds a path, unless that is the root.
func folderOf(path string) (folder string, nested bool) {
	slash := strings.LastIndexByte(path, '/')
	return path[:max(slash, 0)], slash > 0
}
