package pipeline_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"tandem/pipeline"
)

// A model counts as the rules say, slowly and with maps.
type model struct {
	pipeline.Options
	listed []string // Stands for Options.Files, and groups for Options.Groups.
	groups bool
}

const groupsFile = "src/deep => Deep\n^.*\\.md$ => Docs\n^(.*/)?src/.*$ => Source\n^(.*/)?[ab].go$ => Top\n"

// globs has patterns for --include and --exclude, with what they match.
var globs = map[string]func(string) bool{
	"*.md":  func(p string) bool { return strings.HasSuffix(p, ".md") },
	"deep/": func(p string) bool { return strings.Contains(p, "/deep/") },
	"/a.go": func(p string) bool { return p == "a.go" },
	"src":   func(p string) bool { return strings.HasPrefix(p, "src/") },
	"?.go":  func(p string) bool { return strings.HasSuffix(p, ".go") },
}

type set struct {
	day   string
	key   string
	files map[string]bool
}

func (m *model) day(c *commit) string {
	if m.Date != "author" {
		return c.committed.UTC().Format(time.DateOnly)
	}
	return c.authored.UTC().Format(time.DateOnly)
}

func (m *model) wants(file string) bool {
	matches := func(pattern string) bool { return globs[pattern](file) }
	return (m.listed == nil || slices.Contains(m.listed, file)) &&
		(len(m.Include) == 0 || slices.ContainsFunc(m.Include, matches)) && !slices.ContainsFunc(m.Exclude, matches)
}

// commits applies the rules of one repository.
func (m *model) commits(head *commit, prefix string) (sets []set, renames []renameRow) {
	names, found := m.lastNames(head)
	for _, r := range found {
		if r.Old != r.File && m.wants(r.File) {
			renames = append(renames, renameRow{Old: printable(prefix + r.Old), File: printable(prefix + r.File), Day: r.Day})
		}
	}
	for _, c := range ancestry(head) {
		s := set{day: m.day(c), key: prefix + c.id, files: map[string]bool{}}
		if m.leavesOut(c) {
			continue
		}
		for i, name := range names[c] {
			if m.wants(name) && (!m.NoMoves || c.changes()[i].status != 'R') {
				s.files[prefix+name] = true
			}
		}
		switch m.Changeset {
		case "author-day":
			s.key = c.authored.Format(time.DateOnly) + strings.ToLower(c.author[strings.Index(c.author, "<"):])
		case "ticket":
			s.key = cmp.Or(regexp.MustCompile(m.Ticket).FindString(c.message), s.key)
		case "merge":
			s.key = landing(head, c).id
		}
		if m.fits(s) {
			sets = append(sets, s)
		}
	}
	return sets, renames
}

func (m *model) leavesOut(c *commit) bool {
	matches := func(patterns []string, text string) bool {
		return slices.ContainsFunc(patterns, func(re string) bool { return regexp.MustCompile(re).MatchString(text) })
	}
	return len(c.parents) > 1 && m.Merges != "all" || m.day(c) < m.Since || m.AsOf != "" && m.day(c) > m.AsOf ||
		m.NoBots && strings.Contains(c.author, "[bot]") || matches(m.ExcludeAuthor, c.author) || matches(m.ExcludeMessage, c.message)
}

// landing returns the oldest commit on the head's first-parent line that descends from c.
func landing(head, c *commit) *commit {
	for len(head.parents) > 0 && slices.Contains(ancestry(head.parents[0]), c) {
		head = head.parents[0]
	}
	return head
}

func (m *model) fits(s set) bool {
	return len(s.files) > 0 && (m.MaxFiles == 0 || len(s.files) <= m.MaxFiles)
}

func printable(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return quote(path)
}

func (m *model) component(file string) string {
	folders := strings.Split(file, "/")
	switch {
	case m.GroupDepth > 0:
		return cmp.Or(strings.Join(folders[:min(m.GroupDepth, len(folders)-1)], "/"), ".")
	case !m.groups:
		return file
	case strings.HasPrefix(file, "src/deep/"):
		return "Deep"
	case strings.HasSuffix(file, ".md"):
		return "Docs"
	case slices.Contains(folders, "src"):
		return "Source"
	case path.Base(file) == "a.go" || path.Base(file) == "b.go":
		return "Top"
	}
	return ""
}

func (m *model) periodsOf(day string) (names []string) {
	for _, span := range m.Period {
		days, _ := strconv.Atoi(strings.TrimSuffix(span, "d"))
		asOf, _ := time.Parse(time.DateOnly, m.AsOf)
		month, _ := strconv.Atoi(day[5:7])
		if name, ok := map[string]string{"all": "all", "year": day[:4], "month": day[:7], "quarter": fmt.Sprint(day[:4], "-Q", (month+2)/3)}[span]; ok {
			names = append(names, name)
		} else if day >= asOf.AddDate(0, 0, -days).Format(time.DateOnly) {
			names = append(names, span)
		}
	}
	return names
}

// tables returns the outputs of one repository, or of several combined.
func (m *model) tables(repo string, heads map[string]*commit) (out tables) {
	joined := map[string]set{}
	for name, head := range heads {
		prefix := ""
		if m.Combine != "" {
			prefix = name + "/"
		}
		sets, renames := m.commits(head, prefix)
		out.Renames = append(out.Renames, renames...)
		for _, s := range sets {
			if !slices.ContainsFunc(slices.Collect(maps.Keys(s.files)), func(file string) bool { return m.component(file) != "" }) {
				s.day = "" // The commit is left out, but its files still make the changeset larger.
			}
			maps.Copy(s.files, joined[s.key].files)
			joined[s.key] = set{day: max(s.day, joined[s.key].day), key: s.key, files: s.files}
		}
	}
	periods := map[string][]set{}
	repos := map[string]map[string]bool{}
	folders := map[string]string{}
	for _, s := range joined {
		components := map[string]bool{}
		for file := range s.files {
			if name := printable(m.component(file)); name != "" && m.fits(s) {
				components[name] = true
				folders[name] = path.Dir(file)
				if m.groups || m.GroupDepth > 0 {
					folders[name] = name
				}
				if repos[name] == nil {
					repos[name] = map[string]bool{}
				}
				repos[name][strings.Split(file, "/")[0]] = true
			}
		}
		if len(components) == 0 {
			continue
		}
		for _, name := range m.periodsOf(s.day) {
			periods[name] = append(periods[name], set{day: s.day, files: components})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(periods)) {
		spans := func(a, b string) bool { return m.Combine == "" || len(repos[a]) > 1 || !maps.Equal(repos[a], repos[b]) }
		pairs, files := countPairs(repo, name, periods[name], spans)
		out.Files = append(out.Files, files...)
		for _, p := range pairs {
			if m.passes(p) && (!m.CrossFolder || folders[p.File1] != folders[p.File2]) {
				if m.Measures {
					p.measure()
				}
				out.Pairs = append(out.Pairs, p)
			}
		}
	}
	slices.SortFunc(out.Renames, func(a, b renameRow) int {
		return cmp.Or(cmp.Compare(a.Old, b.Old), cmp.Compare(a.File, b.File), cmp.Compare(b.Day, a.Day))
	})
	out.Renames = slices.CompactFunc(out.Renames, func(a, b renameRow) bool { return a.Old == b.Old && a.File == b.File })
	for i := range out.Renames {
		out.Renames[i].Repo = repo
	}
	return out
}

func countPairs(repo, period string, sets []set, spans func(a, b string) bool) (pairs []pairRow, files []fileRow) {
	days := func(a, b string) (days []string) {
		for _, s := range sets {
			if s.files[a] && s.files[b] {
				days = append(days, s.day)
			}
		}
		return days
	}
	all := map[string]bool{}
	for _, s := range sets {
		maps.Copy(all, s.files)
	}
	names := slices.Sorted(maps.Keys(all))
	for _, a := range names {
		own := days(a, a)
		file := fileRow{Repo: repo, Period: period, File: a, Commits: int32(len(own)), First: slices.Min(own), Last: slices.Max(own)}
		for _, b := range names {
			if shared := days(a, b); a != b && shared != nil && spans(a, b) {
				file.Partners++
				file.Coupling += int64(len(shared))
				if a < b {
					pairs = append(pairs, pairRow{
						Repo: repo, Period: period, File1: a, File2: b, Same: int32(len(shared)),
						Commits1: file.Commits, Commits2: int32(len(days(b, b))), Total: int32(len(sets)), Last: slices.Max(shared),
					})
				}
			}
		}
		files = append(files, file)
	}
	return pairs, files
}

func (m *model) passes(p pairRow) bool {
	same := int(p.Same)
	least := int(min(p.Commits1, p.Commits2))
	sum := int(p.Commits1 + p.Commits2)
	return same >= m.MinShared && least >= m.MinCommits && sum >= 2*int(m.MinMean) &&
		200*same >= int(m.MinDegree)*sum && 100*same >= int(m.MinConfidence)*least
}

func (p *pairRow) measure() {
	same := float64(p.Same)
	a := float64(p.Commits1)
	b := float64(p.Commits2)
	total := float64(p.Total)
	p.Confidence12 = same / a
	p.Confidence21 = same / b
	p.Jaccard = same / (a + b - same)
	p.Lift = same / total / (a / total * b / total)
	p.Degree = 100 * same / ((a + b) / 2)
	choose := func(n, k int32) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }
	ways := new(big.Int)
	for k := p.Same; k <= min(p.Commits1, p.Commits2); k++ {
		ways.Add(ways, new(big.Int).Mul(choose(p.Commits1, k), choose(p.Total-p.Commits1, p.Commits2-k)))
	}
	p.P, _ = new(big.Rat).SetFrac(ways, choose(p.Total, p.Commits2)).Float64()
}

// ranked returns the first five columns of a period's TSV.
func (m *model) ranked(pairs []pairRow, period string) (rows [][]string) {
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p pairRow) bool { return p.Period != period })
	slices.SortStableFunc(pairs, func(a, b pairRow) int {
		score := map[string]int{
			"confidence": cmp.Compare(b.Same*min(a.Commits1, a.Commits2), a.Same*min(b.Commits1, b.Commits2)),
			"degree":     cmp.Compare(b.Same*(a.Commits1+a.Commits2), a.Same*(b.Commits1+b.Commits2)),
		}
		return cmp.Or(score[m.RankBy], cmp.Compare(b.Same, a.Same))
	})
	text := func(path string) string {
		if path[0] == '=' {
			return "./" + path
		}
		return path
	}
	for i, p := range pairs {
		if m.Top == 0 || i < m.Top {
			rows = append(rows, []string{text(p.File1), text(p.File2), fmt.Sprint(p.Same), fmt.Sprint(p.Commits1), fmt.Sprint(p.Commits2)})
		}
	}
	return rows
}
