package shape

// Merges says whether the files listed for a merge count.
type Merges string

// The choices of [Merges].
const (
	// MergesAuto counts merges only where the dump lacks their branches.
	MergesAuto Merges = "auto"
	MergesAll  Merges = "all"
	MergesNone Merges = "none"
)

func (m Merges) counted(g *graph) bool {
	if m != MergesAuto {
		return m == MergesAll
	}
	listed, all := g.countMerges()
	if listed == 0 {
		return false
	}
	withBranch := 0
	for i := range g.Commits {
		c := &g.Commits[i]
		if c.Merge && g.find(g.Parents(c)[1]) >= 0 {
			withBranch++
		}
	}
	return 2*withBranch <= all
}

// countMerges returns how many merges list files, and how many there are.
func (g *graph) countMerges() (listed, all int) {
	for i := range g.Commits {
		c := &g.Commits[i]
		if c.Merge {
			if all++; !c.Empty() {
				listed++
			}
		}
	}
	return listed, all
}
