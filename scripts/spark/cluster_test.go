// Package spark tests the driver and the query on a real Spark.
package spark

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"tandem/scripts/testkit"
)

// sparkCommand returns one of Spark's programs, kept to loopback and to a folder of the test's.
func sparkCommand(t *testing.T, program string, args ...string) *exec.Cmd {
	python := testkit.Python(t, "pyspark")
	testkit.Program(t, "java")
	cmd := exec.Command(testkit.Program(t, program), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(),
		"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1", "SPARK_LOCAL_DIRS="+cmd.Dir,
		"PYSPARK_PYTHON="+python, "PYTHONDONTWRITEBYTECODE=1",
		// These runs are too short to gain from the optimising compiler.
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.io.tmpdir="+cmd.Dir+
			" -Dspark.ui.enabled=false -Dspark.master.rest.enabled=false")
	return cmd
}

// A cluster is a standalone master with two workers of one core.
type cluster struct {
	url     string
	master  *testkit.Server
	workers []*testkit.Server
}

func startCluster(t *testing.T) *cluster {
	testkit.Program(t, "ps")
	port := strconv.Itoa(testkit.Ports(t, 1)[0])
	daemon := func(class string, args ...string) *testkit.Server {
		args = append([]string{"org.apache.spark.deploy." + class, "--host", "127.0.0.1", "--webui-port", "0"}, args...)
		server := testkit.Start(t, sparkCommand(t, "spark-class", args...))
		t.Cleanup(func() { killAll(t, server) })
		return server
	}
	c := &cluster{url: "spark://127.0.0.1:" + port, master: daemon("master.Master", "--port", port)}
	c.master.Await(t, "the master", func() bool { return strings.Contains(c.master.Log(), "ALIVE") })
	for range 2 {
		c.workers = append(c.workers, daemon("worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", t.TempDir(), c.url))
	}
	return c
}

// ready waits for both workers.
func (c *cluster) ready(t *testing.T) {
	for _, worker := range c.workers {
		worker.Await(t, "a worker", func() bool { return strings.Contains(worker.Log(), "Successfully registered") })
	}
}

// descendants returns the command lines of all that a process has started, by id.
func descendants(t *testing.T, pid int) map[int]string {
	children := map[int][]int{}
	commands := map[int]string{}
	for line := range strings.Lines(testkit.Output(t, exec.Command("ps", "-Aww", "-o", "pid=,ppid=,args="))) {
		var child, parent int
		if _, err := fmt.Sscan(line, &child, &parent); err == nil {
			children[parent] = append(children[parent], child)
			commands[child] = line
		}
	}
	found := map[int]string{}
	for queue := children[pid]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		found[queue[0]] = commands[queue[0]]
	}
	return found
}

// killAll ends a daemon and all that it has started, as the loss of its machine would.
func killAll(t *testing.T, daemon *testkit.Server) {
	started := descendants(t, daemon.Pid)
	daemon.Kill()
	for pid := range started {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill() // It may have followed its parent.
		}
	}
}

// A submission is a run of the driver.
type submission struct {
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

// submit starts the driver in dir.
func submit(t *testing.T, master, dir string, args ...string) *submission {
	driver := testkit.Root() + "/scripts/spark/tandem_spark.py"
	s := &submission{cmd: sparkCommand(t, "spark-submit", append([]string{"--master", master, driver}, args...)...)}
	s.cmd.Dir = dir
	s.cmd.Stdout = &s.stdout
	s.cmd.Stderr = &s.stderr
	s.cmd.WaitDelay = 5 * time.Second
	testkit.Must(t, s.cmd.Start())
	t.Cleanup(func() { _ = s.cmd.Process.Kill() })
	return s
}

// wait checks the exit code, and returns all that the driver printed.
func (s *submission) wait(t *testing.T, code int, texts ...string) string {
	t.Helper()
	defer time.AfterFunc(2*time.Minute, func() { _ = s.cmd.Process.Kill() }).Stop()
	err := s.cmd.Wait()
	output := s.stdout.String() + s.stderr.String()
	if s.cmd.ProcessState.ExitCode() != code {
		t.Fatalf("the driver ended with %v, want the code %d:\n%s", err, code, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Fatalf("the driver did not say %q:\n%s", text, output)
		}
	}
	return output
}
