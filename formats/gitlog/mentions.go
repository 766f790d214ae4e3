package gitlog

import (
	"slices"
	"sync/atomic"
)

// mentions are the names of one kind in a block, on their way to being numbers.
// Most of that can be done for several blocks at once: only new names must wait
// their turn.
//
// Names go in batches, one step at a time, so that their cache misses overlap.
type mentions struct {
	names   []hashed // After findIn, only those whose number is -1.
	numbers []int32
	fetched uint64 // Keeps the compiler from dropping the loads of fetchText.
}

const batchSize = 128

func (m *mentions) emptied() mentions { return mentions{names: m.names[:0], numbers: m.numbers[:0]} }

// findIn numbers nearly all of the names that are in a snapshot.
func (m *mentions) findIn(known *Names) {
	m.numbers = slices.Grow(m.numbers, len(m.names))[:len(m.names)]
	if known.Len() == 0 {
		for i := range m.numbers {
			m.numbers[i] = -1
		}
		return
	}
	var guesses [batchSize]string
	numbers, missing := m.numbers, m.names[:0]
	for batch := range slices.Chunk(m.names, batchSize) {
		known.fetchSlots(batch)
		for i, h := range batch {
			numbers[i] = known.guess(h.hash)
		}
		for i := range batch {
			guesses[i] = known.At(numbers[i])
		}
		m.fetchText(guesses[:len(batch)])
		for i, h := range batch {
			if h.name != guesses[i] {
				numbers[i], missing = -1, append(missing, h)
			}
		}
		numbers = numbers[len(batch):]
	}
	m.names = missing
}

// addTo numbers the rest.
func (m *mentions) addTo(n *Names) {
	n.reserve(n.Len() + 1)
	at := 0
	for batch := range slices.Chunk(m.names, batchSize) {
		n.fetchSlots(batch)
		for _, h := range batch {
			for m.numbers[at] >= 0 {
				at++
			}
			m.numbers[at], _ = n.add(h)
		}
	}
}

// fetchSlots only fills the cache. The compiler drops no atomic load.
func (n *Names) fetchSlots(names []hashed) {
	for _, h := range names {
		atomic.LoadUint64(&n.slots[n.home(h.hash)])
	}
}

func (m *mentions) fetchText(names []string) {
	sum := m.fetched
	for _, name := range names {
		if name != "" {
			sum += uint64(name[0] + name[len(name)-1])
		}
	}
	m.fetched = sum
}
