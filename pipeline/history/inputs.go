package history

import (
	"io"
	"os"
	"time"

	"tandem/formats/lists"
)

// Inputs are what one repository's history is made from.
type Inputs struct {
	// Dumps may overlap, and come in any order.
	Dumps []Dump

	// Listed, if not nil, has the only paths that count, as --files gives them.
	Listed []string
	// ListedMustMatch makes it an error if Listed has none of the dumps' paths.
	ListedMustMatch bool
	// Living, if not nil, has all the paths at the head, as tandem dump lists
	// them. It shows what merges kept and dropped, and leaves out no file.
	Living []string
	// Ignored has the ids of commits to leave out, which may be abbreviated.
	Ignored []string
	// Owners, if not nil, returns the owners of a path.
	Owners func(path string) []string
	// Groups, if not nil, puts each file in a component, or leaves it out.
	Groups lists.Groups

	// Today is the day that periods count back from without [Rules.AsOf].
	// The zero value is the present.
	Today time.Time
}

// A Dump is the output of git log, which may be packed with gzip or zstd.
type Dump struct {
	// Name is what errors call it.
	Name string
	// Size is in bytes, and 0 if unknown.
	Size int64
	// Open is called once. What it returns is read to its end, and closed.
	Open func() (io.ReadCloser, error)
}

// DumpFiles returns the inputs of a repository that has its dumps in local files.
func DumpFiles(paths ...string) Inputs {
	var in Inputs
	for _, path := range paths {
		dump := Dump{Name: path, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
		if info, err := os.Stat(path); err == nil { // Otherwise Open will say what is wrong.
			dump.Size = info.Size()
		}
		in.Dumps = append(in.Dumps, dump)
	}
	return in
}
