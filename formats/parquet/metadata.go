package parquet

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"tandem/formats/table"
)

var physicalTypes = [...]format.Type{
	table.String: format.ByteArray,
	table.Int32:  format.Int32,
	table.Int64:  format.Int64,
	table.Date:   format.Int32,
	table.Double: format.Double,
}

func marshal(v any) ([]byte, error) { return thrift.Marshal(new(thrift.CompactProtocol), v) }

func (w *Writer) footer() *format.FileMetaData {
	meta := &format.FileMetaData{
		Version:   1,
		Schema:    []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(w.columns)))}},
		RowGroups: w.groups,
		// No release's number, so that equal tables stay equal files. Readers
		// distrust the statistics of a writer whose name has another form.
		CreatedBy: "tandem version 1.0.0 (build format-1)",
	}
	for _, group := range w.groups {
		meta.NumRows += group.NumRows
	}
	for _, key := range slices.Sorted(maps.Keys(w.Metadata)) {
		meta.KeyValueMetadata = append(meta.KeyValueMetadata, format.KeyValue{Key: key, Value: w.Metadata[key]})
	}
	for _, c := range w.columns {
		element := format.SchemaElement{Name: c.Name, Type: thrift.New(physicalTypes[c.Type]), RepetitionType: thrift.New(format.Required)}
		switch c.Type {
		case table.String:
			element.ConvertedType.Set(deprecated.UTF8)
			element.LogicalType.Value = &format.StringType{}
		case table.Date:
			element.ConvertedType.Set(deprecated.Date)
			element.LogicalType.Value = &format.DateType{}
		}
		if c.Optional {
			element.RepetitionType.Set(format.Optional)
		}
		meta.Schema = append(meta.Schema, element)
		meta.ColumnOrders = append(meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	return meta
}

// describe returns the metadata of a chunk that is about to be written.
func (w *Writer) describe(column *table.Column, dictionary page, pages []page) format.ColumnMetaData {
	meta := format.ColumnMetaData{
		Type:                  physicalTypes[column.Type],
		Encoding:              []format.Encoding{format.Plain, format.RLE},
		PathInSchema:          []string{column.Name},
		Codec:                 w.codec.kind,
		NumValues:             int64(w.rows),
		TotalUncompressedSize: int64(dictionary.unpacked),
		TotalCompressedSize:   int64(dictionary.size()),
		DataPageOffset:        w.offset + int64(dictionary.size()),
		EncodingStats:         []format.PageEncodingStats{{PageType: format.DataPage, Encoding: encodingOf(column), Count: int32(len(pages))}},
	}
	b := noBounds
	for _, p := range pages {
		meta.TotalUncompressedSize += int64(p.unpacked)
		meta.TotalCompressedSize += int64(p.size())
		meta.Statistics.NullCount += int64(p.nulls)
		b = b.join(p.bounds)
	}
	if column.Dictionary != nil {
		meta.DictionaryPageOffset = w.offset
		meta.Encoding = append(meta.Encoding, format.RLEDictionary)
		meta.EncodingStats = append(meta.EncodingStats, format.PageEncodingStats{PageType: format.DictionaryPage, Encoding: format.Plain, Count: 1})
	}
	if b == noBounds {
		return meta
	}
	if d := column.Dictionary; d != nil && d.Unordered {
		// Indexes say nothing of such values, so these bounds are those of the whole dictionary.
		b = dictionary.bounds
	}
	meta.Statistics.MinValue = plainBound(column, b.least)
	meta.Statistics.MaxValue = plainBound(column, b.most)
	if column.Type == table.Double && b.least == 0 { // The format asks for this, as 0 and -0 compare equal.
		meta.Statistics.MinValue = binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.Copysign(0, -1)))
	}
	return meta
}

// bounds are the least and greatest of some indexes or integers, or of the bits
// of doubles, which sort as they do because no measure is negative.
type bounds struct{ least, most int64 }

var noBounds = bounds{math.MaxInt64, math.MinInt64}

func (b bounds) join(c bounds) bounds { return bounds{min(b.least, c.least), max(b.most, c.most)} }

func plainBound(column *table.Column, bound int64) []byte {
	switch {
	case column.Type == table.String:
		return []byte(column.Dictionary.Strings[bound])
	case column.Dictionary != nil:
		bound = int64(column.Dictionary.Ints[bound])
	}
	if physicalTypes[column.Type] == format.Int32 {
		return binary.LittleEndian.AppendUint32(nil, uint32(bound))
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(bound))
}
