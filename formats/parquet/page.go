package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"tandem/formats/table"
)

// A Codec compresses pages. The files that share one share its packed
// dictionaries.
type Codec struct {
	kind format.CompressionCodec
	pack func(scratch, page []byte) []byte

	mu           sync.Mutex
	dictionaries map[*table.Dictionary]page
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)) // Only a bad option fails.
	return encoder
})

// NewCodec returns a codec for "snappy" or "zstd".
func NewCodec(name string) (*Codec, error) {
	c := &Codec{dictionaries: map[*table.Dictionary]page{}}
	switch name {
	case "snappy":
		c.kind = format.Snappy
		c.pack = func(scratch, page []byte) []byte { return s2.EncodeSnappy(scratch[:cap(scratch)], page) }
	case "zstd":
		c.kind = format.Zstd
		c.pack = func(scratch, page []byte) []byte { return zstdEncoder().EncodeAll(page, scratch[:0]) }
	default:
		return nil, fmt.Errorf("%q is not snappy or zstd", name)
	}
	return c, nil
}

// scratch holds a page's values before and after packing.
type scratch struct{ page, packed []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// finish returns the header and the packed form of s.page, and gives up s.
func (c *Codec) finish(s *scratch, header *format.PageHeader) (page, error) {
	defer scratches.Put(s)
	if len(s.page) > math.MaxInt32/2 {
		return page{}, errors.New("a Parquet page would be over 1 GiB; count fewer files, for instance with --group-depth")
	}
	s.packed = c.pack(s.packed, s.page)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(s.page)), int32(len(s.packed))
	header.CRC = int32(crc32.ChecksumIEEE(s.packed))
	head, err := marshal(header)
	return page{data: bytes.Join([][]byte{head, s.packed}, nil), unpacked: int64(len(head) + len(s.page))}, err
}

func (c *Codec) dictionaryPage(d *table.Dictionary) (p page, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, done := c.dictionaries[d]
	if done || d == nil {
		return p, nil
	}
	size := 4 * len(d.Strings)
	for _, value := range d.Strings {
		size += len(value)
	}
	s := scratches.Get().(*scratch)
	s.page = appendInts(slices.Grow(s.page[:0], size), d.Ints)
	for _, value := range d.Strings {
		s.page = append(binary.LittleEndian.AppendUint32(s.page, uint32(len(value))), value...)
	}
	p, err = c.finish(s, &format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(len(d.Ints) + len(d.Strings)), Encoding: format.Plain}),
	})
	if d.Unordered {
		p.bounds = stringBounds(d.Strings)
	}
	c.dictionaries[d] = p
	return p, err
}

func encodingOf(column *table.Column) format.Encoding {
	if column.Dictionary != nil {
		return format.RLEDictionary
	}
	return format.Plain
}

func (c *Codec) dataPage(column *table.Column, vector *table.Vector, rows int) (page, error) {
	s := scratches.Get().(*scratch)
	s.page = s.page[:0]
	v, nulls := *vector, 0
	if column.Optional {
		var levels []table.Run
		v, levels, nulls = withoutNulls(column, v, rows)
		s.page = appendLevels(s.page, levels)
	}
	b := noBounds
	switch {
	case column.AllNull():
	case nulls == rows:
		s.page = append(s.page, 1) // The width of the indexes, of which there are none.
	case len(v.Runs) > 0:
		s.page, b = appendRuns(s.page, v.Runs)
	case column.Dictionary != nil:
		s.page, b = appendIndexes(s.page, v.Ints)
	case column.Type == table.Int32:
		s.page, b = appendInts(s.page, v.Ints), boundsOf(v.Ints)
	case column.Type == table.Int64:
		s.page, b = appendWords(s.page, v.Int64s, func(n int64) int64 { return n })
	default:
		s.page, b = appendWords(s.page, v.Doubles, func(x float64) int64 { return int64(math.Float64bits(x)) })
	}
	p, err := c.finish(s, &format.PageHeader{
		Type: format.DataPage,
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(rows), Encoding: encodingOf(column),
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	p.bounds, p.nulls = b, nulls
	return p, err
}
