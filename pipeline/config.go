package pipeline

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"tandem/formats/gitlog"
	"tandem/formats/table"
	"tandem/pipeline/internal/read"
	"tandem/pipeline/internal/shape"
	"tandem/pipeline/internal/write"
)

// A config is options that have been checked, and dealt out to the stages.
type config struct {
	Options
	read  read.Options
	shape shape.Rules
	write write.Options
	spans []shape.Span
	part  part
	// asOf is the day that windows count back from. asOfText is empty where
	// the outputs do not depend on it.
	asOf     int32
	asOfText string
	// recorded is the options as a manifest holds them.
	recorded json.RawMessage

	err error // The first fault found.
}

func newConfig(opts Options) (*config, error) {
	c := &config{Options: opts}
	c.checkNumbers()
	c.setPeriods()
	c.setRead()
	c.setShape()
	c.setWrite()
	c.checkCombinations()
	if c.err != nil {
		return nil, c.err
	}
	var err error
	c.recorded, err = json.Marshal(struct {
		Rules
		Combine bool `json:"combine,omitempty"`
		Groups  bool `json:"groups,omitempty"`
	}{c.Rules, c.Combine != "", c.Groups != ""})
	return c, err
}

// prints reports whether the ranked text goes to Text, and not to an output folder.
func (c *config) prints() bool { return c.Out == "" && c.Text != nil }

// need notes a field that the dumps must show, if a flag is in use.
func (c *config) need(inUse bool, field gitlog.Fields, flag string) {
	names := map[gitlog.Fields]string{
		gitlog.HasDate: c.Date + " date", gitlog.HasAuthor: "author", gitlog.HasEmail: "author e-mail address",
		gitlog.HasMessage: "message", gitlog.HasMerges: "parents",
	}
	if inUse {
		c.shape.Needs = append(c.shape.Needs, shape.Need{Field: field, Name: names[field], ForIt: flag})
	}
}

func (c *config) setPeriods() {
	c.forbid(len(c.Period) == 0, "--period needs at least one period")
	for _, text := range c.Period {
		span, err := shape.ParseSpan(text)
		c.check("period", err)
		c.forbid(span.Calendar() && c.prints(), "--period "+text+" gives many periods, and needs --out")
		c.need(span != shape.All, gitlog.HasDate, "--period "+text)
		if !slices.Contains(c.spans, span) {
			c.spans = append(c.spans, span)
		}
	}
	if c.prints() && c.Records == nil {
		c.spans = c.spans[:min(1, len(c.spans))] // No other would be seen.
	}

	today := time.Now().UTC()
	c.asOf = c.day("as-of", c.AsOf, table.DayOf(today))
	c.shape.First, c.shape.Last = c.day("since", c.Since, shape.Earliest), c.day("as-of", c.AsOf, shape.Latest)
	c.forbid(c.shape.First > c.shape.Last, "--since is after --as-of")
	windows := slices.ContainsFunc(c.spans, func(s shape.Span) bool { _, ok := s.Window(); return ok })
	if c.shape.Sokrates = c.Style == write.Sokrates; c.shape.Sokrates {
		c.shape.First, c.shape.Last = max(c.shape.First, table.DayOf(time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC))), c.asOf
	}
	if c.asOfText = c.AsOf; windows || c.shape.Sokrates {
		c.asOfText = cmp.Or(c.AsOf, today.Format(time.DateOnly))
	}
}

func (c *config) setRead() {
	var err error
	c.read.Pretty, err = gitlog.ParsePretty(c.Pretty)
	c.check("pretty", err)
	c.read.Date = gitlog.AuthorDate
	if c.oneOf("date", c.Date, "author", "committer") == "committer" {
		c.read.Date = gitlog.CommitterDate
	}
	c.need(c.read.Date == gitlog.CommitterDate, gitlog.HasDate, "--date committer")
	c.read.Ticket = gitlog.NewTicket(c.regexp("ticket", c.Ticket))
}

func (c *config) setShape() {
	s := &c.shape
	s.Merges = shape.Merges(c.oneOf("merges", c.Merges, "auto", "all", "none"))
	s.ExcludeAuthor, s.NoBots = c.regexp("exclude-author", c.ExcludeAuthor...), c.NoBots
	s.Follow, s.MaxFiles = !c.NoFollow, c.MaxFiles
	var err error
	s.Include, err = shape.ParseGlobs(c.Include)
	c.check("include", err)
	s.Exclude, err = shape.ParseGlobs(c.Exclude)
	c.check("exclude", err)
	if s.Key = shape.ByCommit; c.Ticket != "" {
		s.Key = shape.ByTicket
	}
	s.Key = shape.Key(c.oneOf("changeset", cmp.Or(c.Changeset, string(s.Key)), "commit", "author-day", "ticket"))
	c.read.Authors = s.ExcludeAuthor != nil || s.NoBots || s.Key == shape.ByAuthorDay

	c.need(s.Merges == shape.MergesNone, gitlog.HasMerges, "--merges none")
	c.need(s.ExcludeAuthor != nil, gitlog.HasAuthor, "--exclude-author")
	c.need(s.NoBots, gitlog.HasAuthor, "--no-bots")
	c.need(s.Key == shape.ByAuthorDay, gitlog.HasEmail, "--changeset author-day")
	c.need(s.Key == shape.ByAuthorDay, gitlog.HasDate, "--changeset author-day")
	c.need(s.Key == shape.ByTicket, gitlog.HasMessage, "--changeset ticket")
}

func (c *config) setWrite() {
	c.forbid(len(c.Format) == 0, "--format needs at least one format")
	for _, format := range c.Format {
		c.oneOf("format", format, "parquet", "tsv", "arrow")
	}
	stored := func(format string) bool { return c.Out != "" && slices.Contains(c.Format, format) }
	c.write = write.Options{
		Parquet: stored("parquet"), Arrow: stored("arrow"),
		Compression: c.oneOf("compression", c.Compression, "snappy", "zstd"),
		Measures:    c.Measures, Thresholds: c.Thresholds,
		AcrossRepos: c.Combine != "", Components: c.GroupDepth > 0 || c.Groups != "",
	}
	c.oneOf("rank-by", cmp.Or(c.RankBy, "same"), "same", "confidence", "degree")
	c.oneOf("preset", string(c.Style), string(write.Tandem), string(write.Sokrates), string(write.CodeMaat))
	if c.err == nil && (c.prints() || stored("tsv")) {
		c.forbid(c.prints() && !slices.Contains(c.Format, "tsv"), "--format "+c.Format[0]+" needs --out")
		c.write.Text = &write.Text{Style: c.Style, RankBy: write.Rank(c.RankBy), Top: c.Top, FirstPeriod: string(c.spans[0]), Single: c.prints()}
	}
}
