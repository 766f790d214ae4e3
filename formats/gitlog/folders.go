package gitlog

import "slices"

// With -t, git lists each folder that a commit changed among its files, and only
// --raw tells them apart. A folder gives itself away by a path inside it in the
// same listing. But that also happens without -t, where a folder replaces a file.
// So folders are dropped only from a dump that lists them as a rule.

// listsFolders reports whether most commits list the folder of a nested path.
// It stops once the vote is clear, which takes a few commits.
func (l *Log) listsFolders(commits []Commit) bool {
	const clearLead = 16
	lead := 0
	for i := 0; i < len(commits) && -clearLead < lead && lead < clearLead; i++ {
		changes := l.Changes(&commits[i])
		for _, change := range slices.Backward(changes) {
			folder, nested := folderOf(l.Paths.At(change.Path()))
			if !nested {
				continue
			}
			number := l.Paths.Find(folder)
			if slices.ContainsFunc(changes, func(c Change) bool { return c.Path() == number }) {
				lead++
			} else {
				lead--
			}
			break
		}
	}
	return lead > 0
}

// A pathUse is what the listings of a dump show of one path.
type pathUse struct {
	folder int32 // The number of the folder that holds it, or -1.
	// These are the last listings, from 1, that had the path, that had it twice,
	// and that had a path inside it. A commit lists a path twice where it turns a
	// file into a folder or back, and the file comes first.
	listed, twice, filled int
	alone                 int  // How many listings had it without a path inside it.
	wasFile               bool // It was a file at some time.
}

// dropFolders takes the folders out of the listings of a dump that was made with -t.
func (l *Log) dropFolders(commits []Commit) {
	if !l.listsFolders(commits) {
		return
	}
	uses := make([]pathUse, l.Paths.Len())
	for i := range uses {
		folder, _ := folderOf(l.Paths.At(int32(i)))
		uses[i].folder = l.Paths.Find(folder)
	}
	listing := 0
	for i := range commits {
		listing++
		noteUses(uses, l.Changes(&commits[i]), listing)
	}
	if !slices.ContainsFunc(uses, func(u pathUse) bool { return u.listed > 0 && u.filled > 0 && u.alone == 0 }) {
		return // It is a short history in which a folder replaced a file.
	}
	// Without statuses, a folder stands alone once: when all its files are renamed away.
	for i, use := range uses {
		uses[i].wasFile = use.filled == 0 || use.twice > 0 || use.alone > 1
	}

	for i := range commits {
		c := &commits[i]
		changes := l.Changes(c)
		listing++
		noteUses(uses, changes, listing)
		kept := changes[:0]
		for _, change := range changes {
			if !uses[change.Path()].takeAsFolder(change.Kind(), listing) {
				kept = append(kept, change)
			}
		}
		repairRenames(kept)
		l.size -= len(changes) - len(kept)
		c.changes.to = c.changes.from + uint32(len(kept))
	}
}

func noteUses(uses []pathUse, changes []Change, listing int) {
	for _, change := range changes {
		use := &uses[change.Path()]
		if use.listed == listing {
			use.twice = listing
		}
		use.listed = listing
		if use.folder >= 0 {
			uses[use.folder].filled = listing
		}
	}
	for _, change := range changes {
		use := &uses[change.Path()]
		if use.filled != listing {
			use.alone++
		}
	}
}

// takeAsFolder reports whether the path's next change in the listing at hand is to a folder.
func (u *pathUse) takeAsFolder(kind Kind, listing int) bool {
	switch {
	case u.twice == listing && u.listed == listing:
		u.listed-- // The next one is the folder.
		return false
	case u.filled == listing:
		return true
	}
	return kind == Touched && !u.wasFile
}

// repairRenames turns what is left of a rename that lost one side into a deletion or an addition.
func repairRenames(changes []Change) {
	for i, change := range changes {
		switch kind := change.Kind(); {
		case kind == RenamedFrom && (i+1 == len(changes) || !changes[i+1].Kind().IsRenameTarget()):
			changes[i] = NewChange(change.Path(), Deleted)
		case kind.IsRenameTarget() && (i == 0 || changes[i-1].Kind() != RenamedFrom):
			changes[i] = NewChange(change.Path(), Added)
		}
	}
}
