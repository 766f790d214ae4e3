package gitlog

import (
	"bytes"
	"cmp"
	"slices"
)

// sokratesHeader is Sokrates' git-history.txt, where each line is a whole change.
// It has two forms, and nothing marks which:
//
//	2024-03-15 ona@example.org ID wool samples/red.txt
//	2024-03-15 ona@example.org ID wool&nbsp;samples/red.txt Ona&nbsp;Test
//
// Until May 2025 the path ran to the end of the line. Since then the author's
// name follows it, and both have &nbsp; for a space. Numbers after the name are
// passed over.
type sokratesHeader struct {
	named bool // The lines have the second form.
}

var escapedSpace = []byte("&nbsp;")

// A sokratesLine is a line of either form.
type sokratesLine struct {
	day, email, id []byte
	rest           []byte // The path and what follows it.
}

// cutSokrates goes by the id, as an address may hold spaces: git svn writes "(no author)@UUID".
func cutSokrates(line []byte) (sokratesLine, bool) {
	const dayLen = len("2024-01-31")
	if len(line) <= dayLen || line[4] != '-' || line[dayLen] != ' ' {
		return sokratesLine{}, false
	}
	for end := dayLen + 1; ; end++ {
		skip := bytes.IndexByte(line[end:], ' ')
		if skip < 0 {
			return sokratesLine{}, false
		}
		end += skip
		rest := line[end+1:]
		if n := idLen(rest); n >= sha1ID && len(rest) > n+1 && rest[n] == ' ' {
			return sokratesLine{day: line[:dayLen], email: line[dayLen+1 : end], id: rest[:n], rest: rest[n+1:]}, true
		}
	}
}

// cutName splits the rest of a line as the second form has it, and reports
// whether it can be of that form. The name may be empty.
func cutName(rest []byte) (path, name []byte, ok bool) {
	path, rest = cutField(rest)
	name, rest = cutField(rest)
	return path, name, len(rest) == 0 || len(bytes.Trim(rest, "0123456789- ")) == 0
}

func cutField(text []byte) (field, rest []byte) {
	space := bytes.IndexByte(text, ' ')
	if space < 0 {
		return text, nil
	}
	return text[:space], text[space+1:]
}

// newSokratesHeader tells the form from the lines of a sample. It is the second
// if a space is escaped. It is the first if two lines of a commit differ in what
// would be the author's name. Otherwise most lines must end in a likely name.
func newSokratesHeader(sample []byte) *sokratesHeader {
	if bytes.Contains(sample, escapedSpace) {
		return &sokratesHeader{named: true}
	}
	names := map[string][]byte{}
	votes := 0
	for text := range bytes.Lines(sample) {
		line, ok := cutSokrates(bytes.TrimSpace(text))
		if !ok {
			continue
		}
		path, name, ok := cutName(line.rest)
		earlier, seen := names[string(line.id)]
		whole := bytes.HasSuffix(text, newline)
		if whole && (!ok || seen && !bytes.Equal(earlier, name)) {
			return &sokratesHeader{}
		}
		names[string(line.id)] = name
		if isLikelyName(name, path, line.email) {
			votes++
		} else {
			votes--
		}
	}
	return &sokratesHeader{named: votes > 0}
}

// isLikelyName tells "main.go j.doe" from "release notes.txt" and "wool samples/red".
func isLikelyName(name, path, email []byte) bool {
	if len(name) == 0 || bytes.IndexByte(name, '/') >= 0 {
		return false
	}
	return bytes.IndexByte(name, '.') < 0 || bytes.IndexByte(path, '.') >= 0 || bytes.HasPrefix(email, name)
}

func (h *sokratesHeader) opensWith(c byte) bool { return isDigit(c) }

func (h *sokratesHeader) startsAt(in *scanner, pos int) bool {
	text, next := in.line(pos)
	line, ok := cutSokrates(text)
	if !ok || !in.ended(next) {
		return false
	}
	text, _ = in.line(bytes.LastIndexByte(in.data[:pos-1], '\n') + 1)
	before, _ := cutSokrates(text)
	return !bytes.Equal(line.id, before.id)
}

func (h *sokratesHeader) endsList(*scanner, int, bool) bool { return true }

// parse reads the neighbouring lines that have one day, address and id.
func (h *sokratesHeader) parse(p *parser, c *Commit, pos int) (int, error) {
	if p.style.probing {
		return 0, listingFound(pos)
	}
	text, _ := p.in.line(pos)
	first, ok := cutSokrates(text)
	if !ok {
		return 0, p.strayAt(pos)
	}
	if err := p.setLine(pos); err != nil {
		return 0, err
	}
	var author []byte
	if h.named {
		_, author, _ = cutName(first.rest)
	}
	p.out.ids.add(first.id)
	p.setDates(c, first.day, nil)
	if p.opts.Authors {
		p.setAuthor(withSpaces(author), first.email)
	}
	p.shown |= HasAuthor | HasEmail

	shared := text[:len(text)-len(first.rest)]
	for bytes.HasPrefix(p.in.data[pos:], shared) {
		text, next := p.in.line(pos)
		path, ok := h.pathOf(text[min(len(shared), len(text)):], author, p.in.ended(next))
		if !ok {
			return 0, p.errorAt(pos, "this line of a Sokrates history is cut short, or has other fields than the first lines",
				"extract the history again, or "+Remake)
		}
		if err := p.checkLength(path, pos); err != nil {
			return 0, err
		}
		p.addChange(path, Touched)
		pos = next
	}
	return pos, nil
}

// pathOf returns the path in the rest of a line, and reports whether the line
// has the dump's form and its commit's author.
func (h *sokratesHeader) pathOf(rest, author []byte, whole bool) ([]byte, bool) {
	if !h.named {
		return rest, !bytes.Contains(rest, escapedSpace)
	}
	path, name, ok := cutName(rest)
	return withSpaces(path), ok && bytes.Equal(name, author) && (whole || len(name) > 0)
}

func withSpaces(field []byte) []byte {
	if bytes.IndexByte(field, '&') < 0 {
		return field
	}
	return bytes.ReplaceAll(field, escapedSpace, []byte(" "))
}

// gatherCommits joins the parts of each commit in a Sokrates history that was
// listed one file at a time, as by its shell recipe, and puts the newest first.
// It leaves a history alone where every commit that comes again is the same.
func (l *Log) gatherCommits(from int) {
	commits := l.Commits[from:]
	if !l.hasParts(commits) {
		return
	}
	changes := map[int32][]Change{}
	whole := commits[:0]
	for _, c := range commits {
		earlier, seen := changes[c.ID]
		changes[c.ID] = append(earlier, l.Changes(&c)...)
		l.size -= len(l.Changes(&c))
		if !seen {
			c.changes = extent{}
			whole = append(whole, c)
		}
	}
	for i := range whole {
		listing := changes[whole[i].ID]
		slices.Sort(listing)
		l.setChanges(&whole[i], slices.Compact(listing))
	}
	slices.SortStableFunc(whole, func(a, b Commit) int { return cmp.Compare(b.Time, a.Time) })
	l.Commits = l.Commits[:from+len(whole)]
}

// hasParts reports whether an id comes twice with different files.
func (l *Log) hasParts(commits []Commit) bool {
	first := make([]*Commit, l.IDs.Len())
	for i := range commits {
		c := &commits[i]
		if first[c.ID] == nil {
			first[c.ID] = c
		} else if !slices.Equal(l.Changes(first[c.ID]), l.Changes(c)) {
			return true
		}
	}
	return false
}
