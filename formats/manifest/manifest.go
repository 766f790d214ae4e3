// Package manifest defines an output folder: where each file of a repository
// goes, and the one line of JSON that records them.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"
)

// FormatVersion is the version of the output folder that this package writes.
const FormatVersion = 2

// RulesVersion is the version of the counting rules. Raise it with any change
// that gives other outputs for the same inputs and options, so that the next run
// rebuilds what is stored. A manifest without one has version 0.
const RulesVersion = 2

// ErrNewer marks a manifest written by a later release.
var ErrNewer = errors.New("written by a newer Tandem")

// ErrDamaged marks a manifest that no release can have written.
var ErrDamaged = errors.New("damaged manifest")

// The values of [Manifest.Status].
const (
	OK     = "ok"
	Failed = "failed"
)

// A Manifest records a repository's last successful run. A failure changes
// only Status, Error and CheckedAt, since the outputs of that run stay.
type Manifest struct {
	FormatVersion int       `json:"format_version"`
	RulesVersion  int       `json:"rules_version"`
	Repo          string    `json:"repo"`
	Status        string    `json:"status"`
	Error         string    `json:"error"`
	GeneratedAt   time.Time `json:"generated_at,omitzero"`
	Head          string    `json:"head"`
	AsOf          string    `json:"as_of"`
	ToolVersion   string    `json:"tool_version"`
	// CheckedAt is when tandem dump last tried the clone. Like Ref, LastCommit and
	// Shallow, it is zero for a dump that tandem dump did not write.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// Ref is the branch, tag or commit that was dumped.
	Ref string `json:"ref"`
	// LastCommit is the day of that commit, such as 2024-01-31.
	LastCommit string `json:"last_commit"`
	// Shallow is set if the clone lacks its older history.
	Shallow bool `json:"shallow"`
	// Options holds every option that can change the outputs.
	Options json.RawMessage `json:"options,omitempty"`
	Inputs  []File          `json:"inputs,omitempty"`
	Counts
	// Patterns says which of the options' patterns matched anything.
	Patterns []Pattern `json:"patterns,omitempty"`
	Outputs  []File    `json:"outputs,omitempty"`
}

// Lists reports whether name is one of the outputs.
func (m *Manifest) Lists(name string) bool {
	return slices.ContainsFunc(m.Outputs, func(f File) bool { return f.Path == name })
}

// A File is the fingerprint of an input or an output.
type File struct {
	// Path is relative to the output folder for an output.
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Checksum string `json:"checksum"`
	// Commits is how many a dump has.
	Commits int `json:"commits,omitempty"`
	// Repo is the repository that an input of a combined history belongs to.
	Repo string `json:"repo,omitempty"`
	// Version is an object store's tag for an input's content.
	Version string `json:"version,omitempty"`
}

// Parse reads a manifest of this or an earlier format version.
func Parse(data []byte) (*Manifest, error) {
	// A later version may give any other field another type.
	var head struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if head.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("%w (format version %d, and this one knows %d): upgrade Tandem",
			ErrNewer, head.FormatVersion, FormatVersion)
	}
	m := new(Manifest)
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if m.FormatVersion < 1 || m.Repo == "" {
		return nil, fmt.Errorf("%w: it has no format_version or no repo", ErrDamaged)
	}
	for _, f := range m.Outputs {
		if !fs.ValidPath(f.Path) || !mayList(Key(m.Repo), f.Path) {
			return nil, fmt.Errorf("%w: %q is no output of %s", ErrDamaged, f.Path, m.Repo)
		}
	}
	return m, nil
}
