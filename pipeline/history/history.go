// Package history is the centre of Tandem: what a repository's commits changed,
// once the counting rules have been applied. Pairs, explanations, predictions
// and reports are all functions of a [History].
//
// [Load] makes one from dumps of git log, in these steps:
//
//	read     parses the dumps in parallel into numbers
//	graph    keeps each commit once, finds the head, and orders parents first
//	follow   decides which file is which, across renames and imports
//	select   leaves out the commits and files that the [Rules] exclude
//	join     makes one changeset of the commits that count as one
//	group    replaces files by their components
//
// [Combine] does so for several repositories as one. A History can be stored as
// tables, and [FromTables] makes it again. It never changes, so any number of
// goroutines may use it.
package history

import (
	"iter"
	"slices"
	"time"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/formats/table"
)

// A History is the counted commits of a repository, and the files that each changed.
type History struct {
	// commits is newest first, with the commits of a changeset together.
	commits []commit
	changes []change
	details []details
	files   []file
	// paths starts with the files' own names, in their order. In a finished
	// history, the other names that they had at the time follow.
	paths []string
	// owners has those of each file that has any.
	owners map[int32][]string
	// texts has the ids, tickets, authors and subjects.
	texts   textTable
	renames []Rename

	spans []Span
	asOf  Day

	facts Facts
	// groups is set only in a draft whose files are yet to be grouped.
	groups pathGroups
}

type commit struct {
	from, to  int32 // In History.changes.
	day       Day
	changeset int32
	id, merge int32 // In History.texts, or none.
	details   int32 // In History.details, or none.
}

// details are what a commit has only under some rules.
type details struct {
	// These are in History.texts, or none.
	ticket, author, subject int32
	// The author's address and own day join commits, and are never shown.
	address   int32
	authorDay Day
}

var noDetails = details{ticket: none, author: none, subject: none, address: none}

const none = -1

// A change is a file, with the number of its path at the time and its status.
// A finished history has each commit's in the order of their files.
type change struct {
	file int32
	path gitlog.Change
}

type file struct {
	repo    int32 // The member of a combined history that holds all of it, or none.
	deleted bool
}

// Facts is what a history knows of its making.
type Facts struct {
	// Head is the id of the commit whose paths name the files.
	Head string
	// HeadDay is that commit's day, or the latest of a combined history's. It is 0 if unknown, as after [FromTables].
	HeadDay Day
	// Dated is false if the dumps have no dates. Every day is then 0.
	Dated bool
	// Combined says that there are several repositories, and Components that the
	// files are components.
	Combined, Components bool
	// Counts says how many commits were counted, and why the others were not.
	Counts manifest.Counts
	// DumpCommits has how many commits each dump lists.
	DumpCommits []int
	// Hints say what a better dump would add.
	Hints []string
	// Patterns says which of the rules' patterns, and which groups, matched anything.
	Patterns []manifest.Pattern
}

// A Day counts from the first of January 1970.
type Day int32

// Time returns the start of the day in UTC.
func (d Day) Time() time.Time { return table.Midnight(int32(d)) }

// String returns the day as in 2024-01-31.
func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// A Commit is one counted commit. A text that the dump does not show is empty.
type Commit struct {
	ID  string
	Day Day
	// Changeset is equal for the commits that count as one. The numbers rise from
	// the oldest, and have gaps, so that they stay as they are when the history grows.
	Changeset int32
	// Merge is the commit on the head's first-parent line that brought this one
	// in, which may be itself.
	Merge  string
	Ticket string
	// Author and Subject are empty unless [Rules.Details].
	Author, Subject string
}

// A Change is what a commit did to a file.
type Change struct {
	// File is an index into [History.Files].
	File int32
	// Path is the file's name at the time.
	Path string
	// Status is git's letter, such as 'M', or 0 if the dump shows none.
	Status byte
}

// A Rename is an earlier name, the file that it counts under, and the day on
// which the file last left it.
type Rename struct {
	Old, File string
	Day       Day
}

// Facts returns what the history knows of its making.
func (h *History) Facts() Facts {
	facts := h.facts
	facts.DumpCommits = slices.Clone(facts.DumpCommits)
	facts.Hints = slices.Clone(facts.Hints)
	return facts
}

// Files returns a new list of the files that the commits changed, under their
// last names, in bytewise order. A name that is not UTF-8 is quoted as git does.
func (h *History) Files() []string { return slices.Clone(h.paths[:len(h.files)]) }

// File returns the name of one of the files.
func (h *History) File(file int32) string { return h.paths[:len(h.files)][file] }

// Find returns the index of the file with a name.
func (h *History) Find(name string) (file int32, found bool) {
	index, found := slices.BinarySearch(h.paths[:len(h.files)], name)
	return int32(index), found
}

// Deleted reports whether a file is known not to exist at the head, even if the
// commit that deleted it was not counted.
func (h *History) Deleted(file int32) bool { return h.files[file].deleted }

// Owners returns the owners of a file, or of all the files in a component, in order.
func (h *History) Owners(file int32) []string { return slices.Clone(h.owners[file]) }

// addOwners gives a file some owners, of which it keeps each once, in order.
func (h *History) addOwners(file int32, owners ...string) {
	if h.owners == nil {
		h.owners = map[int32][]string{}
	}
	for _, owner := range owners {
		if at, known := slices.BinarySearch(h.owners[file], owner); !known {
			h.owners[file] = slices.Insert(h.owners[file], at, owner)
		}
	}
}

// SameRepository reports whether one repository holds all of two files.
func (h *History) SameRepository(a, b int32) bool {
	return h.files[a].repo == h.files[b].repo && h.files[a].repo != none
}

// Renames returns the files' earlier names, in order.
func (h *History) Renames() []Rename { return slices.Clone(h.renames) }

// Len returns the number of commits.
func (h *History) Len() int { return len(h.commits) }

// Commit returns the i-th commit, counted from the newest. Where the dump shows
// parents, changesets go by ancestry and not by date: a merged branch stands
// where it was merged.
func (h *History) Commit(i int) Commit {
	c := &h.commits[i]
	d := h.detailsOf(c)
	return Commit{
		ID: h.text(c.id), Day: c.day, Changeset: c.changeset, Merge: h.text(c.merge),
		Ticket: h.text(d.ticket), Author: h.text(d.author), Subject: h.text(d.subject),
	}
}

// Changes yields the changes of the i-th commit, one for each file, in their order.
func (h *History) Changes(i int) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for _, c := range h.changesOf(&h.commits[i]) {
			if !yield(Change{File: c.file, Path: h.paths[c.path.Path()], Status: c.path.Kind().Letter()}) {
				return
			}
		}
	}
}

func (h *History) changesOf(c *commit) []change { return h.changes[c.from:c.to] }

func (h *History) detailsOf(c *commit) *details {
	if c.details == none {
		return &noDetails
	}
	return &h.details[c.details]
}

// addDetails returns the number by which a commit refers to its details.
func (h *History) addDetails(d details) int32 {
	if d == noDetails {
		return none
	}
	h.details = append(h.details, d)
	return int32(len(h.details) - 1)
}

func (h *History) text(number int32) string {
	if number == none {
		return ""
	}
	return h.texts.At(number)
}

// A textTable gives the text with a number.
type textTable interface{ At(number int32) string }

// intern returns the number of a text in a table, to which it adds a new one, or none if it is empty.
func intern(texts *gitlog.Names, text string) int32 {
	if text == "" {
		return none
	}
	number, _ := texts.Add(text)
	return number
}
