// Package repage rewrites a Parquet file so that it can be read in little memory.
//
// A reader of Parquet holds a whole page of each column, and the column's whole
// dictionary. In Tandem's files both grow with the repository: the names of three
// million files make a dictionary of 200 MB, and the pairs table has two. [File.Copy]
// writes each such column again as small pages of plain values, with no dictionary,
// and copies the other columns as they are. It unpacks the large pages into
// temporary files, so it needs little memory itself.
package repage

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"tandem/pipeline/internal/spill"
)

// Limits say how large a page may be.
type Limits struct {
	// Bytes is the size of a page or a dictionary when it is unpacked.
	Bytes int32
	// Rows matters too, since a few bytes can stand for millions of equal values.
	Rows int32
}

// A File is a Parquet file with a flat schema.
type File struct {
	data   *io.SectionReader
	limits Limits
	footer *format.FileMetaData
	// oversized has the pages of each column chunk that is to be written again.
	oversized map[*format.ColumnMetaData][]page
}

// A page is a dictionary or some rows of a column.
type page struct {
	header format.PageHeader
	codec  format.CompressionCodec
	packed *io.SectionReader
}

// Open finds the column chunks that have a page over the limits. It makes a small read for each page.
func Open(data *io.SectionReader, limits Limits) (*File, error) {
	file, err := parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	f := &File{data: data, limits: limits, footer: file.Metadata(), oversized: map[*format.ColumnMetaData][]page{}}
	for _, group := range f.footer.RowGroups {
		for i := range group.Columns {
			chunk := &group.Columns[i].MetaData
			if chunk.TotalUncompressedSize <= int64(limits.Bytes) && chunk.NumValues <= int64(limits.Rows) {
				continue
			}
			pages, err := readPages(f.bytesOf(chunk), chunk.Codec)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(pages, limits.exceededBy) {
				f.oversized[chunk] = pages
			}
		}
	}
	return f, nil
}

func (l Limits) exceededBy(p page) bool {
	return p.header.UncompressedPageSize > l.Bytes || p.header.DataPageHeader.V.NumValues > l.Rows
}

func (f *File) bytesOf(chunk *format.ColumnMetaData) *io.SectionReader {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	return io.NewSectionReader(f.data, start, chunk.TotalCompressedSize)
}

func readPages(chunk *io.SectionReader, codec format.CompressionCodec) ([]page, error) {
	var pages []page
	in := bufio.NewReaderSize(nil, 256)
	for offset := int64(0); offset < chunk.Size(); {
		in.Reset(io.NewSectionReader(chunk, offset, chunk.Size()-offset))
		reader := new(thrift.CompactProtocol).NewReader(in)
		p := page{codec: codec}
		if err := thrift.NewDecoder(reader).Decode(&p.header); err != nil {
			return nil, fmt.Errorf("reading the header of a page: %w", err)
		}
		if p.header.CompressedPageSize < 0 {
			return nil, errMalformed
		}
		offset += int64(reader.BytesRead())
		p.packed = io.NewSectionReader(chunk, offset, int64(p.header.CompressedPageSize))
		offset += p.packed.Size()
		pages = append(pages, p)
	}
	return pages, nil
}

// Oversized reports whether any page is over the limits.
func (f *File) Oversized() bool { return len(f.oversized) > 0 }

// NumRows returns the number of rows in the table.
func (f *File) NumRows() int64 { return f.footer.NumRows }

// UnpackedSize returns the size of all pages when they are unpacked.
func (f *File) UnpackedSize() int64 {
	var size int64
	for _, group := range f.footer.RowGroups {
		size += group.TotalByteSize
	}
	return size
}

// Copy writes the same rows as a file that has no page over the limits.
func (f *File) Copy(ctx context.Context, w io.Writer) error {
	if !f.Oversized() {
		_, err := io.Copy(w, io.NewSectionReader(f.data, 0, f.data.Size()))
		return err
	}
	var temps [3]*os.File
	for i := range temps {
		temp, err := spill.Create()
		if err != nil {
			return err
		}
		defer spill.Discard(temp)
		temps[i] = temp
	}
	rewriter := &rewriter{rows: temps[0], dictionary: cachedFile{file: temps[1]}, offsets: cachedFile{file: temps[2]}}

	const magic = "PAR1"
	if _, err := io.WriteString(w, magic); err != nil {
		return err
	}
	offset := int64(len(magic))
	footer := *f.footer
	footer.RowGroups = nil
	for _, old := range f.footer.RowGroups {
		group := format.RowGroup{NumRows: old.NumRows}
		for i := range old.Columns {
			chunk, err := f.copyChunk(ctx, w, rewriter, &old.Columns[i].MetaData, f.footer.Schema[1+i], offset)
			if err != nil {
				return fmt.Errorf("column %s: %w", f.footer.Schema[1+i].Name, err)
			}
			offset += chunk.TotalCompressedSize
			group.TotalByteSize += chunk.TotalUncompressedSize
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		}
		footer.RowGroups = append(footer.RowGroups, group)
	}
	tail, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		return err
	}
	tail = binary.LittleEndian.AppendUint32(tail, uint32(len(tail)))
	_, err = w.Write(append(tail, magic...))
	return err
}

// copyChunk writes a column chunk, which goes at an offset of the new file, and returns its new metadata.
func (f *File) copyChunk(ctx context.Context, w io.Writer, r *rewriter, old *format.ColumnMetaData, column format.SchemaElement, offset int64) (format.ColumnMetaData, error) {
	if pages, ok := f.oversized[old]; ok {
		out := newPageWriter(w, old, column, f.limits)
		out.chunk.DataPageOffset = offset
		err := r.rewrite(ctx, out, pages)
		return out.chunk, err
	}
	data := f.bytesOf(old)
	_, start, _ := data.Outer()
	chunk := *old
	chunk.DataPageOffset += offset - start
	if chunk.DictionaryPageOffset != 0 {
		chunk.DictionaryPageOffset = offset
	}
	_, err := io.Copy(w, data)
	return chunk, err
}
