package manifest

import (
	"crypto/sha256"
	"fmt"
	"path"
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

func owns(key, name string) bool {
	dir, _ := path.Split(name)
	return dir == TextPath(key, "") || name == ArrowPath(key) ||
		slices.ContainsFunc(Tables, func(t Table) bool { return name == t.Path(key) })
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
