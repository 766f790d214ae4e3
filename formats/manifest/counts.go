package manifest

// Counts says what a run counted and what it left out.
type Counts struct {
	Commits    int      `json:"commits"` // In the dumps, repeats included.
	Counted    int      `json:"counted"` // Commits less everything in LeftOut.
	Changesets int      `json:"changesets"`
	Files      int      `json:"files"`
	Pairs      int64    `json:"pairs"` // Over all periods.
	LeftOut    LeftOut  `json:"left_out"`
	Renames    Renames  `json:"renames"`
	Periods    []Period `json:"periods,omitempty"`
}

// Add sums the counts of another repository, but for its periods.
func (c *Counts) Add(other Counts) {
	c.Commits += other.Commits
	c.Counted += other.Counted
	c.Changesets += other.Changesets
	c.Files += other.Files
	c.Pairs += other.Pairs
	c.Renames.Followed += other.Renames.Followed
	c.Renames.Unsure += other.Renames.Unsure
	theirs := other.LeftOut.Rules()
	for i, rule := range c.LeftOut.Rules() {
		*rule.Commits += *theirs[i].Commits
	}
}

// LeftOut counts the commits that each rule left out.
type LeftOut struct {
	Repeated  int `json:"repeated"`
	Grafted   int `json:"grafted"`
	Merges    int `json:"merges"`
	Roots     int `json:"roots"` // Only under the sokrates preset.
	Dates     int `json:"dates"`
	Authors   int `json:"authors"`
	Bots      int `json:"bots"`
	Ignored   int `json:"ignored"` // Listed in --ignore-revs.
	Messages  int `json:"messages"`
	Moves     int `json:"moves"`    // It only moves files.
	Empty     int `json:"empty"`    // The dump lists no files.
	Filtered  int `json:"filtered"` // None of its files is wanted.
	TooLarge  int `json:"too_large"`
	Changeset int `json:"too_large_changeset"`
	Ungrouped int `json:"ungrouped"`
}

// A Rule is one counter of [LeftOut], in words.
type Rule struct {
	Commits *int
	// Why goes on from "Left out 3 commits", and names the flag that is the cause.
	Why string
}

// Rules returns the counters in order.
func (l *LeftOut) Rules() []Rule {
	return []Rule{
		{&l.Repeated, "shown more than once in the dumps"},
		{&l.Grafted, "at the edge of a shallow clone"},
		{&l.Empty, "with no files listed, as is usual for merges"},
		{&l.Merges, "merging a branch; --merges all would count merges too"},
		{&l.Roots, "without parents, as Sokrates does"},
		{&l.Dates, "dated outside --period, --since or --as-of"},
		{&l.Authors, "by authors who match --exclude-author"},
		{&l.Bots, "by bots"},
		{&l.Ignored, "listed in --ignore-revs"},
		{&l.Messages, "with a message that matches --exclude-message"},
		{&l.Moves, "with nothing but moved files, because of --no-moves"},
		{&l.Filtered, "with no file that passes --include, --exclude, --files and the preset"},
		{&l.TooLarge, "with too many files for --max-files"},
		{&l.Changeset, "in changesets with too many files for --max-files"},
		{&l.Ungrouped, "with no file in any of the --groups"},
	}
}

// Renames counts the renames that a dump shows.
type Renames struct {
	Followed int `json:"followed"`
	// Unsure ones were not followed, because only parents could place them.
	Unsure int `json:"unsure"`
}

// A Period is the size of one period's part of the tables.
type Period struct {
	Name       string `json:"name"`
	Changesets int    `json:"changesets"`
	Files      int    `json:"files"`
	Pairs      int64  `json:"pairs"`
	// Below counts the pairs that each threshold removed, by its flag's name.
	Below map[string]int64 `json:"below,omitempty"`
}

// ThresholdNames has the flag of each threshold, in the order that they apply.
var ThresholdNames = [...]string{"min-shared", "min-commits", "min-mean", "min-degree", "min-confidence", "cross-folder"}
