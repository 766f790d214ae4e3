package spark

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

const parts = 4

// A study is a folder with dumps, and what a local run makes of them.
type study struct {
	cluster     *cluster
	tandem, dir string
	want        map[string]string
}

var studyArgs = []string{"--config", "etc/tandem.toml", "--format", "parquet,tsv,arrow", "held=held.log"}

// studyConfig names a file beside itself, and has a window that --today must not move.
const studyConfig = `
period = ["all", "year", "3650d"]
as-of = "2030-01-01"
groups = "groups.txt"

[[repos]]
match = "org/*"
max-files = 2
`

func TestCluster(t *testing.T) {
	testkit.Python(t, "pyspark")
	testkit.Program(t, "mkfifo")
	server := testkit.StartS3(t)
	bucket := server.Use(t) // The workers start with its keys.
	s := study{cluster: startCluster(t), tandem: testkit.Binary(t), dir: t.TempDir()}
	dumps := testkit.Dumps(t)
	for name, content := range dumps {
		testkit.WriteFile(t, filepath.Join(s.dir, "dumps", name), content)
	}
	testkit.WriteFile(t, filepath.Join(s.dir, "held.log"), dumps["shop-api.log"])
	testkit.WriteFile(t, filepath.Join(s.dir, "etc", "tandem.toml"), studyConfig)
	testkit.WriteFile(t, filepath.Join(s.dir, "etc", "groups.txt"), "api => API\norders => Orders\ndb => Database\n")
	s.runHere(t, "dumps")
	s.want = testkit.Tree(t, filepath.Join(s.dir, "here"))

	t.Run("a bad dump is not retried", func(t *testing.T) {
		testkit.WriteFile(t, filepath.Join(s.dir, "bad.log"), "not a git log\n")
		output := s.submit(t, "--json", "--out", "calm", "dumps", "bad.log").wait(t, 1, "tandem: bad: bad.log", `{"repo":"bad","state":"failed"`)
		if strings.Contains(output, "Lost task") {
			t.Errorf("a task was retried:\n%s", output)
		}
		got := testkit.Tree(t, filepath.Join(s.dir, "calm"))
		delete(got, "manifest/bad.json")
		testkit.SameData(t, got, s.want)
	})
	t.Run("crashes are retried, and what is left undone is told", s.cluster.testFaults)
	var lost *testkit.Server
	t.Run("a worker is lost on a shared folder", func(t *testing.T) {
		lost = s.loseWorker(t, "--out", "shared", "dumps")
		testkit.SameData(t, testkit.Tree(t, filepath.Join(s.dir, "shared")), s.want)
	})
	if t.Failed() {
		return
	}
	if lost != nil {
		lost.Restart(t)
	}
	t.Run("a worker is lost on S3", func(t *testing.T) {
		server.Put(t, bucket+"/dumps", dumps)
		s.loseWorker(t, "--out", bucket+"/out", bucket+"/dumps")
		testkit.SameData(t, server.Tree(t, bucket+"/out"), s.want)
	})
}

func (s study) runHere(t *testing.T, args ...string) string {
	cmd := exec.Command(s.tandem, append(append([]string{"run", "--json", "--out", "here"}, studyArgs...), args...)...)
	cmd.Dir = s.dir
	return testkit.Output(t, cmd)
}

func (s study) submit(t *testing.T, args ...string) *submission {
	s.cluster.ready(t)
	return submit(t, s.cluster.url, s.dir, append(append([]string{"--tandem", s.tandem, "--parts", fmt.Sprint(parts)}, studyArgs...), args...)...)
}

// loseWorker runs the driver and kills a worker in the midst of a repository,
// whose dump is for the moment a silent pipe. It returns that worker.
func (s study) loseWorker(t *testing.T, args ...string) *testkit.Server {
	var flag string
	for k := 1; flag == ""; k++ {
		if part := fmt.Sprintf("--part=%d/%d", k, parts); strings.Contains(s.runHere(t, part), `"held"`) {
			flag = part
		}
	}
	held := filepath.Join(s.dir, "held.log")
	testkit.Must(t, os.Rename(held, held+".real"))
	testkit.Output(t, exec.Command("mkfifo", held))
	driver := s.submit(t, args...)
	opened := make(chan *os.File, 1)
	go func() {
		pipe, _ := os.OpenFile(held, os.O_WRONLY, 0) // Waits for the reader.
		opened <- pipe
	}()
	s.cluster.master.Await(t, "a task to open the pipe", func() bool { return len(opened) > 0 })
	defer (<-opened).Close()
	testkit.Must(t, os.Rename(held+".real", held))

	for _, worker := range s.cluster.workers {
		for _, command := range descendants(t, worker.Pid) {
			if strings.Contains(command, flag) {
				killAll(t, worker)
				driver.wait(t, 0, "Lost executor")
				return worker
			}
		}
	}
	t.Fatal("no worker runs", flag)
	return nil
}

// Each part of this stand-in for the binary goes wrong in its own way.
const faulty = `#!/bin/sh
case "$*" in
*--part=1/*) echo '{"repo":"elsewhere","state":"changed"}' ;;
*--part=2/*) echo 'fatal error: out of memory' >&2; exit 2 ;;
*) mkdir tried && kill -9 $$; echo "{\"repo\":\"org/a\",\"state\":\"changed\",\"reason\":\"$*\"}" ;;
esac`

func (c *cluster) testFaults(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, os.Chmod(testkit.WriteFile(t, filepath.Join(dir, "faulty"), faulty), 0o755))
	testkit.WriteFile(t, filepath.Join(dir, "out/manifest/org_a-1.json"), `{"repo":"org/a"}`)
	c.ready(t)
	submit(t, c.url, dir, "--tandem", "./faulty", "--parts", "3", "--json", "--out", "out", "--period", "30d", "dumps").wait(t, 1,
		"\ntandem: elsewhere: no manifest in out", "\nfatal error: out of memory\ntandem: part 2/3 did not finish",
		`{"repo":"org/a","state":"changed"`, "--today=2", "1 changed, 1 failed")
}

func TestDriverPassesOnWrongUsage(t *testing.T) {
	output := submit(t, "local[2]", t.TempDir(), "--tandem", testkit.Binary(t), "--parts", "2", "--out", "out", "--typo").wait(t, 2)
	if n := strings.Count(output, "unknown flag: --typo"); n != 1 {
		t.Errorf("the error is there %d times:\n%s", n, output)
	}
}
