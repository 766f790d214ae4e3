package shape

import (
	"context"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/work"
)

// A selector makes a changeset of each commit that counts.
type selector struct {
	*graph
	*Rules
	dated bool
	// names holds the last name of each path that the commits refer to, or -1
	// if it is not wanted.
	names   []int32
	authors []verdict
	key     func(*gitlog.Commit) int32
}

func (h *History) addCommits(ctx context.Context, budget *work.Budget, g *graph, rules *Rules, names []int32) error {
	s := &selector{g, rules, h.Dated, names, rules.judgeAuthors(&g.Authors), rules.Key.of(g)}
	parts := budget.Parts(len(g.Commits))
	builders, counts := make([]*builder, parts), make([]manifest.Counts, parts)
	sets := make([]changeset, len(g.Commits)) // Each part fills a stretch, and the gaps are closed later.
	err := budget.Split(ctx, len(g.Commits), parts, func(part, from, to int) {
		members := g.Size() / parts
		if part == 0 { // The others are appended to it.
			members = g.Size()
		}
		b := newBuilder(g.Paths.Len(), 0, members)
		b.sets = sets[from:from]
		var left manifest.LeftOut
		for i := from; i < to; i++ {
			s.add(b, &g.Commits[i], &left)
		}
		builders[part], counts[part].LeftOut = b, left
	})
	if err != nil {
		return err
	}
	h.sets, h.members, h.keys = builders[0].sets, builders[0].members, g.IDs
	for part, b := range builders {
		if h.Counts.Add(counts[part]); part > 0 {
			h.appendSets(b.sets, b.members)
		}
	}
	h.Files = make([]File, g.Paths.Len())
	for i := range h.Files {
		h.Files[i].Name = g.Paths.At(int32(i))
	}
	return nil
}

func (s *selector) add(b *builder, c *gitlog.Commit, left *manifest.LeftOut) {
	if counter := s.reasonAgainst(c, left); counter != nil {
		*counter++
		return
	}
	for _, change := range s.Changes(c) {
		kind, file := change.Kind(), s.names[change.Path()]
		if file >= 0 && kind != gitlog.RenamedFrom && (kind != gitlog.Deleted || !s.Sokrates) {
			b.add(file)
		}
	}
	set := changeset{commits: 1, key: c.ID}
	if s.dated {
		set.day = c.Day()
	}
	if s.key != nil && s.key(c) >= 0 {
		set.key, set.joined = s.key(c), true
	}
	b.finish(set, s.MaxFiles, &left.Filtered, &left.TooLarge)
}

// reasonAgainst returns the counter of the first rule that leaves c out, or nil.
func (s *selector) reasonAgainst(c *gitlog.Commit, left *manifest.LeftOut) *int {
	switch day := c.Day(); {
	case c.Grafted:
		return &left.Grafted
	case c.Empty():
		return &left.Empty
	case c.Merge && !s.withMerges:
		return &left.Merges
	case s.Sokrates && s.fields.Has(gitlog.HasParents) && c.Root():
		return &left.Roots
	case day < s.First || day > s.Last:
		return &left.Dates
	case s.authors[c.Author] == excluded:
		return &left.Authors
	case s.authors[c.Author] == isBot:
		return &left.Bots
	}
	return nil
}
