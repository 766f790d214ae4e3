package shape

import (
	"context"
	"fmt"
	"math"
	"regexp"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/read"
	"tandem/pipeline/internal/work"
)

// Rules says which of a repository's commits and files count.
type Rules struct {
	Merges Merges
	// First and Last are the days that count. [Earliest] and [Latest] set no bound.
	First, Last   int32
	ExcludeAuthor *regexp.Regexp
	NoBots        bool
	Follow        bool
	// Listed, if not nil, holds the only paths that count.
	Listed           []string
	Include, Exclude Globs
	MaxFiles         int
	Key              Key
	// Sokrates leaves out deletions and root commits.
	Sokrates bool
	// Needs lists the fields that the flags depend on.
	Needs []Need
}

// The widest bounds of [Rules].
const (
	Earliest = math.MinInt32
	Latest   = math.MaxInt32
)

// A Need is a field that a flag cannot work without.
type Need struct {
	Field       gitlog.Fields
	Name, ForIt string
}

// Commits applies the rules to a log, which it uses up.
func Commits(ctx context.Context, budget *work.Budget, log *read.Log, rules Rules) (*History, error) {
	fields, err := checkFields(log, rules.Needs)
	if err != nil {
		return nil, err
	}
	h := &History{Dated: fields.Has(gitlog.HasDate)}
	if log.Abbreviated {
		if err := unabbreviate(ctx, budget, log); err != nil {
			return nil, err
		}
	}
	g, err := once(log, fields, &h.Counts)
	if err != nil {
		return nil, err
	}
	h.Head = g.head()
	if !h.Dated {
		rules.First, rules.Last = Earliest, Latest
	}
	g.withMerges = rules.Merges.counted(g)

	names := sameNames(log.Paths.Len())
	var renames []rename
	if rules.Follow && fields.Has(gitlog.HasRenames) {
		until := rules.Last
		if rules.Listed != nil { // The list has today's names.
			until = Latest
		}
		t, err := follow(ctx, budget, g, until, &h.Counts.Renames)
		if err != nil {
			return nil, err
		}
		names, renames = t.names, t.renames
	}
	if err := rules.dropUnwanted(names, &log.Paths); err != nil {
		return nil, err
	}
	for _, r := range renames {
		if file := names[r.file]; file >= 0 && file != r.old {
			h.Renames = append(h.Renames, Rename{log.Paths.At(r.old), log.Paths.At(file), r.day})
		}
	}
	h.addHints(g, &rules)
	return h, h.addCommits(ctx, budget, g, &rules, names)
}

func checkFields(log *read.Log, needs []Need) (gitlog.Fields, error) {
	fields := gitlog.NoCommits
	for _, dump := range log.Dumps {
		for _, need := range needs {
			if !dump.Fields.Has(need.Field) {
				return 0, fmt.Errorf("%s: %s needs each commit's %s, which this dump does not show in a form that Tandem reads; "+
					"describe a one-line header with --pretty, or %s --pretty=fuller --date=raw", dump.Name, need.ForIt, need.Name, gitlog.Remake)
			}
		}
		fields = fields.Join(dump.Fields)
	}
	return fields, nil
}

func sameNames(n int) []int32 {
	names := make([]int32, n)
	for i := range names {
		names[i] = int32(i)
	}
	return names
}

func (h *History) addHints(g *graph, rules *Rules) {
	if !rules.Sokrates || !g.fields.Has(gitlog.HasMerges) || len(g.Commits) == 0 {
		return
	}
	const remake = "for Sokrates' numbers make it with git log --name-status --parents --diff-merges=first-parent"
	if listed, all := g.countMerges(); listed == 0 && all > 0 {
		h.Hints = append(h.Hints, "this dump lists no files for merges; "+remake)
	} else if !g.fields.Has(gitlog.HasStatus | gitlog.HasParents) {
		h.Hints = append(h.Hints, "this dump cannot show deletions or root commits; unless it omits them, "+remake)
	}
}
