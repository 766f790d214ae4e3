package history

import (
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/graph"
)

// A selector applies the rules on commits.
type selector struct {
	graph *graph.Graph
	rules *compiledRules

	withMerges bool
	ignored    idSet
	verdicts   []verdict // By author.
}

func newSelector(g *graph.Graph, in Inputs, rules *compiledRules) *selector {
	return &selector{
		graph: g, rules: rules, withMerges: countsMerges(g, rules.Merges),
		ignored: newIDSet(in.Ignored), verdicts: rules.judgeAuthors(&g.Log.Authors),
	}
}

// selectCommits returns the history of the commits and files that count.
func selectCommits(src *source, files *fileMap, in Inputs, rules *compiledRules) *History {
	g := src.graph
	texts := new(g.Log.IDs) // A copy of its header, so that the rest of the log can be freed.
	h := newDraft(src, texts, files, in, rules)
	s := newSelector(g, in, rules)
	d := newDescriber(texts, g, rules)
	b := newBuilder(len(h.files), len(g.Commits), g.Log.Size())
	left := &h.facts.Counts.LeftOut
	order := newestFirst(g, in, rules)
	for i, number := range g.Walk(order) {
		counter := s.reasonAgainst(&g.Commits[number], left)
		if counter == nil {
			counter = s.addChanges(b, number, files, left)
		}
		if counter != nil {
			*counter++
			b.drop()
			continue
		}
		c := b.keep(commit{changeset: int32(len(order) - 1 - i), details: none})
		d.describe(c, number)
		if d.wantsDetails {
			c.details = h.addDetails(d.detailsOf(number))
		}
	}
	h.commits = b.commits
	h.changes = b.changes
	return h
}

// newestFirst returns the order of a history's commits. Sokrates orders its
// results by the dump. But the order of one that tandem dump wrote depends on
// when it was refreshed, and so must not matter.
func newestFirst(g *graph.Graph, in Inputs, rules *compiledRules) []int32 {
	order := slices.Clone(g.Order)
	if rules.Style == Sokrates && in.Living == nil {
		slices.Sort(order)
	} else {
		slices.Reverse(order)
	}
	return order
}

// newDraft returns a history with every path as a file, and no commits yet.
func newDraft(src *source, texts *gitlog.Names, files *fileMap, in Inputs, rules *compiledRules) *History {
	g := src.graph
	h := &History{texts: texts, groups: src.groups, files: make([]file, g.Log.Paths.Len()), paths: make([]string, g.Log.Paths.Len())}
	for i := range h.files {
		path := g.Log.Paths.At(int32(i))
		h.paths[i] = path
		h.files[i].deleted = files.names.Exists != nil && !files.names.Exists[i]
		if in.Owners != nil && files.wants(int32(i)) {
			h.addOwners(int32(i), in.Owners(path)...)
		}
	}
	for _, r := range files.names.Renames {
		if files.wants(r.File) {
			h.renames = append(h.renames, Rename{Old: h.paths[r.Old], File: h.paths[r.File], Day: Day(r.Day)})
		}
	}
	h.facts = Facts{Dated: g.Fields.Has(gitlog.HasDate), DumpCommits: src.dumpCommits, Hints: hints(src, in, rules)}
	h.facts.Counts = manifest.Counts{
		Commits: len(g.Commits) + g.Repeated, LeftOut: manifest.LeftOut{Repeated: g.Repeated}, Renames: files.names.Counts,
	}
	if g.Head != graph.None {
		if h.facts.Dated {
			h.facts.HeadDay = Day(g.Commits[g.Head].Day())
		}
		h.facts.Head = strings.Clone(h.text(g.Commits[g.Head].ID))
	}
	return h
}

// reasonAgainst returns the counter of the first rule that leaves a commit out
// whatever its files are, or nil.
func (s *selector) reasonAgainst(c *gitlog.Commit, left *manifest.LeftOut) *int {
	fields := s.graph.Fields
	day := Day(c.Day())
	author := s.verdicts[s.graph.Log.Details(c).Author]
	switch {
	case c.Grafted:
		return &left.Grafted
	case c.Empty():
		return &left.Empty
	case c.Merge && !s.withMerges:
		return &left.Merges
	case s.rules.Style == Sokrates && fields.Has(gitlog.HasParents) && c.Root():
		return &left.Roots
	case fields.Has(gitlog.HasDate) && (day < s.rules.firstDay || day > s.rules.lastDay):
		return &left.Dates
	case author == excluded:
		return &left.Authors
	case author == isBot:
		return &left.Bots
	case len(s.ignored) > 0 && s.ignored.has(s.graph.Log.IDs.At(c.ID)):
		return &left.Ignored
	case c.Matched:
		return &left.Messages
	}
	return nil
}

// addChanges gives the builder the changes of a commit that count. It returns
// the counter of the rule that leaves the commit out for them, or nil.
func (s *selector) addChanges(b *builder, number int32, files *fileMap, left *manifest.LeftOut) *int {
	if s.rules.WholeCommits && s.tooLargeAsAWhole(b, number, files) {
		return &left.TooLarge
	}
	whenEmpty := &left.Filtered
	for i, listed := range s.graph.Changes(number) {
		kind := listed.Kind()
		if kind == gitlog.RenamedFrom || kind == gitlog.Deleted && s.rules.Style == Sokrates {
			continue
		}
		file := files.of(number, i, listed)
		switch {
		case !files.wants(file):
		case kind == gitlog.MovedTo && s.rules.NoMoves:
			whenEmpty = &left.Moves
		default:
			b.add(change{file: file, path: listed})
		}
	}
	switch {
	case b.size() == 0:
		return whenEmpty
	case s.rules.MaxFiles > 0 && b.size() > s.rules.MaxFiles:
		return &left.TooLarge
	}
	return nil
}

// tooLargeAsAWhole applies the size limit to all of a commit's files, wanted or
// not. It borrows the builder to count each once.
func (s *selector) tooLargeAsAWhole(b *builder, number int32, files *fileMap) bool {
	defer b.drop()
	for i, listed := range s.graph.Changes(number) {
		if listed.Kind() != gitlog.RenamedFrom {
			b.add(change{file: files.of(number, i, listed), path: listed})
		}
	}
	return s.rules.MaxFiles > 0 && b.size() > s.rules.MaxFiles
}

// countsMerges reports whether the files listed for merges count. With "auto"
// they do only where the dump lacks most of the merged branches.
func countsMerges(g *graph.Graph, rule string) bool {
	if rule != "auto" {
		return rule == "all"
	}
	var merges, withBranch int
	for i := range g.Commits {
		if c := &g.Commits[i]; c.Merge && len(g.Log.Parents(c)) > 1 {
			merges++
			if g.Find(g.Log.Parents(c)[1]) != graph.None {
				withBranch++
			}
		}
	}
	return 2*withBranch <= merges
}

// An idSet holds commit ids under their first digits, which even the shortest has.
type idSet map[string][]string

const shortestID = 4

func newIDSet(ids []string) idSet {
	set := idSet{}
	for _, id := range ids {
		if len(id) >= shortestID {
			set[id[:shortestID]] = append(set[id[:shortestID]], id)
		}
	}
	return set
}

// has allows for either id being abbreviated.
func (s idSet) has(id string) bool {
	return len(id) >= shortestID && slices.ContainsFunc(s[id[:shortestID]], func(other string) bool {
		return strings.HasPrefix(id, other) || strings.HasPrefix(other, id)
	})
}

// A describer gives the commits of a graph the texts of a history.
type describer struct {
	graph               *graph.Graph
	dated, wantsDetails bool
	landings            []int32
	// These turn the log's numbers into the history's. Each is nil if it is not wanted.
	tickets, authors, subjects, addresses []int32
}

func newDescriber(texts *gitlog.Names, g *graph.Graph, rules *compiledRules) *describer {
	internAll := func(wanted bool, names *gitlog.Names, spell func(string) string) []int32 {
		if !wanted {
			return nil
		}
		numbers := make([]int32, names.Len())
		for i := range numbers {
			numbers[i] = intern(texts, spell(names.At(int32(i))))
		}
		return numbers
	}
	asUTF8 := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	return &describer{
		graph: g, dated: g.Fields.Has(gitlog.HasDate), landings: g.Landings(),
		wantsDetails: rules.Ticket != "" || rules.Details || rules.joinedBy() == byAuthorDay,
		tickets:      internAll(rules.Ticket != "", &g.Log.Tickets, gitlog.Printable),
		authors:      internAll(rules.Details && g.Fields.Has(gitlog.HasAuthor), &g.Log.Authors, asUTF8),
		subjects:     internAll(rules.Details, &g.Log.Subjects, asUTF8),
		addresses:    internAll(rules.joinedBy() == byAuthorDay, &g.Log.Authors, address),
	}
}

// describe fills in the ids and the day of c from one of the graph's commits.
func (d *describer) describe(c *commit, number int32) {
	listed := &d.graph.Commits[number]
	c.id = listed.ID
	c.merge = none
	if landing := d.landings[number]; landing != graph.None {
		c.merge = d.graph.Commits[landing].ID
	}
	if d.dated {
		c.day = Day(listed.Day())
	}
}

func (d *describer) detailsOf(number int32) details {
	lookUp := func(numbers []int32, i int32) int32 {
		if numbers == nil {
			return none
		}
		return numbers[i]
	}
	listed := d.graph.Log.Details(&d.graph.Commits[number])
	return details{
		ticket:    lookUp(d.tickets, listed.Ticket),
		author:    lookUp(d.authors, listed.Author),
		subject:   lookUp(d.subjects, listed.Subject),
		address:   lookUp(d.addresses, listed.Author),
		authorDay: Day(listed.AuthorDay),
	}
}
