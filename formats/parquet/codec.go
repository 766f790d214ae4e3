package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"

	"tandem/formats/table"
)

// A Codec compresses pages. The files that share one share its packed
// dictionaries.
type Codec struct {
	kind format.CompressionCodec
	// encode may use the memory of buffer for its result.
	encode func(buffer, page []byte) []byte

	mu           sync.Mutex
	dictionaries map[*table.Dictionary]func() (page, error)
}

// NewCodec returns a codec for "snappy" or "zstd".
func NewCodec(name string) (*Codec, error) {
	c := &Codec{dictionaries: map[*table.Dictionary]func() (page, error){}}
	switch name {
	case "snappy":
		c.kind = format.Snappy
		c.encode = func(buffer, page []byte) []byte { return s2.EncodeSnappy(buffer[:cap(buffer)], page) }
	case "zstd":
		c.kind = format.Zstd
		c.encode = func(buffer, page []byte) []byte { return zstdEncoder().EncodeAll(page, buffer[:0]) }
	default:
		return nil, fmt.Errorf("%q is not snappy or zstd", name)
	}
	return c, nil
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)) // Only a bad option fails.
	return encoder
})

// buffers holds memory for a page's values, before or after packing.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// pack returns the compressed form of a page's values, in memory of its own.
func (c *Codec) pack(values []byte) []byte {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = c.encode(*buffer, values)
	return bytes.Clone(*buffer)
}

// startLiteral starts a Snappy block that holds size bytes as they are, and has room for them.
func startLiteral(size int) []byte {
	const literalWithLongLength = 63 << 2
	block := make([]byte, 0, 2*binary.MaxVarintLen32+size)
	block = binary.AppendUvarint(block, uint64(size))
	block = append(block, literalWithLongLength)
	return binary.LittleEndian.AppendUint32(block, uint32(size-1))
}

// dictionaryPage returns a dictionary's page, which is made only once.
func (c *Codec) dictionaryPage(d *table.Dictionary) (page, error) {
	if d == nil {
		return page{}, nil
	}
	c.mu.Lock()
	once := c.dictionaries[d]
	if once == nil {
		once = sync.OnceValues(func() (page, error) { return newDictionaryPage(d, c) })
		c.dictionaries[d] = once
	}
	c.mu.Unlock()
	return once()
}
