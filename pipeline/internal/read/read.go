// Package read is the first stage: it parses a repository's dumps in parallel
// into one log of numbers, and keeps no text but one copy of each name.
package read

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"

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
	gitlog.Options
	Pretty *gitlog.Pretty
	// BlockSize, if not 0, is the size of a unit of work.
	BlockSize int
}

// A block of this size stays in a core's cache.
const blockSize = 256 << 10

var blocks = sync.Pool{New: func() any { return new(gitlog.Block) }}

// Read adds a dump to the log. Its size is a hint, and 0 if unknown.
func (l *Log) Read(ctx context.Context, name string, dump io.Reader, size int64, opts Options, budget *work.Budget) error {
	counted := &counter{Reader: dump}
	text, decoded, err := gitlog.Text(counted)
	if err != nil {
		return err
	}
	ahead := 0
	if decoded {
		ahead = 4
	}
	splitter := gitlog.NewSplitter(text, cmp.Or(opts.BlockSize, blockSize), opts.Pretty)
	d := Dump{Name: name, From: len(l.Commits), Fields: gitlog.NoCommits}
	done, estimateAt := 0, 2
	err = work.Stream[*gitlog.Block]{
		Next: func() (*gitlog.Block, error) {
			b := blocks.Get().(*gitlog.Block)
			if err := splitter.Next(b); err != nil {
				blocks.Put(b) // Or each small dump would cost a new one.
				return nil, err
			}
			return b, nil
		},
		Work: func(b *gitlog.Block) error { return l.Parse(b, opts.Options) },
		Emit: func(b *gitlog.Block) error {
			defer blocks.Put(b)
			l.Append(b)
			d.Fields = d.Fields.Join(b.Fields())
			// Growing by what is left to read saves copies, and the garbage of each.
			const stride = 16
			if done++; done == estimateAt && size > 0 {
				own := float64(len(l.Commits)-d.From) / float64(len(l.Commits)+1)
				l.Grow(1 + own*(1.25*min(float64(size)/float64(counted.bytes.Load()), stride)-1))
				estimateAt *= stride
			}
			return nil
		},
		Ahead:   ahead,
		Backlog: 64,
	}.Run(ctx, budget)
	d.To = len(l.Commits)
	l.Dumps = append(l.Dumps, d)
	return err
}

type counter struct {
	io.Reader
	bytes atomic.Int64
}

func (c *counter) Read(b []byte) (int, error) {
	n, err := c.Reader.Read(b)
	c.bytes.Add(int64(n))
	return n, err
}
