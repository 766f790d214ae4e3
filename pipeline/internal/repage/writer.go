package repage

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	// Only a bad option fails. The defaults would take 8 MiB for each processor.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(bufferSize))
	return encoder
})

// A pageWriter writes a column chunk as PLAIN pages.
type pageWriter struct {
	w        io.Writer
	chunk    format.ColumnMetaData // Its sizes are those of the pages so far.
	optional bool
	limits   Limits

	levels, values []byte // Those of the open page.
	page, packed   []byte
}

func newPageWriter(w io.Writer, old *format.ColumnMetaData, column format.SchemaElement, limits Limits) *pageWriter {
	// Pages far under the limits are read as quickly, and leave room for a last long value.
	const shrink = 16
	return &pageWriter{
		w: w,
		chunk: format.ColumnMetaData{
			Type:         old.Type,
			Encoding:     []format.Encoding{format.Plain, format.RLE},
			PathInSchema: old.PathInSchema,
			Codec:        old.Codec,
			NumValues:    old.NumValues,
			Statistics:   old.Statistics,
		},
		optional: column.RepetitionType.V == format.Optional,
		limits:   Limits{Bytes: limits.Bytes / shrink, Rows: limits.Rows / shrink},
	}
}

// endRow ends a row, whose value has been appended to values unless its level is 0.
func (w *pageWriter) endRow(level byte) error {
	w.levels = append(w.levels, level)
	if len(w.values) < int(w.limits.Bytes) && len(w.levels) < int(w.limits.Rows) {
		return nil
	}
	return w.flush()
}

func (w *pageWriter) flush() error {
	if len(w.levels) == 0 {
		return nil
	}
	w.page = w.page[:0]
	if w.optional {
		levels, err := (&rle.Encoding{BitWidth: 1}).EncodeLevels(nil, w.levels)
		if err != nil {
			return err
		}
		w.page = binary.LittleEndian.AppendUint32(w.page, uint32(len(levels)))
		w.page = append(w.page, levels...)
	}
	w.page = append(w.page, w.values...)
	if w.chunk.Codec == format.Zstd {
		w.packed = zstdEncoder().EncodeAll(w.page, w.packed[:0])
	} else {
		w.packed = s2.EncodeSnappy(w.packed[:cap(w.packed)], w.page)
	}
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(len(w.page)),
		CompressedPageSize:   int32(len(w.packed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues:               int32(len(w.levels)),
			Encoding:                format.Plain,
			DefinitionLevelEncoding: format.RLE,
			RepetitionLevelEncoding: format.RLE,
		}),
	})
	if err != nil {
		return err
	}
	w.chunk.TotalUncompressedSize += int64(len(header) + len(w.page))
	w.chunk.TotalCompressedSize += int64(len(header) + len(w.packed))
	w.levels = w.levels[:0]
	w.values = w.values[:0]
	if _, err := w.w.Write(header); err != nil {
		return err
	}
	_, err = w.w.Write(w.packed)
	return err
}
