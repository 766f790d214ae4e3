package manifest

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Table is a folder of Parquet files, one a repository.
type Table string

// The tables of an output folder.
const (
	PairsTable   Table = "pairs"
	FilesTable   Table = "files"
	RenamesTable Table = "renames"
	CommitsTable Table = "commits"
	ChangesTable Table = "changes"
	OwnersTable  Table = "owners"
)

// Tables lists them all.
var Tables = []Table{PairsTable, FilesTable, RenamesTable, CommitsTable, ChangesTable, OwnersTable}

// TableNames returns the name of each of [Tables].
func TableNames() []string {
	names := make([]string, len(Tables))
	for i, t := range Tables {
		names[i] = string(t)
	}
	return names
}

// Has reports whether a repository's outputs include its part of a table.
func (m *Manifest) Has(t Table) bool { return m.Lists(t.Path(Key(m.Repo))) }

// Dir is the folder of the manifests, and TextDir that of the ranked text.
const (
	Dir     = "manifest"
	TextDir = "tsv"
)

// Path returns the name of a repository's part of the table.
func (t Table) Path(key string) string { return string(t) + "/" + key + ".parquet" }

// Path returns the name of a repository's manifest.
func Path(key string) string { return Dir + "/" + key + ".json" }

// ArrowPath returns the name of a repository's Arrow file.
func ArrowPath(key string) string { return "arrow/" + key + ".arrow" }

// TextPath returns the name of one of a repository's ranked text files.
func TextPath(key, name string) string { return TextDir + "/" + key + "/" + name }

// KeyOf is the inverse of [Path]. It reports whether name is a manifest's.
func KeyOf(name string) (string, bool) {
	key := strings.TrimSuffix(path.Base(name), ".json")
	return key, name == Path(key) && key == Key(key)
}

// TablePaths returns the name of every output that a repository may have, but
// for its ranked text, whose names depend on its periods.
func TablePaths(key string) []string {
	paths := []string{ArrowPath(key)}
	for _, table := range Tables {
		paths = append(paths, table.Path(key))
	}
	return paths
}

// OutputDirs returns the folders that hold outputs.
func OutputDirs() []string {
	dirs := []string{TextDir}
	for _, name := range TablePaths("key") {
		dirs = append(dirs, path.Dir(name))
	}
	return dirs
}

// textName matches the ranked text of every style and period, and is strict
// because people keep files of their own beside those.
var textName = regexp.MustCompile(`^(pairs|coupling|temporal_dependencies(_different_folders)?)` +
	`(_(all|\d+d|\d+_days|\d{4}(-Q\d|-\d\d)?))?\.(tsv|csv|txt)$`)

// Owner returns the key of the repository that would write a file of this name,
// as an output or as its manifest. It reports whether there is one.
func Owner(name string) (key string, ok bool) {
	dir, base := path.Split(name)
	key = path.Base(dir)
	if name == TextPath(key, base) {
		return key, key == Key(key) && textName.MatchString(base)
	}
	key = strings.TrimSuffix(base, path.Ext(base))
	return key, key == Key(key) && (name == Path(key) || slices.Contains(TablePaths(key), name))
}

// mayList reports whether the manifest stored under a key may list an output of this name.
func mayList(key, name string) bool {
	dir, _ := path.Split(name)
	return dir == TextPath(key, "") || slices.Contains(TablePaths(key), name)
}

// Key returns the name under which a repository's files are stored. It is the
// repository's own where that is safe, and otherwise a likeness with a hash:
// Spark and Athena skip files that start with a dot or an underscore.
func Key(repo string) string {
	const longest = 200 // Leaves room for endings within 255 bytes.
	safe := strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, repo), "._-")
	if safe == repo && repo != "" && len(repo) <= longest {
		return repo
	}
	sum := sha256.Sum256([]byte(repo))
	return strings.TrimLeft(fmt.Sprintf("%.100s-%x", safe, sum[:8]), "-")
}

// Hashed reports whether a key may stand for another name than itself.
func Hashed(key string) bool {
	const digits = 16
	return len(key)-len(strings.TrimRight(key, "0123456789abcdef")) == digits
}
