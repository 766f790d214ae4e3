package pipeline

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"tandem/formats/manifest"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/validate"
	"tandem/pipeline/internal/write"
)

// A plan is one repository's rules once they have been checked.
type plan struct {
	rules Rules
	write write.Options
	// recorded is the rules as a manifest holds them.
	recorded json.RawMessage
	// asOf is the day that windows count back from, or empty where the outputs do not depend on one.
	asOf string
}

// prints reports whether the ranked text goes to Text, and not to an output folder.
func (o *Options) prints() bool { return o.Out == "" && o.Text != nil }

// check returns the first fault of the options that are not rules.
func (o *Options) check() error {
	var check validate.Checker
	check.NotNegative("max-pairs", float64(o.MaxPairs))
	check.UpTo("workers", float64(o.Workers), 4096)
	_, err := parsePart(o.Part)
	check.Flag("part", err)
	check.Forbid(o.Combine != "" && o.Part != "", "--combine makes one history, which --part cannot divide")
	check.Forbid(o.Prune && o.Part != "", "--prune needs all the repositories, and cannot go with --part")
	check.Forbid(o.Prune && o.Out == "", "--prune needs --out")
	return check.Err()
}

// newPlan checks some rules, also against the options of their run.
func newPlan(rules Rules, opts *Options, today time.Time) (*plan, error) {
	if err := cmp.Or(rules.Check(), checkOutputRules(rules, opts)); err != nil {
		return nil, err
	}
	if opts.prints() && opts.Records == nil {
		rules.Period = rules.Period[:1] // No other would be seen.
	}
	recorded, err := json.Marshal(struct {
		Rules
		Combine    bool `json:"combine,omitempty"`
		Groups     bool `json:"groups,omitempty"`
		Files      bool `json:"files,omitempty"`
		Owners     bool `json:"owners,omitempty"`
		IgnoreRevs bool `json:"ignore_revs,omitempty"`
	}{rules, opts.Combine != "", rules.Groups != "", rules.Files != "", rules.Owners != "", rules.IgnoreRevs != ""})
	return &plan{rules: rules, write: writeOptions(rules, opts), recorded: recorded, asOf: rules.CountsFrom(today)}, err
}

func checkOutputRules(rules Rules, opts *Options) error {
	var check validate.Checker
	check.NotNegative("top", float64(rules.Top))
	check.NotNegative("min-shared", float64(rules.MinShared))
	check.NotNegative("min-commits", float64(rules.MinCommits))
	check.NotNegative("min-mean", rules.MinMean)
	check.UpTo("min-degree", rules.MinDegree, 100)
	check.UpTo("min-confidence", rules.MinConfidence, 100)
	check.OneOf("compression", rules.Compression, "snappy", "zstd")
	check.OneOf("rank-by", cmp.Or(rules.RankBy, "same"), "same", "confidence", "degree")
	check.Forbid(len(rules.Format) == 0, "--format needs at least one format")
	for _, format := range rules.Format {
		check.OneOf("format", format, "parquet", "tsv", "arrow")
		check.Forbid(opts.prints() && !slices.Contains(rules.Format, "tsv"), "--format "+format+" needs --out")
	}
	check.Forbid(len(rules.Tables) == 0, "--tables needs at least one table")
	for _, name := range rules.Tables {
		check.Forbid(name == string(manifest.OwnersTable) && rules.Owners == "", "--tables owners needs --owners")
		check.OneOf("tables", name, manifest.TableNames()...)
	}
	for _, period := range rules.Period {
		span, _ := history.ParseSpan(period)
		check.Forbid(span.Calendar() && opts.prints(), "--period "+period+" gives many periods, and needs --out")
	}
	check.Forbid(rules.GroupDepth > 0 && rules.Groups != "", "give --group-depth or --groups, not both")
	check.Forbid(opts.Combine != "" && !rules.JoinsRepositories(),
		"--combine needs --changeset author-day or ticket, since no commit spans two repositories")
	return check.Err()
}

func writeOptions(rules Rules, opts *Options) write.Options {
	stored := func(format string) bool { return opts.Out != "" && slices.Contains(rules.Format, format) }
	w := write.Options{Compression: rules.Compression, Arrow: stored("arrow"), Measures: rules.Measures, Records: opts.Records}
	if stored("parquet") {
		for _, name := range rules.Tables {
			w.Tables = append(w.Tables, manifest.Table(name))
		}
		if rules.Owners != "" {
			w.Tables = append(w.Tables, manifest.OwnersTable)
		}
	}
	if opts.prints() || stored("tsv") {
		first, _ := history.ParseSpan(rules.Period[0])
		w.Text = &write.Text{Style: rules.Style, RankBy: write.Rank(rules.RankBy), Top: rules.Top, FirstPeriod: string(first), Single: opts.prints()}
	}
	return w
}
