package pairs

// A Plan is changesets split into shards.
type Plan struct {
	sets   *Changesets
	shards []shard
	sizes  Sizes
}

// A Band is a range of first files.
type Band struct {
	// Parts is how many partial maps to count it in, each from a run of shards.
	// It is 1 unless there is so much counting that sharing it repays the merge.
	Parts int

	from, to int32
	most     int // No map of the band has more pairs.
}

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

type tail struct{ from, to, day int32 }

func (s *shard) tailsOf(file int32) []tail { return s.tails[start(s.ends, int(file)):s.ends[file]] }

// Sizes bound the units of work, in pairs.
type Sizes struct {
	// Shard is the least that repays one more index, and Part one more partial map.
	Shard, Part int64
	// Band is the point at which a band ends.
	Band int
}

// Tuned keeps a band's map within a core's cache.
var Tuned = Sizes{Shard: 1 << 16, Part: 1 << 21, Band: 1 << 16}

// Shard splits changesets into runs of about equal cost, for at most that many
// workers. Each must then be indexed with [Plan.Index].
func Shard(sets *Changesets, workers int, sizes Sizes) *Plan {
	var total int64
	for i := range sets.Ends {
		total += Cost(len(sets.Files(i)))
	}
	p := &Plan{sets: sets, sizes: sizes}
	count := max(1, min(int64(workers), total/sizes.Shard))
	from, spent := 0, int64(0)
	for to, each := 0, total/count; int64(len(p.shards)+1) < count; from = to {
		for ; spent < each*int64(len(p.shards)+1); to++ {
			spent += Cost(len(sets.Files(to)))
		}
		p.shards = append(p.shards, shard{from: from, to: to})
	}
	p.shards = append(p.shards, shard{from: from, to: len(sets.Ends)})
	return p
}

// Shards returns the number of shards.
func (p *Plan) Shards() int { return len(p.shards) }

// Index prepares one shard for counting. Shards may be indexed at the same time.
func (p *Plan) Index(number int) {
	s, sets := &p.shards[number], p.sets
	s.ends, s.pairs = make([]int32, sets.Width), make([]int64, sets.Width)
	for i := s.from; i < s.to; i++ {
		files := sets.Files(i)
		for _, file := range files[:len(files)-1] {
			s.ends[file]++
		}
	}
	total := int32(0)
	for file, n := range s.ends {
		s.ends[file], total = total, total+n
	}
	s.tails = make([]tail, total)
	for i := s.from; i < s.to; i++ {
		for at, end := start(sets.Ends, i), sets.Ends[i]; at+1 < end; at++ {
			file := sets.Members[at]
			s.tails[s.ends[file]] = tail{at + 1, end, sets.Days[i]}
			s.ends[file]++
			s.pairs[file] += int64(end - at - 1)
		}
	}
}

// Bands cuts the files into bands, once every shard is indexed. Where they end
// depends on the changesets alone, so the output is the same for any number of shards.
func (p *Plan) Bands() (bands []Band) {
	var band Band
	var cost int64
	for file := range p.sets.Width {
		var pairs int64
		for i := range p.shards {
			pairs += p.shards[i].pairs[file]
		}
		band.to, band.most, cost = int32(file+1), band.most+int(min(pairs, int64(p.sets.Width-1-file))), cost+pairs
		if band.most >= p.sizes.Band || file == p.sets.Width-1 {
			band.Parts = int(max(1, min(int64(len(p.shards)), cost/p.sizes.Part)))
			bands, band, cost = append(bands, band), Band{from: band.to, to: band.to}, 0
		}
	}
	return bands
}
