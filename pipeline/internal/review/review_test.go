package review_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/review"
	"tandem/scripts/testkit"
)

func TestNoise(t *testing.T) {
	globs, err := history.ParseGlobs(review.Noise())
	testkit.Must(t, err)
	isNoise := globs.Matcher()
	const noise = `Tests/Cart.swift TEST/cart.c src/Shop.Tests/Cart.cs app/src/androidTest/Cart.kt integration-test/Cart.java t/t0001-init.sh
		cart_test.go test_cart.py cart.test.tsx cart.spec.ts spec/models/cart.rb cart_spec.rb CartTest.java CartTests.cs TestCart.java
		CartIT.java CartSpec.scala cart_unittest.cc cart_SUITE.erl conftest.py src/cart/tests.rs testing/python/cart.py
		zz_generated.deepcopy.go cart_generated.go Cart.Generated.cs Generated/cart.c cart.pb.go cart_pb2.py app.min.js
		Docs/cart.html README.MD CHANGELOG debian/changelog Cargo.lock package-lock.json web/package.json Vendor/a.c`
	for path := range strings.FieldsSeq(noise) {
		if !isNoise(path) {
			t.Errorf("%s is not taken for noise", path)
		}
	}
	const source = `request_spec.py generated_parser.y latest.go contest/entry.c Latest.java attestation.rs Testimony.java spec/openapi.yaml
		PodSpec.java changelog.go release.go history.c src/t/cart.c lock.go docker/Dockerfile document.py`
	for path := range strings.FieldsSeq(source) {
		if isNoise(path) {
			t.Errorf("%s is taken for noise", path)
		}
	}
}

// times repeats a commit, given as its files. A file after "-" is deleted.
func times(n int, files string) []string { return slices.Repeat([]string{files}, n) }

// findingsOf words the findings of some commits, which are one a day from the oldest on.
func findingsOf(t *testing.T, commits ...[]string) (lines []string) {
	t.Helper()
	var dump strings.Builder
	for i, files := range slices.Backward(slices.Concat(commits...)) {
		date := time.Date(2020, 1, 1+i, 12, 0, 0, 0, time.UTC).Format("Mon Jan 2 15:04:05 2006 -0700")
		fmt.Fprintf(&dump, "commit %040x\nAuthor: Dev <dev@example.com>\nDate:   %s\n\n    Change\n\n", i+1, date)
		for file := range strings.FieldsSeq(files) {
			if name, deleted := strings.CutPrefix(file, "-"); deleted {
				fmt.Fprintf(&dump, "D\t%s\n", name)
			} else {
				fmt.Fprintf(&dump, "M\t%s\n", name)
			}
		}
		dump.WriteString("\n")
	}
	path := testkit.WriteFile(t, filepath.Join(t.TempDir(), "a.log"), dump.String())
	h, err := history.Load(t.Context(), history.DumpFiles(path), history.Defaults())
	testkit.Must(t, err)
	sets := h.Changesets()
	findings, err := review.Findings(h, sets, sets.Days[0])
	testkit.Must(t, err)
	for _, finding := range findings {
		var members []string
		for _, m := range finding.Members {
			members = append(members, fmt.Sprintf("%s %d/%d", h.File(m.File), m.Shared, m.Commits))
		}
		lines = append(lines, strings.Join(members, ", "))
	}
	return lines
}

func TestFindings(t *testing.T) {
	var manyDocs string
	for i := range review.MaxFiles - 1 {
		manyDocs += fmt.Sprintf(" docs/%d", i)
	}
	for _, c := range []struct {
		name    string
		commits [][]string
		want    []string
	}{
		{
			"much evidence comes before a perfect share",
			[][]string{times(6, "a/1 b/1"), times(38, "c/1 d/1"), times(9, "c/1"), times(20, "d/1")},
			[]string{"c/1 38/47, d/1 38/58", "a/1 6/6, b/1 6/6"},
		},
		{
			"files that move together are one finding",
			[][]string{times(8, "a/1 b/1 c/1 d/1"), times(1, "d/1")},
			[]string{"a/1 8/8, b/1 8/8, c/1 8/8, d/1 8/9"},
		},
		{
			"a busy file does not join unrelated findings",
			[][]string{times(9, "hub/1 a/1"), times(7, "hub/1 b/1")},
			[]string{"a/1 9/9, hub/1 9/16", "b/1 7/7, hub/1 7/16"},
		},
		{
			"pairs need five commits and half of one file's",
			[][]string{times(4, "a/1 b/1"), times(5, "c/1 d/1"), times(6, "c/1"), times(6, "d/1"), times(5, "e/1 f/1"), times(5, "e/1"), times(9, "f/1")},
			[]string{"e/1 5/10, f/1 5/14"},
		},
		{
			"one folder is no news",
			[][]string{times(5, "a/1 a/2"), times(10, "b/1")},
			nil,
		},
		{
			"in a flat project only a stem is no news",
			[][]string{times(9, "src/cart.c src/cart.h"), times(5, "src/tax.c src/vat.c"), times(5, "ci/a ci/b")},
			[]string{"src/tax.c 5/5, src/vat.c 5/5"},
		},
		{
			"the size limit counts noise",
			[][]string{times(5, "a/1 b/1"+manyDocs)},
			nil,
		},
		{
			"old commits, deleted files and tests are left out",
			[][]string{times(9, "a/1 b/1"), times(review.Days, "x"), times(5, "c/1 d/1 Tests/1"), times(1, "-d/1")},
			nil,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, findingsOf(t, c.commits...)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
