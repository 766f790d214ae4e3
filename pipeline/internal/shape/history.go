// Package shape is the second stage: it applies the counting rules to a log.
//
// [Commits] applies the rules that belong to one repository, and gives a
// [History]. [Combine], [History.Join] and [History.Group] reshape that,
// [History.Sort] gives its files their final numbers, and [History.Periods]
// cuts it into what package pairs counts: integers only.
package shape

import (
	"tandem/formats/gitlog"
	"tandem/formats/manifest"
)

// A History is changesets of numbered files, newest first.
type History struct {
	Files   []File
	Renames []Rename
	// Dated is false if the dump has no dates, and every day is then 0.
	Dated bool
	// Head is the id of the newest commit.
	Head   string
	Counts manifest.Counts
	// Hints say what a better dump would add.
	Hints []string

	sets    []changeset
	members []int32 // The files of each changeset in turn.
	keys    gitlog.Names
}

// A File is a path or a component.
type File struct {
	Name string
	// Repo numbers the repository that holds all of it, or is [Shared].
	Repo int32
	// Place numbers the files by first appearance, once they are sorted.
	Place int32
}

// Shared is the [File.Repo] of a component that spans repositories.
const Shared = -1

// A Rename is an earlier name, and the last name that it counts under.
type Rename struct {
	Old, File string
	Day       int32
}

type changeset struct {
	start, end int32 // In History.members.
	day        int32
	commits    int32
	// key is what joins it with others, and is otherwise the commit's id.
	key    int32
	joined bool
}

func (h *History) files(s *changeset) []int32 { return h.members[s.start:s.end] }

func (h *History) appendSets(sets []changeset, members []int32) {
	shift := int32(len(h.members))
	h.members = append(h.members, members...)
	for _, s := range sets {
		s.start, s.end = s.start+shift, s.end+shift
		h.sets = append(h.sets, s)
	}
}

// A builder makes changesets in which each file comes once.
type builder struct {
	sets    []changeset
	members []int32
	seen    []int32 // For each file, the last changeset that it came in.
	serial  int32
	start   int
}

func newBuilder(files, sets, members int) *builder {
	return &builder{sets: make([]changeset, 0, sets), members: make([]int32, 0, members), seen: make([]int32, files), serial: 1}
}

func (b *builder) add(files ...int32) {
	for _, file := range files {
		if b.seen[file] != b.serial {
			b.seen[file] = b.serial
			b.members = append(b.members, file)
		}
	}
}

// finish ends a changeset. One with no files, or more than a limit that is not
// 0, is dropped and its commits are added to that counter.
func (b *builder) finish(s changeset, limit int, empty, tooLarge *int) {
	switch size := len(b.members) - b.start; {
	case size == 0:
		*empty += int(s.commits)
	case limit > 0 && size > limit:
		*tooLarge += int(s.commits)
		b.members = b.members[:b.start]
	default:
		s.start, s.end = int32(b.start), int32(len(b.members))
		b.sets = append(b.sets, s)
	}
	b.start = len(b.members)
	b.serial++
}
