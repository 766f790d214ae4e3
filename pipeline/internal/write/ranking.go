package write

import (
	"iter"
	"maps"
	"slices"

	"tandem/pipeline/internal/count"
	"tandem/pipeline/internal/pairs"
)

// A row is two of a period's files, and how many changesets hold both.
type row struct{ first, second, same int32 }

func (r row) counts(p *count.Period) pairs.Counts { return p.Counts(r.first, r.second, r.same) }

// An order says which rows are ranked, and how. The zero value ranks all by
// their shared changesets, and then by their files.
type order struct {
	// keep, if not nil, chooses the rows.
	keep func(row) bool
	// score puts greater first. If it is nil, the score is same.
	score func(row) uint64
	// tie orders rows of one score. If it is nil, they stay as they arrived.
	tie func(a, b row) int
}

// A ranking keeps the top rows of a text file, out of many more than fit in memory.
//
// Rows arrive in the order of their files, so putting each in the bucket of its
// score sorts them, and most never need comparing. Whenever there are twice as
// many as are wanted, the worse half is dropped. A new row must then beat the
// last of those that stayed, which nearly all fail at the first comparison.
type ranking struct {
	file textFile
	top  int // 0 keeps all.

	buckets map[uint64]*bucket
	recent  [64]*bucket // By the score's remainder. Most rows have one of a few scores.
	size    int
	// last is the worst of the top rows, once there have been that many.
	full      bool
	last      row
	lastScore uint64
}

// A bucket holds the rows of one score. It keeps them in chunks, and so need not copy them as it grows.
type bucket struct {
	score  uint64
	sealed [][]row // The chunks that are full.
	open   []row
	size   int
}

func (b *bucket) add(r row) {
	const smallestChunk, largestChunk = 32, 1 << 10
	if n := len(b.open); n == cap(b.open) && n >= smallestChunk {
		b.sealed = append(b.sealed, b.open)
		b.open = make([]row, 0, min(b.size, largestChunk))
	}
	b.open = append(b.open, r)
	b.size++
}

// keep leaves the first n rows in the order of tie, or as they arrived if that is nil. It returns the last of them.
func (b *bucket) keep(n int, tie func(a, b row) int) row {
	if tie != nil {
		if len(b.sealed) > 0 {
			b.open = slices.Concat(append(b.sealed, b.open)...)
			b.sealed = nil
		}
		slices.SortFunc(b.open, tie)
	}
	for b.size-len(b.open) >= n {
		b.size -= len(b.open)
		b.open = b.sealed[len(b.sealed)-1]
		b.sealed = b.sealed[:len(b.sealed)-1]
	}
	b.open = b.open[:len(b.open)-(b.size-n)]
	b.size = n
	return b.open[len(b.open)-1]
}

func newRanking(file textFile, top int) *ranking {
	return &ranking{file: file, top: top, buckets: map[uint64]*bucket{}}
}

func (r *ranking) add(m *pairs.Map) {
	hopeless := r.hopeless()
	for i := range m.Ends {
		first := m.First + int32(i)
		if r.file.period.Commits[first] <= hopeless { // A file shares no more changesets than it has.
			continue
		}
		from, to := m.Row(i)
		for k, same := range m.Same[from:to] {
			if same > hopeless {
				r.offer(row{first: first, second: m.Second[int(from)+k], same: same})
				hopeless = r.hopeless()
			}
		}
	}
}

// hopeless returns a number of shared changesets with which no row gets in.
func (r *ranking) hopeless() int32 {
	switch {
	case !r.full || r.file.order.score != nil:
		return 0
	case r.file.order.tie != nil:
		return r.last.same - 1
	}
	return r.last.same
}

func (r *ranking) offer(candidate row) {
	o := &r.file.order
	score := uint64(candidate.same)
	if o.score != nil {
		score = o.score(candidate)
	}
	if r.full && !r.beatsLast(candidate, score) || o.keep != nil && !o.keep(candidate) {
		return
	}
	r.bucketOf(score).add(candidate)
	r.size++
	if r.top > 0 && r.size/2 >= r.top {
		r.cut()
	}
}

func (r *ranking) bucketOf(score uint64) *bucket {
	recent := &r.recent[score%uint64(len(r.recent))]
	if *recent == nil || (*recent).score != score {
		if r.buckets[score] == nil {
			r.buckets[score] = &bucket{score: score}
		}
		*recent = r.buckets[score]
	}
	return *recent
}

func (r *ranking) beatsLast(candidate row, score uint64) bool {
	tie := r.file.order.tie
	return score > r.lastScore || score == r.lastScore && tie != nil && tie(candidate, r.last) < 0
}

// cut drops all but the top rows.
func (r *ranking) cut() {
	r.size = 0
	clear(r.recent[:])
	for score, b := range r.bestFirst() {
		room := r.top - r.size
		if room == 0 {
			delete(r.buckets, score)
			continue
		}
		if b.size >= room {
			r.full = true
			r.last = b.keep(room, r.file.order.tie)
			r.lastScore = score
		}
		r.size += b.size
	}
}

func (r *ranking) bestFirst() iter.Seq2[uint64, *bucket] {
	return func(yield func(uint64, *bucket) bool) {
		for _, score := range slices.Backward(slices.Sorted(maps.Keys(r.buckets))) {
			if !yield(score, r.buckets[score]) {
				return
			}
		}
	}
}

// rows yields the top rows in order.
func (r *ranking) rows(yield func(row) bool) {
	if r.top > 0 {
		r.cut()
	}
	for _, b := range r.bestFirst() {
		b.keep(b.size, r.file.order.tie)
		for _, rows := range append(b.sealed, b.open) {
			for _, best := range rows {
				if !yield(best) {
					return
				}
			}
		}
	}
}
