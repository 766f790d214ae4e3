package load

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tandem/formats/parquet"
)

// numbers is a packed table with a row for each key and value.
var numbers = &layout{keysPerChunk: 2, fields: []field{
	{name: "key", kind: bigint, key: true, scalar: true},
	{name: "value", kind: bigint},
}}

type number struct{ Key, Value int64 }

// A memoryStore holds the table numbers, and counts the rows that it is sent.
type memoryStore struct {
	chunks   map[int64][]number
	list     []int64
	inserted int
}

func (s *memoryStore) digests(context.Context) ([]int64, error) { return slices.Clone(s.list), nil }

func (s *memoryStore) apply(_ context.Context, e edit) error {
	for _, digest := range e.deleteChunks {
		delete(s.chunks, digest)
	}
	if e.last {
		s.list = e.digests
	}
	type bigintField struct {
		Length int32
		Value  int64
	}
	rows := bytes.NewReader(e.rows)
	for range e.count {
		var row struct {
			Fields                                   int16
			Chunk                                    bigintField
			RepoLength                               int32
			Key                                      bigintField
			Size, Dimensions, Nulls, Type, Length, _ int32
		}
		if err := binary.Read(rows, binary.BigEndian, &row); err != nil {
			return err
		}
		values := make([]bigintField, row.Length)
		if err := binary.Read(rows, binary.BigEndian, values); err != nil {
			return err
		}
		for _, v := range values {
			s.chunks[row.Chunk.Value] = append(s.chunks[row.Chunk.Value], number{row.Key.Value, v.Value})
		}
		s.inserted += len(values)
	}
	return nil
}

func compareNumbers(a, b number) int {
	return slices.Compare([]int64{a.Key, a.Value}, []int64{b.Key, b.Value})
}

// load feeds a table to a differ in batches of a random size, and checks that the store then holds that table.
func (s *memoryStore) load(t *rapid.T, rows []number) {
	slices.SortFunc(rows, compareNumbers)
	s.inserted = 0
	d, err := newDiffer(t.Context(), "", numbers, int64(len(rows)), s)
	if err != nil {
		t.Fatal(err)
	}
	b := newBatch(numbers.columns())
	for part := range slices.Chunk(rows, rapid.IntRange(1, 100).Draw(t, "batch")) {
		var keys, values parquet.Column
		for _, row := range part {
			keys.Values = append(keys.Values, row.Key)
			values.Values = append(values.Values, row.Value)
		}
		b["key"].set(keys)
		b["value"].set(values)
		if err := d.add(t.Context(), b); err != nil {
			t.Fatal(err)
		}
	}
	if err := d.finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	held := slices.Concat(slices.Collect(maps.Values(s.chunks))...)
	slices.SortFunc(held, compareNumbers)
	if !slices.Equal(held, rows) {
		t.Fatalf("the store holds %v, want %v", held, rows)
	}
}

// The tables repeat rows, some of them for longer than a chunk may be.
func TestTheStoreFollowsAnyTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store := &memoryStore{chunks: map[int64][]number{}}
		var rows []number
		for range 6 {
			row := number{rapid.Int64Range(0, 5).Draw(t, "key"), rapid.Int64Range(0, 1).Draw(t, "value")}
			rows = append(rows, slices.Repeat([]number{row}, rapid.SampledFrom([]int{1, 2, 64, 200}).Draw(t, "repeats"))...)
			from := rapid.IntRange(0, len(rows)).Draw(t, "from")
			rows = slices.Delete(rows, from, rapid.IntRange(from, len(rows)).Draw(t, "to"))
			store.load(t, rows)

			store.load(t, rows)
			if store.inserted > 0 {
				t.Fatalf("an unchanged table sent %d rows", store.inserted)
			}
		}
	})
}

func TestANewRowMovesNoOtherChunk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store := &memoryStore{chunks: map[int64][]number{}}
		rows := make([]number, 500)
		for i := range rows {
			rows[i].Key = int64(2 * i)
		}
		store.load(t, rows)
		store.load(t, append(rows, number{Key: rapid.Int64Range(-1, 1000).Draw(t, "key")}))
		if store.inserted > 20 {
			t.Fatalf("one new row sent %d", store.inserted)
		}
	})
}
