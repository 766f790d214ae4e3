package history

import (
	"fmt"
	"slices"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/read"
)

// checkNeeds refuses a dump that lacks a field on which a rule depends.
func checkNeeds(log *read.Log, in Inputs, rules *compiledRules) error {
	date := "date"
	if rules.Date != "auto" {
		date = rules.Date + " date"
	}
	period := All
	if i := slices.IndexFunc(rules.spans, func(span Span) bool { return span != All }); i >= 0 {
		period = rules.spans[i]
	}
	changeset := rules.joinedBy()
	needs := []struct {
		inUse      bool
		flag, name string
		field      gitlog.Fields
	}{
		{period != All, "--period " + string(period), date, gitlog.HasDate},
		{rules.AsOf != "", "--as-of", date, gitlog.HasDate},
		{rules.Since != "", "--since", date, gitlog.HasDate},
		{rules.Date == "committer", "--date committer", date, gitlog.HasDate},
		{rules.Merges == "none", "--merges none", "parents", gitlog.HasMerges},
		{rules.unwantedAuthors != nil, "--exclude-author", "author", gitlog.HasAuthor},
		{rules.NoBots, "--no-bots", "author", gitlog.HasAuthor},
		{rules.read.Parse.Message != nil, "--exclude-message", "message", gitlog.HasMessage},
		{rules.NoMoves, "--no-moves", "file statuses", gitlog.HasStatus},
		{changeset == byAuthorDay, "--changeset author-day", "author e-mail address", gitlog.HasEmail},
		{changeset == byAuthorDay, "--changeset author-day", date, gitlog.HasDate},
		{changeset == byMerge && len(log.Commits) > 1, "--changeset merge", "parents", gitlog.HasParents},
		{rules.Ticket != "", "--ticket", "message", gitlog.HasMessage},
	}
	for _, dump := range log.Dumps {
		if dump.From == dump.To {
			continue
		}
		if log.Commits[dump.From].ID == gitlog.NoID && (len(in.Ignored) > 0 || changeset == byMerge) {
			return fmt.Errorf("%s: --ignore-revs and --changeset merge need each commit's id, which this dump does not show; %s", dump.Name, gitlog.Remake)
		}
		for _, need := range needs {
			if need.inUse && !dump.Fields.Has(need.field) {
				return fmt.Errorf("%s: %s needs each commit's %s, which this dump does not show in a form that Tandem reads; "+
					"describe a one-line header with --pretty, or %s", dump.Name, need.flag, need.name, gitlog.Remake)
			}
		}
	}
	return nil
}
