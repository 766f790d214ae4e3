package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"tandem/formats/table"
)

// withoutNulls returns the values of an optional column that are not null, and
// its definition levels, which are 1 for those and 0 for the nulls.
func withoutNulls(column *table.Column, v table.Vector, rows int) (values table.Vector, levels []table.Run, nulls int) {
	if column.AllNull() {
		return table.Vector{}, table.Constant(0, rows).Runs, rows
	}
	if !hasNulls(v) {
		return v, table.Constant(1, rows).Runs, 0
	}
	take := func(index, rows int32) {
		if index == table.Null {
			levels = table.AppendRun(levels, 0, rows)
			nulls += int(rows)
		} else {
			levels = table.AppendRun(levels, 1, rows)
			values.Runs = table.AppendRun(values.Runs, index, rows)
		}
	}
	for _, run := range v.Runs {
		take(run.Index, run.Rows)
	}
	if len(v.Runs) == 0 {
		for _, index := range v.Ints {
			take(index, 1)
		}
	}
	return values, levels, nulls
}

func hasNulls(v table.Vector) bool {
	if len(v.Runs) == 0 {
		return boundsOf(v.Ints).least == table.Null
	}
	return slices.ContainsFunc(v.Runs, func(run table.Run) bool { return run.Index == table.Null })
}

// appendLevels encodes definition levels as runs, after their length in bytes.
func appendLevels(page []byte, levels []table.Run) []byte {
	var runs []byte
	for _, run := range levels {
		runs = append(binary.AppendUvarint(runs, uint64(run.Rows)<<1), byte(run.Index))
	}
	return append(binary.LittleEndian.AppendUint32(page, uint32(len(runs))), runs...)
}

// bitWidth is never 0, which some readers mishandle.
func bitWidth(most int64) int { return max(1, bits.Len64(uint64(most))) }

// appendRuns encodes indexes as runs.
func appendRuns(page []byte, runs []table.Run) ([]byte, bounds) {
	b := noBounds
	for _, run := range runs {
		b = b.join(bounds{int64(run.Index), int64(run.Index)})
	}
	width := bitWidth(b.most)
	page = append(page, byte(width))
	for _, run := range runs {
		page = binary.AppendUvarint(page, uint64(run.Rows)<<1)
		page = binary.LittleEndian.AppendUint32(page, uint32(run.Index))[:len(page)+(width+7)/8]
	}
	return page, b
}

// appendIndexes encodes indexes as one bit-packed run, and leaves their
// repetitions to the codec.
func appendIndexes(page []byte, indexes []int32) ([]byte, bounds) {
	b := boundsOf(indexes)
	groups := (len(indexes) + 7) / 8
	width := bitWidth(b.most)
	if width > 4 { // The codec finds repeats only among whole bytes.
		width = (width + 7) &^ 7
	}
	page = binary.AppendUvarint(append(page, byte(width)), uint64(groups)<<1|1)
	start := len(page)
	end := start + groups*width
	page = slices.Grow(page, groups*width+bitpack.PaddingInt32)
	clear(page[end-width : end]) // The last group may not be full.
	bitpack.Pack(page[start:cap(page)], indexes, uint(width))
	return page[:end], b
}

// boundsOf borrows the vector instructions of the library's pages.
func boundsOf(values []int32) bounds {
	least, most, _ := parquet.Int32Type.NewPage(0, len(values), encoding.Int32Values(values)).Bounds()
	return bounds{int64(least.Int32()), int64(most.Int32())}
}

func appendInts(page []byte, values []int32) []byte {
	page = slices.Grow(page, 4*len(values))
	for _, value := range values {
		page = binary.LittleEndian.AppendUint32(page, uint32(value))
	}
	return page
}

func appendStrings(page []byte, values []string) []byte {
	for _, value := range values {
		page = binary.LittleEndian.AppendUint32(page, uint32(len(value)))
		page = append(page, value...)
	}
	return page
}

// appendWords encodes values of eight bytes.
func appendWords[T any](page []byte, values []T, toWord func(T) int64) ([]byte, bounds) {
	b := noBounds
	page = slices.Grow(page, 8*len(values))
	for _, value := range values {
		word := toWord(value)
		page = binary.LittleEndian.AppendUint64(page, uint64(word))
		b = b.join(bounds{word, word})
	}
	return page, b
}

// stringBounds returns the indexes of the least and the greatest of some strings.
func stringBounds(values []string) bounds {
	var b bounds
	for i, value := range values {
		if value < values[b.least] {
			b.least = int64(i)
		} else if value > values[b.most] {
			b.most = int64(i)
		}
	}
	return b
}
