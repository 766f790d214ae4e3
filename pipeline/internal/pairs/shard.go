package pairs

// A Plan is changesets split into shards.
type Plan struct {
	sets   *Changesets
	shards []shard
}

// A Band is a range of first files.
type Band struct {
	from, to int32
	most     int // No map of the band has more pairs.
}

// BandSize is the number of pairs at which a band ends. Its maps then fit in a core's cache.
const BandSize = 1 << 16

// A shard is a run of changesets, indexed by file.
type shard struct {
	from, to int
	// tails has, for each file in turn, the files after it in each of its
	// changesets. ends has where each file's end.
	tails []tail
	ends  []int32
	// pairs has, for each file, the sum of its tails' lengths.
	pairs []int64
}

// A tail is the part of a changeset that comes after one of its files, as a range of members.
type tail struct{ from, to, day int32 }

func (s *shard) tailsOf(file int32) []tail { return s.tails[start(s.ends, int(file)):s.ends[file]] }

// Shards returns into how many shards some workers should split changesets.
//
// Two workers or more get at least two. Each further shard may add a map of all
// possible pairs to the merge, so there are only as many as keep that under a
// twentieth of the counting. The other workers take other bands meanwhile.
func Shards(sets *Changesets, workers int) int {
	const least, countingPerMerge = 2, 20
	affordable := sets.cost() / (countingPerMerge * max(1, Cost(sets.Width)))
	return int(min(int64(workers), max(least, affordable)))
}

// Shard splits changesets into so many runs of about equal cost. Each must then
// be indexed with [Plan.Index].
func Shard(sets *Changesets, count int) *Plan {
	p := &Plan{sets: sets, shards: make([]shard, count)}
	share := sets.cost() / int64(count)
	var spent int64
	next := 0
	for i := range p.shards {
		p.shards[i].from = next
		for next < len(sets.Ends) && (spent < share*int64(i+1) || i == count-1) {
			spent += Cost(len(sets.Files(next)))
			next++
		}
		p.shards[i].to = next
	}
	return p
}

// Shards returns the number of shards.
func (p *Plan) Shards() int { return len(p.shards) }

// Index prepares one shard for counting. Shards may be indexed at the same time.
func (p *Plan) Index(number int) {
	s := &p.shards[number]
	sets := p.sets
	// A file has a tail in each changeset that it does not end.
	ends := make([]int32, sets.Width)
	for _, file := range sets.Members[start(sets.Ends, s.from):start(sets.Ends, s.to)] {
		ends[file]++
	}
	for _, end := range sets.Ends[s.from:s.to] {
		ends[sets.Members[end-1]]--
	}
	// Each file's end starts where its tails do, and moves on as they are filled in.
	var total int32
	for file, tails := range ends {
		ends[file] = total
		total += tails
	}
	tails := make([]tail, total)
	pairs := make([]int64, sets.Width)
	for i := s.from; i < s.to; i++ {
		end := sets.Ends[i]
		for at := start(sets.Ends, i); at+1 < end; at++ {
			file := sets.Members[at]
			tails[ends[file]] = tail{from: at + 1, to: end, day: sets.Days[i]}
			ends[file]++
			pairs[file] += int64(end - at - 1)
		}
	}
	s.tails = tails
	s.ends = ends
	s.pairs = pairs
}

// Bands cuts the files into bands of about size pairs, once every shard is
// indexed. Where they end depends on the changesets alone, so the output is the
// same for any number of shards.
func (p *Plan) Bands(size int) []Band {
	var bands []Band
	var band Band
	for file := range p.sets.Width {
		var pairs int64
		for i := range p.shards {
			pairs += p.shards[i].pairs[file]
		}
		laterFiles := p.sets.Width - 1 - file
		band.to = int32(file + 1)
		band.most += int(min(pairs, int64(laterFiles)))
		if band.most >= size || laterFiles == 0 {
			bands = append(bands, band)
			band = Band{from: band.to, to: band.to}
		}
	}
	return bands
}
