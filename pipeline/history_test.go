package pipeline_test

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"
)

// A commit is one node of a test's history, with the content of every file.
type commit struct {
	id        string
	parents   []*commit
	authored  time.Time
	committed time.Time
	author    string
	message   string
	tree      map[string]string
}

type change struct {
	status    byte
	old, path string
}

// changes compares the commit with its first parent. Content that moves is a rename.
func (c *commit) changes() []change {
	var before map[string]string
	if len(c.parents) > 0 {
		before = c.parents[0].tree
	}
	gone := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if c.tree[path] == "" {
			gone[before[path]] = path
		}
	}
	var changes []change
	for _, path := range slices.Sorted(maps.Keys(c.tree)) {
		switch content := c.tree[path]; {
		case before[path] == content:
		case before[path] != "":
			changes = append(changes, change{status: 'M', path: path})
		case gone[content] != "":
			changes = append(changes, change{status: 'R', old: gone[content], path: path})
			delete(gone, content)
		default:
			changes = append(changes, change{status: 'A', path: path})
		}
	}
	for _, path := range gone {
		changes = append(changes, change{status: 'D', path: path})
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	return changes
}

// ancestry returns a commit's ancestors and then itself, each after its own.
func ancestry(head *commit) (order []*commit) {
	var visit func(*commit)
	visit = func(c *commit) {
		if !slices.Contains(order, c) {
			for _, parent := range c.parents {
				visit(parent)
			}
			order = append(order, c)
		}
	}
	visit(head)
	return order
}

var (
	oddPaths = []string{
		"a.go", "A.go", "b.go", "src/a.go", "src/b.go", "src/deep/c.go", "src/deep/d.md", "docs/e.md", "commit 1234abcd", "Notes:",
		"=sum.csv", " space", "docs/tab\there", "docs/new\nline", `say "hi"`, "café.md", "bad\xff", "bad\xfe", "src/bad\xff", "{x}/y",
	}
	authors  = []string{"Ann <ann@example.com>", "Ann Again <ANN@example.com>", "Bo <bo@example.com>", "tidy[bot] <1@example.com>"}
	messages = []string{"Work", "T-1 Start\n\nThen T-2", "Finish T-2", "Fix\n\ncommit 1234abcd\nT-3", "T-1"}
	lastDay  = time.Date(2024, 4, 10, 0, 0, 0, 0, time.UTC)
)

// drawHistory returns the head of a history with branches, merges, renames and perhaps several roots.
func drawHistory(t *rapid.T) *commit {
	var tips []*commit
	serial := 0
	next := func(parents ...*commit) *commit {
		serial++
		when := func() time.Time {
			days := rapid.OneOf(rapid.IntRange(0, 2), rapid.IntRange(0, 140)).Draw(t, "age")
			zone := time.FixedZone("", rapid.SampledFrom([]int{0, -8 * 3600, 19800}).Draw(t, "zone"))
			return lastDay.Add(time.Duration(rapid.IntRange(0, 23).Draw(t, "hour")-24*days) * time.Hour).In(zone)
		}
		c := &commit{
			id: fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, serial))), parents: parents, authored: when(), committed: when(),
			author: rapid.SampledFrom(authors).Draw(t, "author"), message: rapid.SampledFrom(messages).Draw(t, "message"),
			tree: map[string]string{},
		}
		for _, parent := range parents {
			for path, content := range parent.tree {
				if c.tree[path] == "" && !slices.Contains(slices.Collect(maps.Values(c.tree)), content) {
					c.tree[path] = content
				}
			}
		}
		return c
	}
	edit := func(c *commit) *commit {
		for i, path := range rapid.SliceOfN(rapid.SampledFrom(oddPaths), 1, 7).Draw(t, "paths") {
			to := rapid.SampledFrom(oddPaths).Draw(t, "to")
			switch action := rapid.IntRange(0, 5).Draw(t, "action"); {
			case c.tree[path] != "" && action == 5 && len(c.tree) > 1:
				delete(c.tree, path)
			case c.tree[path] != "" && action >= 2 && c.tree[to] == "":
				c.tree[to] = c.tree[path]
				delete(c.tree, path)
			default:
				c.tree[path] = fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, serial, i)))
			}
		}
		return c
	}
	tips = append(tips, edit(next()))
	for _, action := range rapid.SliceOfN(rapid.IntRange(0, 11), 3, 30).Draw(t, "actions") {
		a := rapid.IntRange(0, len(tips)-1).Draw(t, "tip")
		b := rapid.IntRange(0, len(tips)-1).Draw(t, "other")
		switch {
		case action == 11:
			tips = append(tips, edit(next()))
		case action%4 == 1:
			tips = append(tips, edit(next(tips[a])))
		case action%4 == 2 && a != b:
			tips[a] = next(tips[a], tips[b])
		default:
			tips[a] = edit(next(tips[a]))
		}
	}
	for _, tip := range tips[1:] {
		if !slices.Contains(ancestry(tips[0]), tip) {
			tips[0] = next(tips[0], tip)
		}
	}
	return tips[0]
}

// quote spells a path as git does.
func quote(path string) string {
	var b strings.Builder
	for _, c := range []byte(path) {
		switch i := strings.IndexByte("\t\n\"\\", c); {
		case i >= 0:
			b.WriteString(`\` + `tn"\`[i:i+1])
		case c > '~':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if b.String() == path {
		return path
	}
	return `"` + b.String() + `"`
}

// dumpOf prints a history as git log --pretty=fuller --parents --name-status --diff-merges=first-parent does.
func dumpOf(head *commit) string {
	const date = "Mon Jan 2 15:04:05 2006 -0700"
	var b strings.Builder
	for _, c := range slices.Backward(ancestry(head)) {
		fmt.Fprint(&b, "commit ", c.id)
		for _, parent := range c.parents {
			fmt.Fprint(&b, " ", parent.id)
		}
		fmt.Fprintf(&b, "\nAuthor:     %s\nAuthorDate: %s\nCommit:     C <c>\nCommitDate: %s\n\n    %s\n\n",
			c.author, c.authored.Format(date), c.committed.Format(date), strings.ReplaceAll(c.message, "\n", "\n    "))
		for _, change := range c.changes() {
			if change.status == 'R' {
				fmt.Fprintf(&b, "R100\t%s\t%s\n", quote(change.old), quote(change.path))
			} else {
				fmt.Fprintf(&b, "%c\t%s\n", change.status, quote(change.path))
			}
		}
		b.WriteString("\n")
	}
	return b.String()
}
