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
	data   []byte
	buffer *[]byte // Takes data back to texts.
	style  *style
	line   int
	last   bool
	parser parser
}

// texts lets each worker reuse the memory that is in its cache.
var texts = sync.Pool{New: func() any { return new([]byte) }}

func (b *Block) takeText() {
	if b.buffer == nil {
		b.buffer = texts.Get().(*[]byte)
		b.data = *b.buffer
	}
	b.data = b.data[:0]
}

func (b *Block) dropText() {
	*b.buffer = b.data
	texts.Put(b.buffer)
	b.data, b.buffer = nil, nil
}

// Fields returns what the commits of a parsed block show.
func (b *Block) Fields() Fields { return b.parser.fields }

// A Splitter cuts the text of a dump into blocks that parse independently.
type Splitter struct {
	r      io.Reader
	size   int
	pretty *Pretty
	style  *style
	rest   []byte // Read, but not yet in a block.
	line   int
	eof    bool
}

// sampleSize is how much of a dump its style is taken from, if that has a listing.
const sampleSize = 64 << 10

// NewSplitter returns a splitter that aims at blocks of size bytes. pretty, if
// not nil, describes a one-line header.
func NewSplitter(text io.Reader, size int, pretty *Pretty) *Splitter {
	return &Splitter{r: text, size: size, pretty: pretty, line: 1}
}

// Next fills b with the next block, or returns [io.EOF].
func (s *Splitter) Next(b *Block) error {
	b.takeText()
	b.data = append(b.data, s.rest...)
	if s.style == nil {
		if err := s.start(b); err != nil {
			return err
		}
	}
	end := -1
	for size, searched := s.size, 1; end < 0; size, searched = grown(size), max(1, size-sampleSize) {
		if err := s.fill(b, size); err != nil {
			return err
		}
		if len(b.data) == 0 {
			return io.EOF
		}
		if s.eof && len(b.data) <= size {
			end = len(b.data)
			break
		}
		end = s.style.lastStart(&text{data: b.data[:size], endings: s.style.endings}, searched)
	}
	s.rest = append(s.rest[:0], b.data[end:]...)
	b.data, b.style, b.line, b.last = b.data[:end], s.style, s.line, s.eof && len(s.rest) == 0
	s.line += bytes.Count(b.data, []byte{'\n'})
	return nil
}

// start reads into b until the style is known.
func (s *Splitter) start(b *Block) error {
	for size := sampleSize; ; size = grown(size) {
		err := s.fill(b, size)
		if err != nil {
			return err
		}
		if s.eof && len(bytes.TrimSpace(b.data)) == 0 {
			return io.EOF
		}
		if s.style, err = detect(b.data, s.eof, s.pretty); !errors.Is(err, errMore) {
			return err
		}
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
	if cap(b.data) < size && !s.eof {
		b.data = append(make([]byte, 0, max(size, s.size)), b.data...)
	}
	for len(b.data) < size && !s.eof {
		n, err := s.r.Read(b.data[len(b.data):size])
		b.data = b.data[:len(b.data)+n]
		if s.eof = ended(err); err != nil && !s.eof {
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
	line, _ := (&text{data: b.data, endings: endings{nul: true}}).line(pos)
	return &Error{
		Line: s.line + bytes.Count(b.data[:pos], []byte{'\n'}), Text: excerpt(line),
		Cause: cause, Fix: "leave out the messages with: git log --name-status --format=%H",
	}
}

// lastStart returns the last place from pos on where a commit is sure to start, or -1.
// It searches forwards, which is far faster, in ever longer stretches from the end.
func (s *style) lastStart(t *text, pos int) int {
	found := -1
	for end, stretch := len(t.data), 1<<10; found < 0 && end > pos; end, stretch = end-stretch, 2*stretch {
		for at := max(pos, end-stretch) - 1; ; {
			n := bytes.IndexByte(t.data[at:end-1], t.terminator())
			if at += n + 1; n < 0 {
				break
			}
			if s.special[t.data[at]] && s.header.startsAt(t, at) {
				found = at
			}
		}
	}
	return found
}
