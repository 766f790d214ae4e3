package html

import (
	"slices"
	"strings"
)

// A History is a repository's counted commits. A file's number is its index in
// Files, and a day is a number of days since 1970.
type History struct {
	// Files is sorted by name.
	Files []File
	// Changesets is in the history's order, newest first.
	Changesets []Changeset
	// Dated says that the changesets have days.
	Dated bool
	// Whole says that no option cut off the history's start or end.
	Whole bool
	// AsOf is the day that windows such as 30d count back from.
	AsOf int32
	// Periods names the run's periods, which the page offers besides its own.
	Periods []string
	Review  Review
}

// A File is a file of a history.
type File struct {
	Name     string
	Deleted  bool
	OldNames []string
	Owners   []string
}

// A Changeset is one or more commits that count as one.
type Changeset struct {
	Day int32
	// Files is sorted.
	Files   []int32
	Commits []Commit
}

// A Commit holds what the output folder says of one. Any field may be empty.
type Commit struct{ ID, Author, Subject string }

// A Review is the findings of a history, the surest first.
type Review struct {
	// Rules says in words what they are, and then how they were chosen.
	Rules    []string  `json:"rules"`
	Findings []Finding `json:"findings"`
}

// A Finding is a group of files that move together.
type Finding struct {
	// Members starts with the two files of the group's surest pair.
	Members []Member `json:"members"`
	// Changesets has the indexes of the changesets that hold both of those files.
	Changesets []int32 `json:"changesets"`
}

// A Member is a file of a finding. Of its Commits, Shared changed Partner too.
type Member struct {
	File    int32 `json:"file"`
	Partner int32 `json:"partner"`
	Shared  int32 `json:"shared"`
	Commits int32 `json:"commits"`
}

// idLength is how much of a commit's id the page keeps. With 40 bits, one id in
// a million is ambiguous in a repository of a million objects.
const idLength = 10

// A packedHistory is a history in columns of small numbers, which compress far
// better than rows. page/history.js reads it.
type packedHistory struct {
	Dated   bool     `json:"dated"`
	Whole   bool     `json:"whole"`
	AsOf    int32    `json:"asOf"`
	Periods []string `json:"periods"`
	Review  Review   `json:"review"`

	// Each of these has an entry for each changeset. A step is the difference from the entry before.
	DaySteps     []int32 `json:"daySteps"`
	FileCounts   []int   `json:"fileCounts"`
	CommitCounts []int   `json:"commitCounts"`
	// FileSteps has the files of each changeset in turn, and starts from 0 for each.
	FileSteps []int32 `json:"fileSteps"`
	// Each of these has a line for each commit, or is empty if all lines would be.
	IDs      string `json:"ids"`
	Authors  string `json:"authors"`
	Subjects string `json:"subjects"`
}

// Pack compresses a history for [Repo.Detail].
func (h *History) Pack() ([]byte, error) {
	p := &packedHistory{Dated: h.Dated, Whole: h.Whole, AsOf: h.AsOf, Periods: h.Periods, Review: h.Review}
	var ids, authors, subjects []string
	var previousDay int32
	for _, set := range h.Changesets {
		if h.Dated {
			p.DaySteps = append(p.DaySteps, set.Day-previousDay)
			previousDay = set.Day
		}
		p.FileCounts = append(p.FileCounts, len(set.Files))
		var previousFile int32
		for _, file := range set.Files {
			p.FileSteps = append(p.FileSteps, file-previousFile)
			previousFile = file
		}
		p.CommitCounts = append(p.CommitCounts, len(set.Commits))
		for _, commit := range set.Commits {
			ids = append(ids, commit.ID[:min(idLength, len(commit.ID))])
			authors = append(authors, commit.Author)
			subjects = append(subjects, commit.Subject)
		}
	}
	p.IDs = joinLines(ids)
	p.Authors = joinLines(authors)
	p.Subjects = joinLines(subjects)
	return pack(packedDetail{Files: packFiles(h.Files), History: p})
}

// joinLines gives each text one line, and returns nothing if all are empty.
func joinLines(texts []string) string {
	if !slices.ContainsFunc(texts, func(text string) bool { return text != "" }) {
		return ""
	}
	var lines strings.Builder
	for _, text := range texts {
		lines.WriteString(strings.ReplaceAll(text, "\n", " "))
		lines.WriteByte('\n')
	}
	return lines.String()
}
