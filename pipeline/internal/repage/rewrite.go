package repage

// This file turns the pages of a column chunk into small pages of plain values.
// It reads what Tandem's writer promises: version 1 data pages, in the encodings
// PLAIN and RLE_DICTIONARY. A value stays in its PLAIN form throughout, which is
// four or eight bytes for a number, and a length and the bytes for a string.

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

var errMalformed = errors.New("a page is malformed")

// A rewriter has the temporary files for one column chunk after another.
type rewriter struct {
	unpacker unpacker
	rows     *os.File // The current data page, unpacked.

	// The dictionary is its page, unpacked, and the offset of each value in that, in four bytes.
	dictionary, offsets cachedFile
	dictionaryLen       uint32
}

func (r *rewriter) rewrite(ctx context.Context, out *pageWriter, pages []page) error {
	r.dictionaryLen = 0
	for _, p := range pages {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		var err error
		switch p.header.Type {
		case format.DictionaryPage:
			err = r.readDictionary(p, out.chunk.Type)
		case format.DataPage:
			err = r.rewriteRows(out, p)
		default:
			err = fmt.Errorf("no table has pages of the type %s", p.header.Type)
		}
		if err != nil {
			return err
		}
	}
	return out.flush()
}

func (r *rewriter) readDictionary(p page, kind format.Type) error {
	unpacked, err := r.unpacker.unpack(r.dictionary.file, p)
	if err != nil {
		return err
	}
	r.dictionary.forget()
	r.offsets.forget()
	r.dictionaryLen = uint32(p.header.DictionaryPageHeader.V.NumValues)

	in := bufio.NewReaderSize(unpacked, bufferSize)
	offsets := bufio.NewWriterSize(io.NewOffsetWriter(r.offsets.file, 0), bufferSize)
	var value []byte
	var offset uint32
	for i := uint32(0); ; i++ {
		_, _ = offsets.Write(binary.LittleEndian.AppendUint32(offsets.AvailableBuffer(), offset)) // Flush returns any error.
		if i == r.dictionaryLen {
			return offsets.Flush()
		}
		value, err = appendPlain(value[:0], in, kind)
		if err != nil {
			return err
		}
		offset += uint32(len(value))
	}
}

func (r *rewriter) rewriteRows(out *pageWriter, p page) error {
	unpacked, err := r.unpacker.unpack(r.rows, p)
	if err != nil {
		return err
	}
	// An optional column starts with a level for each row, which is 0 for a null, after their length in bytes.
	var levels *runReader
	values := bufio.NewReader(unpacked)
	if out.optional {
		var length uint32
		if err := binary.Read(values, binary.LittleEndian, &length); err != nil {
			return err
		}
		levels = &runReader{in: bufio.NewReader(io.NewSectionReader(unpacked, 4, int64(length))), width: 1}
		if _, err := values.Discard(int(length)); err != nil {
			return err
		}
	}
	appendValue, err := r.decoder(values, p.header.DataPageHeader.V.Encoding, out.chunk.Type)
	if err != nil {
		return err
	}
	for range p.header.DataPageHeader.V.NumValues {
		level := uint32(1)
		if levels != nil {
			level, err = levels.next()
		}
		if err == nil && level == 1 {
			out.values, err = appendValue(out.values)
		}
		if err == nil {
			err = out.endRow(byte(level))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decoder returns a function that appends the next of a page's values.
func (r *rewriter) decoder(in *bufio.Reader, encoding format.Encoding, kind format.Type) (func([]byte) ([]byte, error), error) {
	switch encoding {
	case format.Plain:
		return func(dst []byte) ([]byte, error) { return appendPlain(dst, in, kind) }, nil
	case format.RLEDictionary:
		width, err := in.ReadByte()
		indexes := &runReader{in: in, width: uint(width)}
		return func(dst []byte) ([]byte, error) {
			index, err := indexes.next()
			if err != nil {
				return nil, err
			}
			return r.appendEntry(dst, index)
		}, err
	}
	return nil, fmt.Errorf("no table has pages in the encoding %s", encoding)
}

// appendEntry appends one of the dictionary's values.
func (r *rewriter) appendEntry(dst []byte, index uint32) ([]byte, error) {
	if index >= r.dictionaryLen {
		return nil, errMalformed
	}
	var buffer [8]byte
	bounds, err := r.offsets.appendRange(buffer[:0], 4*int64(index), 4*int64(index)+8)
	if err != nil {
		return nil, err
	}
	return r.dictionary.appendRange(dst, int64(binary.LittleEndian.Uint32(bounds)), int64(binary.LittleEndian.Uint32(bounds[4:])))
}

// appendPlain appends the next value of a PLAIN page.
func appendPlain(dst []byte, in *bufio.Reader, kind format.Type) ([]byte, error) {
	size := 4
	switch kind {
	case format.Int64, format.Double:
		size = 8
	case format.ByteArray:
		length, err := in.Peek(4)
		if err != nil {
			return nil, err
		}
		size += int(binary.LittleEndian.Uint32(length))
	}
	return appendRead(dst, in, size)
}

func appendRead(dst []byte, in io.Reader, size int) ([]byte, error) {
	dst = slices.Grow(dst, size)[:len(dst)+size]
	_, err := io.ReadFull(in, dst[len(dst)-size:])
	return dst, err
}

// A runReader decodes levels or indexes of a width in bits. They come in runs,
// each of which repeats one number or has groups of eight that are packed bit by bit.
type runReader struct {
	in    *bufio.Reader
	width uint

	left     uint64 // The numbers that are left in the run.
	isPacked bool
	bits     uint64 // Those that have been read and not used, from the lowest.
	bitCount uint
}

func (r *runReader) next() (uint32, error) {
	for r.left == 0 {
		header, err := binary.ReadUvarint(r.in)
		if err != nil {
			return 0, err
		}
		*r = runReader{in: r.in, width: r.width, left: header >> 1, isPacked: header&1 == 1}
		if r.isPacked {
			r.left *= 8
		}
	}
	for r.bitCount < r.width {
		b, err := r.in.ReadByte()
		if err != nil {
			return 0, err
		}
		r.bits |= uint64(b) << r.bitCount
		r.bitCount += 8
	}
	number := uint32(r.bits & (1<<r.width - 1))
	if r.isPacked {
		r.bits >>= r.width
		r.bitCount -= r.width
	}
	r.left--
	return number, nil
}
