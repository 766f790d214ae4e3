package state_test

import (
	"strings"
	"testing"

	"tandem/formats/manifest"
	"tandem/formats/state"
)

// This is a record as format version 1 holds it. Never rewrite it.
const version1 = `{"format_version":1,"repo":"org/api","status":"failed","error":"git: fatal: bad object HEAD",` +
	`"checked_at":"2024-05-02T02:17:00Z","ref":"main","last_commit":"2024-04-30","shallow":true,"checksum":"xxh128:01"}` + "\n"

func TestRoundTrip(t *testing.T) {
	record, err := state.Parse([]byte(version1))
	if err != nil {
		t.Fatal(err)
	}
	text, err := record.Marshal()
	if err != nil || string(text) != version1 {
		t.Errorf("got %s and the error %v, want %s", text, err, version1)
	}
	if !record.Describes(manifest.File{Checksum: "xxh128:01"}) || record.Describes(manifest.File{Checksum: "xxh128:02"}) {
		t.Error("the record must describe the dump with its checksum, and no other")
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		version1[:40]:                     "damaged",
		`{}`:                              "no format_version",
		`{"format_version":1,"repo":"a"}`: "no status",
		`{"repo":[],"format_version":2}`:  "upgrade Tandem",
	} {
		_, err := state.Parse([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that says %q", text, err, want)
		}
	}
}
