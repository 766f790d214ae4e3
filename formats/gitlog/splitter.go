package gitlog

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// A Block is a run of whole commits. Its memory is reused when it is passed to
// [Splitter.Next] again.
type Block struct {
	// Progress is about what share of its dump ends with the block, or 0 if that
	// is unknown. It only tells [Log.Append] how much room to make.
	Progress float64

	data      []byte
	buffer    *[]byte // The pool's handle on data.
	style     *style
	firstLine int
	last      bool // It ends the dump.
	parsed    parsed
}

// buffers holds the text of blocks that have been parsed, for the next ones.
// Many parsed blocks may thus wait for a slow one in little memory.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (b *Block) takeText() {
	if b.buffer == nil {
		b.buffer = buffers.Get().(*[]byte)
		b.data = *b.buffer
	}
	b.data = b.data[:0]
}

func (b *Block) dropText() {
	*b.buffer = b.data
	buffers.Put(b.buffer)
	b.data = nil
	b.buffer = nil
}

// A Splitter cuts the text of a dump into blocks that parse independently.
type Splitter struct {
	text   io.Reader
	size   int
	pretty *Pretty
	style  *style
	rest   []byte // Read, but not yet in a block.
	line   int    // The number of the line that rest starts.
	eof    bool
}

// sampleSize is how much of a dump its style is taken from, if that has a listing.
const sampleSize = 64 << 10

// NewSplitter returns a splitter that aims at blocks of size bytes. pretty, if
// not nil, describes a one-line header.
func NewSplitter(text io.Reader, size int, pretty *Pretty) *Splitter {
	return &Splitter{text: text, size: size, pretty: pretty, line: 1}
}

// Next fills b with the next block, or returns [io.EOF].
func (s *Splitter) Next(b *Block) error {
	b.takeText()
	b.data = append(b.data, s.rest...)
	if s.style == nil {
		if err := s.detect(b); err != nil {
			return err
		}
	}
	end, err := s.findEnd(b)
	if err != nil {
		return err
	}
	s.rest = append(s.rest[:0], b.data[end:]...)
	b.data = b.data[:end]
	b.style = s.style
	b.firstLine = s.line
	b.last = s.eof && len(s.rest) == 0
	s.line += bytes.Count(b.data, newline)
	return nil
}

// detect reads into b until the style is known.
func (s *Splitter) detect(b *Block) error {
	for size := sampleSize; ; size = grown(size) {
		err := s.fill(b, size)
		if err != nil {
			return err
		}
		if s.eof && len(bytes.TrimSpace(b.data)) == 0 {
			return io.EOF
		}
		s.style, err = detectStyle(b.data, s.eof, s.pretty)
		if !errors.Is(err, errShortSample) {
			return err
		}
	}
}

// findEnd reads into b until it holds a whole commit, and returns the end of the last.
func (s *Splitter) findEnd(b *Block) (int, error) {
	from := 1
	for size := s.size; ; size = grown(size) {
		if err := s.fill(b, size); err != nil {
			return 0, err
		}
		if len(b.data) == 0 {
			return 0, io.EOF
		}
		if s.eof && len(b.data) <= size {
			return len(b.data), nil
		}
		end := s.style.lastStart(&scanner{data: b.data[:size], endings: s.style.endings}, from)
		if end >= 0 {
			return end, nil
		}
		// A header near the end may have been cut too short to recognise.
		from = max(1, size-sampleSize)
	}
}

// grown doubles a size, but pauses just past the longest line so that one over
// the limit is refused in little more memory than that.
func grown(size int) int {
	if size < MaxLine && 2*size >= MaxLine {
		return MaxLine + 1<<20
	}
	return 2 * size
}

// fill reads until b has size bytes, or the dump ends.
func (s *Splitter) fill(b *Block, size int) error {
	if len(b.data) > MaxCommit {
		return s.tooLong(b, 0, "a commit from here, or the text before the first list of files, is over the limit of 128 MiB")
	}
	if !s.eof {
		b.data = withCapacity(b.data, max(size, s.size))
	}
	for len(b.data) < size && !s.eof {
		n, err := s.text.Read(b.data[len(b.data):size])
		b.data = b.data[:len(b.data)+n]
		s.eof = isEnd(err)
		if err != nil && !s.eof {
			return err
		}
	}
	for pos := 0; len(b.data)-pos > MaxLine; {
		window := b.data[pos : pos+MaxLine+1]
		n := max(bytes.LastIndexByte(window, '\n'), bytes.LastIndexByte(window, 0))
		if n < 0 {
			return s.tooLong(b, pos, "this line is over the limit of 64 MiB")
		}
		pos += n + 1
	}
	return nil
}

func (s *Splitter) tooLong(b *Block, pos int, cause string) error {
	in := scanner{data: b.data, endings: endings{nul: true}}
	line, _ := in.line(pos)
	return &Error{
		Line:  s.line + bytes.Count(b.data[:pos], newline),
		Text:  excerpt(line),
		Cause: cause,
		Fix:   "leave out the messages with: git log --name-status --format=%H",
	}
}
