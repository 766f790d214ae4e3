package fit

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"tandem/scripts/testkit"
)

func readWeights(t *testing.T, path string) (names []string, weights map[string]float64) {
	t.Helper()
	source, err := os.ReadFile(path)
	testkit.Must(t, err)
	weights = map[string]float64{}
	for _, entry := range regexp.MustCompile(`"(.+)": +(\S+),`).FindAllStringSubmatch(string(source), -1) {
		names = append(names, entry[1])
		weights[entry[1]], err = strconv.ParseFloat(entry[2], 64)
		testkit.Must(t, err)
	}
	return names, weights
}

func TestFit(t *testing.T) {
	out := filepath.Join(t.TempDir(), "weights.go")
	testkit.Output(t, exec.Command(testkit.Python(t, "numpy"), "fit.py", "--out", out, filepath.Join(testkit.Root(), "testdata/samples")))
	names, weights := readWeights(t, out)
	want, _ := readWeights(t, filepath.Join(testkit.Root(), "pipeline/internal/predict/weights.go"))
	if !slices.Equal(names, want) {
		t.Errorf("got weights for %q, want %q", names, want)
	}
	// Most candidates are wrong, and those that similar commits changed less often so.
	if weights["constant"] >= 0 || weights["close commits"] <= 0 || weights["precedent"] >= 0 {
		t.Errorf("got %v", weights)
	}
}
