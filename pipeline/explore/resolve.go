package explore

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/formats/parquet"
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

// resolve finds each file once, under its own name or else an old one.
func (f folder) resolve(ctx context.Context, m *manifest.Manifest, period string, given []string) ([]File, error) {
	commits := map[string]int{} // In the period, for the files of every period.
	err := f.read(ctx, m, manifest.FilesTable, func(r *parquet.Reader) error {
		return r.Files(ctx, parquet.Filter{}, func(row parquet.FileRow) {
			if row.Period == period {
				commits[row.File] = int(row.Commits)
			} else if _, seen := commits[row.File]; !seen {
				commits[row.File] = 0
			}
		})
	})
	if err != nil {
		return nil, err
	}
	// A name that several files have had goes to the last that gave it up.
	renames := map[string]parquet.RenameRow{}
	err = f.read(ctx, m, manifest.RenamesTable, func(r *parquet.Reader) error {
		return r.Renames(ctx, func(row parquet.RenameRow) {
			if earlier, seen := renames[row.OldFile]; !seen || row.Day > earlier.Day {
				renames[row.OldFile] = row
			}
		})
	})
	if err != nil {
		return nil, err
	}

	var files []File
	var names []string
	seen, unknown := map[string]bool{}, 0
	for _, name := range given {
		if seen[name] {
			continue
		}
		seen[name] = true
		file := File{Given: name}
		file.Name, file.Renamed = lookUp(name, commits, renames)
		file.Commits = commits[file.Name]
		if file.Name == "" && unknown < mostSuggested {
			if unknown++; names == nil {
				names = slices.Sorted(maps.Keys(commits))
			}
			file.Near = near(name, names)
		}
		files = append(files, file)
	}
	return files, nil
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
func lookUp(name string, files map[string]int, renames map[string]parquet.RenameRow) (found string, renamed bool) {
	for _, s := range spellings(name) {
		if _, ok := files[s]; ok {
			return s, false
		}
		if rename, ok := renames[s]; ok {
			return rename.File, true
		}
	}
	return "", false
}
