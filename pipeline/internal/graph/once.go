package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/read"
)

// addOnce fills the graph with the dumps' commits, newest first and each once.
func (g *Graph) addOnce(dumps []read.Dump) error {
	all := g.Log.Commits
	dumps = slices.DeleteFunc(slices.Clone(dumps), func(d read.Dump) bool { return d.From == d.To })
	var parts []read.Dump
	for _, dump := range dumps {
		if g.oldestFirst(all[dump.From:dump.To]) {
			slices.Reverse(all[dump.From:dump.To])
		}
		parts = append(parts, splitAppended(dump, all)...)
	}
	g.Commits = all[:0]
	if len(parts) > 1 {
		slices.SortStableFunc(parts, func(a, b read.Dump) int { return cmp.Compare(all[b.From].Time, all[a.From].Time) })
		g.Commits = make([]gitlog.Commit, 0, len(all))
	}
	g.byID = slices.Repeat([]int32{None}, g.Log.IDs.Len())
	for _, part := range parts {
		if all[part.From].ID == gitlog.NoID && len(dumps) > 1 {
			return fmt.Errorf("%s: it has no commit ids, so what it shares with the other dumps would count twice; %s", part.Name, gitlog.Remake)
		}
		if err := g.add(all[part.From:part.To]); err != nil {
			return fmt.Errorf("%s: %w", part.Name, err)
		}
	}
	return nil
}

// add appends those of one dump's commits that are new. Of two copies of a
// commit, the one that shows more stays.
func (g *Graph) add(commits []gitlog.Commit) error {
	first := int32(len(g.Commits))
	for i := range commits {
		c := &commits[i]
		if c.ID == gitlog.NoID {
			g.Commits = append(g.Commits, *c)
			continue
		}
		number := g.Find(c.ID)
		if number == None {
			g.byID[c.ID] = int32(len(g.Commits))
			g.Commits = append(g.Commits, *c)
			continue
		}
		g.Repeated++
		kept := &g.Commits[number]
		if number >= first && g.contradicts(kept, c) {
			return &gitlog.Error{
				Line: int(max(g.Log.Details(kept).Line, g.Log.Details(c).Line)), Text: g.Log.IDs.At(c.ID), Fix: gitlog.Remake,
				Cause: "this commit comes twice with different files, as from -m or from stray text",
			}
		}
		if g.showsMore(c, kept) {
			c.Head = kept.Head
			*kept = *c
		}
	}
	return nil
}

// contradicts reports whether two one-line headers have one id and different
// lists. Nothing then says which of them is the commit's own.
func (g *Graph) contradicts(a, b *gitlog.Commit) bool {
	oneLine := g.Log.Details(b).Line > 0
	return oneLine && !a.Grafted && !b.Grafted && !slices.Equal(g.Log.Changes(a), g.Log.Changes(b))
}

func (g *Graph) showsMore(c, than *gitlog.Commit) bool {
	if c.Grafted {
		return false
	}
	addsParents := than.Root() && !c.Root() && len(g.Log.Changes(c)) >= len(g.Log.Changes(than))
	return than.Grafted || than.Empty() || addsParents
}

// oldestFirst reports whether a dump was made with --reverse. Neighbouring
// commits from all over it vote, by their parents or else by their dates.
func (g *Graph) oldestFirst(commits []gitlog.Commit) bool {
	const voters = 10_000
	var byParents, byDates int
	for i := 1; i < len(commits); i += 1 + len(commits)/voters {
		before := &commits[i-1]
		after := &commits[i]
		byDates += cmp.Compare(after.Time, before.Time)
		if slices.Contains(g.Log.Parents(before), after.ID) {
			byParents--
		} else if slices.Contains(g.Log.Parents(after), before.ID) {
			byParents++
		}
	}
	return cmp.Or(byParents, byDates) > 0
}

// splitAppended cuts a dump where a later one was appended to it. There the
// dates jump from the oldest so far to the newest so far, and the dump's last
// commit is no older than those before the jump.
func splitAppended(dump read.Dump, all []gitlog.Commit) []read.Dump {
	var parts []read.Dump
	part := dump
	newest := all[dump.From].Time
	oldest := newest
	for i := dump.From + 1; i < dump.To; i++ {
		time := all[i].Time
		before := all[i-1].Time
		if time > newest && before == oldest && before <= all[dump.To-1].Time {
			part.To = i
			parts = append(parts, part)
			part.From = i
			part.To = dump.To
			oldest = time
		}
		newest = max(newest, time)
		oldest = min(oldest, time)
	}
	return append(parts, part)
}

// unabbreviate gives every id its longest spelling in the log.
func unabbreviate(log *gitlog.Log) {
	longest := make([]int32, log.IDs.Len())
	for id := range longest {
		longest[id] = int32(id)
	}
	sorted := slices.Clone(longest)
	slices.SortFunc(sorted, func(a, b int32) int { return strings.Compare(log.IDs.At(a), log.IDs.At(b)) })
	for i := len(sorted) - 2; i >= 0; i-- {
		id := sorted[i]
		next := sorted[i+1]
		if strings.HasPrefix(log.IDs.At(next), log.IDs.At(id)) {
			longest[id] = longest[next]
		}
	}
	for i := range log.Commits {
		c := &log.Commits[i]
		if c.ID != gitlog.NoID {
			c.ID = longest[c.ID]
		}
		parents := log.Parents(c)
		for k, parent := range parents {
			parents[k] = longest[parent]
		}
	}
}
