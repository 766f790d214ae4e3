package pipeline_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/pipeline"
)

const dialects = "../testdata/dialects/"

func readFile(t fataler, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func unordered(t *testing.T, text string) [][]string {
	rows := parseTSV(t, strings.NewReader(text))
	for _, row := range rows {
		row[0] = strings.TrimPrefix(row[0], "./")
		row[1] = strings.TrimPrefix(row[1], "./")
	}
	slices.SortFunc(rows, slices.Compare)
	return rows
}

// TestDialects reads one awkward history in every way that cases.tsv lists.
func TestDialects(t *testing.T) {
	r := csv.NewReader(strings.NewReader(readFile(t, dialects+"cases.tsv")))
	r.Comma = '\t'
	cases, err := r.ReadAll()
	must(t, err)
	for _, c := range cases[1:] {
		name := c[0]
		verdict := c[2]
		pretty := c[3]
		truth := c[4]
		fields := c[5]
		t.Run(name, func(t *testing.T) {
			paths, _ := filepath.Glob(dialects + "dumps/" + name + ".log*")
			dump := readFile(t, paths[0])
			opts := pipeline.Defaults()
			opts.MaxFiles = 0
			opts.Top = 0
			opts.NoFollow = true
			opts.Merges = "all"
			check := func(verdict string) {
				text, err := printed(dump, opts)
				switch {
				case err != nil && (verdict == "read" || text != "" || !strings.Contains(err.Error(), "git log")):
					t.Fatal(err)
				case err == nil && verdict == "refuse":
					t.Fatal("it was not refused")
				case err == nil:
					if diff := cmp.Diff(unordered(t, readFile(t, dialects+truth)), unordered(t, text)); diff != "" {
						t.Errorf("(-want +got):\n%s", diff)
					}
				}
			}
			check(verdict)
			if pretty != "" {
				opts.Pretty = pretty
				verdict = "read"
				check(verdict)
			}
			// A bare id tells nothing of the fields after it.
			if verdict == "read" && !strings.HasSuffix(name, "pipes") {
				opts.Since = "2000-01-01"
				check(map[bool]string{true: "read", false: "refuse"}[strings.Contains(fields, "date")])
			}
		})
	}
}

func TestDialectsUnderTheDefaultRules(t *testing.T) {
	for name, truth := range map[string]string{
		"recommended": "followed", "recommended-overlap": "followed", "name-status": "followed", "name-status-z": "followed",
		"raw": "followed", "codecharta": "followed", "m": "main", "cc": "main", "first-parent": "first-parent",
	} {
		text, err := printed(readFile(t, dialects+"dumps/"+name+".log"), pipeline.Defaults())
		must(t, err)
		if diff := cmp.Diff(unordered(t, readFile(t, dialects+"truth/"+truth+".tsv")), unordered(t, text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
