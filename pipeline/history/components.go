package history

import (
	"slices"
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

// grouped returns the history of the files' components. A file whose component
// is "" is left out. A change to a component has no path of its own and no status.
func (h *History) grouped(componentOf func(path string) string) *History {
	grouped := *h
	grouped.files, grouped.paths = nil, nil
	grouped.facts.Components = true
	var names gitlog.Names
	components := slices.Repeat([]int32{none}, len(h.files))
	for _, number := range h.usedFiles() {
		f := h.files[number]
		name := componentOf(f.name)
		if name == "" {
			continue
		}
		component, isNew := names.Add(name)
		if isNew {
			grouped.files = append(grouped.files, file{name: name, repo: f.repo, deleted: true})
			grouped.paths = append(grouped.paths, name)
		}
		grouped.files[component].takeIn(f)
		components[number] = component
	}

	b := newBuilder(len(grouped.files), len(h.commits), len(h.changes))
	for _, c := range h.commits {
		for _, changed := range h.changesOf(&c) {
			if component := components[changed.file]; component != none {
				b.add(change{component, gitlog.NewChange(component, gitlog.Touched)})
			}
		}
		if b.size() > 0 {
			b.keep(c)
		} else {
			grouped.facts.Counts.LeftOut.Ungrouped++
		}
	}
	grouped.commits, grouped.changes = b.commits, b.changes
	return &grouped
}

// takeIn adds a file to a component.
func (component *file) takeIn(f file) {
	component.deleted = component.deleted && f.deleted
	if component.repo != f.repo {
		component.repo = none
	}
	for _, owner := range f.owners {
		if !slices.Contains(component.owners, owner) {
			component.owners = append(component.owners, owner)
		}
	}
}
