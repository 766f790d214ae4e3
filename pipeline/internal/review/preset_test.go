package review_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/pipeline"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/review"
	"tandem/scripts/testkit"
)

// The preset applies the rules while it counts, and Findings applies them to a
// history afterwards. Both must arrive at the same files and numbers.
func TestFindingsAgreeWithThePreset(t *testing.T) {
	for name, dump := range map[string]func(*testing.T) string{
		"sample": func(*testing.T) string { return filepath.Join(testkit.Root(), "testdata", "samples", "shop-api.log") },
		"ozone":  func(t *testing.T) string { return testkit.Shared(t, "corpus/name-status/ozone.log.zst") },
		"git":    func(t *testing.T) string { return testkit.Shared(t, "corpus/name-status/git.log.zst") },
	} {
		t.Run(name, func(t *testing.T) {
			h, err := history.Load(t.Context(), history.DumpFiles(dump(t)), history.Defaults())
			testkit.Must(t, err)
			sets := h.Changesets()
			lastDay := slices.Max(sets.Days)
			findings, err := review.Findings(h, sets, lastDay)
			testkit.Must(t, err)
			shares := presetShares(t, h, dump(t), lastDay)

			found := map[string]bool{}
			for _, finding := range findings {
				for _, m := range finding.Members {
					found[h.File(m.File)] = true
					if got, want := fmt.Sprint(m.Shared, " of ", m.Commits), shares[h.File(m.File)][h.File(m.Partner)]; got != want {
						t.Errorf("%s changes with %s in %s commits, but the preset has %q", h.File(m.File), h.File(m.Partner), got, want)
					}
				}
			}
			if diff := cmp.Diff(slices.Sorted(maps.Keys(shares)), slices.Sorted(maps.Keys(found))); diff != "" || len(found) == 0 {
				t.Errorf("no files, or -preset +findings:\n%s", diff)
			}
		})
	}
}

// presetShares runs the preset on a history's living files. It returns, by file
// and partner, how many of the file's commits they share.
func presetShares(t *testing.T, h *history.History, dump string, asOf history.Day) map[string]map[string]string {
	t.Helper()
	var living, text strings.Builder
	for file, name := range h.Files() {
		if !h.Deleted(int32(file)) {
			fmt.Fprintln(&living, name)
		}
	}
	opts, err := pipeline.Preset("review")
	testkit.Must(t, err)
	opts.AsOf = asOf.String()
	opts.NoBots = false
	opts.Files = testkit.WriteFile(t, filepath.Join(t.TempDir(), "living"), living.String())
	opts.Text = &text
	_, err = pipeline.Run(t.Context(), []string{dump}, opts)
	testkit.Must(t, err)

	shares := map[string]map[string]string{}
	for _, line := range slices.Collect(strings.Lines(text.String()))[1:] {
		fields := strings.Split(line, "\t")
		for i, file := range fields[:2] {
			if shares[file] == nil {
				shares[file] = map[string]string{}
			}
			shares[file][fields[1-i]] = fields[2] + " of " + fields[3+i]
		}
	}
	return shares
}
