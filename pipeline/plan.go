package pipeline

import (
	"bytes"
	"cmp"
	"context"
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
	// recorded is the text of its [recordedRules].
	recorded json.RawMessage
	// asOf is the day that windows count back from, or empty where the outputs do not depend on one.
	asOf string
}

// recordedRules are rules as a manifest holds them. They say which lists they name,
// but not where those are, since the manifest has their fingerprints.
type recordedRules struct {
	Rules
	Combine    bool `json:"combine,omitempty"`
	Groups     bool `json:"groups,omitempty"`
	Files      bool `json:"files,omitempty"`
	Owners     bool `json:"owners,omitempty"`
	IgnoreRevs bool `json:"ignore_revs,omitempty"`
	// Members has the rules of those combined repositories that differ from the whole.
	Members map[string]json.RawMessage `json:"members,omitempty"`
}

func recordRules(rules Rules, opts *Options) recordedRules {
	return recordedRules{
		Rules:      rules,
		Combine:    opts.Combine != "",
		Groups:     rules.Groups != "",
		Files:      rules.Files != "",
		Owners:     rules.Owners != "",
		IgnoreRevs: rules.IgnoreRevs != "",
	}
}

// planShared checks the rules before any input is looked at, if they are the same for all.
func (r *run) planShared(ctx context.Context) error {
	if r.opts.RulesFor != nil {
		return nil
	}
	var err error
	r.shared, err = r.plan(ctx, r.opts.Rules)
	if err != nil {
		return &UsageError{Err: err}
	}
	return nil
}

// planJobs gives each repository its plan, and returns this part's jobs. It
// checks the rules of the other parts too, so that all parts refuse the same faults.
func (r *run) planJobs(ctx context.Context, repos []*repository) ([]*job, error) {
	if r.opts.Combine != "" {
		whole, err := r.planCombined(ctx, repos)
		if err != nil {
			return nil, err
		}
		return []*job{newJob(r, r.opts.Combine, whole, repos)}, nil
	}
	var jobs []*job
	for i, repo := range repos {
		var err error
		repo.plan, err = r.planOwn(ctx, repo.name)
		if err != nil {
			return nil, r.opts.blame(repo.name, err)
		}
		if r.part.has(repo.name) {
			jobs = append(jobs, newJob(r, repo.name, repo.plan, repos[i:i+1]))
		}
	}
	return jobs, nil
}

func (r *run) planOwn(ctx context.Context, repo string) (*plan, error) {
	if r.shared != nil {
		return r.shared, nil
	}
	rules, err := r.opts.rulesOf(repo)
	if err != nil {
		return nil, err
	}
	return r.plan(ctx, rules)
}

// planCombined gives each repository its plan, and returns the plan of the history that they make.
func (r *run) planCombined(ctx context.Context, repos []*repository) (*plan, error) {
	if len(repos) < 2 {
		return nil, usagef("--combine needs at least two repositories")
	}
	rules, err := r.opts.rulesOf(r.opts.Combine)
	if err != nil {
		return nil, r.opts.blame(r.opts.Combine, err)
	}
	own := make([]Rules, len(repos))
	for i, repo := range repos {
		own[i], err = r.opts.rulesOf(repo.name)
		if err != nil {
			return nil, r.opts.blame(repo.name, err)
		}
		// Tickets are found in each repository, so the whole needs no pattern of its own.
		rules.Ticket = cmp.Or(rules.Ticket, own[i].Ticket)
	}
	whole, err := r.plan(ctx, rules)
	if err != nil {
		return nil, r.opts.blame(r.opts.Combine, err)
	}

	recorded := recordRules(whole.rules, &r.opts)
	recorded.Members = map[string]json.RawMessage{}
	for i, repo := range repos {
		repo.plan, err = r.plan(ctx, memberRules(own[i], rules))
		if err != nil {
			return nil, r.opts.blame(repo.name, err)
		}
		if !bytes.Equal(repo.plan.recorded, whole.recorded) {
			recorded.Members[repo.name] = repo.plan.recorded
		}
	}
	whole.recorded, err = json.Marshal(recorded)
	return whole, err
}

// memberRules returns the rules of a combined history, with a member's own for its commits and files.
func memberRules(own, whole Rules) Rules {
	rules := whole
	rules.HistoryRules = own.HistoryRules
	rules.Files = own.Files
	rules.FilesBeside = own.FilesBeside
	rules.Owners = own.Owners
	rules.IgnoreRevs = own.IgnoreRevs

	rules.Changeset = whole.Changeset
	rules.GroupDepth = whole.GroupDepth
	rules.Period = whole.Period
	return rules
}

// plan checks some rules and the lists that they name.
func (r *run) plan(ctx context.Context, rules Rules) (*plan, error) {
	p, err := newPlan(rules, &r.opts, r.today)
	if err != nil {
		return nil, err
	}
	return p, r.lists.check(ctx, rules)
}

// newPlan checks some rules, also against the options of their run.
func newPlan(rules Rules, opts *Options, today time.Time) (*plan, error) {
	if err := cmp.Or(rules.Check(), checkOutputRules(rules, opts)); err != nil {
		return nil, err
	}
	if opts.prints() && opts.Records == nil {
		rules.Period = rules.Period[:1] // No other would be seen.
	}
	recorded, err := json.Marshal(recordRules(rules, opts))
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
	check.OneOf("rank-by", cmp.Or(rules.RankBy, "same"), "same", "confidence", "wilson", "degree")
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
