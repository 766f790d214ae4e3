package predict

import (
	"math"
	"slices"
)

// Most of what is known about a candidate comes from polls of the past. In a poll
// each earlier commit or landing votes for all of its files, with a weight that
// grows with its likeness to the query and shrinks with its age. A candidate's
// result is its share of all the weight. Take the query {cart.go, cart_test.go}.
// A commit of those two and cart.js votes for cart.js with full weight, and one
// of cart.go and nine others has next to none. A commit of just the two votes for
// no candidate, and so lowers the share of each.

// signals is what is known about one candidate. A share is from 0 to 1.
type signals struct {
	// These are shares in polls of commits. In close, a commit's weight falls
	// steeply with each file by which it differs from the query, and in broad gently.
	close, broad float64
	// rare is a share in a poll of landings, which count for the query's files that
	// they hold, and most for those that seldom change.
	rare float64
	// exact is the weight of the landings that were just the query and the candidate.
	exact float64
	// These are the greatest share among the last few changes of a file of the query.
	lastCommits, lastLandings float64
	// nearby is a share in a poll of the landings in the query's folders, and added
	// in one of those that added a file to a folder where the query adds one.
	nearby, added float64
	// activity is a share in a poll of all landings.
	activity float64

	// These are how often the nearby landings held a file of the candidate's kind, or
	// from its folder. They are 0 if the query has such a file already.
	missingKind, missingFolder float64
	// folderShare is how much of the candidate's folder the query holds.
	folderShare float64
	// sameStem is 1 for the only other file with the stem of one in the query, and less if there are more.
	sameStem float64
	// These are the greatest likeness to a path of the query, and to a stem.
	pathLikeness, stemLikeness float64
	// bulk is the mean logarithm of the sizes of the candidate's landings.
	bulk float64

	query *querySignals
}

// querySignals is what is known about the query as a whole.
type querySignals struct {
	known, added int
	// precedent is the weight of the landings that were just the query.
	precedent float64
	// turnout is the weight of the close poll.
	turnout float64
}

// A survey gathers the signals of one query.
type survey struct {
	p     *Predictor
	query Query
	// names has those of the query's files, and frequencies counts their parts.
	// Only the new files are in newFolders.
	names       []*name
	frequencies frequencies
	newFolders  []int32

	overall querySignals
	signals []signals // By the candidates' places.
	// nearbyParts has the share of the nearby landings that hold each kind and folder.
	nearbyParts map[int32]float64
}

// shortlist is how many candidates get all their signals and a chance.
const shortlist = 32

// A candidate is a file on the shortlist.
type candidate struct {
	file    int32
	signals signals
}

// survey returns the most promising candidates with their signals.
func (p *Predictor) survey(q Query) []candidate {
	p.candidates.begin(q)
	defer p.candidates.end(q)
	s := &survey{p: p, query: q, overall: querySignals{known: len(q.Known), added: len(q.New)}, signals: p.signals[:0]}
	for _, file := range q.Known {
		s.names = append(s.names, p.name(file))
	}
	for _, path := range q.New {
		name := p.vocabulary.parse(path)
		s.names = append(s.names, name)
		s.newFolders = appendOnce(s.newFolders, name.folder)
	}
	for _, name := range s.names {
		s.frequencies.count(name)
	}
	s.pollCommits()
	s.pollLandings()
	s.pollLastChanges(p.commits, func(c *signals) *float64 { return &c.lastCommits })
	s.pollLastChanges(p.landings, func(c *signals) *float64 { return &c.lastLandings })
	s.pollFolders()
	s.addSimilarNames()
	p.signals = s.signals
	return s.completed(s.best())
}

// of returns the signals of a file, or nil if it cannot be suggested. They are
// valid until the next call.
func (s *survey) of(file int32) *signals {
	place, ok := s.p.candidates.place(file)
	if !ok {
		return nil
	}
	if place == len(s.signals) {
		s.signals = append(s.signals, signals{})
	}
	return &s.signals[place]
}

// A vote is a set of files with its weight.
type vote struct {
	set    int32
	weight float64
}

// poll gives each file of the votes its share, and returns their weight. Doubt is
// added to that, so that one weak vote is not taken for certainty.
func (s *survey) poll(x *index, votes []vote, doubt float64, signal func(*signals) *float64) float64 {
	total := 0.0
	for _, v := range votes {
		total += v.weight
	}
	for _, v := range votes {
		share := v.weight / (total + doubt)
		for _, file := range x.files(v.set) {
			if c := s.of(file); c != nil {
				*signal(c) += share
			}
		}
	}
	return total
}

// fade is 1 for the newest set, and a half for one of the given age.
func fade(set int32, halfAt float64) float64 { return halfAt / (halfAt + float64(set)) }

// dilution lowers the weight of a large set, whose files have less to do with each other.
func dilution(files int) float64 { return math.Sqrt(2 / float64(max(2, files))) }

// memory is the age, in commits or landings, at which a match counts half.
const memory = 300

func (s *survey) pollCommits() {
	x := s.p.commits
	matches := x.matches(s.query.Known, unweighted)
	closeVotes := make([]vote, len(matches))
	broadVotes := make([]vote, len(matches))
	for i, m := range matches {
		// This is the Jaccard index of the set and the query with one file more from the set.
		others := len(x.files(m.set)) - m.shared
		likeness := float64(m.shared+min(others, 1)) / float64(len(s.query.Known)+others)
		weight := fade(m.set, memory) * likeness * likeness
		broadVotes[i] = vote{m.set, weight}
		closeVotes[i] = vote{m.set, weight * likeness * likeness * likeness}
	}
	s.overall.turnout = s.poll(x, closeVotes, 0.02, func(c *signals) *float64 { return &c.close })
	s.poll(x, broadVotes, 0.05, func(c *signals) *float64 { return &c.broad })
}

func (s *survey) pollLandings() {
	x := s.p.landings
	whole := 0.0
	matches := x.matches(s.query.Known, func(file int32) float64 {
		changes := 1.0
		for _, set := range x.setsOf(file) {
			changes += fade(set, 5*memory) * dilution(len(x.files(set)))
		}
		rarity := 1 / math.Sqrt(changes)
		whole += rarity
		return rarity
	})
	votes := make([]vote, len(matches))
	for i, m := range matches {
		others := len(x.files(m.set)) - m.shared
		covered := m.weight / whole
		weight := fade(m.set, memory)
		votes[i] = vote{m.set, weight * covered * covered / math.Sqrt(float64(max(1, others)))}
		switch {
		case m.shared < len(s.query.Known):
		case others == 0:
			s.overall.precedent += weight
		case others == 1:
			for _, file := range x.files(m.set) {
				if c := s.of(file); c != nil {
					c.exact += weight
				}
			}
		}
	}
	s.poll(x, votes, 0.05, func(c *signals) *float64 { return &c.rare })
}

// pollLastChanges holds a poll for each file of the query. A change's weight falls
// with each later change to that file, so a new habit soon outweighs an old one.
func (s *survey) pollLastChanges(x *index, signal func(*signals) *float64) {
	const (
		voters = 20
		decay  = 0.8
		doubt  = 0.5
	)
	shares := map[int32]float64{}
	for _, file := range s.query.Known {
		clear(shares)
		sets := x.latest(file, voters)
		total := doubt
		recency := 1.0
		for _, set := range sets {
			weight := recency * dilution(len(x.files(set)))
			for _, other := range x.files(set) {
				shares[other] += weight
			}
			total += weight
			recency *= decay
		}
		for other, weight := range shares {
			if c := s.of(other); c != nil {
				*signal(c) = max(*signal(c), weight/total)
			}
		}
	}
}

// recentLandings is how many landings are asked about folders, for which there is no index.
const recentLandings = 1000

// pollFolders asks the recent landings, which need not hold a file of the query.
// That is how a change to new or seldom changed files gets an answer.
func (s *survey) pollFolders() {
	x := s.p.landings
	var nearby, added, all []vote
	var folders []int32
	for _, n := range s.names {
		folders = appendOnce(folders, n.folder)
	}
	var shared []int32
	for set := range int32(min(recentLandings, x.sets.Len())) {
		shared = shared[:0]
		addsBeside := false
		for _, file := range x.files(set) {
			if folder := s.p.name(file).folder; s.frequencies.of(folder) > 0 {
				shared = appendOnce(shared, folder)
				addsBeside = addsBeside || slices.Contains(s.newFolders, folder) && x.isFirst(set, file)
			}
		}
		recency := fade(set, 400)
		size := dilution(len(x.files(set)))
		if covered := float64(len(shared)) / float64(len(folders)); covered > 0 {
			nearby = append(nearby, vote{set, recency * recency * size * covered * covered})
		}
		if addsBeside {
			added = append(added, vote{set, fade(set, 5*memory) * size})
		}
		if set < memory {
			all = append(all, vote{set, fade(set, 30) * size})
		}
	}
	const doubt = 0.3
	total := s.poll(x, nearby, doubt, func(c *signals) *float64 { return &c.nearby })
	s.poll(x, added, 0.5, func(c *signals) *float64 { return &c.added })
	s.poll(x, all, doubt, func(c *signals) *float64 { return &c.activity })

	s.nearbyParts = map[int32]float64{}
	var parts []int32
	for _, v := range nearby {
		parts = parts[:0]
		for _, file := range x.files(v.set) {
			parts = appendOnce(parts, s.p.name(file).kind)
			parts = appendOnce(parts, s.p.name(file).folder)
		}
		for _, part := range parts {
			s.nearbyParts[part] += v.weight / (total + doubt)
		}
	}
}

// addSimilarNames makes candidates of the files that share a stem or a folder with the query.
func (s *survey) addSimilarNames() {
	for _, file := range s.p.living {
		n := s.p.name(file)
		withStem := s.frequencies.of(n.stem)
		inFolder := s.frequencies.of(n.folder)
		if withStem == 0 && inFolder == 0 {
			continue
		}
		if c := s.of(file); c != nil {
			c.sameStem = min(1, withStem) / max(1, s.p.frequencies.of(n.stem)-withStem)
			c.folderShare = inFolder / (s.p.frequencies.of(n.folder) + 1)
		}
	}
}

// best returns the shortlist, by a rough sum of the signals so far.
func (s *survey) best() []Suggestion {
	best := make([]Suggestion, 0, shortlist+1)
	for place, file := range s.p.candidates.files {
		c := &s.signals[place]
		promise := c.close + c.rare + c.lastCommits + c.lastLandings + c.nearby + c.added + c.sameStem + (c.folderShare+c.activity)/3
		next := Suggestion{file, promise}
		if len(best) == shortlist && promise < best[shortlist-1].Score {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, next, compareSuggestions)
		best = slices.Insert(best, at, next)
		best = best[:min(shortlist, len(best))]
	}
	return best
}

// completed adds the signals that would cost too much for every candidate.
func (s *survey) completed(best []Suggestion) []candidate {
	var paths, stems []phrase
	for _, n := range s.names {
		paths = append(paths, s.p.frequencies.phrase(n.words))
		stems = append(stems, s.p.frequencies.phrase(n.stemWords))
	}
	ifMissing := func(part int32) float64 {
		if s.frequencies.of(part) > 0 {
			return 0
		}
		return s.nearbyParts[part]
	}
	candidates := make([]candidate, len(best))
	for i, b := range best {
		c := *s.of(b.File)
		n := s.p.name(b.File)
		c.missingKind = ifMissing(n.kind)
		c.missingFolder = ifMissing(n.folder)
		c.pathLikeness = s.p.frequencies.phrase(n.words).greatestLikeness(paths)
		c.stemLikeness = s.p.frequencies.phrase(n.stemWords).greatestLikeness(stems)
		c.bulk = s.p.bulk(b.File)
		c.query = &s.overall
		candidates[i] = candidate{b.File, c}
	}
	return candidates
}

// bulk is high for a file that changes only in sweeps, and low for one that
// changes with one or two others.
func (p *Predictor) bulk(file int32) float64 {
	const voters = 50
	// One imagined landing of four files stands in for a short record.
	total := 0.5
	sum := 0.5 * math.Log(4)
	for _, set := range p.landings.latest(file, voters) {
		size := len(p.landings.files(set))
		weight := fade(set, 5*memory) * dilution(size)
		total += weight
		sum += weight * math.Log(float64(size))
	}
	return sum / total
}
