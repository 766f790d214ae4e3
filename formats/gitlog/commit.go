package gitlog

import "strings"

// A Commit is one header and its listing. A [Log] has the rest of it.
type Commit struct {
	// Time is the date that [Options.Date] chose, in Unix seconds. A date
	// without a zone is read as UTC.
	Time int64
	// ID is a number in [Log.IDs], or [NoID].
	ID int32
	// These are places in the log's arrays. The first two are 0 for none.
	details, parents uint32
	changes          extent
	// Merge is set where the header names several parents, and Grafted at the
	// marked edge of a shallow clone.
	Merge, Grafted bool
	// Head is set on a commit that is decorated with HEAD.
	Head bool
	// Matched is set if [Options.Message] matches the message.
	Matched bool
}

// Details are what most commits lack, unless [Options] asks for them.
type Details struct {
	// Author, Ticket and Subject are numbers in the log's tables, where 0 is the empty string.
	Author, Ticket, Subject int32
	// AuthorDay is the day on the author's own calendar, counted from 1970. It
	// is the committer's where the header has no other date.
	AuthorDay int32
	// Subtree numbers, in [Log.Subtrees], the folder in the git-subtree-dir
	// trailer of a merge or a root, in a dump that shows parents. A merge
	// with a folder for each parent has them all there, with NUL between them.
	Subtree int32
	// Line is where a one-line header stands in the dump, and 0 for git's own.
	Line int32
}

// An extent is the part of an array from one offset up to another.
type extent struct{ from, to uint32 }

// NoID is the [Commit.ID] in a dump without ids.
const NoID = -1

// Root reports whether the header of a commit in a [Log] names no parent.
func (c *Commit) Root() bool { return c.parents == 0 }

// Empty reports whether the commit lists no file.
func (c *Commit) Empty() bool { return c.changes.from == c.changes.to }

// Day returns the commit's UTC day, counted from 1970.
func (c *Commit) Day() int32 { return dayOf(c.Time) }

// ParentFolder returns the folder under which a merge put the files of its i-th
// parent, counted from 0, or "" if its message names none. The trailer
// "git-subtree-dir: FOLDER" speaks for all parents but the first. Where that is
// not enough, tandem dump writes "tandem-parent-dir: N FOLDER", with N from 1.
func (l *Log) ParentFolder(c *Commit, i int) string {
	subtree := l.Details(c).Subtree
	if subtree == 0 {
		return ""
	}
	folders := strings.Split(l.Subtrees.At(subtree), "\x00")
	switch {
	case len(folders) == 1 && i > 0:
		return folders[0]
	case len(folders) > 1 && i < len(folders):
		return folders[i]
	}
	return ""
}

// A Change is a path's number and what a commit did to it.
type Change uint32

// Kind is what a commit did to a path.
type Kind uint8

// A rename is two changes: RenamedFrom, and then RenamedTo or MovedTo.
const (
	Touched Kind = iota // The listing shows no status.
	Modified
	Added
	Deleted
	RenamedFrom
	RenamedTo
	MovedTo // A rename that left the content as it was: git's R100.
	Copied  // The new path of a copy. Its source is not listed.
	TypeChanged
	Edited // The listing shows no status, but that lines were removed: the path was there before.
)

// IsRenameTarget reports whether k is the second change of a rename.
func (k Kind) IsRenameTarget() bool { return k == RenamedTo || k == MovedTo }

// Letter returns git's status letter, which is R for both changes of a rename,
// or 0 for [Touched] and [Edited].
func (k Kind) Letter() byte { return "\x00MADRRRCT\x00"[k] }

const kindBits = 4

// NewChange returns a change to the path with the given number.
func NewChange(path int32, kind Kind) Change { return Change(path)<<kindBits | Change(kind) }

// Path returns the path's number in [Log.Paths].
func (c Change) Path() int32 { return int32(c >> kindBits) }

// Kind returns what was done to the path.
func (c Change) Kind() Kind { return Kind(c & (1<<kindBits - 1)) }

// Fields is a set of things that a dump may show.
type Fields uint8

// A dump has one of the first five only if every commit shows it. One commit is
// enough to show parents, statuses or renames.
const (
	HasDate Fields = 1 << iota
	HasAuthor
	HasEmail
	HasMessage
	HasMerges // Merges can be told from other commits.
	HasParents
	HasStatus
	HasRenames

	ofEveryCommit = HasDate | HasAuthor | HasEmail | HasMessage | HasMerges
)

// NoCommits is the fields of an empty dump, which lacks nothing.
const NoCommits = ofEveryCommit

// Has reports whether f holds all of want.
func (f Fields) Has(want Fields) bool { return f&want == want }

// Join returns the fields of two runs of commits together.
func (f Fields) Join(g Fields) Fields { return f&g&ofEveryCommit | (f|g)&^ofEveryCommit }
