package gitlog

import (
	"hash/maphash"
	"sync/atomic"
	"unsafe"
)

var seed = maphash.MakeSeed()

// A hashed is a name with its hash, which can thus be taken in parallel.
type hashed struct {
	name string
	hash uint64
}

func withHash(name string) hashed { return hashed{name, maphash.String(seed, name)} }

// Names numbers strings from 0, in the order it first sees them. The zero value
// is empty. Unlike a map, it gives the garbage collector no pointers to follow.
type Names struct {
	pages  [][]byte // Only ever filled further, so strings may share them.
	filled int      // Of the last page.
	places []place
	// A slot holds the high half of a hash above a number plus one, or is 0.
	slots  []uint64
	shared bool // A snapshot may be reading the slots.
}

type place struct{ page, from, to uint32 }

// Len returns how many names there are.
func (n *Names) Len() int { return len(n.places) }

// At returns the name with a number.
func (n *Names) At(number int32) string {
	at := n.places[number]
	return view(n.pages[at.page][at.from:at.to])
}

// view is b as a string, for as long as b does not change.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Add returns the number of name, which it copies if it is new.
func (n *Names) Add(name string) (number int32, isNew bool) { return n.add(withHash(name)) }

func (n *Names) add(h hashed) (number int32, isNew bool) {
	n.reserve(len(n.places) + 1)
	number, slot := n.find(h)
	if number >= 0 {
		return number, false
	}
	if last := len(n.pages) - 1; last < 0 || len(n.pages[last])-n.filled < len(h.name) {
		n.pages, n.filled = append(n.pages, make([]byte, max(len(h.name), 4<<10<<min(len(n.pages), 6)))), 0
	}
	page, from := len(n.pages)-1, n.filled
	n.filled += copy(n.pages[page][from:], h.name)
	n.places = append(n.places, place{uint32(page), uint32(from), uint32(n.filled)})
	if held := h.hash>>32<<32 | uint64(len(n.places)); n.shared {
		atomic.StoreUint64(&n.slots[slot], held)
	} else {
		n.slots[slot] = held
	}
	return int32(len(n.places) - 1), true
}

// snapshot returns a copy in which others may guess and read names while n grows.
func (n *Names) snapshot() Names {
	n.shared = true
	return *n
}

// Find returns the number of name, or -1.
func (n *Names) Find(name string) int32 {
	if n.slots == nil {
		return -1
	}
	number, _ := n.find(withHash(name))
	return number
}

// find returns the number of a name, or -1 and the free slot where it belongs.
func (n *Names) find(h hashed) (number int32, slot int) {
	for slot = n.home(h.hash); n.slots[slot] != 0; slot = n.after(slot) {
		if held := n.slots[slot]; held>>32 == h.hash>>32 && n.At(int32(held)-1) == h.name {
			return int32(held) - 1, slot
		}
	}
	return -1, slot
}

// guess returns the number that a name with a hash most likely has, or else 0.
// It passes over the slots that are newer than a snapshot.
func (n *Names) guess(hash uint64) int32 {
	for slot := n.home(hash); ; slot = n.after(slot) {
		held := atomic.LoadUint64(&n.slots[slot])
		if held>>32 == hash>>32 && uint32(held)-1 < uint32(len(n.places)) {
			return int32(held) - 1
		}
		if held == 0 {
			return 0
		}
	}
}

func (n *Names) home(hash uint64) int { return int(hash >> 32 * uint64(len(n.slots)) >> 32) }

func (n *Names) after(slot int) int {
	if slot+1 == len(n.slots) {
		return 0
	}
	return slot + 1
}

// reserve makes room for total names. A table is at most two thirds full.
func (n *Names) reserve(total int) {
	if total > cap(n.places) {
		n.resize(max(total, 2*len(n.places), 40))
	}
}

func (n *Names) resize(total int) {
	old := n.slots
	n.slots, n.places = make([]uint64, total*3/2+1), append(make([]place, 0, total), n.places...)
	clear(n.slots) // To read a new page and then write it would cost two faults.
	for _, held := range old {
		if held != 0 {
			slot := n.home(held)
			for n.slots[slot] != 0 {
				slot = n.after(slot)
			}
			n.slots[slot] = held
		}
	}
}
