// Tandem finds the files that change together in git histories.
//
// Run "tandem --help" for its commands. The work is done by package pipeline.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log" //nolint:depguard // It is only silenced.
	"os"
	"syscall"

	"tandem/pipeline"
)

// The exit codes. A command that a signal stops exits with 128 plus the signal's number.
const (
	exitOK       = 0
	exitFailed   = 1
	exitUsage    = 2
	exitWarnings = 3
	exitSignal   = 128
)

var (
	// errReported ends a command that has already printed its failures.
	errReported = errors.New("already reported")
	// errWarnings ends a command that has printed warnings, and was asked to fail on them.
	errWarnings = fmt.Errorf("warnings: %w", errReported)
)

func usagef(format string, args ...any) error {
	return &pipeline.UsageError{Err: fmt.Errorf(format, args...)}
}

// streams are the standard input, output and error of a command.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	// The AWS SDK logs a failed upload as the server worded it. Tandem reports that itself, without any keys.
	log.SetOutput(io.Discard)
	ctx, stop := context.WithCancelCause(context.Background())
	stopOnSignal(stop)
	std := streams{in: os.Stdin, out: stopOnBrokenPipe(os.Stdout, stop), err: stopOnBrokenPipe(os.Stderr, stop)}
	os.Exit(tandem(ctx, os.Args[1:], std))
}

// tandem runs a command line and returns its exit code.
func tandem(ctx context.Context, args []string, std streams) int {
	root := newRootCommand(std)
	root.SetArgs(append([]string{}, args...)) // For nil, cobra would read os.Args.
	err := refuseSingleDashes(root, args)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if err == nil {
		return exitOK
	}
	if stop, ok := errors.AsType[interrupted](context.Cause(ctx)); ok {
		err = stop
	}
	if !errors.Is(err, errReported) && !errors.Is(err, interrupted(syscall.SIGPIPE)) {
		fmt.Fprintln(std.err, "tandem:", plainError{err})
	}
	return exitCode(err)
}

func exitCode(err error) int {
	if stop, ok := errors.AsType[interrupted](err); ok {
		return exitSignal + int(stop)
	}
	switch {
	case errors.As(err, new(*pipeline.UsageError)):
		return exitUsage
	case errors.Is(err, errWarnings):
		return exitWarnings
	}
	return exitFailed
}
