package pairs

import "slices"

// Merge sums the partial maps of one band, two at a time, and returns the
// result, which is one of them. It uses the others and spare as scratch.
func Merge(partials []Map, spare *Map, band Band) *Map {
	for step := 1; step < len(partials); step *= 2 {
		for i := 0; i+step < len(partials); i += 2 * step {
			a := &partials[i]
			b := &partials[i+step]
			switch {
			case b.Len() == 0:
			case a.Len() == 0:
				*a, *b = *b, *a
			default:
				spare.sum(a, b, band)
				*a, *spare = *spare, *a
			}
		}
	}
	return &partials[0]
}

// sum sets m to the sum of two maps, by merging each row's second files. Where
// one map has a long run of files that the other lacks, as a large commit gives,
// the run is copied whole.
func (m *Map) sum(a, b *Map, band Band) {
	const longRun = 16
	m.reset(band)
	for row := range a.Ends {
		i, aEnd := a.Row(row)
		j, bEnd := b.Row(row)
		for i < aEnd && j < bEnd {
			switch {
			case i+longRun < aEnd && a.Second[i+longRun] < b.Second[j]:
				i = m.appendBelow(a, i, aEnd, b.Second[j])
			case j+longRun < bEnd && b.Second[j+longRun] < a.Second[i]:
				j = m.appendBelow(b, j, bEnd, a.Second[i])
			default:
				i, j = m.interleave(a, b, i, j, min(longRun/2, aEnd-i, bEnd-j))
			}
		}
		m.appendPart(a, i, aEnd)
		m.appendPart(b, j, bEnd)
		m.Ends = append(m.Ends, int32(m.Len()))
	}
}

// interleave appends the next few pairs of a from i and of b from j, and returns where each then stands.
func (m *Map) interleave(a, b *Map, i, j, pairs int32) (nextA, nextB int32) {
	from := m.Len()
	m.resize(from + int(pairs))
	second := m.Second[from:]
	same := m.Same[from:]
	last := m.Last[from:]
	for n := range second {
		// Which side comes next is a coin toss, so this selects and does not branch.
		var inA, inB int32
		if a.Second[i] <= b.Second[j] {
			inA = 1
		}
		if b.Second[j] <= a.Second[i] {
			inB = 1
		}
		second[n] = min(a.Second[i], b.Second[j])
		same[n] = a.Same[i]*inA + b.Same[j]*inB
		last[n] = max(a.Last[i]*inA, b.Last[j]*inB)
		i += inA
		j += inB
	}
	return i, j
}

// appendBelow appends those of a range of pairs whose second file is below a limit, and returns where they end.
func (m *Map) appendBelow(src *Map, from, to, limit int32) int32 {
	below, _ := slices.BinarySearch(src.Second[from:to], limit)
	m.appendPart(src, from, from+int32(below))
	return from + int32(below)
}

func (m *Map) appendPart(src *Map, from, to int32) {
	m.Second = append(m.Second, src.Second[from:to]...)
	m.Same = append(m.Same, src.Same[from:to]...)
	m.Last = append(m.Last, src.Last[from:to]...)
}
