package pipeline

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"tandem/formats/gitlog"
	"tandem/formats/table"
	"tandem/pipeline/internal/shape"
)

// check notes err, if there is one, as a fault of a flag.
func (c *config) check(flag string, err error) {
	if err != nil && c.err == nil {
		c.err = usagef("--%s: %w", flag, err)
	}
}

func (c *config) forbid(wrong bool, why string) {
	if wrong && c.err == nil {
		c.err = usagef("%s", why)
	}
}

func (c *config) oneOf(flag, value string, choices ...string) string {
	if last := len(choices) - 1; !slices.Contains(choices, value) {
		c.check(flag, fmt.Errorf("%q is not %s or %s", value, strings.Join(choices[:last], ", "), choices[last]))
	}
	return value
}

func (c *config) regexp(flag string, patterns ...string) *regexp.Regexp {
	var parts []string
	for _, pattern := range patterns {
		if pattern != "" {
			_, err := regexp.Compile(pattern)
			c.check(flag, err)
			parts = append(parts, "(?:"+pattern+")")
		}
	}
	if parts == nil {
		return nil
	}
	re, err := regexp.Compile(strings.Join(parts, "|"))
	c.check(flag, err)
	return re
}

func (c *config) day(flag, text string, unset int32) int32 {
	if text == "" {
		return unset
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		c.check(flag, fmt.Errorf("%q is not a date such as 2024-01-31", text))
	}
	c.need(true, gitlog.HasDate, "--"+flag)
	return table.DayOf(date)
}

func (c *config) checkNumbers() {
	const unbounded = math.MaxInt64
	for _, n := range []struct {
		flag        string
		value, most float64
	}{
		{"max-files", float64(c.MaxFiles), unbounded}, {"max-pairs", float64(c.MaxPairs), unbounded}, {"top", float64(c.Top), unbounded},
		{"group-depth", float64(c.GroupDepth), unbounded}, {"workers", float64(c.Workers), 4096},
		{"min-shared", float64(c.MinShared), unbounded}, {"min-commits", float64(c.MinCommits), unbounded}, {"min-mean", c.MinMean, unbounded},
		{"min-degree", c.MinDegree, 100}, {"min-confidence", c.MinConfidence, 100},
	} {
		if !(n.value >= 0) {
			c.check(n.flag, fmt.Errorf("%v is not 0 or more", n.value))
		} else if n.value > n.most {
			c.check(n.flag, fmt.Errorf("%v is over %v", n.value, n.most))
		}
	}
	var err error
	c.part, err = parsePart(c.Part)
	c.check("part", err)
}

func (c *config) checkCombinations() {
	c.forbid(c.shape.Key == shape.ByTicket && c.Ticket == "", `--changeset ticket needs a pattern, such as --ticket 'JIRA-[0-9]+'`)
	c.forbid(c.shape.Key != shape.ByTicket && c.Ticket != "", "--ticket goes only with --changeset ticket")
	c.forbid(c.GroupDepth > 0 && c.Groups != "", "give --group-depth or --groups, not both")
	c.forbid(c.Combine != "" && c.shape.Key == shape.ByCommit,
		"--combine needs --changeset author-day or ticket, since no commit spans two repositories")
	c.forbid(c.Combine != "" && c.Part != "", "--combine makes one history, which --part cannot divide")
	c.forbid(c.Prune && c.Part != "", "--prune needs all the repositories, and cannot go with --part")
	c.forbid(c.Prune && c.Out == "", "--prune needs --out")
}
