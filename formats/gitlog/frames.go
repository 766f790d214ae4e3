package gitlog

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A zstd file is a series of frames, each of which decodes by itself, but where
// one ends is not known before it has been read. tandem dump therefore puts a
// skippable frame before each, which other decoders pass over, with the size of
// what follows. Such announced frames are decoded in parallel. From the first
// frame that is not announced, or is too large, the rest is decoded as a stream.

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	// announcement starts a skippable frame that holds 4 bytes: the size of the next frame.
	announcement    = "\x54\x2a\x4d\x18\x04\x00\x00\x00"
	announcementLen = len(announcement) + 4
	// largestFrame bounds the memory of a frame, both packed and as text.
	largestFrame = 16 << 20
)

// isZstd reports whether magic starts a frame, or a skippable one.
func isZstd(magic []byte) bool {
	return string(magic) == zstdMagic || len(magic) == 4 && string(magic[1:]) == announcement[1:4]
}

// A Frame is an announced frame of a dump.
type Frame struct {
	once   sync.Once
	memory *frameMemory
	err    error
}

type frameMemory struct{ packed, text []byte }

var frameMemories = sync.Pool{New: func() any { return new(frameMemory) }}

// frameDecoder serves any number of goroutines, and fills no buffer past its capacity.
var frameDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// Decode unpacks the frame, unless that has been done. An error comes out of
// [Text.Read], when that reaches the frame.
func (f *Frame) Decode() { f.once.Do(f.decode) }

func (f *Frame) decode() {
	if f.err != nil {
		return
	}
	decoder, err := frameDecoder()
	if err != nil {
		f.err = err
		return
	}
	f.memory.text, f.err = decoder.DecodeAll(f.memory.packed, f.memory.text)
}

// A frameReader reads the text of a zstd file.
type frameReader struct {
	dump  *bufio.Reader
	queue []*Frame // Taken from the dump, and not yet read to their end.
	done  int      // How much of the first has been read.
	// stream reads what follows the announced frames, once they have all been taken.
	stream io.Reader
}

func (r *frameReader) Read(b []byte) (int, error) {
	for len(r.queue) > 0 || r.enqueue() != nil {
		frame := r.queue[0]
		frame.Decode()
		if frame.err != nil {
			return 0, frame.err
		}
		if text := frame.memory.text; r.done < len(text) {
			n := copy(b, text[r.done:])
			r.done += n
			return n, nil
		}
		frameMemories.Put(frame.memory)
		r.queue = slices.Delete(r.queue, 0, 1)
		r.done = 0
	}
	return r.stream.Read(b)
}

// enqueue takes the next announced frame from the dump. If there is none it sets r.stream and returns nil.
func (r *frameReader) enqueue() *Frame {
	if r.stream != nil {
		return nil
	}
	memory, err := r.take()
	if err == nil && memory == nil {
		// Without concurrency the decoder is faster, and holds nothing that needs closing.
		r.stream, err = zstd.NewReader(r.dump, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
		if err == nil {
			return nil
		}
	}
	if isEnd(err) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		r.stream = r.dump // Take no more. Read stops at this frame.
	}
	frame := &Frame{memory: memory, err: err}
	r.queue = append(r.queue, frame)
	return frame
}

// take reads the next frame if it is announced, passing over other skippable
// frames, and makes room for its text. Otherwise it returns nil.
func (r *frameReader) take() (*frameMemory, error) {
	for {
		start, err := r.dump.Peek(announcementLen + zstd.HeaderMaxSize)
		if err != nil && !isEnd(err) {
			return nil, err
		}
		if hasPrefix(start, announcement) {
			return r.takeAnnounced(start)
		}
		var header zstd.Header
		if header.Decode(start) != nil || !header.Skippable {
			return nil, nil
		}
		_, err = io.CopyN(io.Discard, r.dump, int64(header.HeaderSize)+int64(header.SkippableSize))
		if err != nil {
			return nil, err
		}
	}
}

// takeAnnounced is given the first bytes that the dump has left.
func (r *frameReader) takeAnnounced(start []byte) (*frameMemory, error) {
	if len(start) <= announcementLen {
		return nil, io.ErrUnexpectedEOF
	}
	size := binary.LittleEndian.Uint32(start[len(announcement):])
	var header zstd.Header
	err := header.Decode(start[announcementLen:])
	if err != nil || !header.HasFCS || size == 0 || max(uint64(size), header.FrameContentSize) > largestFrame {
		return nil, nil
	}
	_, _ = r.dump.Discard(announcementLen) // It is in the buffer.
	// With some slack after the text, the decoder copies in larger steps.
	const slack = 64
	memory := frameMemories.Get().(*frameMemory)
	memory.text = withCapacity(memory.text[:0], int(header.FrameContentSize)+slack)
	memory.packed = withCapacity(memory.packed[:0], int(size))[:size]
	_, err = io.ReadFull(r.dump, memory.packed)
	return memory, err
}
