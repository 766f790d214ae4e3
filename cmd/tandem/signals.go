package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
)

// A signal ends a command through its context, so that it removes its temporary files.

// interrupted is the cause of a context that a signal ended.
type interrupted syscall.Signal

func (s interrupted) Error() string { return "stopped: " + syscall.Signal(s).String() }

func stopOnSignal(stop context.CancelCauseFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it must stay so.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		s := <-signals
		signal.Stop(signals) // A second signal kills at once.
		stop(interrupted(s.(syscall.Signal)))
	}()
}

// stopOnBrokenPipe returns a writer to f that stops the command if f is a pipe
// whose reader has gone, as head does.
func stopOnBrokenPipe(f *os.File, stop context.CancelCauseFunc) io.Writer {
	info, err := f.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return f
	}
	// The signal would kill at once. Nor can it stop the command, since a
	// broken connection raises it too. So it is dropped, and the write tells.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return pipeWriter{pipe: f, stop: stop}
}

type pipeWriter struct {
	pipe *os.File
	stop context.CancelCauseFunc
}

func (w pipeWriter) Write(b []byte) (int, error) {
	n, err := w.pipe.Write(b)
	if errors.Is(err, syscall.EPIPE) {
		w.stop(interrupted(syscall.SIGPIPE))
	}
	return n, err
}
