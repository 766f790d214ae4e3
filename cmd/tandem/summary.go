package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tandem/formats/manifest"
	"tandem/pipeline"
	"tandem/pipeline/dump"
	"tandem/pipeline/history"
)

// A summary tells what a run did: each failure as it happens, and the counts at the end.
type summary struct {
	opts      pipeline.Options
	quiet     bool
	announcer *announcer
	// dumping is the bar that comes before the announcer's under --clones.
	dumping *progress
	notes   []string
}

func newSummary(opts pipeline.Options, display displayFlags, std streams) *summary {
	return &summary{
		opts:      opts,
		quiet:     display.quiet,
		announcer: newAnnouncer("counting", display, std),
		dumping:   newProgress(std.err, "dumping", display.quiet),
	}
}

func (s *summary) addDump(r dump.Result, done, total int) {
	s.dumping.update(int64(done), int64(total))
	for _, note := range r.Notes {
		s.notes = append(s.notes, r.Repo+": "+note)
	}
}

func (s *summary) add(r pipeline.Result) {
	if r.State == pipeline.Pruned {
		s.announcer.bar.printf("%s", describePruned(r.Repo, s.opts.DryRun))
	}
	s.announcer.announce(jsonLine{Repo: r.Repo, State: r.State, Reason: r.Reason}, r.Err)
}

func (s *summary) advance(done, total int64) { s.announcer.bar.update(done, total) }

func (s *summary) clear() {
	s.dumping.clear()
	s.announcer.bar.clear()
}

func (s *summary) say(format string, args ...any) { s.announcer.bar.printf(format+"\n", args...) }

// totals are the sums over the repositories that a run counted.
type totals struct {
	counts manifest.Counts
	// rules has each repository's.
	rules []pipeline.Rules
	// tops has the length of each ranking that --top shortened.
	tops []int
	// headDay is the day of the newest commit of any, or 0.
	headDay history.Day
}

func (t *totals) add(counts manifest.Counts, rules pipeline.Rules) {
	t.counts.Add(counts)
	t.counts.Periods = append(t.counts.Periods, counts.Periods...)
	t.rules = append(t.rules, rules)
	for _, period := range counts.Periods {
		if slices.Contains(rules.Format, "tsv") && rules.Top > 0 && period.Pairs > int64(rules.Top) {
			t.tops = append(t.tops, rules.Top)
		}
	}
}

// all reports whether the rules of every repository pass a test.
func (t *totals) all(test func(pipeline.Rules) bool) bool {
	return !slices.ContainsFunc(t.rules, func(r pipeline.Rules) bool { return !test(r) })
}

// describePruned returns the line that names a pruned repository, even under --quiet.
func describePruned(repo string, dryRun bool) string {
	if dryRun {
		return plainText(repo) + ": would be pruned\n"
	}
	return plainText(repo) + ": pruned\n"
}

func (s *summary) print(results []pipeline.Result) {
	if s.quiet {
		return
	}
	var states tally
	var total totals
	for _, r := range results {
		states.add(r.State, r.Reason)
		if r.State == pipeline.Changed {
			total.add(r.Manifest.Counts, s.rulesOf(r.Repo))
			total.headDay = max(total.headDay, r.HeadDay)
			s.notes = append(s.notes, r.Hints...)
		}
	}
	if s.opts.DryRun {
		s.say("Nothing was written, as this is a dry run.")
	}
	onlyFailed := len(results) == 1 && results[0].Err != nil
	if s.opts.Out != "" && !onlyFailed {
		s.say("Repositories in %s: %s.", plainText(s.opts.Out), cmp.Or(states.String(), "none in this part"))
	}
	if len(total.rules) > 0 {
		s.printCommits(&total)
		s.printPairs(&total)
	}
	s.printUnmatched(results)
	slices.Sort(s.notes)
	for _, note := range slices.Compact(s.notes) {
		s.say("Note: %s.", plainText(strings.TrimSuffix(note, ".")))
	}
}

func (s *summary) rulesOf(repo string) pipeline.Rules {
	if s.opts.RulesFor == nil {
		return s.opts.Rules
	}
	rules, _ := s.opts.RulesFor(repo) // The repository was counted by them, so they are right.
	return rules
}

func (s *summary) printCommits(total *totals) {
	c := &total.counts
	counted := number(c.Counted) + " of " + plural(c.Commits, "commit")
	if c.Changesets != c.Counted {
		counted += " as " + plural(c.Changesets, "changeset")
	}
	things := "file"
	if total.all(func(r pipeline.Rules) bool { return r.GroupDepth > 0 || r.Groups != "" }) {
		things = "component"
	}
	s.say("Counted %s: %s, %s.", counted, plural(c.Files, things), plural(c.Pairs, "pair"))

	limit := ""
	if most := total.rules[0].MaxFiles; total.all(func(r pipeline.Rules) bool { return r.MaxFiles == most }) {
		limit = fmt.Sprintf(" The limit is %d, and 0 lifts it.", most)
	}
	for _, rule := range c.LeftOut.Rules() {
		more := ""
		if rule.Commits == &c.LeftOut.TooLarge || rule.Commits == &c.LeftOut.Changeset {
			more = limit
		}
		if *rule.Commits > 0 {
			s.say("Left out %s %s.%s", plural(*rule.Commits, "commit"), rule.Why, more)
		}
	}
	if c.Renames.Followed > 0 {
		s.say("Followed %s, so each file counts under its latest name.", plural(c.Renames.Followed, "rename"))
	}
	if c.Renames.Unsure > 0 {
		s.say("Did not follow %s whose old path is also changed later. A dump made with git log --parents would settle that.",
			plural(c.Renames.Unsure, "rename"))
	}
}

// belowThreshold goes on from "Left out 3 pairs", for each of [manifest.ThresholdNames].
var belowThreshold = map[string]string{
	"min-shared":     "with fewer shared commits than --min-shared",
	"min-commits":    "with a file that has fewer commits than --min-commits",
	"min-mean":       "whose files average fewer commits than --min-mean",
	"min-degree":     "with a degree below --min-degree",
	"min-confidence": "with a confidence below --min-confidence",
	"cross-folder":   "within one folder, because of --cross-folder",
}

func (s *summary) printPairs(total *totals) {
	var kept int64
	changesets := 0
	below := map[string]int64{}
	for _, period := range total.counts.Periods {
		kept += period.Pairs
		changesets += period.Changesets
		for threshold, pairs := range period.Below {
			below[threshold] += pairs
		}
	}
	last := ""
	for _, threshold := range manifest.ThresholdNames {
		if below[threshold] > 0 {
			last = threshold
			s.say("Left out %s %s.", plural(below[threshold], "pair"), cmp.Or(belowThreshold[threshold], "because of --"+threshold))
		}
	}
	periods := total.rules[0].Period
	onlyWindows := total.all(func(r pipeline.Rules) bool { return slices.Equal(r.Period, periods) }) && !slices.Contains(periods, "all")
	switch {
	case kept == 0 && last != "":
		s.say("No pair is left: --%s removed the last.", last)
	case changesets == 0 && onlyWindows:
		s.say("No commit is in the period %s. To count the whole history, give --period all.", strings.Join(periods, ", "))
	case kept == 0 && changesets > 0 && s.opts.Combine != "":
		s.say("No changeset spans two repositories.")
	case len(total.tops) > 0 && s.opts.Out == "":
		s.say("Printed the top %s. To print them all, give --top 0.", plural(total.tops[0], "pair"))
	case len(total.tops) > 0:
		s.say("Shortened %s in the TSV files to --top rows. To keep every pair there too, give --top 0.", plural(len(total.tops), "ranking"))
	}
	if kept == 0 && onlyWindows && total.headDay != 0 && total.headDay.String() != total.rules[0].AsOf {
		s.say("The last commit is from %s. To count back from that day, give --as-of %[1]s.", total.headDay)
	}
}
