package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
)

// A TableReader calls use with one of a repository's stored tables.
type TableReader func(name manifest.Table, use func(*parquet.Reader) error) error

// ErrNoChanges means that a repository's results do not hold its history.
var ErrNoChanges = errors.New("its results have no changes table; tandem run makes one, unless --tables or --format leaves it out")

// FromTables makes a history again from the tables that a manifest lists. It
// needs the changes table, and adds what the commits, renames and owners tables
// hold if they are there.
func FromTables(ctx context.Context, m *manifest.Manifest, read TableReader) (*History, error) {
	if !m.Has(manifest.ChangesTable) {
		return nil, ErrNoChanges
	}
	texts := new(storedTexts)
	h := &History{texts: texts}
	if err := h.setFacts(m); err != nil {
		return nil, err
	}
	tables := []struct {
		name manifest.Table
		read func(context.Context, *parquet.Reader) error
	}{
		{manifest.ChangesTable, func(ctx context.Context, r *parquet.Reader) error { return h.readChanges(ctx, r, texts) }},
		{manifest.CommitsTable, func(ctx context.Context, r *parquet.Reader) error { return h.readCommits(ctx, r, texts) }},
		{manifest.RenamesTable, h.readRenames},
		{manifest.OwnersTable, h.readOwners},
	}
	for _, t := range tables {
		if !m.Has(t.name) {
			continue
		}
		if err := read(t.name, func(r *parquet.Reader) error { return t.read(ctx, r) }); err != nil {
			return nil, err
		}
	}
	slices.Reverse(h.commits)
	if h.facts.Combined {
		h.placeInRepositories(m.Inputs)
	}
	return h, nil
}

func (h *History) setFacts(m *manifest.Manifest) error {
	var options struct {
		Rules
		Combine, Groups bool
	}
	err := json.Unmarshal(m.Options, &options)
	if err == nil {
		h.spans, err = ParseSpans(options.Period)
	}
	if err != nil {
		return fmt.Errorf("the manifest's options are damaged: %w", err)
	}
	asOf, _ := time.Parse(time.DateOnly, m.AsOf) // It is empty if nothing depends on it.
	h.asOf = dayOf(asOf)
	h.facts = Facts{Head: m.Head, Counts: m.Counts, Combined: options.Combine, Components: options.Groups || options.GroupDepth > 0}
	h.facts.Counts.Pairs = 0
	h.facts.Counts.Periods = nil
	return nil
}

var kinds = [256]gitlog.Kind{
	'A': gitlog.Added, 'C': gitlog.Copied, 'D': gitlog.Deleted, 'M': gitlog.Modified, 'R': gitlog.RenamedTo, 'T': gitlog.TypeChanged,
}

// readChanges leaves the commits oldest first. It takes the dictionaries of the
// file and path columns for the history's own lists, as [Tables.Changes] wrote them.
func (h *History) readChanges(ctx context.Context, r *parquet.Reader, texts *storedTexts) error {
	h.changes = make([]change, 0, r.NumRows())
	h.commits = make([]commit, 0, min(int64(h.facts.Counts.Counted), r.NumRows()))
	err := r.Scan(ctx, []string{"commit", "changeset", "day", "file", "path", "status"}, func(columns []parquet.Column) error {
		id := columns[0]
		changeset := columns[1]
		day := columns[2]
		file := columns[3]
		path := columns[4]
		status := columns[5]
		if err := h.takeNames(file.Strings, path.Strings); err != nil {
			return err
		}
		h.facts.Dated = day.Values[0] != parquet.Null
		firstID := texts.add(id.Strings)
		for row := range id.Values {
			kind := gitlog.Touched
			if letter := status.Text(row); len(letter) > 0 {
				kind = kinds[letter[0]]
			}
			changed := change{file: int32(file.Values[row]), path: gitlog.NewChange(int32(path.Values[row]), kind)}
			h.addChange(textNumber(firstID, id.Values[row]), int32(changeset.Values[row]), storedDay(day.Values[row]), changed)
		}
		return nil
	})
	if err != nil {
		return err
	}
	deleted, err := deletedMarks(r)
	for i := range h.files {
		h.files[i].deleted = deleted.Bit(i) == 1
	}
	return err
}

// takeNames fills the lists of files and paths from the first row group, and
// checks that the others agree.
func (h *History) takeNames(files, paths *parquet.Strings) error {
	if files == nil || paths == nil || files.Len() != h.facts.Counts.Files || paths.Len() < files.Len() ||
		h.paths != nil && paths.Len() != len(h.paths) {
		return errors.New("its files are not those that the manifest counts")
	}
	if h.paths != nil {
		return nil
	}
	text := string(paths.Data)
	h.paths = make([]string, paths.Len())
	for i := range h.paths {
		h.paths[i] = text[paths.Offsets[i]:paths.Offsets[i+1]]
	}
	h.files = make([]file, files.Len())
	return nil
}

// addChange adds a row to the last commit, or starts the next. Without ids, two
// commits of one changeset and day can be told apart only where their files start again.
func (h *History) addChange(id, changeset int32, day Day, changed change) {
	end := int32(len(h.changes))
	h.changes = append(h.changes, changed)
	if end > 0 {
		last := &h.commits[len(h.commits)-1]
		if last.id == id && last.changeset == changeset && last.day == day && h.changes[end-1].file < changed.file {
			last.to++
			return
		}
	}
	h.commits = append(h.commits, commit{from: end, to: end + 1, day: day, changeset: changeset, id: id, merge: none, details: none})
}

// readCommits completes the commits that readChanges found, which are in the same order.
func (h *History) readCommits(ctx context.Context, r *parquet.Reader, texts *storedTexts) error {
	rest := h.commits
	return r.Scan(ctx, []string{"merge", "ticket", "author", "subject", "changeset"}, func(columns []parquet.Column) error {
		var firsts [4]int32
		for i := range firsts {
			firsts[i] = texts.add(columns[i].Strings)
		}
		for row, changeset := range columns[4].Values {
			for len(rest) > 0 && int64(rest[0].changeset) < changeset {
				rest = rest[1:]
			}
			if len(rest) == 0 || int64(rest[0].changeset) > changeset {
				continue
			}
			c := &rest[0]
			d := noDetails
			for i, text := range [...]*int32{&c.merge, &d.ticket, &d.author, &d.subject} {
				*text = textNumber(firsts[i], columns[i].Values[row])
			}
			c.details = h.addDetails(d)
			rest = rest[1:]
		}
		return nil
	})
}

func (h *History) readRenames(ctx context.Context, r *parquet.Reader) error {
	return r.Scan(ctx, []string{"old_file", "file", "day"}, func(columns []parquet.Column) error {
		for row, day := range columns[2].Values {
			h.renames = append(h.renames, Rename{Old: string(columns[0].Text(row)), File: string(columns[1].Text(row)), Day: storedDay(day)})
		}
		return nil
	})
}

func (h *History) readOwners(ctx context.Context, r *parquet.Reader) error {
	return r.Scan(ctx, []string{"file", "owner"}, func(columns []parquet.Column) error {
		for row := range columns[0].Values {
			if number, found := h.Find(string(columns[0].Text(row))); found {
				h.addOwners(number, string(columns[1].Text(row)))
			}
		}
		return nil
	})
}

// placeInRepositories finds the member of a combined history that each name is under.
func (h *History) placeInRepositories(inputs []manifest.File) {
	for i := range h.files {
		f := &h.files[i]
		f.repo = none
		longest := 0
		for number, input := range inputs {
			if len(input.Repo) > longest && strings.HasPrefix(h.paths[i]+"/", input.Repo+"/") {
				f.repo = int32(number)
				longest = len(input.Repo)
			}
		}
	}
}

func storedDay(value int64) Day {
	if value == parquet.Null {
		return 0
	}
	return Day(value)
}

// storedTexts numbers the strings of the tables' dictionaries end to end. A text
// may thus have several numbers, which only joining commits would mind.
type storedTexts struct {
	dictionaries []storedDictionary
	length       int32
}

type storedDictionary struct {
	source  *parquet.Strings // It only tells dictionaries apart, as the reader reuses its memory.
	first   int32
	text    string
	offsets []uint32
}

// add copies a dictionary, unless it has already, and returns the number of its first string.
func (t *storedTexts) add(source *parquet.Strings) int32 {
	if source == nil {
		return none
	}
	for _, d := range slices.Backward(t.dictionaries) {
		if d.source == source {
			return d.first
		}
	}
	first := t.length
	if source.Len() > 0 {
		t.dictionaries = append(t.dictionaries, storedDictionary{
			source: source, first: first, text: string(source.Data), offsets: slices.Clone(source.Offsets),
		})
		t.length += int32(source.Len())
	}
	return first
}

func (t *storedTexts) At(number int32) string {
	after := sort.Search(len(t.dictionaries), func(i int) bool { return t.dictionaries[i].first > number })
	d := &t.dictionaries[after-1]
	return d.text[d.offsets[number-d.first]:d.offsets[number-d.first+1]]
}

// textNumber returns the number of a value whose dictionary starts at first, or none for a null.
func textNumber(first int32, value int64) int32 {
	if value == parquet.Null {
		return none
	}
	return first + int32(value)
}
