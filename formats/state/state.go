// Package state defines NAME.state.json, the one line of JSON in which
// tandem dump records how the clone NAME fared. It lies beside the clone's
// dump, or alone if the clone was never dumped, and tandem run carries it into
// the repository's manifest.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"tandem/formats/manifest"
)

// FormatVersion is the version of the record that this package writes.
const FormatVersion = 1

// The endings of the files that tandem dump writes for a clone.
const (
	Suffix           = ".state.json"
	LogSuffix        = ".log.zst"
	FilesSuffix      = ".files"
	CodeownersSuffix = ".codeowners"
)

// A Record is the outcome of the last attempt to dump a clone. After a failure
// the old dump stays, and the fields from Ref onwards still describe it.
type Record struct {
	FormatVersion int    `json:"format_version"`
	Repo          string `json:"repo"`
	// Status is [manifest.OK] or [manifest.Failed].
	Status string `json:"status"`
	// Error is the cause of a failure, in git's words where it gave any.
	Error string `json:"error"`
	// CheckedAt is the time of the attempt, whether or not it succeeded.
	CheckedAt time.Time `json:"checked_at"`
	// Ref is what was dumped: the name that the user gave, or the branch of HEAD.
	Ref string `json:"ref"`
	// LastCommit is the UTC day on which the head was committed, as YYYY-MM-DD.
	// It is empty if the dump has no commits.
	LastCommit string `json:"last_commit"`
	// Shallow is set if the clone lacks its oldest commits.
	Shallow bool `json:"shallow"`
	// Checksum is that of the bytes of NAME.log.zst, written as in a manifest.
	// It is empty if the clone was never dumped.
	Checksum string `json:"checksum"`
}

// Describes reports whether dump is the very file that tandem dump wrote.
func (r *Record) Describes(dump manifest.File) bool {
	return r.Checksum != "" && r.Checksum == dump.Checksum
}

// Marshal returns the text of the record's file.
func (r *Record) Marshal() ([]byte, error) {
	line, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return append(line, '\n'), nil
}

// Parse reads a record of this or an earlier format version. The error for a
// later one matches [manifest.ErrNewer].
func Parse(data []byte) (*Record, error) {
	// A later version may give other fields other types, which spoils only those.
	r := new(Record)
	err := json.Unmarshal(data, r)
	switch {
	case r.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("the state file was %w (format version %d, and this one knows %d): upgrade Tandem",
			manifest.ErrNewer, r.FormatVersion, FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("damaged state file: %w", err)
	case r.FormatVersion < 1 || r.Repo == "":
		return nil, errors.New("damaged state file: it has no format_version or no repo")
	case r.Status != manifest.OK && r.Status != manifest.Failed:
		return nil, fmt.Errorf("damaged state file: %q is no status", r.Status)
	}
	return r, nil
}
