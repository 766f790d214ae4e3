package main

import (
	"cmp"
	"slices"
	"strings"

	"tandem/formats/manifest"
	"tandem/pipeline"
)

// A summary tells what a run did: each failure as it happens, and the counts at the end.
type summary struct {
	pipeline.Options
	quiet bool
	announcer
}

func (s *summary) add(r pipeline.Result) {
	s.announce(jsonLine{Repo: r.Repo, State: r.State, Reason: r.Reason}, r.Err)
}

func (s *summary) print(results []pipeline.Result) {
	if s.quiet {
		return
	}
	var states tally
	var total manifest.Counts
	var hints []string
	for _, r := range results {
		if states.add(r.State, r.Reason); r.State == pipeline.Changed {
			total.Add(r.Manifest.Counts)
			total.Periods, hints = append(total.Periods, r.Manifest.Periods...), append(hints, r.Hints...)
		}
	}
	if s.Out != "" && (len(results) != 1 || results[0].Err == nil) {
		s.printf("Repositories in %s: %s.\n", s.Out, cmp.Or(states.String(), "none in this part"))
	}
	if states.states[pipeline.Changed] == 0 {
		return
	}
	s.printCounts(&total)
	s.printPeriods(total.Periods)
	slices.Sort(hints)
	for _, hint := range slices.Compact(hints) {
		s.printf("Note: %s.\n", hint)
	}
}

func (s *summary) printCounts(c *manifest.Counts) {
	counted := number(c.Counted) + " of " + plural(c.Commits, "commit")
	if c.Changesets != c.Counted {
		counted += " as " + plural(c.Changesets, "changeset")
	}
	things := "file"
	if s.GroupDepth > 0 || s.Groups != "" {
		things = "component"
	}
	s.printf("Counted %s: %s, %s.\n", counted, plural(c.Files, things), plural(c.Pairs, "pair"))
	for _, rule := range c.LeftOut.Rules() {
		if *rule.Commits > 0 {
			s.printf("Left out %s %s%s.\n", plural(*rule.Commits, "commit"), rule.Why, aside(rule.Undo))
		}
	}
	if c.Renames.Followed > 0 {
		s.printf("Followed %s (--no-follow).\n", plural(c.Renames.Followed, "rename"))
	}
	if c.Renames.Unsure > 0 {
		s.printf("Did not follow %s whose old name changes later; a dump made with git log --parents can place them.\n",
			plural(c.Renames.Unsure, "rename"))
	}
}

func (s *summary) printPeriods(periods []manifest.Period) {
	var kept int64
	cut, changesets := 0, 0
	below := map[string]int64{}
	for _, p := range periods {
		if kept, changesets = kept+p.Pairs, changesets+p.Changesets; s.Top > 0 && p.Pairs > int64(s.Top) {
			cut++
		}
		for threshold, n := range p.Below {
			below[threshold] += n
		}
	}
	last := ""
	for _, threshold := range manifest.ThresholdNames {
		if below[threshold] > 0 {
			last = threshold
			s.printf("Left out %s by --%s.\n", plural(below[threshold], "pair"), threshold)
		}
	}
	switch {
	case kept == 0 && last != "":
		s.printf("No pair is left: --%s removed the last.\n", last)
	case changesets == 0 && !slices.Contains(s.Period, "all"):
		s.printf("No commit is in the period %s (--period, --as-of).\n", strings.Join(s.Period, ", "))
	case kept == 0 && changesets > 0 && s.Combine != "":
		s.printf("No changeset spans two repositories.\n")
	case cut > 0 && slices.Contains(s.Format, "tsv"):
		s.printf("Cut %s to the top %s (--top 0 keeps all).\n", plural(cut, "ranking"), plural(s.Top, "pair"))
	}
}
