package explore_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tandem/pipeline"
	"tandem/pipeline/explore"
	"tandem/scripts/testkit"
)

// corpus counts the real histories, and returns the output folder and the known
// top pair of each: repo, file 1, file 2, same, commits 1 and commits 2.
func corpus(t testing.TB) (out string, tops [][]string) {
	t.Helper()
	expected, err := os.ReadFile(testkit.Shared(t, "corpus/expected.tsv"))
	testkit.Must(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(expected)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		tops = append(tops, append(fields[:1], strings.Fields(fields[5])...))
	}
	opts := pipeline.Defaults()
	opts.Out = t.TempDir()
	opts.Format = []string{"parquet"}
	_, err = pipeline.Run(t.Context(), []string{testkit.Shared(t, "corpus/name-only")}, opts)
	testkit.Must(t, err)
	return opts.Out, tops
}

func TestCorpus(t *testing.T) {
	out, tops := corpus(t)
	for _, top := range tops {
		answer, err := explore.Related(t.Context(), out, explore.Query{Repo: top[0], Files: top[2:3], Top: 1})
		testkit.Must(t, err)
		p := answer.Partners[0]
		got := []string{top[0], p.Partner, p.File, strconv.Itoa(p.Same), strconv.Itoa(p.PartnerCommits), strconv.Itoa(p.Commits)}
		if strings.Join(got, " ") != strings.Join(top, " ") {
			t.Errorf("got %q, want %q", got, top)
		}
	}

	page := filepath.Join(t.TempDir(), "report.html")
	_, err := explore.Report(t.Context(), out, explore.ReportOptions{Page: page})
	testkit.Must(t, err)
	info, err := os.Stat(page)
	testkit.Must(t, err)
	if info.Size() > 8_000_000 {
		t.Errorf("the page has %d bytes", info.Size())
	}
}

func BenchmarkRelated(b *testing.B) {
	out, tops := corpus(b)
	for _, top := range tops {
		b.Run(top[0], func(b *testing.B) {
			for b.Loop() {
				_, err := explore.Related(b.Context(), out, explore.Query{Repo: top[0], Files: top[2:3], Top: 10})
				testkit.Must(b, err)
			}
		})
	}
}
