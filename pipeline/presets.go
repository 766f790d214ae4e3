package pipeline

import (
	"fmt"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/review"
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
		o.Period = []string{fmt.Sprintf("%dd", review.Days)}
		o.MaxFiles = review.MaxFiles
		o.WholeCommits = true
		o.NoBots = true
		o.FilesBeside = true
		o.PresetExclude = review.Noise()
		o.Thresholds = Thresholds{MinShared: review.MinShared, MinConfidence: review.MinConfidence, CrossFolder: true, FlatFolder: true}
		o.RankBy = "wilson"
		o.Measures = true
	default:
		return o, usagef("%w", &OptionError{Flag: "preset", Err: fmt.Errorf("%q is not sokrates, code-maat or review", name)})
	}
	return o, nil
}
