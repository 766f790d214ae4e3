package manifest

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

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
