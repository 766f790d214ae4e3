package gitlog

import (
	"bytes"
	"slices"
	"strings"
)

// A listing is the state of reading one commit's files.
type listing struct {
	commit *Commit
	start  int // Its position in the block.
	// ordered is set where bare paths must come in git's order: under a one-line
	// header nothing else tells them from stray text.
	ordered  bool
	previous []byte
	// full is set once there are more files than Options.MostPaths.
	full bool
	// hasStatus is set once an entry had a status. With --raw and --numstat
	// together every path comes twice, and only those entries count.
	hasStatus bool
}

// parseListing reads a commit's files up to a blank line or the next header.
func (p *parser) parseListing(c *Commit, start int, ordered bool) (int, error) {
	if p.style.probing {
		return 0, listingFound(start)
	}
	list := listing{commit: c, start: start, ordered: ordered}
	pos := start
	for entries := 1; !p.in.atEnd(pos) && !p.endsSection(pos, pos == start); entries++ {
		entry, next := p.in.entry(pos)
		var err error
		if p.style.structured {
			next, err = p.parseEntry(&list, entry, pos, next)
		} else {
			err = p.parseBarePath(&list, entry, pos)
		}
		if err != nil {
			return 0, err
		}
		if entries > MaxListed {
			return 0, p.errorAt(start, "this commit's list is over the limit of 4,194,304 paths", "leave it out with a range or a pathspec")
		}
		if p.in.endings.nul && p.in.data[next-1] != 0 {
			return 0, p.errorAt(pos, "the dump is cut short: its last path has no final NUL", Remake)
		}
		pos = next
	}
	return pos, nil
}

// endsSection reports whether a blank line or the next header is at pos, which
// may be the place of a listing's first entry.
func (p *parser) endsSection(pos int, first bool) bool {
	return p.style.opens[p.in.data[pos]] && (p.in.blank(pos) || p.style.header.endsList(&p.in, pos, first))
}

// parseBarePath reads an entry of --name-only.
func (p *parser) parseBarePath(list *listing, entry []byte, pos int) error {
	if list.full && !list.ordered {
		return nil
	}
	path, err := p.path(entry, pos)
	if err != nil {
		return err
	}
	if list.ordered {
		if !inGitOrder(list.previous, path) {
			return p.errorAt(pos, "this list is not in git's order, so other text is being taken for paths", Remake)
		}
		list.previous = path
	}
	if list.full {
		return nil
	}
	p.addChange(path, Touched)
	listed := p.out.paths.names[list.commit.changes.from:]
	if p.opts.MostPaths > 0 && len(listed) == p.opts.MostPaths+1 {
		list.full = areDistinctFiles(listed)
	}
	return nil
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
func areDistinctFiles(listed []hashed) bool {
	for i := 1; i < len(listed); i++ {
		if listed[i-1].name >= listed[i].name {
			return false
		}
	}
	folder, nested := folderOf(listed[len(listed)-1].name)
	return nested && !slices.ContainsFunc(listed, func(h hashed) bool { return h.name == folder })
}

// isStructured reports whether an entry is more than a bare path.
func isStructured(entry []byte, e endings) bool {
	_, _, hasStatus := cutStatus(entry, e)
	_, hasCounts := cutCounts(entry)
	return hasStatus || hasCounts
}

// parseEntry reads an entry of --name-status, --raw or --numstat from pos to next.
// With -z its paths may lie beyond, so it returns where the next entry starts.
func (p *parser) parseEntry(list *listing, entry []byte, pos, next int) (int, error) {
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
