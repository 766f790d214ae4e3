package history

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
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
	h := &History{texts: new(gitlog.Names)}
	if err := h.setFacts(m); err != nil {
		return nil, err
	}
	tables := []struct {
		name manifest.Table
		add  func(context.Context, *parquet.Reader) error
	}{
		{manifest.ChangesTable, h.addChanges}, {manifest.CommitsTable, h.addCommits},
		{manifest.RenamesTable, h.addRenames}, {manifest.OwnersTable, h.addOwners},
	}
	for _, t := range tables {
		if !m.Has(t.name) {
			continue
		}
		if err := read(t.name, func(r *parquet.Reader) error { return t.add(ctx, r) }); err != nil {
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
	h.facts.Counts.Pairs, h.facts.Counts.Periods = 0, nil
	return nil
}

var kinds = map[string]gitlog.Kind{
	"A": gitlog.Added, "C": gitlog.Copied, "D": gitlog.Deleted, "M": gitlog.Modified, "R": gitlog.RenamedTo, "T": gitlog.TypeChanged,
}

// addChanges leaves the commits oldest first. It takes the dictionaries of the
// file and path columns for the history's own lists, as [Tables.Changes] wrote them.
func (h *History) addChanges(ctx context.Context, r *parquet.Reader) error {
	h.changes = make([]change, 0, r.NumRows())
	h.commits = make([]commit, 0, min(int64(h.facts.Counts.Counted), r.NumRows()))
	ids := lookup{convert: h.intern}
	letters := lookup{convert: func(letter string) int32 { return int32(kinds[letter]) }}
	err := r.Scan(ctx, []string{"commit", "changeset", "day", "file", "path", "status"}, func(columns []parquet.Column) error {
		id, changeset, day, file, path, status := columns[0], columns[1], columns[2], columns[3], columns[4], columns[5]
		if err := h.takeNames(file.Strings, path.Strings); err != nil {
			return err
		}
		h.facts.Dated = day.Values[0] != parquet.Null
		for row := range id.Values {
			kind := gitlog.Kind(max(0, letters.at(status, row)))
			changed := change{int32(file.Values[row]), gitlog.NewChange(int32(path.Values[row]), kind)}
			h.addChange(ids.at(id, row), int32(changeset.Values[row]), storedDay(day.Values[row]), changed)
		}
		return nil
	})
	if err != nil {
		return err
	}
	bits, err := base64.StdEncoding.DecodeString(r.Metadata(deletedKey))
	deleted := new(big.Int).SetBytes(bits)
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
	for i := range h.files {
		h.files[i].name = h.paths[i]
	}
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
	h.commits = append(h.commits, commit{
		from: end, to: end + 1, day: day, changeset: changeset,
		id: id, merge: none, ticket: none, author: none, subject: none, address: none,
	})
}

// addCommits completes the commits that addChanges found, which are in the same order.
func (h *History) addCommits(ctx context.Context, r *parquet.Reader) error {
	texts := slices.Repeat([]lookup{{convert: h.intern}}, 4)
	rest := h.commits
	return r.Scan(ctx, []string{"merge", "ticket", "author", "subject", "changeset"}, func(columns []parquet.Column) error {
		for row, changeset := range columns[4].Values {
			for len(rest) > 0 && int64(rest[0].changeset) < changeset {
				rest = rest[1:]
			}
			if len(rest) == 0 || int64(rest[0].changeset) > changeset {
				continue
			}
			c := &rest[0]
			for i, text := range [...]*int32{&c.merge, &c.ticket, &c.author, &c.subject} {
				*text = texts[i].at(columns[i], row)
			}
			rest = rest[1:]
		}
		return nil
	})
}

func (h *History) addRenames(ctx context.Context, r *parquet.Reader) error {
	return r.Scan(ctx, []string{"old_file", "file", "day"}, func(columns []parquet.Column) error {
		for row, day := range columns[2].Values {
			h.renames = append(h.renames, Rename{string(columns[0].Text(row)), string(columns[1].Text(row)), storedDay(day)})
		}
		return nil
	})
}

func (h *History) addOwners(ctx context.Context, r *parquet.Reader) error {
	return r.Scan(ctx, []string{"file", "owner"}, func(columns []parquet.Column) error {
		for row := range columns[0].Values {
			if number, found := h.Find(string(columns[0].Text(row))); found {
				h.files[number].owners = append(h.files[number].owners, string(columns[1].Text(row)))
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
			if len(input.Repo) > longest && strings.HasPrefix(f.name+"/", input.Repo+"/") {
				f.repo, longest = int32(number), len(input.Repo)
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

// A lookup turns a column's strings into numbers, once for each in its dictionary.
type lookup struct {
	convert func(string) int32
	strings *parquet.Strings
	numbers []int32
}

// at returns none for a null.
func (l *lookup) at(column parquet.Column, row int) int32 {
	if column.Values[row] == parquet.Null {
		return none
	}
	if l.strings != column.Strings {
		l.strings = column.Strings
		l.numbers = make([]int32, l.strings.Len())
		text := string(l.strings.Data)
		for i := range l.numbers {
			l.numbers[i] = l.convert(text[l.strings.Offsets[i]:l.strings.Offsets[i+1]])
		}
	}
	return l.numbers[column.Values[row]]
}
