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
	texts []string // The parser's, which findIn uses up.

	numbers []int32  // One for each text, and -1 until it has been found.
	missing []hashed // The texts that findIn did not find.
	copies  []byte   // The memory of those, which thus outlast the block's text.
}

const batchSize = 128

// emptied returns no mentions, in the memory of m.
func (m *mentions) emptied() mentions {
	return mentions{texts: m.texts[:0], numbers: m.numbers[:0], missing: m.missing[:0], copies: m.copies[:0]}
}

func (m *mentions) len() int { return len(m.texts) }

// add appends a name, which must not change before findIn.
func (m *mentions) add(name []byte) { m.texts = append(m.texts, view(name)) }

func (m *mentions) setLast(name []byte) { m.texts[len(m.texts)-1] = view(name) }

func (m *mentions) truncate(n int) { m.texts = m.texts[:n] }

// findIn numbers nearly all of the names that are in a snapshot.
func (m *mentions) findIn(known *Names) {
	var hashes [batchSize]uint64
	var numbers [batchSize]int32
	for batch := range slices.Chunk(m.texts, batchSize) {
		for i, name := range batch {
			hashes[i] = hashOf(name)
		}
		known.findBatch(batch, &hashes, &numbers)
		m.numbers = append(m.numbers, numbers[:len(batch)]...)
		for i, name := range batch {
			if numbers[i] < 0 {
				start := len(m.copies)
				m.copies = append(m.copies, name...)
				m.missing = append(m.missing, hashed{name: view(m.copies[start:]), hash: hashes[i]})
			}
		}
	}
	m.texts = m.texts[:0]
}

// addTo numbers the rest.
func (m *mentions) addTo(table *Names) {
	at := 0
	for batch := range slices.Chunk(m.missing, batchSize) {
		for _, h := range batch {
			table.prefetch(h.hash)
		}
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
