package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tandem/pipeline"
	"tandem/scripts/testkit"
)

// A project makes a random history with real git. Its files change in groups, and
// some are renamed or deleted. Branches are merged days after their commits.
type project struct {
	repo   *testkit.Repo
	random *rand.Rand
	groups [][]string
	open   []string // The branches that are yet to be merged.
	serial int
}

func newProject(t *testing.T) *project {
	p := &project{repo: testkit.NewRepo(t, t.TempDir()), random: rand.New(rand.NewPCG(1, 2))}
	for _, name := range strings.Fields("cart pay user stock") {
		p.groups = append(p.groups, []string{"api/" + name + ".go", "api/" + name + "_test.go", "web/" + name + ".js", "docs/" + name + ".md"})
	}
	// Every merge keeps both sides' edits, so none has a conflict.
	testkit.WriteFile(t, filepath.Join(p.repo.Dir, ".git/info/attributes"), "* merge=union\n")
	p.repo.Commit("Start", slices.Concat(p.groups...)...)
	return p
}

func (p *project) edit() {
	group := p.groups[p.random.IntN(len(p.groups))]
	files := []string{group[0]}
	for _, file := range slices.Concat(group[1:], p.groups[0][:1]) {
		if p.random.IntN(2) == 0 {
			files = append(files, file)
		}
	}
	p.repo.Commit("Edit", files...)
}

func (p *project) work(steps int) {
	for range steps {
		p.serial++
		group := &p.groups[p.random.IntN(len(p.groups))]
		switch roll := p.random.IntN(12); {
		case roll < 2:
			branch := fmt.Sprint("topic", p.serial)
			p.repo.Git("checkout", "-qb", branch)
			p.edit()
			p.edit()
			p.repo.Git("checkout", "-q", "main")
			p.open = append(p.open, branch)
		case roll < 5 && len(p.open) > 0:
			p.repo.Merge(p.open[0])
			p.open = p.open[1:]
		case roll < 6:
			name := fmt.Sprintf("moved/file%d.go", p.serial)
			p.repo.Move((*group)[0], name)
			(*group)[0] = name
			p.repo.Commit("Rename", (*group)[1])
		case roll < 8 && len(p.open) == 0:
			last := &(*group)[len(*group)-1]
			p.repo.Git("rm", "-q", *last)
			*last = fmt.Sprintf("docs/page%d.md", p.serial)
			p.repo.Commit("Replace", *last, (*group)[0])
		default:
			p.edit()
		}
		p.repo.Now = p.repo.Now.Add(-time.Duration(p.random.IntN(2)) * 23 * time.Hour) // Some days have several landings.
	}
}

func (p *project) dump(args ...string) string {
	return p.repo.Git(append([]string{"log", "--name-status", "--parents", "--pretty=fuller", "--date=raw"}, args...)...)
}

// lastUntil returns the last landing up to a time.
func (p *project) lastUntil(moment string) string {
	return strings.TrimSpace(p.repo.Git("rev-list", "-1", "--first-parent", "--before="+moment+" +0000", "main"))
}

func testsOf(t *testing.T, dump string, flags ...string) []pipeline.BacktestTest {
	t.Helper()
	got := explored(t, dump, append([]string{"backtest", "--each", "app=-"}, flags...)...).expect(t, 0)
	return decodeLines[pipeline.BacktestTest](t, got.out)
}

func TestBacktestKnowsNothingOfTheFuture(t *testing.T) {
	p := newProject(t)
	p.work(60)
	whole := p.dump("main")
	tests := testsOf(t, whole)
	if len(tests) < 12 || strings.Count(whole, "\nMerge: ") < 4 || strings.Count(whole, "\nR100\t") < 4 || !strings.Contains(whole, "\nD\t") {
		t.Fatalf("the history, with %d tests, has too few merges, renames or deletions", len(tests))
	}
	nightBefore := func(test pipeline.BacktestTest) string {
		day, err := time.Parse(time.DateOnly, test.Day)
		testkit.Must(t, err)
		return p.dump(p.lastUntil(day.Add(-time.Second).Format(time.DateTime)))
	}

	for _, flags := range []string{"", "--changeset merge --exclude *.md", "--changeset author-day --max-files 3", "--no-follow"} {
		t.Run("the commands agree on a run of the night before "+flags, func(t *testing.T) {
			for _, test := range testsOf(t, whole, append(strings.Fields(flags), "--last", "8")...) {
				out := t.TempDir()
				explored(t, nightBefore(test), append([]string{"run", "--out", out, "app=-"}, strings.Fields(flags)...)...).expect(t, 0)
				change := strings.Join(test.Query, "\n")
				warnings := decodeLines[warningLine](t, explored(t, change, "check", "--json", "--min-chance", "0", "--top", "0", out, "app", "-").expect(t, 0).out)
				want := test.Answers["check"]
				if got := partnersOf(warnings); !slices.Equal(got, want.Top) || want.Rank > 0 && warnings[want.Rank-1].Chance != want.Score {
					t.Errorf("%s: check gives %v, and the backtest %+v", test.Commit, warnings, want)
				}

				// The backtest leaves deleted files out of the order of related.
				partners := decodeLines[warningLine](t, explored(t, change, "related", "--json", "--top", "0", out, "app", "-").expect(t, 0).out)
				partners = slices.DeleteFunc(partners, func(partner warningLine) bool { return partner.Deleted })
				if got, want := partnersOf(partners), test.Answers["related"].Top; !slices.Equal(got, want) {
					t.Errorf("%s: related gives %q, and the backtest %q", test.Commit, got, want)
				}
			}
		})
	}

	survives := func(t *testing.T, test pipeline.BacktestTest, dump string) {
		others := testsOf(t, dump)
		i := slices.IndexFunc(others, func(other pipeline.BacktestTest) bool { return other.Commit == test.Commit })
		if i < 0 {
			t.Fatalf("%s is no longer a test", test.Commit)
		}
		if diff := cmp.Diff(test, others[i]); diff != "" {
			t.Error(diff)
		}
	}
	t.Run("without what came later", func(t *testing.T) {
		for _, test := range tests {
			survives(t, test, p.dump(test.Commit))
		}
	})
	t.Run("with other commits later", func(t *testing.T) {
		test := tests[len(tests)/2]
		p.repo.Git("checkout", "-qb", "other", test.Commit)
		p.repo.Move("api", "service")
		p.repo.Move("web", "api")
		p.repo.Commit("Rename everything")
		p.repo.Git("rm", "-qr", "docs")
		p.repo.Commit("Reuse the names", slices.Concat(test.Query, []string{test.Hidden})...)
		survives(t, test, p.dump("other"))
		survives(t, test, p.dump("--all", "--decorate"))
	})
}

// partnersOf returns as many as a test lists.
func partnersOf(lines []warningLine) []string {
	partners := []string{}
	for _, line := range lines[:min(10, len(lines))] {
		partners = append(partners, line.Partner)
	}
	return partners
}

var samples = filepath.Join(testkit.Root(), "testdata/samples")

func figuresOf(t *testing.T, args ...string) []figuresLine {
	t.Helper()
	return decodeLines[figuresLine](t, explored(t, "", append([]string{"backtest", "--json"}, args...)...).expect(t, 0).out)
}

func TestBacktestFiguresFollowFromItsTests(t *testing.T) {
	dump := filepath.Join(samples, "shop-api.log")
	tests := decodeLines[pipeline.BacktestTest](t, explored(t, "", "backtest", "--each", dump).expect(t, 0).out)
	figures := figuresOf(t, dump)
	if len(figures) != 4 {
		t.Fatal(figures)
	}
	for _, got := range figures {
		mean := func(value func(rank int, score, alarm float64) bool) (sum float64) {
			for _, test := range tests {
				if a := test.Answers[got.Method]; value(a.Rank, a.Score, a.Alarm) {
					sum++
				}
			}
			return sum / float64(len(tests))
		}
		// This tries every threshold, and keeps the best of those with few enough false alarms.
		caught := func(falseAlarms float64) (best float64) {
			for _, test := range tests {
				threshold := test.Answers[got.Method].Alarm
				if mean(func(_ int, _, alarm float64) bool { return alarm > threshold }) <= falseAlarms {
					best = max(best, mean(func(_ int, score, _ float64) bool { return score > threshold }))
				}
			}
			return best
		}
		top := func(n int) float64 { return mean(func(rank int, _, _ float64) bool { return rank > 0 && rank <= n }) }
		mrr := 0.0
		for n := 1; n < 1000; n++ {
			mrr += (top(n) - top(n-1)) / float64(n)
		}
		want := pipeline.BacktestFigures{
			Method: got.Method, Tests: len(tests), Top1: top(1), Top3: top(3), Top10: top(10), MRR: mrr,
			Caught2: caught(0.02), Caught5: caught(0.05), Caught10: caught(0.10),
		}
		if got.Method == "check" {
			w := *got.Warnings
			w.Caught = mean(func(_ int, score, _ float64) bool { return score >= w.MinChance })
			w.FalseAlarms = mean(func(_ int, _, alarm float64) bool { return alarm >= w.MinChance })
			w.MinChance5 = 0
			for mean(func(_ int, _, alarm float64) bool { return alarm >= w.MinChance5 }) > 0.05 {
				w.MinChance5 += 0.01
			}
			want.Warnings = &w
		}
		if diff := cmp.Diff(want, got.BacktestFigures, cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) < 1e-9 })); diff != "" {
			t.Error(diff)
		}
	}
}

func TestBacktestChoosesItsTests(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(samples, "shop-api.log"))
	testkit.Must(t, err)
	dump := string(data)
	all := testsOf(t, dump)
	if diff := cmp.Diff(all[len(all)-20:], testsOf(t, dump, "--last", "20", "--workers", "1")); diff != "" {
		t.Errorf("--last 20: %s", diff)
	}
	reseeded := testsOf(t, dump, "--seed", "7")
	if len(reseeded) != len(all) || slices.EqualFunc(all, reseeded, func(a, b pipeline.BacktestTest) bool { return a.Hidden == b.Hidden }) {
		t.Error("another seed must hide other files of the same landings")
	}
	day := all[len(all)/2].Day
	if cut := testsOf(t, dump, "--as-of", day); cut[len(cut)-1].Day != day {
		t.Errorf("the last test as of %s is of %s", day, cut[len(cut)-1].Day)
	}
	for _, test := range testsOf(t, dump, "--group-depth", "1") {
		if strings.Contains(test.Hidden+strings.Join(test.Query, ""), "/") {
			t.Fatalf("files among the components of %+v", test)
		}
	}

	// In the later half, one landing is too large, one has a single known file, and one is a test.
	var sweep []string
	for i := range 29 {
		sweep = append(sweep, fmt.Sprint("new", i))
	}
	repo := testkit.NewRepo(t, t.TempDir())
	for _, files := range [][]string{{"a", "b"}, {"a", "b"}, {"a", "b"}, append(sweep, "a", "b"), {"a", "c"}, {"a", "b", "d"}} {
		repo.Commit("Edit", files...)
	}
	got := decodeLines[pipeline.BacktestTest](t, explored(t, "", "backtest", "--each", "--clones", repo.Dir).expect(t, 0).out)
	if len(got) != 1 || got[0].Commit != strings.TrimSpace(repo.Git("rev-parse", "HEAD")) || got[0].Query[1] != "d" {
		t.Errorf("got %+v", got)
	}
}

func TestBacktestOfSeveralRepositories(t *testing.T) {
	junk := testkit.WriteFile(t, filepath.Join(t.TempDir(), "junk.log"), "not a dump\n")
	empty := testkit.WriteFile(t, filepath.Join(t.TempDir(), "empty.log"), "")
	undated := testkit.WriteFile(t, filepath.Join(t.TempDir(), "undated.log"), fmt.Sprintf("commit %040d\nAuthor: Dev <dev@example.com>\n\n    Change\n\na\nb\n", 1))
	got := explored(t, "", "backtest", samples, junk, empty, undated).expect(t, 1, "tandem: junk: ", "empty has no tests", "undated: a backtest needs each commit's date")
	if !strings.Contains(got.out, "mean of 3") {
		t.Error(got.out)
	}
	explored(t, "", "backtest", "--last", "0", samples).expect(t, 2, "--last must be")
	explored(t, "", "backtest", "--max-files", "-1", samples).expect(t, 2, "--max-files")

	config := testkit.WriteFile(t, filepath.Join(t.TempDir(), "tandem.toml"), "out = 'out'\n[[repos]]\nmatch = 'shop-web'\nmax-files = 2\n")
	plain := figuresOf(t, samples)
	limited := figuresOf(t, "--config", config, samples)
	for i := range plain {
		if same := cmp.Equal(plain[i], limited[i]); same == (plain[i].Repo == "shop-web") {
			t.Errorf("the config gives %+v for %+v", limited[i], plain[i])
		}
	}
}

// The weights were fitted on these histories, so this guards against a fall and proves no accuracy.
func TestCheckBeatsTheOtherMethods(t *testing.T) {
	var results []pipeline.BacktestResult
	for _, name := range []string{"flask", "karpenter", "parquet-java"} {
		var result pipeline.BacktestResult
		for _, line := range figuresOf(t, "--last", "300", testkit.Shared(t, "corpus/name-status/"+name+".log.zst")) {
			result.Figures = append(result.Figures, line.BacktestFigures)
		}
		results = append(results, result)
	}
	means := pipeline.MeanFigures(results)
	tarmaq, related, check := means[1], means[2], means[3]
	if check.Top1 < 1.2*related.Top1 || check.Top1 < 1.3*tarmaq.Top1 {
		t.Errorf("right first: check %.3f, related %.3f, tarmaq %.3f", check.Top1, related.Top1, tarmaq.Top1)
	}
	band := check.Warnings.BandOf(0.7)
	if right := 100 * band.Right / band.Given; check.Warnings.FalseAlarms > 0.05 || check.Warnings.Caught < 0.12 || right < 55 || right > 85 {
		t.Errorf("%+v", check.Warnings)
	}
}
