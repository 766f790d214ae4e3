package work

import (
	"fmt"
	"runtime"
	"strings"
)

// Guard calls f, and returns a panic as an error that says where it began. A
// fault that one repository's input brings out then fails only that repository.
func Guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in %s: %v; please report this fault of Tandem", panicking(), cause)
		}
	}()
	return f()
}

// panicking returns the function that panicked, for a deferred call.
func panicking() string {
	const ownFrames = 3
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s, line %d", frame.Function, frame.Line)
		}
	}
}
