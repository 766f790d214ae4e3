// Package testkit gives tests real git repositories, the built command, and
// the outside programs and data that some of them need.
package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// missing skips the test, or fails it where .ci/run has promised everything.
func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TANDEM_TEST_ALL") != "" {
		t.Fatalf("needs %s, which .ci/run should provide", what)
	}
	t.Skipf("needs %s", what)
}

// Program returns the path of a program, and skips the test without it.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" on PATH")
	}
	return path
}

// Python returns a Python that has the modules, and skips the test without one.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	python := Program(t, "python3")
	for _, module := range modules {
		const find = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
		if exec.Command(python, "-c", find, module).Run() != nil {
			missing(t, "the Python module "+module)
		}
	}
	return python
}

// Shared returns the path of a file in the folder of real histories and known
// answers that may lie beside the checkout, and skips the test without it.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		missing(t, "../shared/"+name)
	}
	return path
}

// Binary builds the tandem command and returns its path. It uses the settings of
// the tests' own build, since any other would compile every library again.
func Binary(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tandem.exe")
	build := exec.Command("go", "build", "-o", path, "./cmd/tandem")
	build.Dir = Root()
	Output(t, build)
	return path
}

// Output runs a command that must succeed and returns its standard output.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes a file, makes its folders, and returns its path.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	Must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// Tree returns the content of every file under dir, by its slashed name.
func Tree(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	Must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		name, _ := filepath.Rel(dir, path)
		files[filepath.ToSlash(name)] = string(data)
		return err
	}))
	return files
}
