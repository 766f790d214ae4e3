package shape

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"tandem/pipeline/internal/work"
)

// A sortKey holds a few bytes of a numbered name, and then how many of those there are.
type sortKey struct {
	bytes  uint64
	number int32
}

const keyWidth = 7

// sortByName sorts the numbers of distinct names. Paths share long prefixes, so
// it is a three-way quicksort that compares a few bytes at a time, as numbers.
func sortByName(ctx context.Context, budget *work.Budget, keys []sortKey, name func(int32) string) error {
	return (&sorter{ctx, budget, name}).sortFrom(keys, 0)
}

type sorter struct {
	ctx    context.Context
	budget *work.Budget
	name   func(int32) string
}

// sortFrom sorts names that agree up to depth.
func (s *sorter) sortFrom(keys []sortKey, depth int) error {
	if len(keys) < 2 {
		return nil
	}
	for i := range keys {
		keys[i].bytes = keyOf(s.name(keys[i].number)[depth:])
	}
	return s.sort(keys, depth)
}

func keyOf(rest string) uint64 {
	if len(rest) > keyWidth {
		return binary.BigEndian.Uint64([]byte(rest[:keyWidth+1]))&^0xff | keyWidth
	}
	var word [keyWidth + 1]byte
	word[keyWidth] = byte(copy(word[:], rest))
	return binary.BigEndian.Uint64(word[:])
}

// sort is sortFrom for keys that hold their bytes.
func (s *sorter) sort(keys []sortKey, depth int) error {
	const few, many = 6, 4096
	if len(keys) <= few {
		slices.SortFunc(keys, func(a, b sortKey) int {
			if a.bytes != b.bytes {
				return cmp.Compare(a.bytes, b.bytes)
			}
			return strings.Compare(s.name(a.number)[depth:], s.name(b.number)[depth:])
		})
		return nil
	}
	pivot := keys[rand.IntN(len(keys))].bytes
	less, rest := partition(keys, pivot)
	same, more := partition(rest, pivot+1)
	if len(keys) < many { // Too few to borrow a worker, so nothing can fail.
		return cmp.Or(s.sort(less, depth), s.sortFrom(same, depth+keyWidth), s.sort(more, depth))
	}
	return s.budget.Do(s.ctx,
		func() error { return s.sortFrom(same, depth+keyWidth) },
		func() error { return s.sort(less, depth) },
		func() error { return s.sort(more, depth) })
}

// partition puts the keys below a bound first. It swaps always, as a branch would be a coin toss.
func partition(keys []sortKey, bound uint64) (below, rest []sortKey) {
	n := 0
	for i, key := range keys {
		if keys[i], keys[n] = keys[n], key; key.bytes < bound {
			n++
		}
	}
	return keys[:n], keys[n:]
}
