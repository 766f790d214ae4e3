package history

import (
	"encoding/base64"
	"iter"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"

	"tandem/formats/table"
)

// Tables is a history in the form in which an output folder stores it. Its
// methods may be called at the same time.
type Tables struct {
	// Repo and Files are the dictionaries of the repository's name and of its
	// files, which other tables may share.
	Repo, Files *table.Dictionary

	history *History
	groups  func() []commitGroup
}

// Tables returns the history's tables, with a name in their repo column.
func (h *History) Tables(repo string) *Tables {
	return &Tables{
		Repo: &table.Dictionary{Strings: []string{repo}}, Files: &table.Dictionary{Strings: h.Files()},
		history: h, groups: sync.OnceValue(h.commitGroups),
	}
}

const (
	// groupCommits is how many commits share a row group and its dictionaries, in
	// most histories. Their ids then take just under 8 MiB of a reader's memory.
	groupCommits = 180_000
	// batchRows is about how many rows make a page.
	batchRows = 1 << 14
)

// A commitGroup is the commits of one row group, with the columns that the
// commits and changes tables share. Its rows are oldest first.
type commitGroup struct {
	commits            []commit // Newest first, as in the history.
	id, changeset, day commitColumn
}

// A commitColumn has a value for each commit of a group, as an index into its dictionary.
type commitColumn struct {
	column  table.Column
	indexes []int32
}

// commitGroups returns the groups, oldest first. There is at least one.
func (h *History) commitGroups() []commitGroup {
	var groups []commitGroup
	// Each group repeats every path, so a history of many paths needs larger groups.
	size := max(groupCommits, 2*len(h.paths))
	for to := len(h.commits); to > 0 || groups == nil; to -= size {
		g := commitGroup{commits: h.commits[max(0, to-size):to]}
		g.id = h.idColumn("commit", g.values(func(c *commit) int32 { return c.id }))
		g.changeset.indexes = g.values(func(c *commit) int32 { return c.changeset })
		g.changeset.column = table.Column{Name: "changeset", Type: table.Int32, Dictionary: table.Index(g.changeset.indexes), Sorted: true}
		g.day.indexes = g.values(func(c *commit) int32 { return int32(c.day) })
		g.day.column = h.dayColumn(g.day.indexes)
		groups = append(groups, g)
	}
	return groups
}

func (g *commitGroup) row(i int) *commit { return &g.commits[len(g.commits)-1-i] }

func (g *commitGroup) values(of func(*commit) int32) []int32 {
	values := make([]int32, len(g.commits))
	for i := range values {
		values[i] = of(g.row(i))
	}
	return values
}

// textColumn replaces the numbers of some texts by their indexes in the column's dictionary.
func (h *History) textColumn(name string, numbers []int32) commitColumn {
	texts := commitColumn{column: table.Column{Name: name, Type: table.String, Optional: true}, indexes: numbers}
	var least, most int32 = math.MaxInt32, none
	for _, number := range numbers {
		if number != none {
			least = min(least, number)
			most = max(most, number)
		}
	}
	if most == none {
		return texts
	}
	known := make([]int32, most-least+1) // Each an index plus one.
	var distinct int32
	for i, number := range numbers {
		if number == none {
			continue
		}
		if known[number-least] == 0 {
			distinct++
			known[number-least] = distinct
		}
		numbers[i] = known[number-least] - 1
	}
	// Taking the texts in the order of their numbers reads memory from start to end.
	values := make([]string, distinct)
	for offset, index := range known {
		if index > 0 {
			values[index-1] = h.texts.At(least + int32(offset))
		}
	}
	texts.column.Dictionary = &table.Dictionary{Strings: values, Unordered: true}
	return texts
}

// idColumn is textColumn for commit ids.
func (h *History) idColumn(name string, numbers []int32) commitColumn {
	ids := h.textColumn(name, numbers)
	if ids.column.Dictionary != nil {
		ids.column.Dictionary.Hashes = true
	}
	return ids
}

// dayColumn replaces some days by their indexes in the column's dictionary.
func (h *History) dayColumn(days []int32) table.Column {
	column := table.Column{Name: "day", Type: table.Date, Optional: true}
	if h.facts.Dated {
		column.Dictionary = table.Index(days)
	}
	return column
}

func (t *Tables) repoColumn() table.Column {
	return table.Column{Name: "repo", Type: table.String, Dictionary: t.Repo, Sorted: true}
}

// Commits returns a row for each commit, oldest first.
func (t *Tables) Commits() table.Table {
	h := t.history
	return table.Table{Groups: func(yield func(table.Group) bool) {
		for _, g := range t.groups() {
			columns := []commitColumn{
				{column: t.repoColumn(), indexes: make([]int32, len(g.commits))}, g.id, g.changeset, g.day,
				h.idColumn("merge", g.values(func(c *commit) int32 { return c.merge })),
				h.textColumn("ticket", g.values(func(c *commit) int32 { return h.detailsOf(c).ticket })),
				h.textColumn("author", g.values(func(c *commit) int32 { return h.detailsOf(c).author })),
				h.textColumn("subject", g.values(func(c *commit) int32 { return h.detailsOf(c).subject })),
			}
			var group table.Group
			var batches []table.Batch
			for from := 0; from < len(g.commits); from += batchRows {
				batch := table.Batch{Rows: min(batchRows, len(g.commits)-from)}
				for _, column := range columns {
					batch.Vectors = append(batch.Vectors, table.Vector{Ints: column.indexes[from:][:batch.Rows]})
				}
				batches = append(batches, batch)
			}
			for _, c := range columns {
				group.Columns = append(group.Columns, c.column)
			}
			group.Batches = slices.Values(batches)
			if !yield(group) {
				return
			}
		}
	}}
}

// deletedKey names the entry of the changes table's metadata that marks the
// deleted files: in base 64, a big-endian number with a bit for each file in order.
// The rows cannot tell, as the commit that deleted a file may have been left out.
const deletedKey = "tandem.deleted_files"

// statuses is the dictionary of the status column.
const statuses = "ACDMRT"

// Changes returns a row for each commit and file, oldest first.
func (t *Tables) Changes() table.Table {
	h := t.history
	var deleted big.Int
	for i, f := range slices.Backward(h.files) {
		if f.deleted {
			deleted.SetBit(&deleted, i, 1)
		}
	}
	paths := t.Files
	if len(h.paths) > len(h.files) {
		paths = &table.Dictionary{Strings: slices.Clone(h.paths), Unordered: true}
	}
	var letters *table.Dictionary
	if slices.ContainsFunc(h.changes, func(c change) bool { return c.path.Kind().Letter() != 0 }) {
		letters = &table.Dictionary{Strings: strings.Split(statuses, "")}
	}
	groups := func(yield func(table.Group) bool) {
		for _, g := range t.groups() {
			columns := []table.Column{
				t.repoColumn(), g.id.column, g.changeset.column, g.day.column,
				{Name: "file", Type: table.String, Dictionary: t.Files},
				{Name: "path", Type: table.String, Dictionary: paths},
				{Name: "status", Type: table.String, Dictionary: letters, Optional: true},
			}
			if !yield(table.Group{Columns: columns, Batches: h.changeBatches(g)}) {
				return
			}
		}
	}
	return table.Table{Groups: groups, Metadata: map[string]string{deletedKey: base64.StdEncoding.EncodeToString(deleted.Bytes())}}
}

// changeBatches reuses the memory of each batch for the next.
func (h *History) changeBatches(g commitGroup) iter.Seq[table.Batch] {
	var statusIndexes [256]int32
	for letter := range statusIndexes {
		statusIndexes[letter] = int32(strings.IndexByte(statuses, byte(letter)))
	}
	return func(yield func(table.Batch) bool) {
		var ids, changesets, days []table.Run
		var files, paths, status []int32
		for row := range g.commits {
			changes := h.changesOf(g.row(row))
			rows := int32(len(changes))
			ids = table.AppendRun(ids, g.id.indexes[row], rows)
			changesets = table.AppendRun(changesets, g.changeset.indexes[row], rows)
			days = table.AppendRun(days, g.day.indexes[row], rows)
			for _, c := range changes {
				files = append(files, c.file)
				paths = append(paths, c.path.Path())
				status = append(status, statusIndexes[c.path.Kind().Letter()])
			}
			if len(files) < batchRows && row < len(g.commits)-1 {
				continue
			}
			vectors := []table.Vector{
				table.Constant(0, len(files)), {Runs: ids}, {Runs: changesets}, {Runs: days}, {Ints: files}, {Ints: paths}, {Ints: status},
			}
			if !yield(table.Batch{Rows: len(files), Vectors: vectors}) {
				return
			}
			ids, changesets, days = ids[:0], changesets[:0], days[:0]
			files, paths, status = files[:0], paths[:0], status[:0]
		}
	}
}

// Renames returns a row for each earlier name of a file.
func (t *Tables) Renames() table.Table {
	var oldNames, names []string
	var days []int32
	for _, r := range t.history.renames {
		oldNames = append(oldNames, r.Old)
		names = append(names, r.File)
		days = append(days, int32(r.Day))
	}
	oldWords, oldIndexes := table.Strings(oldNames)
	words, indexes := table.Strings(names)
	columns := []table.Column{
		t.repoColumn(),
		{Name: "old_file", Type: table.String, Dictionary: oldWords, Sorted: true},
		{Name: "file", Type: table.String, Dictionary: words, Sorted: true},
		t.history.dayColumn(days),
	}
	vectors := []table.Vector{table.Constant(0, len(days)), {Ints: oldIndexes}, {Ints: indexes}, {Ints: days}}
	return table.Of(columns, table.Batch{Rows: len(days), Vectors: vectors})
}

// Owners returns a row for each file and owner.
func (t *Tables) Owners() table.Table {
	var files []int32
	var owners []string
	for _, file := range slices.Sorted(maps.Keys(t.history.owners)) {
		for _, owner := range t.history.owners[file] {
			files = append(files, file)
			owners = append(owners, owner)
		}
	}
	words, indexes := table.Strings(owners)
	columns := []table.Column{
		t.repoColumn(),
		{Name: "file", Type: table.String, Dictionary: t.Files, Sorted: true},
		{Name: "owner", Type: table.String, Dictionary: words, Sorted: true},
	}
	vectors := []table.Vector{table.Constant(0, len(files)), {Ints: files}, {Ints: indexes}}
	return table.Of(columns, table.Batch{Rows: len(files), Vectors: vectors})
}
