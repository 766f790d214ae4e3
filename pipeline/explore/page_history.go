package explore

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tandem/formats/html"
	"tandem/formats/manifest"
	"tandem/formats/table"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/review"
)

// pageHistory returns a history as the page takes it, with its findings.
func pageHistory(h *history.History, m *manifest.Manifest) (*html.History, error) {
	sets := h.Changesets()
	latest := latestDay(sets, m)
	page := &html.History{
		Files:      pageFiles(h),
		Changesets: pageChangesets(h, sets),
		Dated:      h.Facts().Dated,
		Whole:      m.LeftOut.Dates == 0 && m.LeftOut.Grafted == 0 && !m.Shallow,
		AsOf:       int32(latest),
		Periods:    periodNames(m),
	}
	if asOf, err := time.Parse(time.DateOnly, m.AsOf); err == nil {
		page.AsOf = table.DayOf(asOf)
	}

	findings, err := review.Findings(h, sets, latest)
	page.Review.Rules = describeReview(h.Facts(), settingsOf(m), latest)
	for _, finding := range findings {
		members := make([]html.Member, len(finding.Members))
		for i, member := range finding.Members {
			members[i] = html.Member(member)
		}
		page.Review.Findings = append(page.Review.Findings, html.Finding{Members: members, Changesets: finding.Changesets})
	}
	return page, err
}

// latestDay returns the day of the newest changeset. It passes over those that
// a wrong clock dated after the run, unless all are.
func latestDay(sets *history.Changesets, m *manifest.Manifest) history.Day {
	tomorrow := history.Day(table.DayOf(m.GeneratedAt)) + 1
	days := slices.DeleteFunc(slices.Clone(sets.Days), func(day history.Day) bool { return day > tomorrow })
	if len(days) == 0 {
		days = sets.Days
	}
	return slices.Max(days)
}

func pageFiles(h *history.History) []html.File {
	names := h.Files()
	files := make([]html.File, len(names))
	for i, name := range names {
		files[i] = html.File{Name: name, Deleted: h.Deleted(int32(i)), Owners: h.Owners(int32(i))}
	}
	for _, rename := range h.Renames() {
		if file, found := h.Find(rename.File); found {
			files[file].OldNames = append(files[file].OldNames, rename.Old)
		}
	}
	return files
}

func pageChangesets(h *history.History, sets *history.Changesets) []html.Changeset {
	commits := make([]html.Commit, h.Len())
	for i := range commits {
		c := h.Commit(i)
		commits[i] = html.Commit{ID: c.ID, Author: withoutAddress(c.Author), Subject: c.Subject}
	}
	changesets := make([]html.Changeset, sets.Len())
	end := len(commits)
	for i, first := range slices.Backward(sets.Commits) {
		changesets[i] = html.Changeset{Day: int32(sets.Days[i]), Files: sets.Files(i), Commits: commits[first:end]}
		end = int(first)
	}
	return changesets
}

// withoutAddress returns an author's name, since the page may travel further than
// the tables. Some people give their address as their name, which loses its domain.
func withoutAddress(author string) string {
	name, _, _ := strings.Cut(author, "<")
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	return strings.TrimSpace(name)
}

// describeReview puts the rules of findings into words: what they are, and then how they were chosen.
func describeReview(facts history.Facts, s settings, until history.Day) []string {
	members := "files"
	summary := "Files that change together where you might not expect it"
	apart := "Two files must be in different folders. If one folder has most of the changes, two of its files count too, unless their names share a stem."
	if facts.Components {
		members = "components"
		summary = "Components that change together"
		apart = "Any two components count."
	}
	if facts.Combined {
		summary = "What changes together across repositories"
		apart = "Only pairs that span two repositories count."
	}
	if facts.Dated {
		summary += fmt.Sprintf(", in the %d days to %s", review.Days, until)
	}
	return []string{
		summary + ". The surest come first.",
		apart,
		fmt.Sprintf("They must share %d or more %s, and those must be at least %d%% of all that changed one of them.",
			review.MinShared, s.unit(), review.MinConfidence),
		fmt.Sprintf("Pairs with the same %s behind them are one finding.", s.unit()),
		fmt.Sprintf("%s are left out, as are deleted files and %s of over %d %s. So the other views may count more %[2]s.",
			review.NoiseInWords, s.unit(), review.MaxFiles, members),
	}
}
