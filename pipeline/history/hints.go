package history

import (
	"slices"

	"tandem/formats/gitlog"
)

// hints says what a better dump would add.
func hints(src *source, in Inputs, rules *compiledRules) []string {
	var hints []string
	// The dumps that come with their living files are those of tandem dump, which has looked.
	if src.strayRoots > 0 && in.Living == nil {
		hints = append(hints, "this history has several roots, and the dump cannot show whether one was merged in under a folder; "+
			"tandem dump finds such imports, and counts their files under that folder")
	}
	g := src.graph
	if rules.Style != Sokrates || !g.Fields.Has(gitlog.HasMerges) || len(g.Commits) == 0 {
		return hints
	}
	const remake = "for Sokrates' numbers make it with git log --name-status --parents --diff-merges=first-parent"
	hasMerges := slices.ContainsFunc(g.Commits, func(c gitlog.Commit) bool { return c.Merge })
	listsMerges := slices.ContainsFunc(g.Commits, func(c gitlog.Commit) bool { return c.Merge && !c.Empty() })
	if hasMerges && !listsMerges {
		hints = append(hints, "this dump lists no files for merges; "+remake)
	} else if !g.Fields.Has(gitlog.HasStatus | gitlog.HasParents) {
		hints = append(hints, "this dump cannot show deletions or root commits; unless it omits them, "+remake)
	}
	return hints
}
