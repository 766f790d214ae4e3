//go:build unix

package load_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/scripts/testkit"
)

// A site is a folder in which the nightly job runs.
type site struct {
	t           *testing.T
	tandem, dir string
}

func newSite(t *testing.T, tandem string) site { return site{t: t, tandem: tandem, dir: t.TempDir()} }

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) remove(name string) { testkit.Must(s.t, os.RemoveAll(s.path(name))) }

func (s site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.tandem, args...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "TMPDIR="+s.dir) // A killed load leaves its temporary folder.
	return cmd
}

// exec runs tandem, which must end with the given code, and returns its two outputs.
func (s site) exec(code int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, diagnostics strings.Builder
	cmd := s.command(args...)
	cmd.Stdout = &out
	cmd.Stderr = &diagnostics
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("%s: got %v, want exit code %d\n%s%s", cmd, err, code, &out, &diagnostics)
	}
	return out.String(), diagnostics.String()
}

// states runs tandem with --json, and returns "REPO STATE" for all but the unchanged.
func (s site) states(code int, args ...string) string {
	s.t.Helper()
	out, _ := s.exec(code, append(args, "--json")...)
	var states []string
	for line := range strings.Lines(out) {
		var r struct{ Repo, State string }
		testkit.Must(s.t, json.Unmarshal([]byte(line), &r))
		if r.State != "unchanged" {
			states = append(states, r.Repo+" "+r.State)
		}
	}
	slices.Sort(states)
	return strings.Join(states, ", ")
}

// load loads the site's outputs, which must succeed, and returns the states.
func (s site) load(db database, flags ...string) string {
	s.t.Helper()
	return s.states(0, append([]string{"load", "out", db.target}, flags...)...)
}

// loadFails loads the site's outputs, and returns the complaint.
func (s site) loadFails(code int, db database, flags ...string) string {
	s.t.Helper()
	_, stderr := s.exec(code, append([]string{"load", "out", db.target}, flags...)...)
	return stderr
}

// publish writes a dump of one commit for each repository, and runs on all the site's dumps.
func (s site) publish(files string, repos ...string) {
	s.t.Helper()
	for _, repo := range repos {
		testkit.WriteFile(s.t, s.path("dumps/"+repo+".log"), strings.Repeat("1", 40)+"\n"+strings.ReplaceAll(files, " ", "\n")+"\n")
	}
	s.states(0, "run", "dumps", "--out", "out", "--measures")
}

func (db database) pairs(t *testing.T) string {
	t.Helper()
	return db.query(t, "SELECT string_agg(repo || ':' || file_1 || file_2, ' ' ORDER BY repo, file_1, file_2) FROM tandem_pairs")
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%.5000s", diff)
	}
}

func says(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, want := range words {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in: %s", want, text)
		}
	}
}
