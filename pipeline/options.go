package pipeline

import (
	"context"
	"io"

	"tandem/formats/arrow"
	"tandem/pipeline/dump"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/count"
	"tandem/pipeline/internal/prune"
	"tandem/pipeline/internal/validate"
)

// Options says what to count and where it goes. Start from [Defaults] or
// [Preset]. Each field is the flag of the same name, and takes what that takes.
type Options struct {
	Rules
	// RulesFor, if not nil, returns a repository's own rules in place of Rules.
	// It is asked about every repository among the inputs, whatever its part, before
	// any is counted, and perhaps more than once. Calls do not overlap.
	//
	// With Combine, a repository's rules say which of its commits and files count.
	// Changesets, components, periods, thresholds and outputs follow the rules
	// that RulesFor gives for the name in Combine.
	RulesFor func(repo string) (Rules, error)

	// Out is a folder or an s3:// address. It may be empty.
	Out string
	// Text receives the ranked text of the one repository, if Out is empty.
	Text io.Writer
	// Records, if not nil, receives the pairs table. Calls do not overlap, and
	// each repository's come in order. A record stays valid after the call. No
	// repository is skipped, and one that fails may have sent some records.
	Records func(arrow.Record) error

	// Clones takes the inputs for git clones, or folders of them, and counts
	// temporary dumps of those. OnDump, if not nil, hears of each as it is written.
	Clones bool
	OnDump func(r dump.Result, done, total int)
	// InputsFrom is a file with more inputs, one a line.
	InputsFrom string
	// Stdin is what "-" stands for.
	Stdin io.Reader
	// Combine names the one history that all inputs make.
	Combine string
	// Part is "K/N", or empty for all repositories.
	Part string

	// Today is the day that windows count back from where the rules have no AsOf.
	// It is empty for the present day in UTC.
	Today string

	Force, Prune bool
	// MaxPrune and MaxShrink are percentages: of the stored repositories that Prune
	// may remove at once, and of its commits that a dump may lose from one run to the next.
	MaxPrune, MaxShrink float64
	// DryRun does all the work and gives the same results, but changes nothing in Out.
	DryRun bool
	// ListAbsent adds a result for each repository in Out that is not among the inputs.
	ListAbsent bool
	MaxPairs   int64
	// Workers is 0 for one a core.
	Workers int

	// OnResult receives each repository's result as it ends, and OnProgress the
	// work done so far, of a total that is 0 if unknown. Calls do not overlap.
	OnResult   func(Result)
	OnProgress func(done, total int64)

	// task, if not nil, is what a job without Out does in place of printing its pairs.
	task func(*job, context.Context) (Result, error)
}

// Rules are the options that shape one repository's outputs. Its manifest records them.
type Rules struct {
	HistoryRules
	Thresholds

	// Files is a list of paths, and Owners a CODEOWNERS file. Either may be a
	// folder that has a NAME.files or a NAME.codeowners for each repository. Like
	// the next two, they are recorded by their content and not by their addresses.
	Files  string `json:"-"`
	Owners string `json:"-"`
	// Groups is a file of "prefix => name" lines, and IgnoreRevs one of commit ids.
	Groups     string `json:"-"`
	IgnoreRevs string `json:"-"`
	// FilesBeside uses the NAME.files beside a dump, if there is one and Files is empty.
	FilesBeside bool `json:"files_beside,omitempty"`

	// Ref and ExactRenames say how a clone is dumped under [Options.Clones], and
	// are unused without it. They are recorded by the dump that they give.
	Ref          string `json:"-"`
	ExactRenames bool   `json:"-"`

	Format      []string `json:"format"`
	Tables      []string `json:"tables"`
	Compression string   `json:"compression"`
	Measures    bool     `json:"measures,omitempty"`
	RankBy      string   `json:"rank_by,omitempty"`
	Top         int      `json:"top"`
}

// HistoryRules say which commits and files count.
type HistoryRules = history.Rules

// Thresholds remove pairs: MinShared, MinCommits, MinMean, MinDegree,
// MinConfidence and CrossFolder. The zero value removes none.
type Thresholds = count.Thresholds

// Defaults returns the options of a run without flags.
func Defaults() Options {
	return Options{
		Rules: Rules{
			HistoryRules: history.Defaults(),
			Format:       []string{"parquet", "tsv"},
			Tables:       []string{"pairs", "files", "renames", "commits", "changes"},
			Compression:  "snappy",
			Top:          10_000,
		},
		MaxPairs:  10_000_000_000,
		MaxPrune:  prune.DefaultMax,
		MaxShrink: 10,
	}
}

// prints reports whether the ranked text goes to Text, and not to an output folder.
func (o *Options) prints() bool { return o.Out == "" && o.Text != nil }

// check returns the first fault of the options that are not rules.
func (o *Options) check() error {
	var check validate.Checker
	check.NotNegative("max-pairs", float64(o.MaxPairs))
	check.UpTo("workers", float64(o.Workers), 4096)
	check.UpTo("max-prune", o.MaxPrune, 100)
	check.UpTo("max-shrink", o.MaxShrink, 100)
	if o.Today != "" {
		check.Date("today", o.Today)
	}
	_, err := parsePart(o.Part)
	check.Flag("part", err)
	check.Forbid(o.Combine != "" && o.Part != "", "--combine makes one history, which --part cannot divide")
	check.Forbid(o.Prune && o.Part != "", "--prune needs all the repositories, and cannot go with --part")
	check.Forbid(o.Prune && o.Out == "", "--prune needs --out")
	return check.Err()
}

// rulesOf returns the rules that the options give a repository.
func (o *Options) rulesOf(repo string) (Rules, error) {
	if o.RulesFor == nil {
		return o.Rules, nil
	}
	return o.RulesFor(repo)
}

// blame returns the usage error for a fault in a repository's rules.
func (o *Options) blame(repo string, fault error) error {
	if o.RulesFor != nil {
		fault = &RulesError{Repo: repo, Err: fault}
	}
	return &UsageError{Err: fault}
}
