package gitlog

import "slices"

// mentions are the names of one kind in a block, on their way to being numbers.
// The parser adds them. findIn then numbers those that earlier blocks had, which
// is most of the work and can be done for several blocks at once. Only the rest
// wait for addTo, which takes one block at a time.
//
// A table of names is larger than the cache. Both therefore take names in batches,
// one step at a time, so that the processor can wait for many loads at once.
// That saves a tenth of the time of reading.
type mentions struct {
	names   []hashed // After findIn, only those that it did not find.
	numbers []int32  // After findIn, one for each name that was added; -1 if not found.
	copies  []byte   // After findIn, the text of names, which thus outlasts the block's.
}

const batchSize = 128

// emptied returns no mentions, in the memory of m.
func (m *mentions) emptied() mentions {
	return mentions{names: m.names[:0], numbers: m.numbers[:0], copies: m.copies[:0]}
}

func (m *mentions) len() int { return len(m.names) }

// add appends a name, which must not change before findIn.
func (m *mentions) add(name []byte) { m.names = append(m.names, withHash(view(name))) }

func (m *mentions) setLast(name []byte) { m.names[len(m.names)-1] = withHash(view(name)) }

func (m *mentions) truncate(n int) { m.names = m.names[:n] }

// findIn numbers nearly all of the names that are in a snapshot.
func (m *mentions) findIn(known *Names) {
	missing := m.names[:0]
	var numbers [batchSize]int32
	for batch := range slices.Chunk(m.names, batchSize) {
		known.findBatch(batch, &numbers)
		m.numbers = append(m.numbers, numbers[:len(batch)]...)
		for i, h := range batch {
			if numbers[i] < 0 {
				start := len(m.copies)
				m.copies = append(m.copies, h.name...)
				missing = append(missing, hashed{name: view(m.copies[start:]), hash: h.hash})
			}
		}
	}
	m.names = missing
}

// addTo numbers the rest.
func (m *mentions) addTo(table *Names) {
	at := 0
	for batch := range slices.Chunk(m.names, batchSize) {
		table.prefetch(batch)
		for _, h := range batch {
			at += slices.Index(m.numbers[at:], -1)
			m.numbers[at], _ = table.add(h)
		}
	}
}

// numberOrZero returns the number of a commit's name, or 0 if such names are not kept.
func (m *mentions) numberOrZero(commit int) int32 {
	if len(m.numbers) == 0 {
		return 0
	}
	return m.numbers[commit]
}
