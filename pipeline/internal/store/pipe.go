package store

import (
	"context"
	"io"
)

// Interruptible reads a pipe or a terminal, which may stay silent even when it
// is opened, but gives way when the context ends.
func Interruptible(ctx context.Context, open func() (io.ReadCloser, error)) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		stream, err := open()
		if err == nil {
			defer stream.Close()
			_, err = io.CopyBuffer(w, struct{ io.Reader }{stream}, make([]byte, 256<<10))
		}
		w.CloseWithError(err)
	}()
	return r
}
