// Package table describes flat tables in the form that Tandem makes them, for
// the Parquet and Arrow writers: columns of indexes into ready dictionaries.
package table

import (
	"iter"
	"math"
	"slices"
)

// Type is the type of a column's values.
type Type uint8

// The types of columns. A Date counts days from 1970.
const (
	String Type = iota
	Int32
	Int64
	Date
	Double
)

// A Column is a name and a type.
type Column struct {
	Name string
	Type Type
	// Dictionary holds every value that the column may have. Strings and dates
	// need one, unless all of their values are null.
	Dictionary *Dictionary
	// Optional lets a column of strings or dates have nulls, whose index is [Null].
	Optional bool
	// Sorted marks the columns by which the rows are sorted, from the left.
	Sorted bool
}

// Null is the index of a null.
const Null = -1

// AllNull reports whether every value of the column is null, whatever its vectors hold.
func (c *Column) AllNull() bool { return c.Optional && c.Dictionary == nil }

// A Dictionary is distinct values, in one of its first two fields. Columns may share one.
type Dictionary struct {
	Strings []string
	Ints    []int32
	// Unordered says that the strings are not in rising order, as values otherwise are.
	Unordered bool
	// Hashes says that the strings have no parts in common, as with commit ids.
	Hashes bool
}

// Strings returns the dictionary of some strings, and each one's index.
func Strings(values []string) (*Dictionary, []int32) {
	d := &Dictionary{Strings: slices.Compact(slices.Sorted(slices.Values(values)))}
	indexes := make([]int32, len(values))
	for i, value := range values {
		at, _ := slices.BinarySearch(d.Strings, value)
		indexes[i] = int32(at)
	}
	return d, indexes
}

// Index returns the dictionary of the numbers in some lists, and replaces each
// by its index. It takes memory for the whole range of the numbers.
func Index(lists ...[]int32) *Dictionary {
	var least, most int32 = math.MaxInt32, math.MinInt32
	for _, list := range lists {
		for _, value := range list {
			least = min(least, value)
			most = max(most, value)
		}
	}
	if least > most {
		return new(Dictionary)
	}
	place := make([]int32, most-least+1)
	distinct := 0
	for _, list := range lists {
		for _, value := range list {
			distinct += int(1 - place[value-least])
			place[value-least] = 1
		}
	}
	d := &Dictionary{Ints: make([]int32, 0, distinct)}
	for i, used := range place {
		if used != 0 {
			place[i] = int32(len(d.Ints))
			d.Ints = append(d.Ints, least+int32(i))
		}
	}
	for _, list := range lists {
		for i, value := range list {
			list[i] = place[value-least]
		}
	}
	return d
}

// A Table is rows in one or more groups.
type Table struct {
	Groups iter.Seq[Group]
	// Metadata is what the table says besides its rows.
	Metadata map[string]string
}

// A Group is some rows that share their dictionaries. The groups of a table
// have the same columns but for those. A batch is valid until the next is asked for.
type Group struct {
	Columns []Column
	Batches iter.Seq[Batch]
}

// Of returns the table of one group.
func Of(columns []Column, batches ...Batch) Table {
	return Table{Groups: slices.Values([]Group{{Columns: columns, Batches: slices.Values(batches)}})}
}

// A Batch is some rows, with a vector for each column.
type Batch struct {
	Rows    int
	Vectors []Vector
}

// A Vector is a column's part of a batch, in one of its fields.
type Vector struct {
	// Runs is for a column with a dictionary whose values seldom change.
	Runs []Run
	// Ints holds indexes if the column has a dictionary, and otherwise values.
	Ints    []int32
	Int64s  []int64
	Doubles []float64
}

// A Run is one index of a dictionary, repeated.
type Run struct{ Index, Rows int32 }

// Constant returns a vector that repeats one index.
func Constant(index int32, rows int) Vector { return Vector{Runs: []Run{{index, int32(rows)}}} }

// AppendRun adds rows of one index to some runs.
func AppendRun(runs []Run, index, rows int32) []Run {
	if last := len(runs) - 1; last >= 0 && runs[last].Index == index {
		runs[last].Rows += rows
		return runs
	}
	return append(runs, Run{index, rows})
}
