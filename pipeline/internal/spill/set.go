package spill

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
)

// A Set sorts byte strings and drops their repeats, as an external merge sort.
// Each time that its memory fills, it writes what it holds to a temporary file
// as one sorted run. [Set.Each] merges the runs.
type Set struct {
	limit int
	added int64

	held map[string]struct{}
	size int // The memory that held takes.

	file *os.File // It is nil until the first run.
	runs []*io.SectionReader
	end  int64 // Where the next run goes in the file.
}

// NewSet returns a set that holds about limit bytes in memory.
func NewSet(limit int) *Set { return &Set{limit: limit, held: map[string]struct{}{}} }

// Add puts a copy of an item in the set.
func (s *Set) Add(item []byte) error {
	if _, ok := s.held[string(item)]; ok {
		return nil
	}
	const overhead = 64 // The map's slot, and the item's place in a sorted list.
	s.held[string(item)] = struct{}{}
	s.size += len(item) + overhead
	s.added++
	if s.size < s.limit {
		return nil
	}
	return s.writeRun()
}

// MaxLen returns the most items that the set can have. It counts an item once for each run that has it.
func (s *Set) MaxLen() int64 { return s.added }

// writeRun moves the items in memory to the file, each after its length.
func (s *Set) writeRun() error {
	if s.file == nil {
		file, err := Create()
		if err != nil {
			return err
		}
		s.file = file
	}
	run := make([]byte, 0, s.size)
	for _, item := range slices.Sorted(maps.Keys(s.held)) {
		run = binary.AppendUvarint(run, uint64(len(item)))
		run = append(run, item...)
	}
	s.runs = append(s.runs, io.NewSectionReader(s.file, s.end, int64(len(run))))
	s.end += int64(len(run))
	clear(s.held)
	s.size = 0
	_, err := s.file.Write(run)
	return err
}

// Each visits the distinct items in rising order, until visit returns an error.
// An item is valid only during its visit. Each may be called only once.
func (s *Set) Each(visit func(item []byte) error) error {
	if s.file != nil {
		if err := s.writeRun(); err != nil {
			return err
		}
		return merge(s.runs, visit)
	}
	for _, item := range slices.Sorted(maps.Keys(s.held)) {
		if err := visit([]byte(item)); err != nil {
			return err
		}
	}
	return nil
}

// Close deletes the temporary file.
func (s *Set) Close() {
	if s.file != nil {
		Discard(s.file)
	}
}

// A cursor is at one item of a run.
type cursor struct {
	run  *bufio.Reader
	item []byte
}

// A queue holds cursors at distinct items, in rising order of those.
type queue []*cursor

func merge(runs []*io.SectionReader, visit func([]byte) error) error {
	var q queue
	for _, run := range runs {
		if err := q.advance(&cursor{run: bufio.NewReader(run)}); err != nil {
			return err
		}
	}
	for len(q) > 0 {
		least := q[0]
		q = slices.Delete(q, 0, 1)
		if err := visit(least.item); err != nil {
			return err
		}
		if err := q.advance(least); err != nil {
			return err
		}
	}
	return nil
}

// advance moves a cursor to its next item that the queue lacks, and adds it to
// the queue. A cursor that reaches the end of its run is left out.
func (q *queue) advance(c *cursor) error {
	for {
		length, err := binary.ReadUvarint(c.run)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		c.item = slices.Grow(c.item[:0], int(length))[:length]
		if _, err := io.ReadFull(c.run, c.item); err != nil {
			return err
		}
		at, repeated := slices.BinarySearchFunc(*q, c, func(a, b *cursor) int { return bytes.Compare(a.item, b.item) })
		if !repeated {
			*q = slices.Insert(*q, at, c)
			return nil
		}
	}
}
