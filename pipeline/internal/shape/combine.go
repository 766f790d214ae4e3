package shape

import (
	"fmt"
	"slices"

	"tandem/formats/gitlog"
)

// Combine joins the histories of several repositories, with each path under
// its repository's name. It uses them up.
func Combine(repos []string, histories []*History) (*History, error) {
	all := &History{Dated: true}
	var names gitlog.Names
	for i, h := range histories {
		prefix := repos[i] + "/"
		firstFile := int32(len(all.Files))
		for _, f := range h.Files {
			f.Name, f.Repo = prefix+f.Name, int32(i)
			if other, isNew := names.Add(f.Name); !isNew {
				return nil, fmt.Errorf("%s is a path in both %s and %s; give one of them another name with NAME=PATH",
					f.Name, repos[all.Files[other].Repo], repos[i])
			}
			all.Files = append(all.Files, f)
		}
		for k := range h.members {
			h.members[k] += firstFile
		}
		for k := range h.sets {
			if s := &h.sets[k]; s.key != gitlog.NoID {
				s.key, _ = all.keys.Add(h.keys.At(s.key))
			}
		}
		all.appendSets(h.sets, h.members)
		for _, r := range h.Renames {
			all.Renames = append(all.Renames, Rename{prefix + r.Old, prefix + r.File, r.Day})
		}
		for _, hint := range h.Hints {
			if !slices.Contains(all.Hints, hint) {
				all.Hints = append(all.Hints, hint)
			}
		}
		all.Dated = all.Dated && h.Dated
		all.Counts.Add(h.Counts)
	}
	return all, nil
}
