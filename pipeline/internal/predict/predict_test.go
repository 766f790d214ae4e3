package predict

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tandem/pipeline/history"
	"tandem/scripts/testkit"
)

// predictorOf takes a commit for each day, oldest first. A commit is paths with
// spaces between them. The path "-a" deletes a, and "a>b" renames it.
func predictorOf(t testing.TB, commits ...string) *Predictor {
	t.Helper()
	var dump strings.Builder
	for i, commit := range slices.Backward(commits) {
		fmt.Fprintf(&dump, "commit %040x\nAuthor: Dev <dev@example.com>\nDate:   %d +0000\n\n    Change\n\n", i+1, 1_700_000_000+i*86400)
		for path := range strings.FieldsSeq(commit) {
			switch {
			case strings.HasPrefix(path, "-"):
				fmt.Fprintf(&dump, "D\t%s\n", path[1:])
			case strings.Contains(path, ">"):
				fmt.Fprintf(&dump, "R100\t%s\n", strings.Replace(path, ">", "\t", 1))
			default:
				fmt.Fprintf(&dump, "M\t%s\n", path)
			}
		}
		dump.WriteString("\n")
	}
	file := testkit.WriteFile(t, filepath.Join(t.TempDir(), "test.log"), dump.String())
	h, err := history.Load(t.Context(), history.DumpFiles(file), history.Defaults())
	testkit.Must(t, err)
	p, err := New(t.Context(), h, new(Vocabulary))
	testkit.Must(t, err)
	return p
}

func (p *Predictor) ranked(rank func(*Predictor, Query) []Suggestion, query string) string {
	var names []string
	for _, s := range rank(p, p.Query(strings.Fields(query))) {
		names = append(names, p.history.File(s.File))
	}
	return strings.Join(names, " ")
}

func times(n int, commits ...string) []string { return slices.Repeat(commits, n) }

func TestBaselinesOnWorkedExamples(t *testing.T) {
	p := predictorOf(t, "a b x", "a b x", "a b y", "a z", "a z", "a z", "c y", "b c w")
	rose, tarmaq, related := (*Predictor).Rose, (*Predictor).Tarmaq, (*Predictor).Related
	for _, c := range []struct {
		name        string
		rank        func(*Predictor, Query) []Suggestion
		query, want string
	}{
		// Three commits hold a and b. Two of them hold x, and one y.
		{"rose counts the commits with all of the query", rose, "a b", "x y"},
		{"rose is silent on a new combination", rose, "a c", ""},
		{"rose passes over new files", rose, "a b new", "x y"},
		{"tarmaq is rose where that speaks", tarmaq, "a b", "x y"},
		// No commit holds both. The six with a give b and z support 3, x 2 and y 1.
		// The two with c give b, w and y support 1, at a confidence of 1/2.
		{"tarmaq falls back on single files", tarmaq, "a c", "b z x w y"},
		// The largest overlaps are {a, b} and {b, c}, so z is out. The rule {b, c} => w
		// has support 1 and confidence 1, and {a, b} => y has support 1 and confidence 1/3.
		{"tarmaq breaks ties by confidence", tarmaq, "a b c", "x w y"},
		// Of a's six commits, b and z have three each, and z had the last.
		{"related breaks ties by the last shared day", related, "a", "z b x y"},
	} {
		if got := p.ranked(c.rank, c.query); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// slowTarmaq follows the definition. With all, it takes only the commits that hold the whole query.
func slowTarmaq(commits [][]string, query []string, all bool) string {
	overlap := func(commit, with []string) []string {
		return slices.DeleteFunc(slices.Clone(with), func(file string) bool { return !slices.Contains(commit, file) })
	}
	count := func(files []string) (n float64) {
		for _, commit := range commits {
			if len(overlap(commit, files)) == len(files) {
				n++
			}
		}
		return n
	}
	query = overlap(slices.Concat(commits...), query)
	most := 1
	for _, commit := range commits {
		most = max(most, len(overlap(commit, query)))
	}
	best := map[string][]float64{}
	for _, commit := range commits {
		antecedent := overlap(commit, query)
		if len(antecedent) != most || all && most != len(query) {
			continue
		}
		for _, file := range commit {
			support := count(append(slices.Clone(antecedent), file))
			if rule := []float64{support, support / count(antecedent)}; !slices.Contains(query, file) && slices.Compare(rule, best[file]) > 0 {
				best[file] = rule
			}
		}
	}
	return strings.Join(slices.SortedFunc(maps.Keys(best), func(a, b string) int {
		return cmp.Or(slices.Compare(best[b], best[a]), strings.Compare(a, b))
	}), " ")
}

func TestBaselinesMatchTheirDefinitions(t *testing.T) {
	files := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields("a b c d e f g")), 1, 4, rapid.ID)
	rapid.Check(t, func(r *rapid.T) {
		commits := rapid.SliceOfN(files, 1, 25).Draw(r, "commits")
		var lines []string
		for _, commit := range commits {
			lines = append(lines, strings.Join(commit, " "))
		}
		p := predictorOf(t, lines...)
		for _, query := range rapid.SliceOfN(files, 3, 3).Draw(r, "queries") {
			if got, want := p.ranked((*Predictor).Tarmaq, strings.Join(query, " ")), slowTarmaq(commits, query, false); got != want {
				r.Fatalf("tarmaq of %q: got %q, want %q", query, got, want)
			}
			if got, want := p.ranked((*Predictor).Rose, strings.Join(query, " ")), slowTarmaq(commits, query, true); got != want {
				r.Fatalf("rose of %q: got %q, want %q", query, got, want)
			}
		}
	})
}

// chatter is the commits of a project that have nothing to do with a test.
func chatter() []string {
	var commits []string
	for i := range 60 {
		commits = append(commits, fmt.Sprintf("other/m%d.go other/n%d.go", i%7, i%11))
	}
	return commits
}

func TestCheck(t *testing.T) {
	var additions []string
	for i := range 12 {
		additions = append(additions, fmt.Sprintf("migrations/%d.sql db/schema.rb", i))
	}
	for _, c := range []struct {
		name         string
		commits      []string
		query, first string
		warns        bool
		evidence     string
	}{
		{
			name: "a steady partner", commits: times(20, "go.mod go.sum"),
			query: "go.mod", first: "go.sum", warns: true, evidence: "changed in 20 of 20 commits to go.mod",
		},
		{
			name: "a complete change", commits: append(times(20, "go.mod go.sum"), "go.mod go.sum main.go"),
			query: "go.mod go.sum", first: "main.go", evidence: "changed in 1 of the last 10 commits to go.mod",
		},
		{
			name: "a new habit", commits: slices.Concat(times(25, "api.go docs/old.md"), times(10, "api.go site/new.md")),
			query: "api.go", first: "site/new.md", warns: true, evidence: "changed in 10 of the last 10 commits to api.go",
		},
		{
			name: "a partner of the combination", commits: times(15, "a/x.c b/y.c c/both.c", "a/x.c d/one.c", "b/y.c d/one.c"),
			query: "a/x.c b/y.c", first: "c/both.c", warns: true, evidence: "changed in 15 of 15 commits to all of the given files",
		},
		{
			name: "an old name", commits: append(times(20, "old.go doc.md"), "old.go>new.go doc.md"),
			query: "old.go", first: "doc.md", warns: true, evidence: "changed in 21 of 21 commits to new.go",
		},
		{
			name: "a new file", commits: additions,
			query: "migrations/99.sql", first: "db/schema.rb", warns: true,
			evidence: "changed in 12 of 12 merged changes that added a file beside migrations/99.sql",
		},
		{
			name: "a namesake", commits: []string{"src/PriceList.java", "test/PriceListTest.java", "test/CartTest.java"},
			query: "src/PriceList.java", first: "test/PriceListTest.java", evidence: "is named like src/PriceList.java",
		},
		{
			name: "one commit", commits: []string{"a/x.c b/y.c"},
			query: "a/x.c", first: "b/y.c", evidence: "changed in 1 of 1 commit to a/x.c",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := predictorOf(t, slices.Concat(chatter(), c.commits, chatter())...)
			q := p.Query(strings.Fields(c.query))
			first := p.Check(q)[0]
			if name := p.history.File(first.File); name != c.first || first.Score >= DefaultMinChance != c.warns {
				t.Errorf("got %s with a chance of %.2f, want %s with warning %t", name, first.Score, c.first, c.warns)
			}
			e := p.Explain(q, first.File, "commits")
			if got := strings.TrimSpace(e.Text + " " + e.Path); got != c.evidence {
				t.Errorf("got the evidence %q, want %q", got, c.evidence)
			}
		})
	}
}

func TestNoMethodSuggestsADeletedOrGivenFile(t *testing.T) {
	p := predictorOf(t, append(times(20, "cart.go cart_test.go cart.md cart.js"), "-cart_test.go")...)
	for _, method := range Methods {
		if got := p.ranked(method.Rank, "cart.go cart.md cart.go"); got != "cart.js" {
			t.Errorf("%s: got %q", method.Name, got)
		}
		if got := p.ranked(method.Rank, ""); got != "" {
			t.Errorf("%s: got %q for an empty change", method.Name, got)
		}
	}
}

func TestAQueryLeavesNoTrace(t *testing.T) {
	commits := append(chatter(), "other/m1.go lib/a_b.go", "lib/a_b.go lib/AB.java")
	used := predictorOf(t, commits...)
	for _, method := range Methods {
		used.ranked(method.Rank, "other/m2.go lib/AB.java lib/brand_new.go")
	}
	fresh := predictorOf(t, commits...)
	paths := []string{"other/m1.go", "lib/new.go"}
	for _, method := range Methods {
		if got, want := method.Rank(used, used.Query(paths)), method.Rank(fresh, fresh.Query(paths)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", method.Name, got, want)
		}
	}
}

func TestEveryInputHasAWeight(t *testing.T) {
	var names []string
	for _, input := range Inputs {
		names = append(names, input.Name)
	}
	slices.Sort(names)
	if fitted := slices.Sorted(maps.Keys(weights)); !slices.Equal(names, fitted) {
		t.Errorf("the inputs are %q, but the weights are for %q; run scripts/fit/fit.py", names, fitted)
	}
}

func TestNames(t *testing.T) {
	var v Vocabulary
	for _, namesakes := range [][]string{
		{"src/PriceList.java", "test/PriceListTest.java", "price_list.h", "tests/test_price_lists.py", "price-list.spec.ts"},
		{".gitignore", "docs/.gitignore"},
		{"Größe.kt", "größe_test.go"},
	} {
		for _, path := range namesakes {
			if v.parse(path).stem != v.parse(namesakes[0]).stem || v.parse(path).stem == v.parse(".mailmap").stem {
				t.Errorf("%s lacks the stem of %s", path, namesakes[0])
			}
		}
	}
	if v.parse("a.go").kind == v.parse("a_test.go").kind || v.parse("tests/a.go").kind != v.parse("b_test.go").kind {
		t.Error("tests are not a kind of their own")
	}
}
