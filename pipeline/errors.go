package pipeline

import "tandem/pipeline/internal/outcome"

// A UsageError means that the options or inputs were wrong and nothing was done.
// Its field Err is the cause.
type UsageError = outcome.UsageError

func usagef(format string, args ...any) error { return outcome.Usagef(format, args...) }

// ErrFailed means that some repositories failed, and the rest were published.
// Each one's [Result] has its cause.
var ErrFailed = outcome.ErrFailed
