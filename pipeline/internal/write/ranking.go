package write

import (
	"iter"
	"maps"
	"slices"

	"tandem/pipeline/internal/pairs"
)

type row struct{ first, second, same int32 }

// A ranking keeps the top rows of a period. Rows arrive in the order of their
// files, so filing them by score sorts them, and most never need comparing.
type ranking struct {
	name string // Of the text file.
	top  int    // 0 keeps all.
	keep func(row) bool
	// score puts greater first. If it is nil, the score is same.
	score func(row) uint64
	// tie orders rows of one score. If it is nil, they stay as they arrived.
	tie func(a, b row) int

	shelves map[uint64]*shelf
	rows    int
	// Once there are enough rows, a new one must beat the last of the top.
	full      bool
	last      row
	lastScore uint64
}

// A shelf holds the rows of one score.
type shelf struct {
	full [][]row // Earlier rows that will never be cut or sorted, and so need not be copied.
	rows []row
}

func (r *ranking) add(m *pairs.Map) {
	var s *shelf
	var shelfScore uint64
	number, hopeless := 0, r.hopeless()
	for i, same := range m.Same {
		if same <= hopeless {
			continue
		}
		for int32(i) >= m.Ends[number] {
			number++
		}
		candidate, score := row{m.First + int32(number), m.Second[i], same}, uint64(same)
		if r.score != nil {
			score = r.score(candidate)
		}
		if !r.admits(candidate, score) {
			continue
		}
		if s == nil || score != shelfScore {
			if s, shelfScore = r.shelves[score], score; s == nil {
				s = new(shelf)
				r.shelves[score] = s
			}
		}
		if n := len(s.rows); n == cap(s.rows) && n >= 1<<14 && r.top == 0 && r.tie == nil {
			s.full, s.rows = append(s.full, s.rows), make([]row, 0, n)
		}
		s.rows = append(s.rows, candidate)
		if r.rows++; r.top > 0 && r.rows/2 >= r.top {
			r.cut()
			s, hopeless = nil, r.hopeless()
		}
	}
}

// hopeless returns a number of shared changesets with which no row gets in.
func (r *ranking) hopeless() int32 {
	switch {
	case !r.full || r.score != nil:
		return 0
	case r.tie != nil:
		return r.last.same - 1
	}
	return r.last.same
}

func (r *ranking) admits(candidate row, score uint64) bool {
	if r.full && (score < r.lastScore || score == r.lastScore && (r.tie == nil || r.tie(candidate, r.last) >= 0)) {
		return false
	}
	return r.keep == nil || r.keep(candidate)
}

// cut drops all but the top rows.
func (r *ranking) cut() {
	r.rows = 0
	for score, s := range r.bestFirst() {
		room := r.top - r.rows
		if room == 0 {
			delete(r.shelves, score)
			continue
		}
		if len(s.rows) >= room {
			r.sort(s.rows)
			s.rows = s.rows[:room]
			r.full, r.last, r.lastScore = true, s.rows[room-1], score
		}
		r.rows += len(s.rows)
	}
}

func (r *ranking) sort(rows []row) {
	if r.tie != nil {
		slices.SortFunc(rows, r.tie)
	}
}

func (r *ranking) bestFirst() iter.Seq2[uint64, *shelf] {
	return func(yield func(uint64, *shelf) bool) {
		for _, score := range slices.Backward(slices.Sorted(maps.Keys(r.shelves))) {
			if !yield(score, r.shelves[score]) {
				return
			}
		}
	}
}

// ranked yields the top rows in order.
func (r *ranking) ranked(yield func(row) bool) {
	if r.top > 0 {
		r.cut()
	}
	for _, s := range r.bestFirst() {
		r.sort(s.rows)
		for _, rows := range append(s.full, s.rows) {
			for _, best := range rows {
				if !yield(best) {
					return
				}
			}
		}
	}
}
