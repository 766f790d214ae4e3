// Package read is the first stage: it parses a repository's dumps in parallel
// into one log of numbers, and keeps no text but one copy of each name.
package read

import (
	"cmp"
	"context"
	"io"
	"sync"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/work"
)

// A Log is everything that a repository's dumps say.
type Log struct {
	gitlog.Log
	Dumps []Dump
}

// A Dump is one input's part of the log's commits.
type Dump struct {
	Name     string
	From, To int
	Fields   gitlog.Fields
}

// Options says how to read.
type Options struct {
	Parse  gitlog.Options
	Pretty *gitlog.Pretty
	// BlockSize, if not 0, is the size of a unit of work.
	BlockSize int
}

const (
	// blockSize is small enough for a block to stay in a core's cache.
	blockSize = 256 << 10
	// backlog is how many parsed blocks may wait for a slow one.
	backlog = 64
	// blocksAhead is how many blocks one worker unpacks in advance for the others.
	blocksAhead = 4
	// mostFramesAhead bounds the memory of frames that have been decoded in advance.
	mostFramesAhead = 32
)

// A task is a frame to decode or a block to parse. The blocks are cut from the
// text of the frames, so both kinds share one stream and the same workers.
type task struct {
	frame *gitlog.Frame
	block *gitlog.Block
}

var blocks = sync.Pool{New: func() any { return new(gitlog.Block) }}

// Read adds a dump to the log. Its size is a hint, and 0 if unknown.
func (l *Log) Read(ctx context.Context, name string, dump io.Reader, size int64, opts Options, budget *work.Budget) error {
	counted := &counter{reader: dump}
	text, err := gitlog.NewText(counted)
	if err != nil {
		return err
	}
	r := &reader{
		log:         &l.Log,
		opts:        opts.Parse,
		text:        text,
		splitter:    gitlog.NewSplitter(text, cmp.Or(opts.BlockSize, blockSize), opts.Pretty),
		framesAhead: min(2*(1+budget.Idle()), mostFramesAhead),
		counted:     counted,
		size:        size,
	}
	from := len(l.Commits)
	stream := work.Stream[task]{Next: r.next, Work: r.work, Emit: r.emit, Backlog: backlog}
	if text.Decoded {
		stream.Ahead = blocksAhead
	}
	if err := stream.Run(ctx, budget); err != nil {
		return err
	}
	fields, err := l.Finish()
	if err != nil {
		return err
	}
	l.Dumps = append(l.Dumps, Dump{Name: name, From: from, To: len(l.Commits), Fields: fields})
	return nil
}

// A reader is the three steps of the stream that reads one dump.
type reader struct {
	log  *gitlog.Log
	opts gitlog.Options

	// These belong to next.
	text        *gitlog.Text
	splitter    *gitlog.Splitter
	framesAhead int
	counted     *counter
	size        int64
}

func (r *reader) next() (task, error) {
	if frame := r.text.NextFrame(r.framesAhead); frame != nil {
		return task{frame: frame}, nil
	}
	block := blocks.Get().(*gitlog.Block)
	if err := r.splitter.Next(block); err != nil {
		blocks.Put(block)
		return task{}, err
	}
	block.Progress = 0
	if r.size > 0 {
		block.Progress = float64(r.counted.bytes) / float64(r.size)
	}
	return task{block: block}, nil
}

func (r *reader) work(t task) error {
	if t.frame != nil {
		t.frame.Decode()
		return nil
	}
	return r.log.Parse(t.block, r.opts)
}

func (r *reader) emit(t task) error {
	if t.frame != nil {
		return nil
	}
	defer blocks.Put(t.block)
	return r.log.Append(t.block)
}

// A counter counts the bytes that are read through it.
type counter struct {
	reader io.Reader
	bytes  int64
}

func (c *counter) Read(b []byte) (int, error) {
	n, err := c.reader.Read(b)
	c.bytes += int64(n)
	return n, err
}
