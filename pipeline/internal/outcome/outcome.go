// Package outcome holds the states and errors that the commands have in common.
// Package pipeline gives them their public names.
package outcome

import (
	"errors"
	"fmt"
)

// A State is what a command did with a repository.
type State string

// The states of a repository.
const (
	Changed   State = "changed"
	Unchanged State = "unchanged"
	Failed    State = "failed"
	Absent    State = "absent" // In the output folder, but not among the inputs.
	Pruned    State = "pruned"
)

// A UsageError means that the options or inputs were wrong and nothing was done.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// Usagef formats a [UsageError].
func Usagef(format string, args ...any) error {
	return &UsageError{Err: fmt.Errorf(format, args...)}
}

// ErrFailed means that some repositories failed, and the rest were published.
var ErrFailed = errors.New("not every repository is up to date")

// A NotPrunedError says why repositories that are gone were not pruned. All else was done.
type NotPrunedError struct{ Err error }

func (e *NotPrunedError) Error() string { return e.Err.Error() }

// Unwrap makes the error match [ErrFailed].
func (e *NotPrunedError) Unwrap() []error { return []error{e.Err, ErrFailed} }
