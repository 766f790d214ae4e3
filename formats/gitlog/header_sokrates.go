package gitlog

import "bytes"

// sokratesHeader is Sokrates' git-history.txt, where each line is a whole
// change: "day e-mail id path name", with &nbsp; for the spaces inside a field.
type sokratesHeader struct{ fields int }

// cutSokrates splits a line into what all of a commit's lines share, and the rest.
func cutSokrates(line []byte) (day, email, id, rest []byte, ok bool) {
	const dayLen = len("2024-01-31")
	if len(line) <= dayLen || line[4] != '-' || line[dayLen] != ' ' {
		return nil, nil, nil, nil, false
	}
	email, rest, _ = bytes.Cut(line[dayLen+1:], []byte{' '})
	n := idLen(rest)
	if n < 40 || len(rest) < n+2 || rest[n] != ' ' || rest[n+1] == ' ' {
		return nil, nil, nil, nil, false
	}
	return line[:dayLen], email, rest[:n], rest[n+1:], true
}

func (h *sokratesHeader) opensWith(c byte) bool { return isDigit(c) }

func (h *sokratesHeader) startsAt(t *text, pos int) bool {
	line, _ := t.line(pos)
	before, _ := t.line(bytes.LastIndexByte(t.data[:pos-1], '\n') + 1)
	_, _, id, _, ok := cutSokrates(line)
	_, _, idBefore, _, _ := cutSokrates(before)
	return ok && !bytes.Equal(id, idBefore)
}

func (h *sokratesHeader) endsList(*text, int, bool) bool { return true }

func (h *sokratesHeader) parse(p *parser, c *Commit, pos int) (int, error) {
	if p.block.style.probing {
		return 0, listingFound(pos)
	}
	line, _ := p.line(pos)
	day, email, id, rest, ok := cutSokrates(line)
	if !ok {
		return 0, p.strayAt(pos)
	}
	shared := line[:len(line)-len(rest)]
	_, name, _ := bytes.Cut(rest, []byte{' '})
	name, _, _ = bytes.Cut(name, []byte{' '})
	c.Line = int32(p.lineAt(pos))
	p.addID(id)
	p.setDates(c, &dates{author: day, hasAuthor: true})
	p.setAuthor(withSpaces(name), email)
	p.shown |= HasAuthor | HasEmail
	for bytes.HasPrefix(p.data[pos:], shared) {
		line, next := p.line(pos)
		if bytes.Count(line, []byte{' '})+1 != h.fields {
			return 0, p.errorAt(pos, "this line of a Sokrates history has other fields than the first", Remake)
		}
		path, _, _ := bytes.Cut(line[len(shared):], []byte{' '})
		if path = withSpaces(path); !validPath(path) {
			return 0, p.badPath(path, pos)
		}
		p.addChange(path, Touched)
		pos = next
	}
	return pos, nil
}

func withSpaces(field []byte) []byte {
	if bytes.IndexByte(field, '&') < 0 {
		return field
	}
	return bytes.ReplaceAll(field, []byte("&nbsp;"), []byte(" "))
}
