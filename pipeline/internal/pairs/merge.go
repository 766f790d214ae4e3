package pairs

// Merge sums the partial maps of one band, two at a time, and returns the
// result, which is one of them. It uses the others and spare as scratch.
func Merge(partials []Map, spare *Map, band Band) *Map {
	for step := 1; step < len(partials); step *= 2 {
		for i := 0; i+step < len(partials); i += 2 * step {
			a, b := &partials[i], &partials[i+step]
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

// sum sets m to the sum of two maps, by merging each row's second files.
func (m *Map) sum(a, b *Map, band Band) {
	m.reset(band)
	for row := range a.Ends {
		i, aEnd := a.Row(row)
		j, bEnd := b.Row(row)
		n := m.Len()
		m.resize(band.most)
		for ; i < aEnd && j < bEnd; n++ {
			// Which side comes next is a coin toss, so this selects and does not branch.
			var inA, inB int32
			if a.Second[i] <= b.Second[j] {
				inA = 1
			}
			if b.Second[j] <= a.Second[i] {
				inB = 1
			}
			m.Second[n] = min(a.Second[i], b.Second[j])
			m.Same[n] = a.Same[i]*inA + b.Same[j]*inB
			m.Last[n] = max(a.Last[i]*inA, b.Last[j]*inB)
			i += inA
			j += inB
		}
		m.resize(n)
		m.appendPart(a, i, aEnd)
		m.appendPart(b, j, bEnd)
		m.Ends = append(m.Ends, int32(m.Len()))
	}
}

func (m *Map) appendPart(src *Map, from, to int32) {
	m.Second = append(m.Second, src.Second[from:to]...)
	m.Same = append(m.Same, src.Same[from:to]...)
	m.Last = append(m.Last, src.Last[from:to]...)
}
