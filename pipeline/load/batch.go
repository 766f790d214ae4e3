package load

import (
	"slices"

	"github.com/zeebo/xxh3"

	"tandem/formats/parquet"
)

// A batch is the same rows of several columns, by name. It lacks the columns that the file lacks.
type batch map[string]*vector

// A vector is a column's part of a batch, with a 64-bit code for each value:
// the number itself, or the hash of the string. Rows are compared by their codes.
type vector struct {
	column parquet.Column
	codes  []int64

	hashes []int64 // The hash of each of column.Strings.
	coded  []int64 // The memory of codes, for a column of strings.
}

func newBatch(names []string) batch {
	b := batch{}
	for _, name := range names {
		b[name] = new(vector)
	}
	return b
}

// set makes the vector hold a column's next rows.
func (v *vector) set(column parquet.Column) {
	if column.Strings != nil && column.Strings != v.column.Strings {
		v.hashes = resize(v.hashes, column.Strings.Len())
		for i := range v.hashes {
			v.hashes[i] = int64(xxh3.Hash(column.Strings.At(i)))
		}
	}
	v.column = column
	if column.Strings == nil {
		v.codes = column.Values
		return
	}
	v.coded = resize(v.coded, len(column.Values))
	v.codes = v.coded
	for row, index := range column.Values {
		if index == parquet.Null {
			v.coded[row] = parquet.Null
		} else {
			v.coded[row] = v.hashes[index]
		}
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// idOf returns the id of a file in a period, from the codes of their names. An
// id that follows from the names stays the same every night, with nothing read
// back from the database.
func idOf(period, file int64) int64 { return int64(mix(uint64(period))) ^ file }

// mix is the finalizer of SplitMix64. No two inputs give the same result, and
// each bit of the input affects every bit of it.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
