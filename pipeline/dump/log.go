package dump

import (
	"cmp"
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
	// spool has the text of the commits that [logPrinter.walk] reached.
	spool *spool
}

// A commitBatch is the work of one git process.
type commitBatch struct {
	commits    []commit
	last       bool // Nothing follows it in the dump.
	frames     [][]byte
	listsFiles bool
}

// print cuts the commits into batches, has the idle workers run git on them, and
// hands the frames to emit in order. Each commit reads as in one git log.
//
// Each process must fill its own cache of trees, so few batches cost least, but
// only small ones keep all workers busy to the end. Each batch therefore takes a
// share of the commits that are left. It is a whole number of frames, and so the
// bytes of a dump do not depend on the number of workers.
//
// Nothing is emitted for a history in which no commit lists a file. A reader
// would take that for a log made without --name-status, and refuse it.
func (p logPrinter) print(ctx context.Context, commits []commit, emit func(frame []byte) error) error {
	budget := work.From(ctx)
	var held [][]byte
	listsFiles := p.continued
	return work.Stream[*commitBatch]{
		Next: func() (*commitBatch, error) {
			if len(commits) == 0 {
				return nil, io.EOF
			}
			frames := min(1+len(commits)/frameCommits/(2*budget.Size()-1), maxBatchFrames)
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
		Backlog: 16 * budget.Size(), // One batch can hold a commit whose renames take minutes to find.
	}.Run(ctx, budget)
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
	return p.entries(ctx, batch.commits, func(entry []byte) error {
		trailers, err := importTrailers(trees, batch.commits[done], entry)
		if err != nil {
			return err
		}
		done++
		batch.listsFiles = batch.listsFiles || statusLine.Match(entry)
		text = append(text, entry...)
		text = append(text, trailers...)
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
}

// entries hands the text of each commit in turn to visit, which must not keep it.
// It asks git for those that the walk did not reach.
func (p logPrinter) entries(ctx context.Context, commits []commit, visit func(entry []byte) error) error {
	var ids strings.Builder
	for _, c := range commits {
		if !c.isPrinted() {
			ids.WriteString(c.id + "\n")
		}
	}
	walked := spoolReader{spool: p.spool}
	visitPrinted := func() error {
		for len(commits) > 0 && commits[0].isPrinted() {
			entry, err := walked.read(commits[0].text)
			if err != nil {
				return err
			}
			if err := visit(entry); err != nil {
				return err
			}
			commits = commits[1:]
		}
		return nil
	}
	if err := visitPrinted(); err != nil || len(commits) == 0 {
		return err
	}

	rest, err := newSpool()
	if err != nil {
		return err
	}
	defer rest.close()
	cmd := p.command(ctx, "--no-walk=unsorted", "--stdin", "--")
	cmd.Stdin = strings.NewReader(ids.String())
	if err := rest.fill(cmd); err != nil {
		return err
	}
	err = rest.scan(splitCommits, func(entry []byte, _ span) error {
		if len(commits) == 0 {
			return errMiscount
		}
		commits = commits[1:]
		return cmp.Or(visit(entry), visitPrinted())
	})
	if err == nil && len(commits) > 0 {
		return errMiscount
	}
	return err
}

// command returns the git log that prints the commits which some arguments choose.
func (p logPrinter) command(ctx context.Context, choice ...string) *exec.Cmd {
	renames := "-M"
	if p.exactRenames {
		renames = "-M100%"
	}
	// Each process pays to fill its cache. A sixth of the default size saves up
	// to a tenth of the time of a large dump.
	args := []string{"-c", "core.deltaBaseCacheLimit=16m", "-c", "mailmap.blob=" + p.mailmap, "log", renames}
	return p.repo.git(ctx, slices.Concat(args, logFlags, choice)...)
}
