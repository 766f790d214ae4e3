//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tandem/formats/manifest"
	"tandem/scripts/testkit"
)

var kills = flag.Int("kills", 12, "how many runs TestCrashes kills in each store")

// twoNights is two sets of inputs, and the data files of a clean run on each.
type twoNights struct {
	args  [2][]string
	clean [2]map[string]string
}

func newTwoNights(t *testing.T) *twoNights {
	n := new(twoNights)
	// Each night has outputs that the other lacks.
	for night, flags := range [][]string{{"--period=all,year"}, {"--format=parquet,tsv,arrow"}} {
		in := t.TempDir()
		for repo := range 4 {
			dump := testkit.Synthetic{Commits: 400, Files: 800, Seed: uint64(10*night + repo)}
			testkit.WriteFile(t, filepath.Join(in, fmt.Sprint(repo, ".log")), dump.String())
		}
		n.args[night] = append([]string{"run", "--quiet", in}, flags...)
		out := t.TempDir()
		testkit.Output(t, n.command(night, out))
		n.clean[night] = dataFiles(t, testkit.Tree(t, out))
	}
	return n
}

func (n *twoNights) command(night int, out string) *exec.Cmd {
	cmd := exec.Command("tandem", append(slices.Clip(n.args[night]), "--out", out)...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// dataFiles removes the manifests, which must be whole, from an output folder's files.
func dataFiles(t *testing.T, files map[string]string) map[string]string {
	for name, data := range files {
		if _, ok := manifest.KeyOf(name); ok {
			_, err := manifest.Parse([]byte(data))
			testkit.Must(t, err)
			delete(files, name)
		}
	}
	return files
}

// A crashSite is an output folder that runs are killed in, or share.
type crashSite struct {
	nights *twoNights
	out    string
	tree   func(t testing.TB, out string) map[string]string
}

func TestCrashes(t *testing.T) {
	nights := newTwoNights(t)
	t.Run("local", crashSite{nights, t.TempDir(), testkit.Tree}.test)
	t.Run("S3", func(t *testing.T) {
		if testing.Short() {
			t.Skip("starts a server")
		}
		server := testkit.StartS3(t)
		crashSite{nights, server.Use(t), server.Tree}.test(t)
	})
}

func (s crashSite) test(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	stored := 0 // It is the night whose outputs are in the folder.
	testkit.Output(t, s.nights.command(1, s.out))
	start := time.Now()
	testkit.Output(t, s.nights.command(stored, s.out))
	took := time.Since(start)

	for killed := 0; killed < *kills; {
		cmd := s.nights.command(1-stored, s.out)
		start := time.Now()
		testkit.Must(t, cmd.Start())
		timer := time.AfterFunc(time.Duration(dice.Int64N(int64(took))), func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		timer.Stop()
		if cmd.ProcessState.Exited() {
			testkit.Must(t, err)
			took = time.Since(start) // The load on the machine changes, and the kills follow it.
		} else {
			killed++
			took += took / 20
		}
		stored = dice.IntN(2)
		s.recovers(t, stored)
	}

	for range max(*kills/4, 1) {
		rival := s.nights.command(0, s.out)
		rival.Args = append(rival.Args, "--force")
		testkit.Must(t, rival.Start())
		testkit.Output(t, s.nights.command(1, s.out))
		testkit.Must(t, rival.Wait())
		s.recovers(t, dice.IntN(2))
	}
}

// recovers checks that every file is whole, and that a run then leaves just what a clean one would.
func (s crashSite) recovers(t *testing.T, night int) {
	t.Helper()
	clean := s.nights.clean
	for name, data := range dataFiles(t, s.tree(t, s.out)) {
		if path.Base(name)[0] != '.' && (data == "" || data != clean[0][name] && data != clean[1][name]) {
			t.Fatalf("%s is not whole", name)
		}
	}
	testkit.Output(t, s.nights.command(night, s.out))
	testkit.SameData(t, dataFiles(t, s.tree(t, s.out)), clean[night])
}

func (n *twoNights) failsAndLosesNothing(t *testing.T, cmd *exec.Cmd, out, cause string) {
	message, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || strings.Count(string(message), cause) != 4 || strings.Count(string(message), "\n") != 4 {
		t.Errorf("exit code %d with:\n%s", cmd.ProcessState.ExitCode(), message)
	}
	if !maps.Equal(dataFiles(t, testkit.Tree(t, out)), n.clean[0]) {
		t.Error("the earlier outputs changed")
	}
}

func TestFailedWrites(t *testing.T) {
	n := newTwoNights(t)
	out := t.TempDir()
	testkit.Output(t, n.command(0, out))
	limited := exec.Command("sh", append([]string{"-c", `ulimit -f 16; exec "$@"`, "sh"}, n.command(1, out).Args...)...)
	n.failsAndLosesNothing(t, limited, out, "file too large")

	t.Run("full disk", func(t *testing.T) {
		disk := t.TempDir()
		if exec.Command("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk).Run() != nil {
			t.Skip("needs the right to mount a small file system")
		}
		defer func() { testkit.Output(t, exec.Command("umount", disk)) }()
		out := filepath.Join(disk, "out")
		testkit.Output(t, n.command(0, out))
		if os.WriteFile(filepath.Join(disk, "ballast"), make([]byte, 32<<20), 0o666) == nil {
			t.Fatal("the disk is not full")
		}
		n.failsAndLosesNothing(t, n.command(1, out), out, "no space left")
	})
}

func TestSignalsStopARunThatWaitsForInput(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		out := t.TempDir()
		cmd := exec.Command("tandem", "run", "--out", out, "-")
		input, err := cmd.StdinPipe()
		testkit.Must(t, err)
		testkit.Must(t, cmd.Start())
		// More than a pipe holds, so the run has begun once this returns.
		testkit.Must(t, testkit.Synthetic{Commits: 2000, Files: 100}.Dump(input))
		testkit.Must(t, cmd.Process.Signal(signal))
		_ = cmd.Wait()
		left := testkit.Tree(t, out)
		if cmd.ProcessState.ExitCode() != 128+int(signal) || len(left) > 0 {
			t.Errorf("%v: exit code %d, leaving %q", signal, cmd.ProcessState.ExitCode(), left)
		}
	}
}

// The server falls silent at the first request, or at the first upload.
func TestSIGTERMStopsARunThatWaitsForS3(t *testing.T) {
	dump := filepath.Join(testkit.Root(), "testdata/samples/shop-api.log")
	for _, silentAt := range []string{http.MethodGet, http.MethodPut} {
		waiting := make(chan bool, 100)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == silentAt:
				_, _ = io.Copy(io.Discard, r.Body)
				waiting <- true
				<-r.Context().Done()
			case r.URL.Query().Has("list-type"):
				fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
			default:
				testkit.RefuseS3(w, r, http.StatusNotFound, "NoSuchKey", "")
			}
		}))
		defer server.Close()
		testkit.UseS3Endpoint(t, server.URL)
		cmd := exec.Command("tandem", "run", "--out", "s3://bucket/out", dump)
		testkit.Must(t, cmd.Start())
		<-waiting
		testkit.Must(t, cmd.Process.Signal(syscall.SIGTERM))
		signalled := time.Now()
		// A run that waited for its connection to time out would take 15 seconds.
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		t.Logf("silent at %s: stopped after %v", silentAt, time.Since(signalled))
		if code := cmd.ProcessState.ExitCode(); code != 128+int(syscall.SIGTERM) {
			t.Errorf("silent at %s: exit code %d", silentAt, code)
		}
	}
}
