package pipeline

import (
	"tandem/formats/manifest"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/outcome"
)

// State is what a run did with a repository.
type State = outcome.State

// The states of a [Result].
const (
	Changed   = outcome.Changed
	Unchanged = outcome.Unchanged
	Failed    = outcome.Failed
	Absent    = outcome.Absent // In the output folder, but not among the inputs.
	Pruned    = outcome.Pruned
)

// A Result is the outcome for one repository.
type Result struct {
	Repo  string
	State State
	// Reason says why a changed repository was not skipped.
	Reason string
	// Err is the cause of a failure.
	Err error
	// Manifest is the repository's record after the run, with its counts. It
	// may be nil after a failure.
	Manifest *manifest.Manifest
	// HeadDay is the day of the newest commit in a changed repository's dumps, or 0 if they have no dates.
	HeadDay history.Day
	// Hints say what a better dump would add.
	Hints []string
}
