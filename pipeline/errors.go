package pipeline

import (
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/validate"
)

// A UsageError means that the options or inputs were wrong and nothing was done.
// Its field Err is the cause.
type UsageError = outcome.UsageError

// An OptionError is a fault in the value of one option, inside a [UsageError].
// Its field Flag is the option's name as a flag, and Err is the cause.
type OptionError = validate.Error

// A RulesError is a fault in the rules that [Options.RulesFor] gave one
// repository, inside a [UsageError].
type RulesError struct {
	Repo string
	Err  error
}

func (e *RulesError) Error() string { return e.Repo + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *RulesError) Unwrap() error { return e.Err }

func usagef(format string, args ...any) error { return outcome.Usagef(format, args...) }

// ErrFailed means that some repositories failed, and the rest were published.
// Each one's [Result] has its cause.
var ErrFailed = outcome.ErrFailed

// A NotPrunedError says why [Options.Prune] removed nothing. It matches [ErrFailed].
type NotPrunedError = outcome.NotPrunedError
