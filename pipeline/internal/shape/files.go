package shape

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"tandem/formats/gitlog"
)

// FiltersFiles reports whether any path can be unwanted.
func (r *Rules) FiltersFiles() bool { return r.Listed != nil || r.Include != nil || r.Exclude != nil }

// dropUnwanted sets to -1 each of names that the rules on files leave out.
func (r *Rules) dropUnwanted(names []int32, paths *gitlog.Names) error {
	if !r.FiltersFiles() {
		return nil
	}
	listed, err := findListed(r.Listed, paths)
	if err != nil {
		return err
	}
	includes, excludes := r.Include.matcher(), r.Exclude.matcher()
	wanted := make([]bool, paths.Len())
	for i := range wanted {
		path := paths.At(int32(i))
		wanted[i] = (r.Listed == nil || listed[i]) && (r.Include == nil || includes(path)) && !excludes(path)
	}
	for i, name := range names {
		if !wanted[name] {
			names[i] = -1
		}
	}
	return nil
}

// findListed marks the paths that are in a list. An entry that is not among
// them as it stands may be as an editor or another system respelled it.
func findListed(list []string, paths *gitlog.Names) ([]bool, error) {
	if list == nil {
		return nil, nil
	}
	listed := make([]bool, paths.Len())
	for _, entry := range list {
		number := paths.Find(entry)
		if number < 0 {
			if !utf8.ValidString(entry) {
				return nil, fmt.Errorf("the --files list has %q, which is neither UTF-8 nor a path of the dump; save the list as UTF-8", entry)
			}
			tidy := strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(entry), `\`, "/"), "./")
			number = max(paths.Find(norm.NFC.String(tidy)), paths.Find(norm.NFD.String(tidy)))
		}
		if number >= 0 {
			listed[number] = true
		}
	}
	return listed, nil
}
