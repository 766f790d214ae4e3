package shape

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/read"
	"tandem/pipeline/internal/work"
)

// A graph is a log with each commit once, newest first.
type graph struct {
	*read.Log
	fields     gitlog.Fields
	withMerges bool
	places     []int32 // For each id, its commit's place plus one, or 0.
}

// once puts a log's commits in order, and drops those that come again.
func once(log *read.Log, fields gitlog.Fields, counts *manifest.Counts) (*graph, error) {
	g := &graph{Log: log, fields: fields, places: make([]int32, log.IDs.Len())}
	counts.Commits = len(log.Commits)
	dumps := slices.DeleteFunc(log.Dumps, func(d read.Dump) bool { return d.From == d.To })
	for _, d := range dumps {
		if g.oldestFirst(d) {
			slices.Reverse(g.Commits[d.From:d.To])
		}
	}
	all, kept := g.Commits, g.Commits[:0]
	if len(dumps) > 1 {
		slices.SortStableFunc(dumps, func(a, b read.Dump) int { return cmp.Compare(all[b.From].Time, all[a.From].Time) })
		kept = make([]gitlog.Commit, 0, len(all))
	}
	for _, d := range dumps {
		first := len(kept)
		for _, c := range all[d.From:d.To] {
			switch {
			case c.ID == gitlog.NoID && len(dumps) > 1:
				return nil, fmt.Errorf("%s: it has no commit ids, so what it shares with the other dumps would count twice; %s", d.Name, gitlog.Remake)
			case c.ID == gitlog.NoID:
				kept = append(kept, c)
			case g.places[c.ID] == 0:
				kept = append(kept, c)
				g.places[c.ID] = int32(len(kept))
			default:
				counts.LeftOut.Repeated++
				place := int(g.find(c.ID))
				if err := g.repeat(&kept[place], &c, place >= first); err != nil {
					return nil, fmt.Errorf("%s: %w", d.Name, err)
				}
			}
		}
	}
	g.Commits = kept
	return g, nil
}

// repeat keeps whichever of a commit's two copies shows more of it.
func (g *graph) repeat(kept, again *gitlog.Commit, sameDump bool) error {
	if oneLine := again.Line > 0; oneLine && sameDump && !again.Grafted && !kept.Grafted && !slices.Equal(g.Changes(kept), g.Changes(again)) {
		return &gitlog.Error{
			Line: int(max(kept.Line, again.Line)), Text: g.IDs.At(kept.ID), Fix: gitlog.Remake,
			Cause: "this commit comes twice with different files, as from -m or from stray text",
		}
	}
	if !again.Grafted && (kept.Grafted || kept.Empty()) {
		*kept = *again
	}
	return nil
}

// find returns the place of the commit with an id, or -1.
func (g *graph) find(id int32) int32 { return g.places[id] - 1 }

// unabbreviate gives every id its longest spelling in the log.
func unabbreviate(ctx context.Context, budget *work.Budget, g *read.Log) error {
	keys, longest := make([]sortKey, g.IDs.Len()), sameNames(g.IDs.Len())
	for i := range keys {
		keys[i].number = int32(i)
	}
	if err := sortByName(ctx, budget, keys, g.IDs.At); err != nil {
		return err
	}
	for i := len(keys) - 2; i >= 0; i-- {
		if id, next := keys[i].number, keys[i+1].number; strings.HasPrefix(g.IDs.At(next), g.IDs.At(id)) {
			longest[id] = longest[next]
		}
	}
	for i := range g.Commits {
		c := &g.Commits[i]
		if c.ID != gitlog.NoID {
			c.ID = longest[c.ID]
		}
		for k, parent := range g.Parents(c) {
			g.Parents(c)[k] = longest[parent]
		}
	}
	return nil
}

// oldestFirst lets neighbouring commits from all over a dump vote:
// by their parents, or else their dates.
func (g *graph) oldestFirst(d read.Dump) bool {
	byParents, byDates := 0, 0
	const voters = 10_000
	for i := d.From + 1; i < d.To; i += 1 + (d.To-d.From)/voters {
		a, b := &g.Commits[i-1], &g.Commits[i]
		byDates += cmp.Compare(b.Time, a.Time)
		if slices.Contains(g.Parents(a), b.ID) {
			byParents--
		} else if slices.Contains(g.Parents(b), a.ID) {
			byParents++
		}
	}
	return cmp.Or(byParents, byDates) > 0
}

// head returns the id of the newest commit. That is the first, unless later
// commits were appended to the dump.
func (g *graph) head() string {
	if len(g.Commits) == 0 || g.Commits[0].ID == gitlog.NoID {
		return ""
	}
	head := g.Commits[0].ID
	for i := range slices.Backward(g.Commits) {
		if c := &g.Commits[i]; slices.Contains(g.Parents(c), head) {
			head = c.ID
		}
	}
	return strings.Clone(g.IDs.At(head))
}
