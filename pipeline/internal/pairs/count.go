package pairs

import (
	"bytes"
	"math/bits"
	"sync"
)

// Count sets m to one shard's partial map of a band. Any shards and bands may be
// counted at the same time.
func (p *Plan) Count(m *Map, band Band, shard int) {
	s := &p.shards[shard]
	members := p.sets.Members
	r := rows.Get().(*row)
	r.widen(p.sets.Width)
	m.reset(band)
	for file := band.from; file < band.to; file++ {
		tails := s.tailsOf(file)
		switch len(tails) {
		case 0:
		case 1: // As for most files of large commits, the row is there already.
			m.appendOnce(members[tails[0].from:tails[0].to], tails[0].day)
		default:
			for _, t := range tails {
				r.add(members[t.from:t.to], t.day)
			}
			r.drain(m, file)
		}
		m.Ends = append(m.Ends, int32(m.Len()))
	}
	rows.Put(r)
}

func (m *Map) appendOnce(files []int32, day int32) {
	from := m.Len()
	m.resize(from + len(files))
	copy(m.Second[from:], files)
	fill(m.Same[from:], 1)
	fill(m.Last[from:], day)
}

// fill doubles what it has set, because copy is many times faster than a loop.
func fill(values []int32, value int32) {
	const seed = 16
	for i := range min(len(values), seed) {
		values[i] = value
	}
	for n := seed; n < len(values); n *= 2 {
		copy(values[n:], values[:n])
	}
}

// A row counts one file's partners. Its marks give them back in order, without
// a look at the cells in between. It is all zero when not in use.
type row struct {
	cells []cell
	marks []uint64 // A bit for each cell in use.
	dirty []byte   // 1 for each word of marks in use.
}

type cell struct{ same, last int32 }

var rows = sync.Pool{New: func() any { return new(row) }}

func (r *row) widen(width int) {
	words := width/64 + 1
	if cap(r.marks) < words {
		*r = row{cells: make([]cell, words*64), marks: make([]uint64, words), dirty: make([]byte, words)}
	}
	r.dirty = r.dirty[:words]
}

// add is not inlined, so that its loop keeps every value in a register.
//
//go:noinline
func (r *row) add(files []int32, day int32) {
	cells := r.cells
	dirty := r.dirty
	marks := r.marks[:len(dirty)]
	for _, number := range files {
		file := uint(uint32(number))
		c := &cells[file]
		c.same++
		c.last = max(c.last, day)
		marks[file>>6] |= 1 << (file & 63)
		dirty[file>>6] = 1
	}
}

// drain moves the cells, which all come after first, to the end of m.
func (r *row) drain(m *Map, first int32) {
	n := m.Len()
	m.resize(cap(m.Second))
	cells := r.cells
	second := m.Second
	same := m.Same[:len(second)]
	last := m.Last[:len(second)]
	for word := int(first >> 6); word < len(r.dirty); word++ {
		if r.dirty[word] == 0 {
			skip := bytes.IndexByte(r.dirty[word:], 1)
			if skip < 0 {
				break
			}
			word += skip
		}
		for marks := r.marks[word]; marks != 0; marks &= marks - 1 {
			file := word<<6 + bits.TrailingZeros64(marks)
			c := cells[file]
			second[n] = int32(file)
			same[n] = c.same
			last[n] = c.last
			cells[file] = cell{}
			n++
		}
		r.marks[word] = 0
		r.dirty[word] = 0
	}
	m.resize(n)
}
