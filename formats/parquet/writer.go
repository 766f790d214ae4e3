// Package parquet writes and reads Tandem's tables as Parquet files.
//
// The writer assembles pages straight from dictionary indexes, which is several
// times faster than handing rows to a library that hashes every string. It keeps
// to what every warehouse reads: a flat schema, PLAIN and RLE_DICTIONARY, version
// 1 data pages with checksums, and exact statistics for each column chunk.
package parquet

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"tandem/formats/table"
)

const magic = "PAR1"

// A Writer writes one file. Batches are encoded in parallel by [Writer.Encode],
// and added in order by [Writer.Write].
type Writer struct {
	// GroupRows is how many rows a row group usually has at least.
	GroupRows int

	w            io.Writer
	codec        *Codec
	columns      []table.Column
	dictionaries []page
	offset       int64

	rows   int
	chunks [][]page // The row group so far, by column.
	size   int
	groups []format.RowGroup
}

// A page is ready for the file.
type page struct {
	data     []byte
	unpacked int64
	bounds   bounds
}

// Pages is an encoded batch.
type Pages struct {
	rows  int
	pages []page
}

// NewWriter starts a file, and packs the columns' dictionaries.
func NewWriter(w io.Writer, columns []table.Column, codec *Codec) (*Writer, error) {
	pw := &Writer{GroupRows: 1 << 20, w: w, codec: codec, columns: columns, chunks: make([][]page, len(columns))}
	for _, column := range columns {
		page, err := codec.dictionaryPage(column.Dictionary)
		if err != nil {
			return nil, err
		}
		pw.dictionaries = append(pw.dictionaries, page)
	}
	return pw, pw.write([]byte(magic))
}

// Encode returns a page for each column of a batch. Calls may overlap.
func (w *Writer) Encode(batch table.Batch) (p Pages, err error) {
	if batch.Rows == 0 {
		return p, nil
	}
	p = Pages{batch.Rows, make([]page, len(w.columns))}
	for i := 0; i < len(p.pages) && err == nil; i++ {
		p.pages[i], err = w.codec.dataPage(&w.columns[i], &batch.Vectors[i], batch.Rows)
	}
	return p, err
}

// Write adds encoded pages to the file.
func (w *Writer) Write(p Pages) error {
	dictionaries := 0
	for i, page := range p.pages {
		w.chunks[i], w.size = append(w.chunks[i], page), w.size+len(page.data)
		dictionaries += len(w.dictionaries[i].data)
	}
	w.rows += p.rows
	// Each row group repeats the dictionaries, so large ones need larger groups.
	const mostRows, mostData = 1 << 26, 32 << 20
	if p.rows > 0 && (w.rows >= w.GroupRows && w.size >= 2*dictionaries || w.size >= max(mostData, dictionaries) || w.rows >= mostRows) {
		return w.flush()
	}
	return nil
}

func (w *Writer) flush() error {
	if w.rows == 0 {
		return nil
	}
	group := format.RowGroup{NumRows: int64(w.rows), FileOffset: w.offset, Ordinal: int16(min(len(w.groups), 1<<15-1))}
	for i, pages := range w.chunks {
		meta := w.describe(&w.columns[i], w.dictionaries[i], pages)
		parts := [][]byte{w.dictionaries[i].data}
		for _, page := range pages {
			parts = append(parts, page.data)
		}
		if err := w.write(parts...); err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
		w.chunks[i] = nil
	}
	w.groups, w.rows, w.size = append(w.groups, group), 0, 0
	return nil
}

func (w *Writer) write(parts ...[]byte) error {
	for _, part := range parts {
		if _, err := w.w.Write(part); err != nil {
			return err
		}
		w.offset += int64(len(part))
	}
	return nil
}

// Close ends the file. It does not close the underlying writer.
func (w *Writer) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	footer, err := marshal(w.footer())
	if err != nil {
		return err
	}
	return w.write(footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}
