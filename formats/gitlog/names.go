package gitlog

import (
	"hash/maphash"
	"sync/atomic"
	"unsafe"
)

// Names numbers strings from 0, in the order in which it first sees them. The
// zero value is empty. It holds up to 2^31-1 names, each of under 4 GiB.
//
// It is a hash table with linear probing over pages of text. Unlike a map, it
// gives the garbage collector no pointers to follow, takes hashes that other
// goroutines have computed, and can be searched while it grows. With maps in
// its place a whole run takes some 30% longer.
type Names struct {
	pages  [][]byte // Only ever filled further, so strings may share them.
	filled int      // How much of the last page is in use.
	places []place  // By number.
	// A slot holds the high half of a hash above a number plus one, or is 0.
	slots  []uint64
	shared bool // A snapshot may be reading the slots.
}

// A place is where the text of a name is.
type place struct{ page, from, to uint32 }

// A hashed is a name with its hash.
type hashed struct {
	name string
	hash uint64
}

var seed = maphash.MakeSeed()

func hashOf(name string) uint64 { return maphash.String(seed, name) }

func withHash(name string) hashed { return hashed{name: name, hash: hashOf(name)} }

// view is b as a string, for as long as b does not change.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Len returns how many names there are.
func (n *Names) Len() int { return len(n.places) }

// At returns the name with a number.
func (n *Names) At(number int32) string {
	at := n.places[number]
	return view(n.pages[at.page][at.from:at.to])
}

// Find returns the number of name, or -1.
func (n *Names) Find(name string) int32 {
	if n.slots == nil {
		return -1
	}
	number, _ := n.find(withHash(name))
	return number
}

// Add returns the number of name, which it copies if it is new.
func (n *Names) Add(name string) (number int32, isNew bool) { return n.add(withHash(name)) }

func (n *Names) add(h hashed) (number int32, isNew bool) {
	const least = 40
	if len(n.places) == cap(n.places) {
		n.resize(max(2*len(n.places), least))
	}
	number, slot := n.find(h)
	if number >= 0 {
		return number, false
	}
	n.places = append(n.places, n.store(h.name))
	held := h.hash>>32<<32 | uint64(len(n.places))
	if n.shared {
		atomic.StoreUint64(&n.slots[slot], held)
	} else {
		n.slots[slot] = held
	}
	return int32(len(n.places) - 1), true
}

// store copies a name to the last page, or to a new one. Pages double from 4 to 256 KiB.
func (n *Names) store(name string) place {
	if len(n.pages) == 0 || len(n.pages[len(n.pages)-1])-n.filled < len(name) {
		size := 4 << 10 << min(len(n.pages), 6)
		n.pages = append(n.pages, make([]byte, max(size, len(name))))
		n.filled = 0
	}
	page := len(n.pages) - 1
	from := n.filled
	n.filled += copy(n.pages[page][from:], name)
	return place{page: uint32(page), from: uint32(from), to: uint32(n.filled)}
}

// snapshot returns a copy in which other goroutines may find names while n grows.
func (n *Names) snapshot() Names {
	n.shared = true
	return *n
}

// find returns the number of a name, or -1 and the free slot where it belongs.
func (n *Names) find(h hashed) (number int32, slot int) {
	for slot = n.firstSlot(h.hash); n.slots[slot] != 0; slot = n.nextSlot(slot) {
		held := n.slots[slot]
		number = int32(held) - 1
		if held>>32 == h.hash>>32 && n.At(number) == h.name {
			return number, slot
		}
	}
	return -1, slot
}

// findBatch is Find for a batch of names in a snapshot. Now and then it misses
// one that is there, whose hash another name shares.
func (n *Names) findBatch(names []string, hashes *[batchSize]uint64, numbers *[batchSize]int32) {
	if n.Len() == 0 {
		for i := range names {
			numbers[i] = -1
		}
		return
	}
	for i := range names {
		n.prefetch(hashes[i])
	}
	for i := range names {
		numbers[i] = n.guess(hashes[i])
	}
	var guesses [batchSize]string
	for i := range names {
		guesses[i] = n.At(numbers[i])
	}
	for i, name := range names { // This is mostly to bring the text of the guesses into the cache.
		guess := guesses[i]
		last := len(name) - 1
		if last >= 0 && last < len(guess) && (name[0] != guess[0] || name[last] != guess[last]) {
			numbers[i] = -1
		}
	}
	for i, name := range names {
		if name != guesses[i] {
			numbers[i] = -1
		}
	}
}

// guess returns the number that a name with a hash most likely has, or else 0.
// It passes over the slots that are newer than a snapshot.
func (n *Names) guess(hash uint64) int32 {
	for slot := n.firstSlot(hash); ; slot = n.nextSlot(slot) {
		held := atomic.LoadUint64(&n.slots[slot])
		if held == 0 {
			return 0
		}
		number := int32(held) - 1
		if held>>32 == hash>>32 && int(number) < len(n.places) {
			return number
		}
	}
}

// prefetch brings the slot for a hash into the cache. The compiler drops no atomic load.
func (n *Names) prefetch(hash uint64) {
	if n.slots != nil {
		atomic.LoadUint64(&n.slots[n.firstSlot(hash)])
	}
}

// firstSlot scales the high half of a hash to the size of the table.
func (n *Names) firstSlot(hash uint64) int { return int(hash >> 32 * uint64(len(n.slots)) >> 32) }

func (n *Names) nextSlot(slot int) int {
	if slot+1 == len(n.slots) {
		return 0
	}
	return slot + 1
}

// resize makes a table that total names fill to two thirds. Snapshots keep the old one.
func (n *Names) resize(total int) {
	old := n.slots
	n.slots = make([]uint64, total+total/2+1)
	clear(n.slots) // A fresh page that is read first and then written costs two faults, and not one.
	n.places = withCapacity(n.places, total)
	for _, held := range old {
		if held == 0 {
			continue
		}
		slot := n.firstSlot(held)
		for n.slots[slot] != 0 {
			slot = n.nextSlot(slot)
		}
		n.slots[slot] = held
	}
}
