package explore

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/pipeline/history"
)

// A File is what became of one of a query's files.
type File struct {
	// Given is the name in the query.
	Given string
	// Name is the name in the results: another if the file was renamed, and
	// empty if it is unknown.
	Name string
	// Renamed marks a file that was found by an old name.
	Renamed bool
	// Commits is how often it changed in the period.
	Commits int
	// Near holds the names most like an unknown file's.
	Near []string
}

// mostSuggested bounds the unknown files that get near matches, each of which
// costs a pass over every name. A change can add thousands of files.
const mostSuggested = 10

// A catalog is the names that a query's files may have.
type catalog struct {
	// commits has how often each file of any period changed in the query's.
	commits map[string]int
	renames map[string]history.Rename // By the old name.
}

func newCatalog() *catalog {
	return &catalog{commits: map[string]int{}, renames: map[string]history.Rename{}}
}

// addRename gives a name that several files have had to the last that gave it up.
func (c *catalog) addRename(r history.Rename) {
	if earlier, seen := c.renames[r.Old]; !seen || r.Day > earlier.Day {
		c.renames[r.Old] = r
	}
}

// resolve finds some files in a repository's files and renames tables.
func (f folder) resolve(ctx context.Context, m *manifest.Manifest, period string, given []string) ([]File, error) {
	c := newCatalog()
	err := f.read(ctx, m, manifest.FilesTable, func(r *parquet.Reader) error {
		return r.Files(ctx, parquet.Filter{}, func(row parquet.FileRow) {
			if row.Period == period {
				c.commits[row.File] = int(row.Commits)
			} else if _, seen := c.commits[row.File]; !seen {
				c.commits[row.File] = 0
			}
		})
	})
	if err == nil && m.Has(manifest.RenamesTable) {
		err = f.read(ctx, m, manifest.RenamesTable, func(r *parquet.Reader) error {
			return r.Renames(ctx, func(row parquet.RenameRow) {
				c.addRename(history.Rename{Old: row.OldFile, File: row.File, Day: history.Day(row.Day)})
			})
		})
	}
	return c.resolve(given), err
}

// resolveInHistory finds some files in a history, of which sets is one period.
func resolveInHistory(h *history.History, sets *history.Changesets, given []string) []File {
	names := h.Files()
	commits := make([]int, len(names))
	for _, file := range sets.Members {
		commits[file]++
	}
	c := newCatalog()
	for file, name := range names {
		c.commits[name] = commits[file]
	}
	for _, r := range h.Renames() {
		c.addRename(r)
	}
	return c.resolve(given)
}

// resolve finds each file once, under its own name or else an old one.
func (c *catalog) resolve(given []string) []File {
	var files []File
	names := sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(c.commits)) })
	seen := map[string]bool{}
	unknown := 0
	for _, name := range given {
		if seen[name] {
			continue
		}
		seen[name] = true
		file := File{Given: name}
		file.Name, file.Renamed = c.lookUp(name)
		file.Commits = c.commits[file.Name]
		if file.Name == "" && unknown < mostSuggested {
			unknown++
			file.Near = near(name, names())
		}
		files = append(files, file)
	}
	return files
}

// spellings returns a name as the tables spell it, as a shell's user may, and as
// git quotes it. The last is the likeliest spelling of a file that the tables lack.
func spellings(name string) []string {
	all := []string{name, gitlog.Printable(path.Clean(filepath.ToSlash(name)))}
	if unquoted, ok := gitlog.Unquote(name); ok {
		all = append(all, gitlog.Printable(unquoted))
	}
	return all
}

// lookUp finds a file by any spelling of its name, or of an old one.
func (c *catalog) lookUp(name string) (found string, renamed bool) {
	for _, s := range spellings(name) {
		if _, ok := c.commits[s]; ok {
			return s, false
		}
		if rename, ok := c.renames[s]; ok {
			return rename.File, true
		}
	}
	return "", false
}
