package explore

import (
	"cmp"
	"context"
	"slices"

	"tandem/pipeline/history"
)

// Evidence is what [Why] found.
type Evidence struct {
	Scope
	// Changesets is the newest of the Total that hold all of the files, newest first.
	Changesets []Changeset
	Total      int
}

// A Changeset is those commits of one that changed any of a query's files, newest first.
type Changeset []Commit

// A Commit is a change to some of a query's files. A text that the run did not keep is empty.
type Commit struct {
	ID        string `json:"commit"`
	Day       string `json:"day"`
	Changeset int32  `json:"changeset"`
	Merge     string `json:"merge,omitempty"`
	Ticket    string `json:"ticket,omitempty"`
	Author    string `json:"author,omitempty"`
	Subject   string `json:"subject,omitempty"`
	// Changes are in the order of the query.
	Changes []FileChange `json:"changes"`
}

// A FileChange is what a commit did to a file, which then had the name Path.
type FileChange struct {
	File   string `json:"file"`
	Path   string `json:"path"`
	Status string `json:"status,omitempty"`
}

// Why lists the commits that changed all of a query's files, from the output
// folder out. There are none if any file is unknown: see [File].
func Why(ctx context.Context, out string, q Query) (*Evidence, error) {
	f, scope, err := q.open(ctx, out)
	if err != nil {
		return nil, err
	}
	h, err := f.history(ctx, scope.Manifest)
	if err != nil {
		return nil, err
	}
	sets := changesetsOf(h, scope.Period)
	scope.Files = resolveInHistory(h, sets, q.Files)
	e := &Evidence{Scope: scope}
	var files []int32
	for _, file := range scope.Files {
		number, found := h.Find(file.Name)
		if !found {
			return e, nil
		}
		if !slices.Contains(files, number) {
			files = append(files, number)
		}
	}

	shared := holdingAll(sets, files)
	slices.SortStableFunc(shared, func(a, b int) int { return cmp.Compare(sets.Days[b], sets.Days[a]) })
	e.Total = len(shared)
	for _, set := range top(shared, q.Top) {
		e.Changesets = append(e.Changesets, describeChangeset(h, int(sets.Commits[set]), files))
	}
	return e, nil
}

func changesetsOf(h *history.History, period string) *history.Changesets {
	for _, p := range h.Periods() {
		if p.Name == period {
			return p.Changesets
		}
	}
	return new(history.Changesets)
}

// holdingAll returns the indexes of the changesets that hold every one of some files.
func holdingAll(sets *history.Changesets, files []int32) []int {
	var found []int
	for i := range sets.Len() {
		lacks := func(file int32) bool { return !slices.Contains(sets.Files(i), file) }
		if !slices.ContainsFunc(files, lacks) {
			found = append(found, i)
		}
	}
	return found
}

// describeChangeset starts at the first commit of a changeset.
func describeChangeset(h *history.History, first int, files []int32) Changeset {
	var commits Changeset
	number := h.Commit(first).Changeset
	for i := first; i < h.Len() && h.Commit(i).Changeset == number; i++ {
		if commit := describeCommit(h, i, files); len(commit.Changes) > 0 {
			commits = append(commits, commit)
		}
	}
	slices.SortStableFunc(commits, func(a, b Commit) int { return cmp.Compare(b.Day, a.Day) })
	return commits
}

func describeCommit(h *history.History, i int, files []int32) Commit {
	c := h.Commit(i)
	commit := Commit{ID: c.ID, Changeset: c.Changeset, Merge: c.Merge, Ticket: c.Ticket, Author: c.Author, Subject: c.Subject}
	if h.Facts().Dated {
		commit.Day = c.Day.String()
	}
	for _, file := range files {
		for change := range h.Changes(i) {
			if change.File != file {
				continue
			}
			described := FileChange{File: h.File(file), Path: change.Path}
			if change.Status != 0 {
				described.Status = string(change.Status)
			}
			commit.Changes = append(commit.Changes, described)
		}
	}
	return commit
}
