package dump

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"tandem/pipeline/internal/work"
)

// logFlags make the recommended dump. --no-abbrev keeps the Merge: lines from
// changing as a clone grows.
var logFlags = strings.Fields(`--pretty=fuller --parents --date=raw --name-status -l0 --root
	--no-relative --no-show-signature --no-notes --no-decorate --no-color --no-abbrev-commit --no-abbrev
	--use-mailmap --ignore-submodules=none -O/dev/null --encoding=UTF-8`)

const (
	// A frame ends after this many commits, or once it has this much text.
	frameCommits = 1024
	frameSize    = 4 << 20
	// maxBatchFrames bounds the memory that one git process and its output take.
	maxBatchFrames = 32
)

// encoder serves any number of goroutines.
var encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
})

var errMiscount = errors.New("git printed other commits than it was asked for")

var statusLine = regexp.MustCompile(`\n[A-Z][0-9]*\t`)

// A logPrinter turns commits into the compressed text of git log.
type logPrinter struct {
	repo         repository
	mailmap      string // The id of the blob, or "".
	exactRenames bool
	// continued is set if the text of older commits will follow.
	continued bool
	budget    *work.Budget
	workers   int
}

// A commitBatch is the work of one git process.
type commitBatch struct {
	commits    []commit
	last       bool // Nothing follows it in the dump.
	frames     [][]byte
	listsFiles bool
}

// print cuts the commits into batches, has the idle workers run git on them, and
// hands the frames to emit in order. The text is what one git log would print.
//
// Each process must fill its own cache of trees, so few batches cost least, but
// only small ones keep all workers busy to the end. Each batch therefore takes a
// share of the commits that are left. It is a whole number of frames, and so the
// bytes of a dump do not depend on the number of workers.
//
// Nothing is emitted for a history in which no commit lists a file. A reader
// would take that for a log made without --name-status, and refuse it.
func (p logPrinter) print(ctx context.Context, commits []commit, emit func(frame []byte) error) error {
	var held [][]byte
	listsFiles := p.continued
	return work.Stream[*commitBatch]{
		Next: func() (*commitBatch, error) {
			if len(commits) == 0 {
				return nil, io.EOF
			}
			frames := min(1+len(commits)/frameCommits/(2*p.workers-1), maxBatchFrames)
			batch := &commitBatch{commits: commits[:min(len(commits), frames*frameCommits)]}
			commits = commits[len(batch.commits):]
			batch.last = len(commits) == 0 && !p.continued
			return batch, nil
		},
		Work: func(batch *commitBatch) error { return p.printBatch(ctx, batch) },
		Emit: func(batch *commitBatch) error {
			held = append(held, batch.frames...)
			listsFiles = listsFiles || batch.listsFiles
			if !listsFiles {
				return nil
			}
			for _, frame := range held {
				if err := emit(frame); err != nil {
					return err
				}
			}
			held = nil
			return nil
		},
		Backlog: 16 * p.workers, // One batch can hold a commit whose renames take minutes to find.
	}.Run(ctx, p.budget)
}

func (p logPrinter) printBatch(ctx context.Context, batch *commitBatch) error {
	z, err := encoder()
	if err != nil {
		return err
	}
	trees := newTreeReader(ctx, p.repo)
	defer trees.close()

	var text []byte
	done := 0
	err = scanOutput(p.command(ctx, batch.commits), splitCommits, func(entry []byte) error {
		if done == len(batch.commits) {
			return errMiscount
		}
		trailer, err := importTrailer(trees, batch.commits[done], entry)
		if err != nil {
			return err
		}
		done++
		batch.listsFiles = batch.listsFiles || statusLine.Match(entry)
		text = append(text, entry...)
		text = append(text, trailer...)
		endsBatch := done == len(batch.commits)
		if !endsBatch || !batch.last {
			text = append(text, '\n')
		}
		if endsBatch || done%frameCommits == 0 || len(text) >= frameSize {
			batch.frames = append(batch.frames, z.EncodeAll(text, make([]byte, 0, len(text)/3)))
			text = text[:0]
		}
		return nil
	})
	if err == nil && done < len(batch.commits) {
		return errMiscount
	}
	return err
}

// command returns the git log that prints just these commits, in this order.
func (p logPrinter) command(ctx context.Context, commits []commit) *exec.Cmd {
	renames := "-M"
	if p.exactRenames {
		renames = "-M100%"
	}
	var ids strings.Builder
	for _, c := range commits {
		ids.WriteString(c.id)
		ids.WriteByte('\n')
	}
	// Each process pays to fill its cache. A third of the default size saves up
	// to a tenth of the time of a large dump.
	args := []string{"-c", "core.deltaBaseCacheLimit=32m", "-c", "mailmap.blob=" + p.mailmap, "log", renames}
	cmd := p.repo.git(ctx, slices.Concat(args, logFlags, []string{"--no-walk=unsorted", "--stdin", "--"})...)
	cmd.Stdin = strings.NewReader(ids.String())
	return cmd
}

// splitCommits splits a log at the blank lines between commits. No other line
// can start as a header does, since git indents messages and puts a status before paths.
func splitCommits(data []byte, atEOF bool) (advance int, entry []byte, err error) {
	if i := bytes.Index(data, []byte("\n\ncommit ")); i >= 0 {
		return i + 2, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
