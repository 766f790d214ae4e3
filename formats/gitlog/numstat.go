package gitlog

import (
	"bytes"
	"slices"
	"strings"
)

// Without -z, --numstat shows a rename as "old => new" or "dir/{old => new}/file",
// and shows a file that has such a name in just the same way. One line cannot
// tell which it is, so the parser sets these entries aside, and the log decides
// once it has the whole dump. An entry is, by the first test that applies:
//
//  1. A rename, if its old name occurs in the dump.
//  2. A rename, if it has braces or changes no line, and always the same counts.
//  3. A name, if it comes in several commits.
//  4. A name, if the dump has Code Maat's git2 header, which is meant to go with
//     --no-renames, and the tests above found no rename.
//  5. A rename, if it removes lines, if its new name occurs, or if the second test
//     has shown that files are older than the dump.
//  6. A name: that of a file which was added and never changed.

const arrow = " => "

// An arrowEntry is an entry of --numstat that may be a rename.
type arrowEntry struct {
	commit int    // The index of its commit, in the block and then in the log.
	line   int    // Where it is in the dump.
	counts string // The added and removed lines, each with a tab after it.
	paths  string
}

// cutCounts returns what follows the added and removed lines of a --numstat entry.
func cutCounts(entry []byte) (paths []byte, ok bool) {
	for range 2 {
		digits, rest := cutDigits(entry)
		switch {
		case len(digits) > 0 && hasPrefix(rest, "\t"):
			entry = rest[1:]
		case hasPrefix(entry, "-\t"): // A binary file.
			entry = entry[2:]
		default:
			return nil, false
		}
	}
	return entry, true
}

// kindOfCounts is given the added and removed lines, each with a tab after it.
func kindOfCounts(counts string) Kind {
	if strings.HasSuffix(counts, "\t0\t") || strings.HasSuffix(counts, "\t-\t") {
		return Touched
	}
	return Edited
}

// parseCounted reads the paths at the end of a --numstat entry.
func (p *parser) parseCounted(entry, paths []byte, pos int) error {
	counts := entry[:len(entry)-len(paths)]
	if p.in.endings.nul || bytes.IndexByte(paths, '>') < 0 || !bytes.Contains(paths, []byte(arrow)) {
		return p.addPath(paths, kindOfCounts(view(counts)), pos)
	}
	// Git gives both paths in full where either needs quotes, which leaves no doubt.
	if _, rest, quoted := appendUnquoted(nil, paths); quoted {
		if !hasPrefix(rest, arrow) {
			return p.addPath(paths, kindOfCounts(view(counts)), pos)
		}
		return p.addRename(paths[:len(paths)-len(rest)], rest[len(arrow):], RenamedTo, pos)
	}
	if at := bytes.Index(paths, []byte(arrow+`"`)); at >= 0 {
		return p.addRename(paths[:at], paths[at+len(arrow):], RenamedTo, pos)
	}
	if cause, fix := notAPath(paths); cause != "" {
		return p.errorAt(pos, cause, fix)
	}
	if err := p.checkLength(paths, pos); err != nil {
		return err
	}
	p.out.arrows = append(p.out.arrows, arrowEntry{
		commit: len(p.out.commits) - 1,
		line:   p.lineAt(pos),
		counts: string(counts),
		paths:  string(paths),
	})
	return nil
}

// A rename is one way of reading an entry with an arrow.
type rename struct {
	from, to string
	braced   bool
}

// readRename returns the renames that git would print as this text. It stops at two.
func readRename(text string) []rename {
	left, right, _ := strings.Cut(text, arrow)
	if strings.Contains(text[len(left)+1:], arrow) {
		return make([]rename, 2)
	}
	// The braces hold whole folders or names, and leave something outside.
	var closings []int
	for i := range len(right) {
		if right[i] == '}' && (i == len(right)-1 || right[i+1] == '/') {
			closings = append(closings, i)
		}
	}
	var readings []rename
	for opening := range len(left) {
		if left[opening] != '{' || opening > 0 && left[opening-1] != '/' {
			continue
		}
		for _, closing := range closings {
			before := left[:opening]
			after := right[closing+1:]
			if before == "" && after == "" {
				continue
			}
			readings = append(readings, rename{
				from:   joinPath(before, left[opening+1:], after),
				to:     joinPath(before, right[:closing], after),
				braced: true,
			})
			if len(readings) == 2 {
				return readings
			}
		}
	}
	if readings == nil {
		readings = []rename{{from: left, to: right}}
	}
	return slices.DeleteFunc(readings, func(r rename) bool { return r.from == "" || r.to == "" })
}

func joinPath(before, middle, after string) string {
	if middle == "" {
		after = strings.TrimPrefix(after, "/")
	}
	return before + middle + after
}

// An arrowText is all the entries of a dump that have one text after their counts.
type arrowText struct {
	first    *arrowEntry
	readings []rename
	recurs   bool
	varies   bool // Its counts are not always the same.
	isRename bool
}

// settleArrows adds each entry to its commit's listing, as a rename or as a
// change to one file, and reports whether any was a rename.
func (l *Log) settleArrows(entries []arrowEntry, noRenames bool) (renamed bool, err error) {
	byText := make(map[string]*arrowText, len(entries))
	var texts []*arrowText
	for i := range entries {
		entry := &entries[i]
		if text := byText[entry.paths]; text != nil {
			text.recurs = true
			text.varies = text.varies || entry.counts != text.first.counts
			continue
		}
		text := &arrowText{first: entry, readings: readRename(entry.paths)}
		byText[entry.paths] = text
		texts = append(texts, text)
	}
	if err := l.findRenames(texts, noRenames); err != nil {
		return false, err
	}

	var changes []Change
	for i, entry := range entries {
		if text := byText[entry.paths]; text.isRename {
			changes = append(changes, l.change(text.readings[0].from, RenamedFrom), l.change(text.readings[0].to, RenamedTo))
			renamed = true
		} else {
			changes = append(changes, l.change(entry.paths, kindOfCounts(entry.counts)))
		}
		if i+1 == len(entries) || entries[i+1].commit != entry.commit {
			c := &l.Commits[entry.commit]
			l.setChanges(c, append(changes, l.Changes(c)...))
			changes = changes[:0]
		}
	}
	return renamed, nil
}

func (l *Log) change(path string, kind Kind) Change {
	number, _ := l.Paths.Add(path)
	l.oddPaths = l.oddPaths || isOdd(path)
	return NewChange(number, kind)
}

// findRenames applies the tests at the top of this file. It refuses a text that
// can be read as two renames, unless the dump has none.
func (l *Log) findRenames(texts []*arrowText, noRenames bool) error {
	newNames := make(map[string]bool, len(texts))
	for _, text := range texts {
		if len(text.readings) == 1 {
			newNames[text.readings[0].to] = true
		}
	}
	startsLate := false // The dump starts after some of its files were added.
	for _, text := range texts {
		if len(text.readings) != 1 {
			continue
		}
		r := text.readings[0]
		switch {
		case l.Paths.Find(r.from) >= 0 || newNames[r.from]:
			text.isRename = true
		case !text.varies && (r.braced || text.first.counts == "0\t0\t"):
			text.isRename = true
			startsLate = true
		}
		noRenames = noRenames && !text.isRename
	}
	if noRenames {
		return nil
	}
	for _, text := range texts {
		entry := text.first
		if len(text.readings) > 1 {
			return &Error{
				Line:  entry.line,
				Text:  excerpt([]byte(entry.counts + entry.paths)),
				Cause: "this rename can be split in two ways",
				Fix:   "add -z, or " + Remake,
			}
		}
		if len(text.readings) == 1 && !text.isRename && !text.recurs {
			text.isRename = kindOfCounts(entry.counts) == Edited || startsLate || l.Paths.Find(text.readings[0].to) >= 0
		}
	}
	return nil
}
