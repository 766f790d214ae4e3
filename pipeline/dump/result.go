package dump

import "tandem/pipeline/internal/outcome"

// A Result is the outcome for one repository.
type Result struct {
	Repo string
	// State is what became of its dump, which stays if it is failed or absent.
	State outcome.State
	// Reason says why a changed dump was written.
	Reason string
	// Commits is how many commits git was asked for.
	Commits int
	// Notes name what a changed dump lacks because the clone does.
	Notes []string
	// Err is why it failed.
	Err error
}
