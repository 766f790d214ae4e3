package history

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"tandem/formats/gitlog"
)

// filtersFiles reports whether any path can be unwanted.
func (r *compiledRules) filtersFiles(in Inputs) bool {
	return in.Listed != nil || r.includeGlobs != nil || r.excludeGlobs != nil || len(r.PresetExclude) > 0 || r.dropsUngrouped(in)
}

// dropsUngrouped reports whether the files that are in no group are left out
// before the limit on a commit's size applies, as Code Maat does, and not after.
func (r *compiledRules) dropsUngrouped(in Inputs) bool {
	return r.Style == CodeMaat && in.Groups != nil
}

// wantedFiles says of each path whether a file with that last name counts. It
// returns nil if all do.
func (r *compiledRules) wantedFiles(src *source, in Inputs, listed []bool) []bool {
	if !r.filtersFiles(in) {
		return nil
	}
	includes := r.includeGlobs.Matcher()
	excludes := r.excludeGlobs.Matcher()
	presetExcludes := r.presetGlobs.matcher()
	paths := &src.graph.Log.Paths
	wanted := make([]bool, paths.Len())
	for i := range wanted {
		path := paths.At(int32(i))
		switch {
		case listed != nil && !listed[i]:
		case r.includeGlobs != nil && !includes(path):
		case excludes(path), presetExcludes(path):
		case r.dropsUngrouped(in) && src.groups[r.folder+path] == nil:
		default:
			wanted[i] = true
		}
	}
	return wanted
}

// findExactly marks the paths that are in a list which git wrote.
func findExactly(list []string, paths *gitlog.Names) []bool {
	listed := make([]bool, paths.Len())
	for _, entry := range list {
		if number := paths.Find(entry); number >= 0 {
			listed[number] = true
		}
	}
	return listed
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
