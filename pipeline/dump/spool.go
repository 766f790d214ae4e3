package dump

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"

	"tandem/pipeline/internal/spill"
)

// A spool is a temporary file that holds the output of one git command. Git writes
// 4 KiB at a time, and waking a reader of a pipe for each would add a tenth to
// the time of a dump.
type spool struct{ file *os.File }

// A span is the place of one commit's text in a spool. The zero value is none.
type span struct{ start, end int64 }

func newSpool() (*spool, error) {
	file, err := spill.Create()
	if err != nil {
		return nil, err
	}
	return &spool{file: file}, nil
}

func (s *spool) close() { spill.Discard(s.file) }

// fill runs a command into a new spool, which keeps what it printed even if it fails.
func (s *spool) fill(cmd *exec.Cmd) error {
	cmd.Stdout = s.file
	return run(cmd)
}

// scan hands each piece to visit, which must not keep it. One byte lies between pieces.
func (s *spool) scan(split bufio.SplitFunc, visit func(piece []byte, at span) error) error {
	scanner := bufio.NewScanner(io.NewSectionReader(s.file, 0, math.MaxInt64))
	scanner.Buffer(make([]byte, 64<<10), math.MaxInt)
	scanner.Split(split)
	var at span
	for scanner.Scan() {
		at.end = at.start + int64(len(scanner.Bytes()))
		if err := visit(scanner.Bytes(), at); err != nil {
			return err
		}
		at.start = at.end + 1
	}
	return scanner.Err()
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

// A spoolReader reads spans of a spool. It reads ahead, as most are wanted in order.
type spoolReader struct {
	spool  *spool
	buffer []byte
	holds  span
}

// read returns the text of a span, which is valid until the next call.
func (r *spoolReader) read(at span) ([]byte, error) {
	if at.start < r.holds.start || at.end > r.holds.end {
		size := max(at.end-at.start, 32<<10)
		r.buffer = slices.Grow(r.buffer[:0], int(size))[:size]
		n, err := r.spool.file.ReadAt(r.buffer, at.start)
		r.holds = span{start: at.start, end: at.start + int64(n)}
		if r.holds.end < at.end {
			return nil, err
		}
	}
	return r.buffer[at.start-r.holds.start : at.end-r.holds.start], nil
}
