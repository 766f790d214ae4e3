package parquet

import (
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"tandem/formats/table"
)

// A page is ready for the file.
type page struct {
	header, body []byte
	unpacked     int // The size that it would have without compression.
	bounds       bounds
	nulls        int
}

func (p *page) size() int { return len(p.header) + len(p.body) }

const largestPage = math.MaxInt32 / 2

var errLargePage = errors.New("a Parquet page would be over 1 GiB; count fewer files, for instance with --group-depth")

// finish gives a page its header, once it has a body that unpacks to size bytes.
func (p *page) finish(header *format.PageHeader, size int) (err error) {
	header.UncompressedPageSize = int32(size)
	header.CompressedPageSize = int32(len(p.body))
	header.CRC = int32(crc32.ChecksumIEEE(p.body))
	p.header, err = marshal(header)
	p.unpacked = len(p.header) + size
	return err
}

func newDictionaryPage(d *table.Dictionary, codec *Codec) (page, error) {
	count := len(d.Ints) + len(d.Strings)
	size := 4 * count
	for _, value := range d.Strings {
		size += len(value)
	}
	if size > largestPage {
		return page{}, errLargePage
	}
	var p page
	if d.Hashes && codec.kind == format.Snappy && size > 0 {
		// Snappy looks only for repeats. In commit ids it finds too few to save a
		// twentieth of their size, and looking takes a twentieth of a run.
		p.body = appendStrings(startLiteral(size), d.Strings)
	} else {
		values := buffers.Get().(*[]byte)
		defer buffers.Put(values)
		*values = slices.Grow((*values)[:0], size)
		*values = appendInts(*values, d.Ints)
		*values = appendStrings(*values, d.Strings)
		p.body = codec.pack(*values)
	}
	if d.Unordered {
		p.bounds = stringBounds(d.Strings)
	}
	err := p.finish(&format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(count), Encoding: format.Plain}),
	}, size)
	return p, err
}

func newDataPage(column *table.Column, vector table.Vector, rows int, codec *Codec) (page, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	values := (*buffer)[:0]
	p := page{bounds: noBounds}
	if column.Optional {
		var levels []table.Run
		vector, levels, p.nulls = withoutNulls(column, vector, rows)
		values = appendLevels(values, levels)
	}
	switch {
	case column.AllNull():
	case p.nulls == rows:
		values = append(values, 1) // The width of the indexes, of which there are none.
	case len(vector.Runs) > 0:
		values, p.bounds = appendRuns(values, vector.Runs)
	case column.Dictionary != nil:
		values, p.bounds = appendIndexes(values, vector.Ints)
	case column.Type == table.Int32:
		values = appendInts(values, vector.Ints)
		p.bounds = boundsOf(vector.Ints)
	case column.Type == table.Int64:
		values, p.bounds = appendWords(values, vector.Int64s, func(n int64) int64 { return n })
	default:
		values, p.bounds = appendWords(values, vector.Doubles, func(x float64) int64 { return int64(math.Float64bits(x)) })
	}
	*buffer = values
	if len(values) > largestPage {
		return page{}, errLargePage
	}
	p.body = codec.pack(values)
	err := p.finish(&format.PageHeader{
		Type: format.DataPage,
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(rows), Encoding: encodingOf(column),
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	}, len(values))
	return p, err
}

func encodingOf(column *table.Column) format.Encoding {
	if column.Dictionary != nil {
		return format.RLEDictionary
	}
	return format.Plain
}
