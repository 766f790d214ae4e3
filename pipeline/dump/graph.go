package dump

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A commit is a node of a clone's graph.
type commit struct {
	id      string
	parents []string
	// time is the committer's date, in seconds since 1970.
	time int64
	// root stands for the commit that is reached by following first parents to their end.
	root shortID
	// joinsRoots is set for a merge of parents that have different roots.
	joinsRoots bool
}

func (c commit) day() string { return time.Unix(c.time, 0).UTC().Format(time.DateOnly) }

// A shortID is the first 16 digits of a commit's id.
type shortID uint64

func shorten(id string) shortID {
	n, _ := strconv.ParseUint(id[:min(len(id), 16)], 16, 64)
	return shortID(n)
}

// A commitIndex lists the commits of a dump with their roots, each as two short
// ids. It is all that a refresh needs to know of them.
type commitIndex []byte

func newCommitIndex(commits []commit) commitIndex {
	var index commitIndex
	for _, c := range commits {
		index = binary.BigEndian.AppendUint64(index, uint64(shorten(c.id)))
		index = binary.BigEndian.AppendUint64(index, uint64(c.root))
	}
	return index
}

// all yields each commit and its root.
func (index commitIndex) all() iter.Seq2[shortID, shortID] {
	return func(yield func(id, root shortID) bool) {
		for rest := index; len(rest) >= 16; rest = rest[16:] {
			if !yield(shortID(binary.BigEndian.Uint64(rest)), shortID(binary.BigEndian.Uint64(rest[8:]))) {
				return
			}
		}
	}
}

var errRewritten = errors.New("history was rewritten")

// allCommits returns the head and its ancestors, children before their parents.
func (s *snapshot) allCommits(ctx context.Context) ([]commit, error) {
	commits, err := s.revList(ctx, s.edge)
	if err != nil {
		return nil, err
	}
	if len(commits) == 0 && slices.Contains(s.edge, s.source.Head) {
		return nil, errors.New("the clone is shallow and holds no history to count: git fetch --unshallow gets it")
	}
	setRoots(commits, map[shortID]shortID{})
	return commits, nil
}

// commitsSince returns the commits that an old dump lacks, in the same order. It
// fails with [errRewritten] if the dump has any that the head no longer leads to.
func (s *snapshot) commitsSince(ctx context.Context, old *storedDump) ([]commit, error) {
	oldHead := old.header.Source.Head
	if oldHead == s.source.Head {
		return nil, nil
	}
	commits, err := s.revList(ctx, append([]string{oldHead}, s.edge...))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(commits, func(c commit) bool { return slices.Contains(c.parents, oldHead) }) {
		return nil, errRewritten
	}

	// Every commit but the head is some listed commit's parent.
	parents := map[shortID]bool{}
	for _, c := range commits {
		for _, parent := range c.parents {
			parents[shorten(parent)] = true
		}
	}
	oldRoots := map[shortID]shortID{}
	for id, root := range old.index.all() {
		if parents[id] {
			oldRoots[id] = root
		}
	}
	// Git ends its walk by the dates, so where a clock was wrong it lists old commits too.
	commits = slices.DeleteFunc(commits, func(c commit) bool {
		_, isOld := oldRoots[shorten(c.id)]
		return isOld
	})
	setRoots(commits, oldRoots)
	return commits, nil
}

// revList lists the head's ancestors that are no ancestors of the excluded
// commits. Those can be too many for a command line, and some may be lost.
func (s *snapshot) revList(ctx context.Context, excluded []string) ([]commit, error) {
	if s.source.Head == "" {
		return nil, nil
	}
	var input strings.Builder
	for _, id := range excluded {
		input.WriteString("^" + id + "\n")
	}
	cmd := s.repo.git(ctx, "rev-list", "--date-order", "--timestamp", "--parents", s.source.Head, "--ignore-missing", "--stdin", "--")
	cmd.Stdin = strings.NewReader(input.String())
	lines, err := outputText(cmd)
	if err != nil {
		return nil, err
	}
	commits := make([]commit, 0, strings.Count(lines, "\n")+1)
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line)
		seconds, _ := strconv.ParseInt(fields[0], 10, 64) // A broken date is of no consequence.
		commits = append(commits, commit{id: fields[1], parents: fields[2:], time: seconds})
	}
	return commits, nil
}

// setRoots gives each commit its root, and adds it to roots, which must hold
// those of the older commits that are their parents.
func setRoots(commits []commit, roots map[shortID]shortID) {
	rootOf := func(id string) shortID {
		if root, ok := roots[shorten(id)]; ok {
			return root
		}
		return shorten(id) // It has no parents, or is at the edge of a shallow clone.
	}
	for i := range slices.Backward(commits) {
		c := &commits[i]
		c.root = shorten(c.id)
		if len(c.parents) > 0 {
			c.root = rootOf(c.parents[0])
		}
		c.joinsRoots = slices.ContainsFunc(c.parents, func(parent string) bool { return rootOf(parent) != c.root })
		roots[shorten(c.id)] = c.root
	}
}
