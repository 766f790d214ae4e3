package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
)

// Parse reads data, the content of the file at name. Relative paths in it start
// at that file's folder. An error names the line that is at fault.
func Parse(name string, data []byte, schema Schema) (*File, error) {
	top, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	shared := schema.all()
	file := &File{Commands: map[string][]Setting{}}
	for _, entry := range top.entries() {
		_, isCommand := schema[entry.key]
		switch {
		case entry.key == "repos":
			file.Repos, err = parseRepos(entry, shared)
		case isCommand:
			file.Commands[entry.key], err = parseCommand(entry, schema[entry.key], shared)
		case entry.isTable():
			err = entry.place.Errorf("unknown table %q; the tables are [%s] and [[repos]]",
				entry.key, strings.Join(slices.Sorted(maps.Keys(schema)), "], ["))
		default:
			var setting Setting
			setting, err = shared.setting(entry)
			file.Top = append(file.Top, setting)
		}
		if err != nil {
			return nil, err
		}
	}
	return file, nil
}

// all returns the keys of all the commands.
func (s Schema) all() Keys {
	all := Keys{}
	for _, command := range slices.Sorted(maps.Keys(s)) {
		maps.Copy(all, s[command])
	}
	return all
}

func parseCommand(table node, own, all Keys) ([]Setting, error) {
	if _, ok := table.value.(map[string]any); !ok {
		return nil, table.place.Errorf("%s must be a table, under the line [%s]", table.key, table.key)
	}
	var settings []Setting
	for _, entry := range table.entries() {
		setting, err := all.setting(entry)
		if err != nil {
			return nil, err
		}
		if _, ok := own[entry.key]; !ok {
			return nil, entry.place.Errorf("%s has no flag --%s; move this line above the first table", table.key, entry.key)
		}
		settings = append(settings, setting)
	}
	return settings, nil
}

func parseRepos(array node, all Keys) ([]Repos, error) {
	tables, ok := array.tables()
	if !ok {
		return nil, array.place.Errorf("repos must be a list of tables, each under the line [[repos]], with two brackets")
	}
	keys := maps.Clone(all)
	keys["match"] = Key{Type: List, PerRepo: true}
	var repos []Repos
	for _, table := range tables {
		parsed, err := parseReposTable(table, keys)
		if err != nil {
			return nil, err
		}
		repos = append(repos, parsed)
	}
	return repos, nil
}

func parseReposTable(table node, keys Keys) (Repos, error) {
	var repos Repos
	for _, entry := range table.entries() {
		setting, err := keys.setting(entry)
		switch {
		case err != nil:
			return Repos{}, err
		case !keys[entry.key].PerRepo:
			return Repos{}, entry.place.Errorf("%s cannot differ between repositories; move this line above the first table", entry.key)
		case entry.key == "match":
			repos.Match = setting
		default:
			repos.Settings = append(repos.Settings, setting)
		}
	}
	if len(repos.Match.Values) == 0 {
		return Repos{}, table.place.Errorf(`this table needs the repositories that it is for, as in match = "shop/*"`)
	}
	for _, pattern := range repos.Match.Values {
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return Repos{}, repos.Match.Place.Errorf(`match: %q is not a pattern such as "shop/*"`, pattern)
		}
	}
	return repos, nil
}

func (keys Keys) setting(entry node) (Setting, error) {
	key, known := keys[entry.key]
	if !known {
		return Setting{}, keys.explainUnknown(entry)
	}
	values, err := key.Type.values(entry)
	return Setting{Key: entry.key, Values: values, Place: entry.place}, err
}

func (keys Keys) explainUnknown(entry node) error {
	if entry.key == "match" {
		return entry.place.Errorf("match belongs in a table that starts with the line [[repos]]")
	}
	if near := Nearest(entry.key, slices.Sorted(maps.Keys(keys))); near != "" {
		return entry.place.Errorf("unknown key %q; did you mean %s?", entry.key, near)
	}
	return entry.place.Errorf("unknown key %q; the keys are the long names of flags, as tandem run --help lists them", entry.key)
}

// Nearest returns the name of a key or flag that typed is most likely a slip
// for, or "" if none is near.
func Nearest(typed string, names []string) string {
	typed = strings.ToLower(strings.TrimLeft(typed, "-"))
	if len(typed) < 2 {
		return ""
	}
	mostEdits := 1 + len(typed)/5
	nearest := ""
	least := mostEdits + 1
	for _, name := range names {
		edits := levenshtein.ComputeDistance(typed, name)
		if strings.HasPrefix(name, typed) {
			edits = min(edits, mostEdits)
		}
		if edits < least {
			nearest = name
			least = edits
		}
	}
	return nearest
}
