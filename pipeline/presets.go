package pipeline

import (
	"fmt"

	"tandem/pipeline/history"
)

// Preset returns the defaults of "sokrates", "code-maat" or "review", or
// [Defaults] for no name.
func Preset(name string) (Options, error) {
	o := Defaults()
	switch name {
	case "":
	case "sokrates":
		o.Style = history.Sokrates
		o.Period = []string{"365d", "180d", "90d", "30d"}
		o.Date = "author"
		o.Merges = "all"
		o.MaxFiles = 0
		o.NoFollow = true
	case "code-maat":
		o.Style = history.CodeMaat
		o.Date = "author"
		o.MaxFiles = 30
		o.NoFollow = true
		o.Thresholds = Thresholds{MinShared: 5, MinMean: 5, MinDegree: 30}
		o.Top = 0
	case "review":
		o.Period, o.MaxFiles, o.NoBots, o.FilesBeside = []string{"730d"}, 30, true, true
		o.CrossFolder, o.MinShared, o.MinConfidence = true, 5, 50
		o.RankBy, o.Measures = "confidence", true
		o.Exclude = []string{
			"*.lock", "*-lock.*", "go.sum", // Lock files.
			"CHANGELOG*", "CHANGES*", "RELEASE*", // Changelogs.
			"vendor/", "third_party/", "node_modules/", // Vendored code.
			"*generated*", "*.pb.*", "*.min.*", // Generated code.
			"doc/", "docs/", "*.md", "*.rst", "*.adoc", // Docs.
			"test/", "tests/", "testdata/", "__tests__/", "*_test.*", "test_*", "*.test.*", "*[._]spec.*", // Tests.
		}
	default:
		return o, usagef("%w", &OptionError{Flag: "preset", Err: fmt.Errorf("%q is not sokrates, code-maat or review", name)})
	}
	return o, nil
}
