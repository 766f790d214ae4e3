package repage

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

const bufferSize = 64 << 10

// An unpacker decompresses pages into files, and keeps its buffers from one to the next.
type unpacker struct {
	zstd   *zstd.Decoder
	snappy snappyDecoder
}

// unpack writes a page over the start of a file, and returns that part of the file.
func (u *unpacker) unpack(file *os.File, p page) (*io.SectionReader, error) {
	in := bufio.NewReader(io.NewSectionReader(p.packed, 0, p.packed.Size()))
	var size int64
	var err error
	switch p.codec {
	case format.Snappy:
		size, err = u.snappy.decode(file, in)
	case format.Zstd:
		size, err = u.decodeZstd(file, in)
	default:
		err = fmt.Errorf("no table is compressed with %s", p.codec)
	}
	if err == nil && size != int64(p.header.UncompressedPageSize) {
		err = errMalformed
	}
	return io.NewSectionReader(file, 0, size), err
}

func (u *unpacker) decodeZstd(file *os.File, in io.Reader) (int64, error) {
	if u.zstd == nil {
		// Only a bad option fails. With no goroutines, the decoder need not be closed.
		u.zstd, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	}
	if err := u.zstd.Reset(in); err != nil {
		return 0, err
	}
	return u.zstd.WriteTo(io.NewOffsetWriter(file, 0))
}

// A snappyDecoder decodes a Snappy block into a file, which libraries can do only in memory.
//
// A block is its unpacked length and then a list of elements. An element is a
// literal, which is some new bytes, or a copy of up to 64 bytes from any distance
// back in the output. Nearly all copies are from close by, so the end of the output
// stays in memory, and the rest is read back from the file.
type snappyDecoder struct {
	file    *os.File
	written int64  // The bytes of output that are in the file.
	window  []byte // The output after those.
}

// snappyWindow is the least output that stays in memory.
const snappyWindow = 512 << 10

func (d *snappyDecoder) decode(file *os.File, in *bufio.Reader) (int64, error) {
	*d = snappyDecoder{file: file, window: d.window[:0]}
	size, err := binary.ReadUvarint(in)
	for err == nil && uint64(d.written)+uint64(len(d.window)) < size {
		err = d.decodeElement(in)
	}
	if err != nil {
		return 0, err
	}
	err = d.write(len(d.window))
	return d.written, err
}

// decodeElement follows https://github.com/google/snappy/blob/main/format_description.txt.
func (d *snappyDecoder) decodeElement(in *bufio.Reader) error {
	tag, err := in.ReadByte()
	if err != nil {
		return err
	}
	upper := int64(tag >> 2)
	var length, distance int64
	switch tag & 3 {
	case 0:
		length = upper
		if upper >= 60 {
			length, err = readLittleEndian(in, upper-59)
		}
		if err != nil {
			return err
		}
		return d.literal(in, length+1)
	case 1:
		length = 4 + upper&7
		distance, err = readLittleEndian(in, 1)
		distance |= upper >> 3 << 8
	case 2:
		length = upper + 1
		distance, err = readLittleEndian(in, 2)
	case 3:
		length = upper + 1
		distance, err = readLittleEndian(in, 4)
	}
	if err != nil {
		return err
	}
	return d.copy(distance, length)
}

func readLittleEndian(in *bufio.Reader, size int64) (int64, error) {
	var number int64
	for i := range size {
		b, err := in.ReadByte()
		if err != nil {
			return 0, err
		}
		number |= int64(b) << (8 * i)
	}
	return number, nil
}

func (d *snappyDecoder) literal(in io.Reader, length int64) error {
	for ; length > 0; length -= bufferSize {
		var err error
		d.window, err = appendRead(d.window, in, int(min(length, bufferSize)))
		if err != nil {
			return err
		}
		if err := d.slide(); err != nil {
			return err
		}
	}
	return nil
}

func (d *snappyDecoder) copy(distance, length int64) error {
	from := int64(len(d.window)) - distance
	if distance == 0 || d.written+from < 0 {
		return errMalformed
	}
	if from < 0 {
		inFile := min(length, -from)
		var err error
		d.window, err = appendRead(d.window, io.NewSectionReader(d.file, d.written+from, inFile), int(inFile))
		if err != nil {
			return err
		}
		from = 0
		length -= inFile
	}
	// A copy that is longer than its distance repeats its own start.
	for ; length > 0; length -= distance {
		d.window = append(d.window, d.window[from:from+min(length, distance)]...)
	}
	return d.slide()
}

// slide keeps the window from growing.
func (d *snappyDecoder) slide() error {
	if len(d.window) < 2*snappyWindow {
		return nil
	}
	return d.write(snappyWindow)
}

// write moves the first bytes of the window to the file.
func (d *snappyDecoder) write(size int) error {
	_, err := d.file.WriteAt(d.window[:size], d.written)
	d.written += int64(size)
	d.window = append(d.window[:0], d.window[size:]...)
	return err
}
