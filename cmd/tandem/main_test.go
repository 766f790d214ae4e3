package main

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tandem/scripts/testkit"
)

// TestMain puts the test binary on PATH as tandem.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tandem": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SAMPLES", filepath.Join(testkit.Root(), "testdata/samples"))
			env.Setenv("DIALECTS", filepath.Join(testkit.Root(), "testdata/dialects/dumps"))
			env.Setenv("HABITS", filepath.Join(testkit.Root(), "testdata/habits"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// "exits CODE ARG..." runs tandem.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if failure, ok := ts.Exec("tandem", args[1:]...).(*exec.ExitError); ok { //nolint:errorlint // It is not wrapped.
					code = failure.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
		},
	})
}

// TestKnownAnswers compares the binary with Sokrates, Code Maat and the counts of real histories.
func TestKnownAnswers(t *testing.T) {
	args := []string{testkit.Shared(t, "check"), testkit.Binary(t), "seeds", "corpus", "dialects", "history", "code-maat", "identity", "habits"}
	t.Log(testkit.Output(t, exec.Command(testkit.Python(t), args...)))
}
