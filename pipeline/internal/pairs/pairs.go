// Package pairs holds the three middle stages, and knows only integers.
//
// [Shard] splits the changesets among workers by their cost. For one [Band] of
// first files at a time, [Plan.Count] builds the shards' partial pair maps, and
// [Merge] sums them. Memory thus follows the size of the history and
// of one band, however many pairs there are.
//
// No pair is ever hashed: a map is built a row at a time in a dense array.
package pairs

// Changesets is sets of files, each on a day.
type Changesets struct {
	// Width is the number of files.
	Width int
	// Members has the files of each changeset in turn, in rising order, and Ends
	// has where each changeset's end.
	Members, Ends []int32
	// Days are not negative.
	Days []int32
}

// Files returns the files of changeset i.
func (c *Changesets) Files(i int) []int32 { return c.Members[start(c.Ends, i):c.Ends[i]] }

func start(ends []int32, i int) int32 {
	if i == 0 {
		return 0
	}
	return ends[i-1]
}

// Cost returns the number of pairs in a changeset of n files.
func Cost(n int) int64 { return int64(n) * int64(n-1) / 2 }

func (c *Changesets) cost() int64 {
	var total int64
	for i := range c.Ends {
		total += Cost(len(c.Files(i)))
	}
	return total
}

// A Map holds the pairs of a band in order: a row for each first file, and in
// it each later file that changed with that one.
type Map struct {
	// First is the file of row 0, and Ends has where each row ends in the columns.
	First int32
	Ends  []int32
	// The columns: the second file, the changesets with both, and the last day of those.
	Second, Same, Last []int32
}

// Len returns the number of pairs.
func (m *Map) Len() int { return len(m.Second) }

// Row returns where row i starts and ends in the columns.
func (m *Map) Row(i int) (from, to int32) { return start(m.Ends, i), m.Ends[i] }

// reset empties the map, with room for all that a band may hold.
func (m *Map) reset(b Band) {
	if cap(m.Second) < b.most {
		size := b.most + b.most/4
		m.Second = make([]int32, size)
		m.Same = make([]int32, size)
		m.Last = make([]int32, size)
	}
	m.First = b.from
	m.Ends = m.Ends[:0]
	m.resize(0)
}

func (m *Map) resize(n int) {
	m.Second = m.Second[:n]
	m.Same = m.Same[:n]
	m.Last = m.Last[:n]
}

// Filter keeps the pairs for which keep is true, and returns how many went.
func (m *Map) Filter(keep func(first, second, same int32) bool) (removed int) {
	var kept, from int32
	for row, to := range m.Ends {
		for i := from; i < to; i++ {
			if keep(m.First+int32(row), m.Second[i], m.Same[i]) {
				m.Second[kept] = m.Second[i]
				m.Same[kept] = m.Same[i]
				m.Last[kept] = m.Last[i]
				kept++
			}
		}
		m.Ends[row] = kept
		from = to
	}
	removed = m.Len() - int(kept)
	m.resize(int(kept))
	return removed
}
