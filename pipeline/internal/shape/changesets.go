package shape

import (
	"strings"

	"tandem/formats/gitlog"
)

// Key says which commits make one changeset.
type Key string

// The choices of [Key].
const (
	ByCommit    Key = "commit"
	ByAuthorDay Key = "author-day"
	ByTicket    Key = "ticket"
)

// of returns what gives the number of each commit's key, which it adds to the
// log's ids, or -1 for a commit that stands alone. It is nil if all do.
func (k Key) of(g *graph) func(*gitlog.Commit) int32 {
	number := func(names *gitlog.Names, key func(string) string) []int32 {
		numbers := make([]int32, names.Len())
		for i := range numbers {
			if numbers[i] = -1; names.At(int32(i)) != "" {
				numbers[i], _ = g.IDs.Add(key(names.At(int32(i))))
			}
		}
		return numbers
	}
	switch k {
	case ByAuthorDay:
		addresses := number(&g.Authors, address)
		return func(c *gitlog.Commit) int32 { return addresses[c.Author] }
	case ByTicket:
		tickets := number(&g.Tickets, func(ticket string) string { return ticket })
		return func(c *gitlog.Commit) int32 { return tickets[c.Ticket] }
	}
	return nil
}

// address returns what tells an author apart: the e-mail address, or the name if that is empty.
func address(author string) string {
	if !strings.HasSuffix(author, "<>") {
		author = author[strings.LastIndexByte(author, '<')+1:]
	}
	return strings.ToLower(strings.TrimSuffix(author, ">"))
}

// Join makes one changeset of the commits that share a key, on the day of the
// newest, and leaves out those with more than maxFiles unless that is 0.
func (h *History) Join(key Key, maxFiles int) {
	if key == ByCommit {
		return
	}
	type identity struct{ key, day int32 }
	// next chains each changeset's commits, from the one that comes first.
	latest := make(map[identity]int32, len(h.sets)/2)
	next, follows := make([]int32, len(h.sets)), make([]bool, len(h.sets))
	for i, s := range h.sets {
		if !s.joined {
			continue
		}
		id := identity{key: s.key}
		if key == ByAuthorDay {
			id.day = s.day
		}
		if before, ok := latest[id]; ok {
			next[before], follows[i] = int32(i), true
		}
		latest[id] = int32(i)
	}
	b := newBuilder(len(h.Files), len(h.sets), len(h.members))
	for i, joined := range h.sets {
		if follows[i] {
			continue
		}
		joined.commits = 0
		for at, more := int32(i), true; more; at, more = next[at], next[at] != 0 {
			s := &h.sets[at]
			joined.day, joined.commits = max(joined.day, s.day), joined.commits+s.commits
			b.add(h.files(s)...)
		}
		b.finish(joined, maxFiles, nil, &h.Counts.LeftOut.Changeset)
	}
	h.sets, h.members = b.sets, b.members
}
