package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/pipeline/internal/work"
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

// pathGroups has the group of each path that is in one. It is nil without a groups file.
type pathGroups map[string]*lists.Group

// findGroups tries the groups on each path, with a folder before it. Regular
// expressions take as long as reading the dump, so idle workers share the paths.
func findGroups(ctx context.Context, groups lists.Groups, folder string, paths *gitlog.Names) (pathGroups, error) {
	if groups == nil {
		return nil, nil
	}
	const batchSize = 1 << 10
	indexes := make([]int, paths.Len())
	err := work.From(ctx).Each(ctx, len(indexes)/batchSize+1, func(batch int) (err error) {
		for i := batch * batchSize; i < min((batch+1)*batchSize, len(indexes)); i++ {
			indexes[i], err = groups.Find(folder + paths.At(int32(i)))
			if err != nil {
				return fmt.Errorf("--groups: %w", err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found := make(pathGroups, len(indexes))
	for number, i := range indexes {
		if i >= 0 {
			found[folder+paths.At(int32(number))] = &groups[i]
		}
	}
	return found, nil
}

// componentOf returns what gives a path's component, or nil if files stay files.
func (r *compiledRules) componentOf(groups pathGroups) func(path string) string {
	switch {
	case r.GroupDepth > 0:
		return func(path string) string { return Folders(path, r.GroupDepth) }
	case groups == nil:
		return nil
	}
	return func(path string) string {
		if g := groups[path]; g != nil {
			return g.Name
		}
		return ""
	}
}

// grouped returns the history of the files' components. A file whose component
// is "" is left out. A change to a component has no path of its own and no status.
func (h *History) grouped(componentOf func(path string) string) *History {
	grouped := *h
	grouped.files = nil
	grouped.paths = nil
	grouped.owners = nil
	grouped.facts.Components = true
	var names gitlog.Names
	components := slices.Repeat([]int32{none}, len(h.files))
	for _, number := range h.usedFiles() {
		f := h.files[number]
		name := componentOf(h.paths[number])
		if name == "" {
			continue
		}
		component, isNew := names.Add(name)
		if isNew {
			grouped.files = append(grouped.files, file{repo: f.repo, deleted: true})
			grouped.paths = append(grouped.paths, name)
		}
		grouped.files[component].takeIn(f)
		grouped.addOwners(component, h.owners[number]...)
		components[number] = component
	}

	b := newBuilder(len(grouped.files), len(h.commits), len(h.changes))
	for _, c := range h.commits {
		for _, changed := range h.changesOf(&c) {
			if component := components[changed.file]; component != none {
				b.add(change{file: component, path: gitlog.NewChange(component, gitlog.Touched)})
			}
		}
		if b.size() > 0 {
			b.keep(c)
		} else {
			grouped.facts.Counts.LeftOut.Ungrouped++
		}
	}
	grouped.commits = b.commits
	grouped.changes = b.changes
	return &grouped
}

// takeIn adds a file to a component.
func (component *file) takeIn(f file) {
	component.deleted = component.deleted && f.deleted
	if component.repo != f.repo {
		component.repo = none
	}
}
