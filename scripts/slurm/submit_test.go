// Package slurm tests the scripts without a cluster. check.sh runs them on a real one.
package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tandem/scripts/testkit"
)

// sbatch stands in for "sbatch --wait --array=1-N". It runs each task but the
// one in CANCELLED, in the folder NODE, and exits with the highest code.
const sbatch = `#!/bin/sh
echo "sbatch $*"
while [ "${1#-}" != "$1" ]; do tasks=${1#--array=1-}; shift; done
cd "${NODE:-.}"
worst=0
for task in $(seq "$tasks"); do
	[ "$task" = "$CANCELLED" ] && continue
	SLURM_ARRAY_TASK_ID=$task sh "$@"
	code=$?
	[ $code -gt $worst ] && worst=$code
done
exit $worst`

// A cluster is a folder with dumps and a stand-in for sbatch.
type cluster struct{ bash, tandem, dir string }

// submit checks the script's exit code, and that it printed the text.
func (c cluster) submit(t *testing.T, code int, text string, args ...string) {
	t.Helper()
	cmd := exec.Command(c.bash, append([]string{filepath.Join(testkit.Root(), "scripts", "slurm", "submit.sh")}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), "TANDEM="+c.tandem, "PATH="+c.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), text) {
		t.Fatalf("%q ended with %v, want the code %d and %q:\n%s", args, err, code, text, output)
	}
	if left, _ := filepath.Glob(filepath.Join(c.dir, ".tandem-*")); left != nil {
		t.Errorf("it left %q", left)
	}
}

// sameAsHere checks that a run without Slurm writes the data that is in the folder out.
func (c cluster) sameAsHere(t *testing.T, out string, args ...string) {
	t.Helper()
	here := t.TempDir()
	cmd := exec.Command(c.tandem, append([]string{"run", "--out", here}, args...)...)
	cmd.Dir = c.dir
	testkit.Output(t, cmd)
	testkit.SameData(t, testkit.Tree(t, filepath.Join(c.dir, out)), testkit.Tree(t, here))
}

func TestSubmit(t *testing.T) {
	c := cluster{bash: testkit.Program(t, "bash"), tandem: testkit.Binary(t), dir: t.TempDir()}
	testkit.Must(t, os.Chmod(testkit.WriteFile(t, filepath.Join(c.dir, "sbatch"), sbatch), 0o755))
	dumps := testkit.Dumps(t)
	dumps[`say "a\b" & {c}.log`] = dumps["shop-api.log"]
	for name, content := range dumps {
		testkit.WriteFile(t, filepath.Join(c.dir, "my dumps", name), content)
	}

	c.submit(t, 0, "--mem=2G", "3", "--mem=2G", "--", "--out", "array", "my dumps")
	c.sameAsHere(t, "array", "my dumps")

	t.Run("a cancelled task fails, though its manifests are there from before", func(t *testing.T) {
		t.Setenv("CANCELLED", "2")
		c.submit(t, 1, "these parts of 3 did not finish, or their nodes do not share "+c.dir+": 2\n", "3", "--", "--out", "array", "my dumps")
	})
	t.Run("a folder that is not shared fails", func(t *testing.T) {
		t.Setenv("NODE", t.TempDir())
		c.submit(t, 1, `tandem: "org/shop-api": no manifest in private;`, "2", "--", "--out=private", filepath.Join(c.dir, "my dumps"))
	})
	t.Run("a config file is passed on", func(t *testing.T) {
		testkit.WriteFile(t, filepath.Join(c.dir, "etc/groups.txt"), "api => API\norders => Orders\n")
		testkit.WriteFile(t, filepath.Join(c.dir, "etc/tandem.toml"),
			"groups = 'groups.txt'\nas-of = '2030-01-01'\nperiod = ['3650d']\n[[repos]]\nmatch = 'org/*'\nmax-files = 2\n")
		c.submit(t, 0, "--today="+time.Now().UTC().Format("2006"), "3", "--", "-o", "configured", "--config", "etc/tandem.toml", "my dumps")
		c.sameAsHere(t, "configured", "--config", "etc/tandem.toml", "my dumps")
	})
	t.Run("exit codes", func(t *testing.T) {
		testkit.WriteFile(t, filepath.Join(c.dir, "bad.log"), "not a git log\n")
		c.submit(t, 1, "tandem: bad: bad.log", "2", "--", "--out", "array", "bad.log")
		c.submit(t, 2, "unknown flag", "2", "--", "--out", "array", "--typo")
		c.submit(t, 2, "usage:", "2", "--out", "array", "my dumps")
		c.submit(t, 2, "usage:", "0", "--", "--out", "array", "my dumps")
	})
}
