package explore

import (
	"cmp"
	"encoding/json"

	"tandem/formats/manifest"
	"tandem/pipeline/history"
)

// settings are those of a run's options that change what its numbers mean.
type settings struct {
	history.Rules
	Combine     bool `json:"combine"`
	Groups      bool `json:"groups"`
	Files       bool `json:"files"`
	FilesBeside bool `json:"files_beside"`
}

func settingsOf(m *manifest.Manifest) (s settings) {
	_ = json.Unmarshal(m.Options, &s) // A run that never succeeded has none.
	return s
}

// unit returns the plural name of what was counted.
func (s settings) unit() string {
	if cmp.Or(s.Changeset, s.Ticket, "commit") == "commit" {
		return "commits"
	}
	return "changesets"
}

// components reports whether the tables' files are groups of files.
func (s settings) components() bool { return s.GroupDepth > 0 || s.Groups }

// widestWindow returns the days that the run kept, if all its periods are windows such as 90d.
func (s settings) widestWindow() (widest int32, ok bool) {
	for _, period := range s.Period {
		days, ok := history.Span(period).Window()
		if !ok {
			return 0, false
		}
		widest = max(widest, days)
	}
	return widest, len(s.Period) > 0 && s.Style != history.Sokrates
}
