package shape

import (
	"strings"

	"tandem/formats/gitlog"
)

// Folders returns the first depth folders of a path, or "." for a file at the root.
func Folders(path string, depth int) string {
	end := -1
	for range depth {
		slash := strings.IndexByte(path[end+1:], '/')
		if slash < 0 {
			break
		}
		end += slash + 1
	}
	if end < 0 {
		return "."
	}
	return path[:end]
}

// Group replaces each file by its component, and leaves it out where that is "".
func (h *History) Group(component func(path string) string) {
	const unknown, none = 0, -1
	var names gitlog.Names
	var components []File
	numbers := make([]int32, len(h.Files)) // Each a component's number plus one.
	b := newBuilder(len(h.Files), len(h.sets), len(h.members))
	for _, s := range h.sets {
		for _, file := range h.files(&s) {
			if numbers[file] == unknown {
				numbers[file] = none
				if name, repo := component(h.Files[file].Name), h.Files[file].Repo; name != "" {
					number, isNew := names.Add(name)
					if numbers[file] = number + 1; isNew {
						components = append(components, File{Name: name, Repo: repo})
					} else if components[number].Repo != repo {
						components[number].Repo = Shared
					}
				}
			}
			if numbers[file] != none {
				b.add(numbers[file] - 1)
			}
		}
		b.finish(s, 0, &h.Counts.LeftOut.Ungrouped, nil)
	}
	h.Files, h.sets, h.members = components, b.sets, b.members
}
