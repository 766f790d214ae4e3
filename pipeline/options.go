package pipeline

import (
	"io"

	"tandem/formats/arrow"
	"tandem/pipeline/internal/write"
)

// Options says what to count and where it goes. Start from [Defaults] or
// [Preset]. Each field is the flag of the same name, and takes what that takes.
type Options struct {
	Rules

	// Out is a folder or an s3:// address. It may be empty.
	Out string
	// Text receives the ranked text of the one repository, if Out is empty.
	Text io.Writer
	// Records, if not nil, receives the pairs table. Calls do not overlap, and
	// each repository's come in order. A record stays valid after the call. No
	// repository is skipped, and one that fails may have sent some records.
	Records func(arrow.Record) error

	// Files is a list of paths, or a folder with a NAME.files for each repository.
	Files string
	// Groups is a file of "prefix => name" lines.
	Groups string
	// InputsFrom is a file with more inputs, one a line.
	InputsFrom string
	// Stdin is what "-" stands for.
	Stdin io.Reader
	// Combine names the one history that all inputs make.
	Combine string
	// Part is "K/N", or empty for all repositories.
	Part string

	Force, Prune bool
	// ListAbsent adds a result for each repository in Out that is not among the inputs.
	ListAbsent bool
	MaxPairs   int64
	// Workers is 0 for one a core.
	Workers int

	// OnResult receives each repository's result as it ends, and OnProgress the
	// work done so far, of a total that is 0 if unknown. Calls do not overlap.
	OnResult   func(Result)
	OnProgress func(done, total int64)
}

// Rules are the options that shape the outputs. A manifest records them.
type Rules struct {
	Pretty        string   `json:"pretty,omitempty"`
	Merges        string   `json:"merges"`
	Since         string   `json:"since,omitempty"`
	AsOf          string   `json:"as_of,omitempty"`
	Date          string   `json:"date"`
	ExcludeAuthor []string `json:"exclude_author,omitempty"`
	NoBots        bool     `json:"no_bots,omitempty"`
	NoFollow      bool     `json:"no_follow,omitempty"`
	Include       []string `json:"include,omitempty"`
	Exclude       []string `json:"exclude,omitempty"`
	// FilesBeside uses the NAME.files beside a dump, if there is one and Files is empty.
	FilesBeside bool `json:"files_beside,omitempty"`
	MaxFiles    int  `json:"max_files"`
	// Changeset is empty for "ticket" if Ticket is set, and otherwise "commit".
	Changeset  string   `json:"changeset,omitempty"`
	Ticket     string   `json:"ticket,omitempty"`
	GroupDepth int      `json:"group_depth,omitempty"`
	Period     []string `json:"period"`
	write.Thresholds

	Format      []string `json:"format"`
	Compression string   `json:"compression"`
	Measures    bool     `json:"measures,omitempty"`
	RankBy      string   `json:"rank_by,omitempty"`
	Top         int      `json:"top"`
	// Style is set by the presets that stand in for other tools.
	Style write.Style `json:"style"`
}

// Defaults returns the options of a run without flags.
func Defaults() Options {
	return Options{
		Rules: Rules{
			Merges: "auto", Date: "author", MaxFiles: 100, Period: []string{"all"},
			Format: []string{"parquet", "tsv"}, Compression: "snappy", Top: 10_000, Style: write.Tandem,
		},
		MaxPairs: 10_000_000_000,
	}
}
