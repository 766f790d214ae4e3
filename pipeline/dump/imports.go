package dump

// A merge can bring in another project's history under a folder. The commits of
// that history still name their files from their own top, so a log shows a
// change to lexer.c where the head has vendor/parser/lexer.c. git subtree add
// says where they went in a git-subtree-dir trailer. Later pulls, git merge -s
// subtree and git read-tree --prefix do not, and this file finds those merges
// and adds the trailer. It can speak only of one folder, and never of the first
// parent, so any other import gets a tandem-parent-dir trailer for each parent.
//
// Only a merge of histories with different roots can be one, and those are few.
// For each parent, every folder that the merge changed is compared with the top
// of that parent. The folder gets a point for each name in common that has the
// same content, and one for each that the merge changed. The top of the merge
// competes too and wins ties, so an ordinary merge of unrelated histories is left
// alone. The folder with most points is the answer, provided that it has most of
// the names at the parent's top, or else most of the parent's files.
//
// The verdict depends only on the merge and its ancestors. A refresh therefore
// reaches the same one as a dump from scratch.

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// importRules is the version of the rules above. Raising it remakes the stored dumps.
const importRules = 2

const subtreeTrailer = "\n    git-subtree-dir: "

// importTrailers returns the lines to add to entry, the text of a commit, if
// that commit is an import and does not say so.
func importTrailers(trees *treeReader, c commit, entry []byte) (string, error) {
	if !c.joinsRoots || bytes.Contains(entry, []byte(subtreeTrailer)) {
		return "", nil
	}
	trailers := ""
	defer trees.forget()
	for i := range c.parents {
		folder, err := importFolder(trees, c, i)
		switch {
		case err != nil:
			return "", err
		case folder == "":
		case i == 1 && len(c.parents) == 2 && trailers == "":
			trailers = subtreeTrailer + quote(folder)
		default:
			trailers += fmt.Sprintf("\n    tandem-parent-dir: %d %s", i+1, quote(folder))
		}
	}
	if trailers == "" {
		return "", nil
	}
	if bytes.Contains(entry, []byte("\n    ")) { // Git indents a blank line within a message.
		trailers = "    " + trailers
	}
	return trailers + "\n", nil
}

// needsEscape finds what would not survive in a trailer as it is.
var needsEscape = regexp.MustCompile(`[[:cntrl:]"\\]|^ | $`)

// quote puts a folder in git's quotes if it needs them.
func quote(folder string) string {
	escaped := needsEscape.ReplaceAllStringFunc(folder, func(char string) string { return fmt.Sprintf(`\%03o`, char[0]) })
	if escaped == folder {
		return folder
	}
	return `"` + escaped + `"`
}

// importFolder returns the folder under which a merge put its i-th parent, or ""
// if that is the top. What the merge changed is judged against its first other parent.
func importFolder(trees *treeReader, merge commit, i int) (string, error) {
	isFirst := i == 0
	other := merge.parents[0]
	if isFirst {
		other = merge.parents[1]
	}
	top, err := readFolderChange(trees, "", other, merge.id)
	if err != nil || len(top.changedFolders()) == 0 {
		return "", err
	}
	merged, err := trees.read(merge.parents[i])
	if err != nil {
		return "", err
	}

	if isFirst && top.keepsMostOf(merged) { // This is so of nearly all, and spares the search.
		return "", nil
	}

	best := top
	bestPoints := top.points(merged)
	for queue := []folderChange{top}; len(queue) > 0; queue = queue[1:] {
		outer := queue[0]
		for _, entry := range outer.changedFolders() {
			if entry.id == merged.find(entry.name) {
				continue // It came whole from the parent, so the import is further up.
			}
			inner, err := readFolderChange(trees, outer.path+entry.name, toHex(outer.before.find(entry.name)), toHex(entry.id))
			if err != nil {
				return "", err
			}
			if points := inner.points(merged); points > bestPoints {
				best = inner
				bestPoints = points
			}
			queue = append(queue, inner)
		}
	}
	if best.path == "" {
		return "", nil
	}
	holds, err := holdsMost(trees, best.after, merged)
	if err != nil || !holds {
		return "", err
	}
	return strings.TrimSuffix(best.path, "/"), nil
}

// holdsMost reports whether a folder has most of a parent's top names or of its files.
func holdsMost(trees *treeReader, folder, merged tree) (bool, error) {
	names := 0
	for _, entry := range merged {
		if folder.find(entry.name) != "" {
			names++
		}
	}
	if 2*names > len(merged) {
		return true, nil
	}
	shared, total, err := countFiles(trees, folder, merged)
	return 2*shared > total, err
}

// countFiles returns how many of the paths in merged are also in folder, and of how many.
func countFiles(trees *treeReader, folder, merged tree) (shared, total int, err error) {
	for _, entry := range merged {
		copyID := folder.find(entry.name)
		if !entry.isFolder() {
			total++
			if copyID != "" {
				shared++
			}
			continue
		}
		original, err1 := trees.read(toHex(entry.id))
		copied, err2 := trees.read(toHex(copyID))
		if err := cmp.Or(err1, err2); err != nil {
			return 0, 0, err
		}
		sharedBelow, totalBelow, err := countFiles(trees, copied, original)
		if err != nil {
			return 0, 0, err
		}
		shared += sharedBelow
		total += totalBelow
	}
	return shared, total, nil
}

// A folderChange is one folder in a parent of a merge and in the merge.
type folderChange struct {
	path          string // It ends in a slash, unless it is the top.
	before, after tree
}

func readFolderChange(trees *treeReader, path, beforeID, afterID string) (folderChange, error) {
	before, err := trees.read(beforeID)
	if err != nil {
		return folderChange{}, err
	}
	after, err := trees.read(afterID)
	return folderChange{path: path, before: before, after: after}, err
}

func (f folderChange) changedFolders() []treeEntry {
	var changed []treeEntry
	for _, entry := range f.after {
		if entry.isFolder() && entry.id != f.before.find(entry.name) {
			changed = append(changed, entry)
		}
	}
	return changed
}

// keepsMostOf reports whether the folder has most of a parent's top entries, unchanged.
func (f folderChange) keepsMostOf(parent tree) bool {
	kept := 0
	for _, entry := range parent {
		if f.after.find(entry.name) == entry.id {
			kept++
		}
	}
	return 2*kept > len(parent)
}

// points says how much the folder is like the top of the merged parent.
func (f folderChange) points(merged tree) int {
	points := 0
	for _, entry := range f.after {
		mergedID := merged.find(entry.name)
		if mergedID == "" {
			continue
		}
		if entry.id == mergedID {
			points++
		}
		if entry.id != f.before.find(entry.name) {
			points++
		}
	}
	return points
}
