package publish

import (
	"bufio"
	"io"
	"io/fs"
	"sync"
)

// buffers are shared, since a run by month writes hundreds of small files.
var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// An output is a file that is being written. It is staged only when its buffer is
// first emptied, so a small one that is already stored costs no write at all. That
// is so of nearly every month, and replacing each would wait for the disk.
type output struct {
	digest   Digest
	buffer   *bufio.Writer // It is nil after Close.
	file     lazyFile
	isStored func(*Digest) bool
}

func newOutput(create func() (io.WriteCloser, error), isStored func(*Digest) bool) *output {
	o := &output{buffer: buffers.Get().(*bufio.Writer), file: lazyFile{create: create}, isStored: isStored}
	o.buffer.Reset(&o.file)
	return o
}

func (o *output) Write(b []byte) (int, error) {
	if o.buffer == nil {
		return 0, fs.ErrClosed
	}
	_, _ = o.digest.Write(b)
	return o.buffer.Write(b)
}

func (o *output) Close() error {
	buffer := o.buffer
	if buffer == nil {
		return fs.ErrClosed
	}
	o.buffer = nil
	defer buffers.Put(buffer)
	defer buffer.Reset(nil)
	if o.file.staged == nil && o.isStored(&o.digest) {
		return nil
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	return o.file.Close()
}

// A lazyFile is created when it is first written to or closed.
type lazyFile struct {
	create func() (io.WriteCloser, error)
	staged io.WriteCloser
	err    error
}

func (f *lazyFile) open() error {
	if f.staged == nil && f.err == nil {
		f.staged, f.err = f.create()
	}
	return f.err
}

func (f *lazyFile) Write(b []byte) (int, error) {
	if err := f.open(); err != nil {
		return 0, err
	}
	return f.staged.Write(b)
}

func (f *lazyFile) Close() error {
	if err := f.open(); err != nil {
		return err
	}
	return f.staged.Close()
}
