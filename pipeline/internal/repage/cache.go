package repage

import (
	"errors"
	"io"
	"os"
)

const (
	blockSize   = 1 << 10
	cacheBlocks = 4 << 10
)

// A cachedFile answers small reads from the blocks that it read last. Files that
// change together mostly lie in one folder, and so lie close in a sorted dictionary.
type cachedFile struct {
	file   *os.File
	blocks [cacheBlocks]*block // A block's place is its number modulo their count.
}

type block struct {
	number int64
	data   [blockSize]byte
}

// forget must be called when the file has changed.
func (c *cachedFile) forget() {
	for _, b := range &c.blocks {
		if b != nil {
			b.number = -1
		}
	}
}

// appendRange appends the bytes between two offsets, which must lie in the file.
func (c *cachedFile) appendRange(dst []byte, from, to int64) ([]byte, error) {
	for from < to {
		b, err := c.block(from / blockSize)
		if err != nil {
			return nil, err
		}
		part := b.data[from%blockSize : min(blockSize, to-b.number*blockSize)]
		dst = append(dst, part...)
		from += int64(len(part))
	}
	return dst, nil
}

func (c *cachedFile) block(number int64) (*block, error) {
	place := &c.blocks[number%cacheBlocks]
	if *place == nil {
		*place = &block{number: -1}
	}
	b := *place
	if b.number == number {
		return b, nil
	}
	if _, err := c.file.ReadAt(b.data[:], number*blockSize); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	b.number = number
	return b, nil
}
