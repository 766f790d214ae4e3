package main

import (
	"bytes"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/scripts/testkit"
)

// An s3Study is a folder in a bucket, with dumps and the outputs of one run.
type s3Study struct {
	*testkit.S3
	dumps, out string
	published  map[string]string
}

func TestS3(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a server twice")
	}
	server := testkit.StartS3(t)
	for _, c := range []struct {
		name string
		test func(s3Study, *testing.T)
	}{
		{"same bytes as a local run", s3Study.testSameBytes},
		{"skipping downloads no dump", s3Study.testSkip},
		{"a bad dump keeps the outputs", s3Study.testBadDump},
		{"rival runs do not mix", s3Study.testRivals},
		{"wrong keys", s3Study.testWrongKeys},
		{"missing bucket", s3Study.testMissingBucket},
		{"server killed in an upload", s3Study.testKilledServer},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := server.Use(t)
			s := s3Study{S3: server, dumps: root + "/dumps", out: root + "/out"}
			s.Put(t, s.dumps, testkit.Dumps(t))
			runOnS3(t, 0, "--out", s.out, s.dumps)
			s.published = s.Tree(t, s.out)
			c.test(s, t)
		})
	}
}

// runOnS3 checks a run's exit code, and that the keys are in none of what it prints.
func runOnS3(t testing.TB, code int, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	got := tandem(t.Context(), append([]string{"run", "--quiet", "--json"}, args...), streams{out: &output, err: &output})
	text := output.String()
	if got != code || strings.Contains(text, testkit.S3KeyID) || strings.Contains(text, testkit.S3Secret) {
		t.Errorf("exit code %d, want %d and no keys:\n%s", got, code, text)
	}
	return text
}

// refused checks that a run fails with one line, and changes nothing.
func (s s3Study) refused(t *testing.T, want string, args ...string) {
	t.Helper()
	if got := runOnS3(t, 1, args...); !strings.Contains(got, want) || strings.Count(got, "\n") != 1 {
		t.Errorf("want one line with %q, got:\n%s", want, got)
	}
	s.holds(t, s.published)
}

func (s s3Study) holds(t *testing.T, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, s.Tree(t, s.out)); diff != "" {
		t.Errorf("the outputs changed:\n%.2000s", diff)
	}
	if uploads := s.Uploads(t, s.out); uploads != nil {
		t.Errorf("unfinished uploads: %q", uploads)
	}
}

func localDumps(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range testkit.Dumps(t) {
		testkit.WriteFile(t, filepath.Join(dir, name), content)
	}
	return dir
}

func (s s3Study) testSameBytes(t *testing.T) {
	dumps, out := localDumps(t), t.TempDir()
	s.Put(t, s.dumps, map[string]string{"inputs": s.dumps + "/shop-api.log\n" + s.dumps + "/shop-web.log\n"})
	runOnS3(t, 0, "--format=parquet,arrow", "--out", out, "--files", dumps, dumps)
	runOnS3(t, 0, "--format=parquet,arrow", "--out", s.out, "--files", s.dumps, s.dumps)
	testkit.SameData(t, s.Tree(t, s.out), testkit.Tree(t, out))

	runOnS3(t, 0, "--prune", "--out", out, dumps+"/shop-api.log", dumps+"/shop-web.log")
	runOnS3(t, 0, "--prune", "--out", s.out, "--inputs-from", s.dumps+"/inputs")
	testkit.SameData(t, s.Tree(t, s.out), testkit.Tree(t, out))
	for name, content := range s.published {
		if strings.Contains(content, testkit.S3KeyID) || strings.Contains(content, testkit.S3Secret) {
			t.Errorf("%s holds a key", name)
		}
	}
}

func (s s3Study) testSkip(t *testing.T) {
	var downloads atomic.Int32
	s.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/dumps/") {
			downloads.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	if got := runOnS3(t, 0, "--out", s.out, s.dumps); strings.Contains(got, `"changed"`) || downloads.Load() != 0 {
		t.Errorf("%d downloads:\n%s", downloads.Load(), got)
	}
	s.holds(t, s.published)

	s.Put(t, s.dumps, map[string]string{"shop-api.log": testkit.Dumps(t)["shop-web.log"]})
	if got := runOnS3(t, 0, "--out", s.out, s.dumps); strings.Count(got, `"changed"`) != 1 || downloads.Load() != 1 {
		t.Errorf("%d downloads after one dump changed:\n%s", downloads.Load(), got)
	}
}

func (s s3Study) testBadDump(t *testing.T) {
	s.Put(t, s.dumps, map[string]string{"shop-api.log": "not a git log\n"})
	runOnS3(t, 1, "--out", s.out, s.dumps)
	got := s.Tree(t, s.out)
	testkit.SameData(t, got, s.published)
	if m := got["manifest/shop-api.json"]; !strings.Contains(m, `"status":"failed"`) {
		t.Errorf("the manifest hides the failure: %s", m)
	}
}

// The last of two runs leaves outputs that are all its own, so it has nothing to redo.
func (s s3Study) testRivals(t *testing.T) {
	var runs sync.WaitGroup
	rival := func(limit string) string {
		return runOnS3(t, 0, "--out", s.out, "--max-files", limit, s.dumps+"/shop-api.log")
	}
	runs.Go(func() { rival("2") })
	runs.Go(func() { rival("3") })
	runs.Wait()
	last := "3"
	if strings.Contains(s.Tree(t, s.out)["manifest/shop-api.json"], `"max_files":2`) {
		last = "2"
	}
	if got := rival(last); !strings.Contains(got, `"unchanged"`) {
		t.Errorf("the outputs do not match their manifest:\n%s", got)
	}
}

func (s s3Study) testWrongKeys(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", testkit.S3Secret+"-old")
	s.refused(t, "refused the keys", "--force", "--out", s.out, s.dumps)
}

func (s s3Study) testMissingBucket(t *testing.T) {
	s.refused(t, `no bucket "typo"`, "--out", "s3://typo/out", s.dumps)
	s.refused(t, `no bucket "typo"`, "--prune", "--out", s.out, "s3://typo/dumps")
}

func (s s3Study) testKilledServer(t *testing.T) {
	t.Setenv("AWS_MAX_ATTEMPTS", "3")
	var parts atomic.Int32
	s.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("partNumber") && parts.Add(1) == 3 {
			s.Server.Kill()
		}
		server.ServeHTTP(w, r)
	})
	got := runOnS3(t, 1, "--workers=1", "--max-files=2", "--out", s.out, s.dumps)
	if !strings.Contains(got, "cannot reach") || strings.Contains(got, `"changed"`) {
		t.Errorf("want each repository to fail for the server:\n%s", got)
	}

	s.Server.Restart(t)
	s.Ready(t)
	left := s.Tree(t, s.out)
	maps.DeleteFunc(left, func(name, _ string) bool { return strings.HasSuffix(name, ".tandem-lock") })
	if !maps.Equal(left, s.published) || s.Uploads(t, s.out) == nil {
		t.Errorf("want the earlier outputs, and uploads that the outage left")
	}
	runOnS3(t, 0, "--out", s.out, s.dumps)
	s.holds(t, s.published)
}

// BenchmarkS3 runs on the same dumps from and to a folder, and from and to a bucket.
func BenchmarkS3(b *testing.B) {
	server := testkit.StartS3(b)
	bucket := server.Use(b)
	for _, load := range []struct {
		name  string
		dumps func(testing.TB) map[string]string
	}{
		{"samples", testkit.Dumps},
		{"corpus", func(t testing.TB) map[string]string { return testkit.Tree(t, testkit.Shared(t, "corpus/name-only")) }},
	} {
		b.Run(load.name, func(b *testing.B) {
			dumps, dir, remote := load.dumps(b), b.TempDir(), bucket+"/"+load.name
			server.Put(b, remote+"/dumps", dumps)
			for name, content := range dumps {
				testkit.WriteFile(b, filepath.Join(dir, "dumps", name), content)
			}
			for _, at := range []struct{ name, root string }{{"local", dir}, {"s3", remote}} {
				for _, mode := range []struct{ name, flag string }{{"build", "--force"}, {"skip", "--force=false"}} {
					b.Run(at.name+"/"+mode.name, func(b *testing.B) {
						args := []string{mode.flag, "--out", at.root + "/out", at.root + "/dumps"}
						repos := strings.Count(runOnS3(b, 0, args...), "\n")
						for b.Loop() {
							runOnS3(b, 0, args...)
						}
						b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*repos), "ms/repo")
					})
				}
			}
		})
	}
}
