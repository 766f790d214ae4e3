package main

import (
	"cmp"
	"encoding/json"
	"io"

	"tandem/pipeline"
)

// displayFlags say how much a command tells of its work.
type displayFlags struct{ json, quiet bool }

func (d *displayFlags) declare(groups *flagGroups) {
	set := groups.add("Running")
	set.BoolVar(&d.json, "json", false, "print each repository's state as a line of JSON")
	set.BoolVarP(&d.quiet, "quiet", "q", false, "print only errors on standard error")
}

// A jsonLine is what --json prints for a repository.
type jsonLine struct {
	Repo    string         `json:"repo"`
	State   pipeline.State `json:"state"`
	Reason  string         `json:"reason,omitempty"`
	Commits int            `json:"commits,omitempty"`
	Notes   []string       `json:"notes,omitempty"`
	Error   string         `json:"error,omitempty"`
}

// An announcer tells of each repository as it finishes: of a failure always,
// and of the rest if asked for JSON.
type announcer struct {
	bar    *progress
	asJSON bool
	stdout io.Writer
	err    error // Of writing the JSON.
}

// newAnnouncer returns an announcer whose progress bar has a label.
func newAnnouncer(label string, display displayFlags, std streams) *announcer {
	return &announcer{bar: newProgress(std.err, label, display.quiet), asJSON: display.json, stdout: std.out}
}

func (a *announcer) announce(line jsonLine, failure error) {
	if failure != nil {
		line.Error = failure.Error()
		a.bar.printf("tandem: %s: %v\n", plainText(line.Repo), plainError{failure})
	}
	if a.asJSON {
		a.bar.clear()
		a.err = cmp.Or(a.err, json.NewEncoder(a.stdout).Encode(line))
	}
}
