// Package arrow turns Tandem's tables into Arrow records and IPC files.
package arrow

import (
	"errors"
	"io"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"tandem/formats/table"
)

// A Record is a batch of rows in Arrow's form.
type Record = arrow.Record

// A Converter makes records of a table's batches.
type Converter struct {
	columns  []table.Column
	schema   *arrow.Schema
	mostRows int // Arrow's offsets allow 2 GiB of text in a column.
}

// NewConverter returns a converter for a table whose columns are doubles or have dictionaries.
func NewConverter(columns []table.Column) *Converter {
	types := [...]arrow.DataType{
		table.String: arrow.BinaryTypes.String,
		table.Int32:  arrow.PrimitiveTypes.Int32,
		table.Date:   arrow.PrimitiveTypes.Date32,
		table.Double: arrow.PrimitiveTypes.Float64,
	}
	fields := make([]arrow.Field, len(columns))
	longest := 1
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.Name, Type: types[c.Type], Nullable: c.Optional}
		if c.Type == table.String {
			for _, value := range c.Dictionary.Strings {
				longest = max(longest, len(value))
			}
		}
	}
	return &Converter{columns: columns, schema: arrow.NewSchema(fields, nil), mostRows: max(1, math.MaxInt32/longest)}
}

// Records returns a batch as records, which have their own memory and need no Release.
func (c *Converter) Records(batch table.Batch) []Record {
	indexes := make([][]int32, len(c.columns))
	for i, v := range batch.Vectors {
		indexes[i] = v.Ints
		if len(v.Runs) > 0 {
			indexes[i] = expand(v.Runs, batch.Rows)
		}
	}
	var records []Record
	for from := 0; from < batch.Rows; from += c.mostRows {
		to := min(from+c.mostRows, batch.Rows)
		arrays := make([]arrow.Array, len(c.columns))
		for i := range c.columns {
			arrays[i] = c.array(i, &batch.Vectors[i], indexes[i], from, to)
		}
		records = append(records, array.NewRecord(c.schema, arrays, int64(to-from)))
	}
	return records
}

func expand(runs []table.Run, rows int) []int32 {
	indexes := make([]int32, 0, rows)
	for _, run := range runs {
		for range run.Rows {
			indexes = append(indexes, run.Index)
		}
	}
	return indexes
}

func (c *Converter) array(i int, v *table.Vector, indexes []int32, from, to int) arrow.Array {
	column := &c.columns[i]
	rows := to - from
	nulls := 0
	buffers := []*memory.Buffer{nil} // The first says which values are not null.
	add := func(data []byte) { buffers = append(buffers, memory.NewBufferBytes(data)) }
	switch {
	case column.AllNull():
		buffers[0] = memory.NewBufferBytes(make([]byte, (rows+7)/8))
		nulls = rows
		add(make([]byte, 4*rows))
	case column.Type == table.String:
		offsets := make([]int32, rows+1)
		for row, index := range indexes[from:to] {
			offsets[row+1] = offsets[row] + int32(len(column.Dictionary.Strings[index]))
		}
		text := make([]byte, 0, offsets[rows])
		for _, index := range indexes[from:to] {
			text = append(text, column.Dictionary.Strings[index]...)
		}
		add(arrow.Int32Traits.CastToBytes(offsets))
		add(text)
	case column.Type == table.Double:
		add(arrow.Float64Traits.CastToBytes(append([]float64(nil), v.Doubles[from:to]...)))
	default:
		values := make([]int32, rows)
		for row, index := range indexes[from:to] {
			values[row] = column.Dictionary.Ints[index]
		}
		add(arrow.Int32Traits.CastToBytes(values))
	}
	return array.MakeFromData(array.NewData(c.schema.Field(i).Type, rows, buffers, nil, nulls, 0))
}

// NewFileWriter starts an IPC file of the table. Closing it does not close w.
func (c *Converter) NewFileWriter(w io.Writer) (*ipc.FileWriter, error) {
	return ipc.NewFileWriter(&offsetWriter{w: w}, ipc.WithSchema(c.schema))
}

// offsetWriter gives the IPC writer the one seek that it makes, to learn its offset.
type offsetWriter struct {
	w      io.Writer
	offset int64
}

func (o *offsetWriter) Write(b []byte) (int, error) {
	n, err := o.w.Write(b)
	o.offset += int64(n)
	return n, err
}

func (o *offsetWriter) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return o.offset, nil
}
