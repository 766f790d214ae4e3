package testkit

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Ports returns loopback ports that were free a moment ago.
func Ports(t testing.TB, n int) []int {
	t.Helper()
	ports := make([]int, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		defer listener.Close() // Held until all are chosen, so that they differ.
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports
}

// A Server is a program that runs beside a test.
type Server struct {
	Pid int

	template *exec.Cmd
	log      string
	kill     func()
}

// Start starts a program, and kills it when the test ends.
func Start(t testing.TB, cmd *exec.Cmd) *Server {
	t.Helper()
	s := &Server{template: cmd, log: filepath.Join(t.TempDir(), "log"), kill: func() {}}
	t.Cleanup(s.Kill)
	s.Restart(t)
	return s
}

// Kill ends the program as a crash would.
func (s *Server) Kill() { s.kill() }

// Restart kills the program if it runs, and starts it again.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Kill()
	log, err := os.Create(s.log)
	Must(t, err)
	defer log.Close()
	cmd := &exec.Cmd{Path: s.template.Path, Args: s.template.Args, Dir: s.template.Dir, Env: s.template.Env, Stdout: log, Stderr: log}
	Must(t, cmd.Start())
	s.Pid = cmd.Process.Pid
	s.kill = func() {
		_ = cmd.Process.Kill() // It may have ended already.
		_ = cmd.Wait()
	}
}

// Log returns what the program has printed.
func (s *Server) Log() string {
	data, _ := os.ReadFile(s.log)
	return string(data)
}

// Await waits for something that the program should bring about, and shows its
// log if that takes too long.
func (s *Server) Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			t.Fatalf("gave up waiting for %s:\n%s", what, s.Log())
		}
	}
}
