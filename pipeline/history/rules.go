package history

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"time"

	"tandem/formats/gitlog"
	"tandem/formats/table"
	"tandem/pipeline/internal/read"
	"tandem/pipeline/internal/validate"
)

// Rules say which commits and files count, and what counts as one. Start from
// [Defaults]. Each field is the flag of the same name, and takes what that takes.
type Rules struct {
	Pretty string `json:"pretty,omitempty"`

	Merges         string   `json:"merges"`
	Since          string   `json:"since,omitempty"`
	AsOf           string   `json:"as_of,omitempty"`
	Date           string   `json:"date"`
	ExcludeAuthor  []string `json:"exclude_author,omitempty"`
	ExcludeMessage []string `json:"exclude_message,omitempty"`
	NoBots         bool     `json:"no_bots,omitempty"`
	MaxFiles       int      `json:"max_files"`
	WholeCommits   bool     `json:"whole_commits,omitempty"`

	NoFollow bool     `json:"no_follow,omitempty"`
	NoMoves  bool     `json:"no_moves,omitempty"`
	Include  []string `json:"include,omitempty"`
	Exclude  []string `json:"exclude,omitempty"`
	// PresetExclude is a preset's own list of files to leave out. A "!pattern" in
	// Exclude takes back every file that it matches, whichever of these matched it.
	PresetExclude []string `json:"preset_exclude,omitempty"`

	// Changeset is empty for "ticket" if Ticket is set, and otherwise "commit".
	Changeset  string   `json:"changeset,omitempty"`
	Ticket     string   `json:"ticket,omitempty"`
	GroupDepth int      `json:"group_depth,omitempty"`
	Period     []string `json:"period"`

	Details bool `json:"details,omitempty"`
	// Style names the tool whose habits to follow. The presets set it.
	Style Style `json:"style"`
}

// A Style is a tool whose results Tandem can give.
type Style string

// The styles.
const (
	Tandem Style = "tandem"
	// Sokrates counts no deletions, no root commits, and nothing before 1980 or after today.
	Sokrates Style = "sokrates"
	CodeMaat Style = "code-maat"
)

// Defaults returns the rules of a run without flags.
func Defaults() Rules {
	return Rules{Merges: "auto", Date: "auto", MaxFiles: 100, Period: []string{"all"}, Style: Tandem}
}

// Check returns the first fault of the rules, named by its flag.
func (r Rules) Check() error {
	_, err := r.compile(time.Time{})
	return err
}

// JoinsRepositories reports whether a changeset can hold commits of several repositories.
func (r Rules) JoinsRepositories() bool {
	return r.joinedBy() == byAuthorDay || r.joinedBy() == byTicket
}

// CountsFrom returns the day that the result depends on, or "" if there is none:
// AsOf, or else today where a period such as 30d counts back from that.
func (r Rules) CountsFrom(today time.Time) string {
	isWindow := func(text string) bool {
		span, _ := ParseSpan(text)
		_, ok := span.Window()
		return ok
	}
	if r.AsOf == "" && (r.Style == Sokrates || slices.ContainsFunc(r.Period, isWindow)) {
		return today.UTC().Format(time.DateOnly)
	}
	return r.AsOf
}

// The values of Rules.Changeset.
const (
	byCommit    = "commit"
	byMerge     = "merge"
	byAuthorDay = "author-day"
	byTicket    = "ticket"
)

// joinedBy returns Changeset, or its default.
func (r Rules) joinedBy() string {
	if r.Ticket != "" {
		return cmp.Or(r.Changeset, byTicket)
	}
	return cmp.Or(r.Changeset, byCommit)
}

// compiledRules are rules that have been checked and parsed.
type compiledRules struct {
	Rules
	read                       read.Options
	unwantedAuthors            *regexp.Regexp
	includeGlobs, excludeGlobs Globs
	presetGlobs                presetGlobs
	spans                      []Span
	// firstDay and lastDay bound the days that count, and windows count back from windowEnd.
	firstDay, lastDay, windowEnd Day
	// folder is what goes before each path of a combined repository: its name and a slash.
	folder string
}

// The widest bounds of days.
const (
	earliest Day = math.MinInt32
	latest   Day = math.MaxInt32
)

var dates = map[string]gitlog.Date{"auto": gitlog.LandedDate, "author": gitlog.AuthorDate, "committer": gitlog.CommitterDate}

func (r Rules) compile(today time.Time) (*compiledRules, error) {
	var check validate.Checker
	check.OneOf("merges", r.Merges, "auto", "all", "none")
	check.OneOf("date", r.Date, "auto", "author", "committer")
	check.OneOf("changeset", r.joinedBy(), byCommit, byMerge, byAuthorDay, byTicket)
	check.OneOf("preset", string(r.Style), string(Tandem), string(Sokrates), string(CodeMaat))
	check.NotNegative("max-files", float64(r.MaxFiles))
	check.NotNegative("group-depth", float64(r.GroupDepth))
	check.Forbid(r.joinedBy() == byTicket && r.Ticket == "", `--changeset ticket needs a pattern, such as --ticket 'JIRA-[0-9]+'`)

	c := &compiledRules{Rules: r, unwantedAuthors: check.Regexp("exclude-author", r.ExcludeAuthor...)}
	c.read.Parse = gitlog.Options{
		Date:     dates[r.Date],
		Authors:  c.unwantedAuthors != nil || r.NoBots || r.Details || r.joinedBy() == byAuthorDay,
		Subjects: r.Details,
		Ticket:   gitlog.NewTicket(check.Regexp("ticket", r.Ticket)),
		Message:  check.Regexp("exclude-message", r.ExcludeMessage...),
	}
	var err error
	c.read.Pretty, err = gitlog.ParsePretty(r.Pretty)
	check.Flag("pretty", err)
	c.includeGlobs, err = ParseGlobs(r.Include)
	check.Flag("include", err)
	c.excludeGlobs, err = ParseGlobs(r.Exclude)
	check.Flag("exclude", err)
	c.presetGlobs, err = parsePresetGlobs(r.PresetExclude, r.Exclude)
	check.Flag("preset", err)
	c.spans, err = ParseSpans(r.Period)
	check.Flag("period", err)
	c.setDays(&check, today)
	return c, check.Err()
}

func (c *compiledRules) setDays(check *validate.Checker, today time.Time) {
	if today.IsZero() {
		today = time.Now()
	}
	c.firstDay = earliest
	c.lastDay = latest
	c.windowEnd = dayOf(today)
	if c.Since != "" {
		c.firstDay = dayOf(check.Date("since", c.Since))
	}
	if c.AsOf != "" {
		c.lastDay = dayOf(check.Date("as-of", c.AsOf))
		c.windowEnd = c.lastDay
	}
	check.Forbid(c.firstDay > c.lastDay, "--since is after --as-of")
	if c.Style == Sokrates {
		c.firstDay = max(c.firstDay, dayOf(time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)))
		c.lastDay = c.windowEnd
	}
}

func dayOf(t time.Time) Day { return Day(table.DayOf(t)) }
