// Package config reads the TOML file that --config names.
//
// Its keys are the long names of flags, so the package knows none of them: the
// caller lists them in a [Schema]. A key stands in one of three places.
//
//	no-bots = true      # At the top, for every command that has the flag.
//
//	[dump]              # In a command's own table, for that command alone.
//	out = "dumps"
//
//	[[repos]]           # In a repos table, for the repositories that it matches.
//	match = "shop/*"
//	max-files = 30
//
// [Parse] checks the whole file, whichever command is about to use it.
package config

import (
	"fmt"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// A Schema holds the keys of each command that reads the file, by the command's name.
type Schema map[string]Keys

// Keys describes keys by their names.
type Keys map[string]Key

// A Key says what values a key takes, and where it may stand.
type Key struct {
	Type Type
	// PerRepo allows the key in a repos table.
	PerRepo bool
}

// A File is a configuration that has been checked.
type File struct {
	Top []Setting
	// Commands holds the settings of each command's own table.
	Commands map[string][]Setting
	Repos    []Repos
}

// IsFor reports whether the file sets nothing but some keys, such as one command's.
func (f *File) IsFor(keys Keys) bool {
	settings := slices.Clone(f.Top)
	for _, table := range f.Commands {
		settings = append(settings, table...)
	}
	for _, table := range f.Repos {
		settings = append(settings, table.Settings...)
	}
	return !slices.ContainsFunc(settings, func(s Setting) bool {
		_, known := keys[s.Key]
		return !known
	})
}

// A Setting is a key with its value.
type Setting struct {
	Key string
	// Values are as a command line would give them. There is one, unless the key takes a list.
	Values []string
	Place  Place
}

// Repos is a repos table.
type Repos struct {
	// Match is the table's match key, whose values are patterns for [Matches].
	Match    Setting
	Settings []Setting
}

// Matches reports whether the table applies to a repository.
func (r Repos) Matches(repo string) bool {
	return slices.ContainsFunc(r.Match.Values, func(pattern string) bool { return Matches(pattern, repo) })
}

// Matches reports whether a pattern matches a repository's name, or one of the
// folders that the name starts with. So "shop/*" matches shop/api and shop/tools/lint.
func Matches(pattern, repo string) bool {
	pattern = path.Clean(pattern)
	for name := repo; name != "." && name != "/"; name = path.Dir(name) {
		if name == pattern || doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return false
}

// A Place is a line of a file. Lines count from 1.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s: line %d", p.File, p.Line) }

// Errorf returns an error that starts with the place.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}
