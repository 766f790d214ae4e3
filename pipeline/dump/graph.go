package dump

import (
	"encoding/binary"
	"encoding/hex"
	"iter"
	"slices"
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
	// text is where the walk printed it, if it did.
	text span
}

func (c commit) isPrinted() bool { return c.text != span{} }

func (c commit) day() string { return time.Unix(c.time, 0).UTC().Format(time.DateOnly) }

// A shortID is the first 16 digits of a commit's id.
type shortID uint64

func shorten(id string) shortID {
	var start [8]byte
	_, _ = hex.Decode(start[:], []byte(id[:min(len(id), 16)])) // Git prints only digits.
	return shortID(binary.BigEndian.Uint64(start[:]))
}

// A commitIndex lists the commits of a dump with their roots, each as two short
// ids. It is all that a refresh needs to know of them.
type commitIndex []byte

func newCommitIndex(commits []commit) commitIndex {
	index := make(commitIndex, 0, 16*len(commits))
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

// A node is a commit of a walk or a parent of one, while they are arranged.
type node struct {
	commit  *commit // It is nil unless the commit is walked and new.
	root    shortID
	parents []*node
	// children is how many of its children have yet to be placed, and late is set
	// if its turn came before that was 0.
	children int
	late     bool
}

// arrange turns the commits of a walk into those of a dump, with their roots
// set. It leaves out those that the old dump has, which git lists too where a
// clock was wrong. A wrong clock can also bring a commit before one of its
// children, and that commit is moved down to follow the last of them.
func arrange(walked []commit, old commitIndex) []commit {
	nodes := linkCommits(walked, old)
	var order []*node
	for _, n := range nodes {
		n.late = n.children > 0
		if n.late || n.commit == nil {
			continue
		}
		order = append(order, n)
		for next := len(order) - 1; next < len(order); next++ {
			for _, parent := range order[next].parents {
				parent.children--
				if parent.children == 0 && parent.late && parent.commit != nil {
					order = append(order, parent)
				}
			}
		}
	}

	commits := make([]commit, len(order))
	for i, n := range slices.Backward(order) {
		if len(n.parents) > 0 {
			n.root = n.parents[0].root
		}
		commits[i] = *n.commit
		commits[i].root = n.root
		commits[i].joinsRoots = slices.ContainsFunc(n.parents, func(parent *node) bool { return parent.root != n.root })
	}
	return commits
}

// linkCommits returns a node for each commit of a walk. An old commit has its root.
// Any other is its own for now, which is right for one at the edge of a shallow clone.
func linkCommits(walked []commit, old commitIndex) []*node {
	byID := make(map[shortID]*node, len(walked))
	nodeOf := func(id string) *node {
		short := shorten(id)
		n := byID[short]
		if n == nil {
			n = &node{root: short}
			byID[short] = n
		}
		return n
	}
	nodes := make([]*node, len(walked))
	for i := range walked {
		n := nodeOf(walked[i].id)
		n.commit = &walked[i]
		for _, id := range walked[i].parents {
			parent := nodeOf(id)
			parent.children++
			n.parents = append(n.parents, parent)
		}
		nodes[i] = n
	}
	for id, root := range old.all() {
		if n := byID[id]; n != nil {
			n.commit = nil
			n.root = root
		}
	}
	return nodes
}
