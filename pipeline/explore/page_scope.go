package explore

import (
	"fmt"
	"slices"
	"strings"

	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/review"
)

// describeScope says in plain words how a run's options narrowed or regrouped
// the history. It says nothing of a run without flags.
func describeScope(m *manifest.Manifest) []string {
	s := settingsOf(m)
	var sentences []string
	say := func(applies bool, format string, args ...any) {
		if applies {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}

	say(s.Combine, "This history joins %s, with each path under its repository's name.", listMembers(m))
	say(s.Combine && !m.Has(manifest.ChangesTable), "Only pairs that span two repositories were kept.")
	say(m.Shallow, "The clone is shallow, so its older commits are missing.")

	say(s.Since != "", "Commits before %s are left out.", s.Since)
	days, cut := s.widestWindow()
	say(s.AsOf != "" && !cut, "Commits after %s are left out.", s.AsOf)
	say(cut, "Only the %d days to %s are counted.", days, m.AsOf)
	say(s.NoBots, "Commits by bots are left out.")
	say(len(s.ExcludeAuthor) > 0, "Commits by some authors are left out.")
	say(len(s.ExcludeMessage) > 0, "Commits whose message matches %s are left out.", quoteAll(s.ExcludeMessage, " or "))
	say(m.LeftOut.Ignored > 0, "The commits in a given list are left out.")
	say(s.MaxFiles > 0 && s.MaxFiles != history.Defaults().MaxFiles, "Commits of over %d files are left out.", s.MaxFiles)

	say(len(s.Include) > 0, "Only files that match %s are counted.", quoteAll(s.Include, " or "))
	say(len(s.PresetExclude) > 0, "%s are left out.", review.NoiseInWords)
	say(len(s.Exclude) > 0, "Files are left out by the patterns %s.", quoteAll(s.Exclude, ", "))
	say(s.Files, "Only the files in a given list are counted.")
	hasList := slices.ContainsFunc(m.Inputs, func(f manifest.File) bool { return strings.HasSuffix(f.Path, state.FilesSuffix) })
	say(!s.Files && s.FilesBeside && hasList, "Deleted files are left out.")
	say(s.NoMoves, "Moving a file without editing it is no change.")
	say(s.Style == history.Sokrates, "As in Sokrates, deletions and root commits do not count.")
	say(s.NoFollow, "Renames are not followed, so each name is a file of its own.")

	say(s.Changeset == "author-day", "An author's commits of one day count as one changeset.")
	say(s.Changeset == "merge", "The commits that one merge brought in count as one changeset.")
	say(s.Changeset == "ticket" || s.Changeset == "" && s.Ticket != "", "Commits that name the same ticket count as one changeset.")
	say(s.GroupDepth > 0, "Files are grouped into components, which are folders at most %d deep.", s.GroupDepth)
	say(s.Groups, "Files are grouped into components by a list of groups.")

	thresholded := slices.ContainsFunc(m.Periods, func(p manifest.Period) bool { return len(p.Below) > 0 })
	say(m.Has(manifest.ChangesTable) && (thresholded || s.Combine), "The page counts every pair, also those that the run kept out of its pairs table.")
	return sentences
}

// listMembers names the repositories of a combined history.
func listMembers(m *manifest.Manifest) string {
	var members []string
	for _, input := range m.Inputs {
		if input.Repo != "" && !slices.Contains(members, input.Repo) {
			members = append(members, input.Repo)
		}
	}
	if len(members) < 2 || len(members) > 8 {
		return fmt.Sprintf("%d repositories", len(members))
	}
	return strings.Join(members[:len(members)-1], ", ") + " and " + members[len(members)-1]
}
