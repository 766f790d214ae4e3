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

// groupSize is the least that BigQuery advises. A row group waits in memory until it ends.
const groupSize = 16 << 20

// A Writer writes one file. Batches are encoded in parallel by [Writer.Encode],
// and added in order by [Writer.Write].
type Writer struct {
	// GroupSize is the packed size, in bytes, at which a row group ends.
	GroupSize int
	// Metadata goes into the footer.
	Metadata map[string]string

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

// Pages is an encoded batch.
type Pages struct {
	rows  int
	pages []page
}

// WriteTable writes a whole table as a file. It does not close w.
func WriteTable(w io.Writer, t table.Table, codec *Codec) error {
	pw := &Writer{GroupSize: groupSize, Metadata: t.Metadata, w: w, codec: codec}
	if err := pw.write([]byte(magic)); err != nil {
		return err
	}
	for group := range t.Groups {
		if err := pw.startGroup(group.Columns); err != nil {
			return err
		}
		for batch := range group.Batches {
			pages, err := pw.Encode(batch)
			if err != nil {
				return err
			}
			if err := pw.Write(pages); err != nil {
				return err
			}
		}
	}
	return pw.Close()
}

// NewWriter starts a file whose rows all share their dictionaries.
func NewWriter(w io.Writer, columns []table.Column, codec *Codec) (*Writer, error) {
	pw := &Writer{GroupSize: groupSize, w: w, codec: codec}
	if err := pw.write([]byte(magic)); err != nil {
		return nil, err
	}
	return pw, pw.startGroup(columns)
}

// startGroup ends the row group so far, and packs the dictionaries of the next.
func (w *Writer) startGroup(columns []table.Column) error {
	if err := w.flush(); err != nil {
		return err
	}
	w.columns = columns
	w.chunks = make([][]page, len(columns))
	w.dictionaries = make([]page, len(columns))
	for i, column := range columns {
		var err error
		w.dictionaries[i], err = w.codec.dictionaryPage(column.Dictionary)
		if err != nil {
			return err
		}
	}
	return nil
}

// Encode returns a page for each column of a batch. Calls may overlap.
func (w *Writer) Encode(batch table.Batch) (Pages, error) {
	if batch.Rows == 0 {
		return Pages{}, nil
	}
	pages := make([]page, len(w.columns))
	for i := range pages {
		var err error
		pages[i], err = newDataPage(&w.columns[i], batch.Vectors[i], batch.Rows, w.codec)
		if err != nil {
			return Pages{}, err
		}
	}
	return Pages{rows: batch.Rows, pages: pages}, nil
}

// Write adds encoded pages to the file.
func (w *Writer) Write(p Pages) error {
	dictionaries := 0
	for i, page := range p.pages {
		w.chunks[i] = append(w.chunks[i], page)
		w.size += page.size()
		dictionaries += w.dictionaries[i].size()
	}
	w.rows += p.rows
	// Each row group repeats the dictionaries, so large ones need larger groups.
	const mostRows = 1 << 26
	if w.size >= max(w.GroupSize, dictionaries) || w.rows >= mostRows {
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
		if w.columns[i].Sorted {
			group.SortingColumns = append(group.SortingColumns, format.SortingColumn{ColumnIdx: int32(i)})
		}
		meta := w.describe(&w.columns[i], w.dictionaries[i], pages)
		parts := [][]byte{w.dictionaries[i].header, w.dictionaries[i].body}
		for _, page := range pages {
			parts = append(parts, page.header, page.body)
		}
		if err := w.write(parts...); err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
		w.chunks[i] = nil
	}
	w.groups = append(w.groups, group)
	w.rows = 0
	w.size = 0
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
	return w.write(footerChecksum(footer), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}
