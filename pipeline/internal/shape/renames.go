package shape

import (
	"context"
	"io"
	"slices"
	"sync"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/work"
)

type rename struct{ old, file, day int32 }

// A visit is a step of the walk that changes a path which some rename involves.
type visit struct {
	leg       *leg
	changes   []gitlog.Change
	step, day int32
	isRoot    bool
}

type tour struct {
	stretch
	visits []visit
}

var tours = sync.Pool{New: func() any { return new(tour) }}

// follow finds the file behind each change to a path that a rename involves,
// and puts its number, which comes after those of the paths, in place of the
// path's. It follows the renames up to the day until.
func follow(ctx context.Context, budget *work.Budget, g *graph, until int32, counts *manifest.Renames) (*tracker, error) {
	paths, byOrder := g.Paths.Len(), !g.showsAncestry()
	t := &tracker{tenures: make([][]tenure, paths), names: sameNames(paths)}
	var w *walk
	err := budget.Do(ctx,
		func() error { w = g.walk(byOrder); return nil },
		func() error { t.involved = chooseRenames(g, paths, until, byOrder, counts); return nil })
	if err != nil {
		return nil, err
	}
	involved := t.involved // The replay keeps writing to the cache line of t.
	// The walk and the replay must each go in order. What lies between, fetching
	// commits from all over the log and dropping most, need not.
	return t, work.Stream[*tour]{
		Next: func() (*tour, error) {
			if w.left == 0 {
				return nil, io.EOF
			}
			next := tours.Get().(*tour)
			w.take(&next.stretch)
			return next, nil
		},
		Work: func(next *tour) error {
			next.visits = g.appendVisits(next.visits[:0], &next.stretch, involved, byOrder)
			return nil
		},
		Emit: func(next *tour) error {
			for i := range next.visits {
				t.replay(&next.visits[i])
			}
			clear(next.visits)
			tours.Put(next)
			return nil
		},
		Ahead:   4,
		Backlog: 16,
	}.Run(ctx, budget)
}

func (g *graph) appendVisits(visits []visit, s *stretch, involved []bool, byOrder bool) []visit {
	commits := s.commits
	for k := range s.legs {
		leg := &s.legs[k]
		for i, commit := range commits[:leg.steps] {
			c := &g.Commits[commit]
			if g.replays(c) && slices.ContainsFunc(g.Changes(c), func(change gitlog.Change) bool { return involved[change.Path()] }) {
				visits = append(visits, visit{leg, g.Changes(c), leg.last + int32(i), c.Day(), !byOrder && c.Root()})
			}
		}
		commits = commits[leg.steps:]
	}
	return visits
}

// replays reports whether a commit's listing says what happened to its files.
// A merge that does not count only repeats what its branch did.
func (g *graph) replays(c *gitlog.Commit) bool { return !c.Grafted && (!c.Merge || g.withMerges) }

// chooseRenames marks the paths of the renames to follow, and turns every other
// rename into the addition of its new name. Where only the dump's order is
// known, an old name that changes later may be another branch's file, or may
// mean that the rename was on a branch that lost.
func chooseRenames(g *graph, paths int, until int32, byOrder bool, counts *manifest.Renames) (involved []bool) {
	involved = make([]bool, paths)
	changesNext := make([]bool, paths)
	for k := range g.Commits {
		c := &g.Commits[k]
		if !g.replays(c) {
			continue
		}
		changes := g.Changes(c)
		if byOrder {
			for _, change := range changes {
				if isBirth(change.Kind()) {
					changesNext[change.Path()] = false
				}
			}
		}
		for i, change := range changes {
			switch {
			case change.Kind() != gitlog.RenamedFrom:
				continue
			case c.Day() > until:
			case changesNext[change.Path()]:
				counts.Unsure++
			default:
				counts.Followed++
				involved[change.Path()], involved[changes[i+1].Path()] = true, true
				continue
			}
			changes[i+1] = gitlog.NewChange(changes[i+1].Path(), gitlog.Added)
		}
		if byOrder {
			for _, change := range changes {
				if !isBirth(change.Kind()) {
					changesNext[change.Path()] = true
				}
			}
		}
	}
	return involved
}

func isBirth(kind gitlog.Kind) bool {
	return kind == gitlog.Added || kind == gitlog.Copied || kind.IsRenameTarget()
}
