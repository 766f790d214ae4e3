package main

import (
	"bytes"
	"crypto/sha1"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tandem/scripts/testkit"
)

var slowDown = flag.Duration("slowdown", time.Second, "how long the server of TestS3 answers SlowDown")

// An s3Study is a folder in a bucket, with dumps and the outputs of one run.
type s3Study struct {
	server     *testkit.S3
	dumps, out string
	published  map[string]string
}

func TestS3(t *testing.T) {
	if testing.Short() {
		t.Skip("starts servers")
	}
	for name, start := range testkit.S3Servers {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			for name, test := range map[string]func(s3Study, *testing.T){
				"same bytes as a local run":    s3Study.testSameBytes,
				"skipping downloads no dump":   s3Study.testSkip,
				"a bad dump keeps the outputs": s3Study.testBadDump,
				"wrong keys":                   s3Study.testWrongKeys,
				"read-only keys":               s3Study.testReadOnlyKeys,
				"missing bucket":               s3Study.testMissingBucket,
				"slow down":                    s3Study.testSlowDown,
				"outage between two files":     s3Study.testOutage,
			} {
				t.Run(name, func(t *testing.T) {
					root := server.Use(t)
					s := s3Study{server: server, dumps: root + "/dumps", out: root + "/out"}
					server.Put(t, s.dumps, testkit.Dumps(t))
					runOnS3(t, 0, "--out", s.out, s.dumps)
					s.published = server.Tree(t, s.out)
					test(s, t)
				})
			}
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
	if diff := cmp.Diff(want, s.server.Tree(t, s.out)); diff != "" {
		t.Errorf("the outputs changed:\n%.2000s", diff)
	}
	if uploads := s.server.Uploads(t, s.out); uploads != nil {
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
	dumps := localDumps(t)
	out := t.TempDir()
	s.server.Put(t, s.dumps, map[string]string{"inputs": s.dumps + "/shop-api.log\n" + s.dumps + "/shop-web.log\n"})
	runOnS3(t, 0, "--format=parquet,arrow", "--out", out, "--files", dumps, dumps)
	runOnS3(t, 0, "--format=parquet,arrow", "--out", s.out, "--files", s.dumps, s.dumps)
	testkit.SameData(t, s.server.Tree(t, s.out), testkit.Tree(t, out))

	runOnS3(t, 0, "--prune", "--max-prune=100", "--out", out, dumps+"/shop-api.log", dumps+"/shop-web.log")
	runOnS3(t, 0, "--prune", "--max-prune=100", "--out", s.out, "--inputs-from", s.dumps+"/inputs")
	testkit.SameData(t, s.server.Tree(t, s.out), testkit.Tree(t, out))
	for name, content := range s.published {
		if strings.Contains(content, testkit.S3KeyID) || strings.Contains(content, testkit.S3Secret) {
			t.Errorf("%s holds a key", name)
		}
	}
}

func (s s3Study) testSkip(t *testing.T) {
	var downloads atomic.Int32
	s.server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/dumps/") {
			downloads.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	if got := runOnS3(t, 0, "--out", s.out, s.dumps); strings.Contains(got, `"changed"`) || downloads.Load() != 0 {
		t.Errorf("%d downloads:\n%s", downloads.Load(), got)
	}
	s.holds(t, s.published)

	s.server.Put(t, s.dumps, map[string]string{"shop-web.log": testkit.Dumps(t)["shop-api.log"]})
	if got := runOnS3(t, 0, "--out", s.out, s.dumps); strings.Count(got, `"changed"`) != 1 || downloads.Load() != 1 {
		t.Errorf("%d downloads after one dump changed:\n%s", downloads.Load(), got)
	}
}

func (s s3Study) testBadDump(t *testing.T) {
	s.server.Put(t, s.dumps, map[string]string{"shop-api.log": "not a git log\n"})
	runOnS3(t, 1, "--out", s.out, s.dumps)
	got := s.server.Tree(t, s.out)
	testkit.SameData(t, got, s.published)
	if m := got["manifest/shop-api.json"]; !strings.Contains(m, `"status":"failed"`) {
		t.Errorf("the manifest hides the failure: %s", m)
	}
}

func (s s3Study) testWrongKeys(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", testkit.S3Secret+"-old")
	s.refused(t, "SignatureDoesNotMatch: The request signature we calculated", "--force", "--out", s.out, s.dumps)
}

func (s s3Study) testReadOnlyKeys(t *testing.T) {
	s.server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			server.ServeHTTP(w, r)
			return
		}
		testkit.RefuseS3(w, r, http.StatusForbidden, "AccessDenied", "The policy allows only reading.")
	})
	s.refused(t, "AccessDenied: The policy allows only reading.", "--force", "--out", s.out, s.dumps)
}

func (s s3Study) testMissingBucket(t *testing.T) {
	s.refused(t, "s3://typo/out: the server answered NoSuchBucket", "--out", "s3://typo/out", s.dumps)
	s.refused(t, "s3://typo/dumps: the server answered NoSuchBucket", "--prune", "--out", s.out, "s3://typo/dumps")
}

// The server is busy from the first upload on, when every worker is under way.
func (s s3Study) testSlowDown(t *testing.T) {
	var until atomic.Int64
	s.server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut {
			until.CompareAndSwap(0, time.Now().Add(*slowDown).UnixNano())
		}
		if time.Now().UnixNano() < until.Load() {
			testkit.RefuseS3(w, r, http.StatusServiceUnavailable, "SlowDown", "Please reduce your request rate.")
			return
		}
		server.ServeHTTP(w, r)
	})
	runOnS3(t, 0, "--force", "--workers=9", "--out", s.out, s.dumps)
	testkit.SameData(t, s.server.Tree(t, s.out), s.published)
}

// The server vanishes when one file of a new set has been stored.
func (s s3Study) testOutage(t *testing.T) {
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	var uploads atomic.Int32
	s.server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && uploads.Add(1) > 1 || uploads.Load() > 1 && r.Method != http.MethodPut {
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	})
	got := runOnS3(t, 1, "--workers=1", "--format=arrow", "--out", s.out, s.dumps)
	if !strings.Contains(got, "cannot reach") || strings.Contains(got, `"changed"`) || len(s.server.Tree(t, s.out+"/arrow")) != 1 {
		t.Errorf("want one new file, and each repository to fail for the server:\n%s", got)
	}
	t.Setenv("AWS_ENDPOINT_URL", s.server.Endpoint.String())
	runOnS3(t, 0, "--out", s.out, s.dumps)
	testkit.SameData(t, s.server.Tree(t, s.out), s.published)
}

// TestS3RenewsExpiringKeys reads dumps from a server that takes each token for
// only a few requests, with keys from each kind of service that issues them.
func TestS3RenewsExpiringKeys(t *testing.T) {
	dump := testkit.Dumps(t)["shop-api.log"]
	expiry := time.Now().Add(time.Hour).UTC()
	var token, uses atomic.Int32
	issue := func(format string, expiry any) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			uses.Store(0)
			n := token.Add(1)
			fmt.Fprintf(w, format, fmt.Sprint("KEY", n), testkit.S3Secret, fmt.Sprint("token", n), expiry)
		}
	}
	services := http.NewServeMux()
	services.Handle("GET /container", issue(`{"AccessKeyId":%q,"SecretAccessKey":%q,"Token":%q,"Expiration":%q}`, expiry.Format(time.RFC3339)))
	services.Handle("GET /federation/credentials",
		issue(`{"roleCredentials":{"accessKeyId":%q,"secretAccessKey":%q,"sessionToken":%q,"expiration":%d}}`, expiry.UnixMilli()))
	services.Handle("POST /{$}", issue(`<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId>
		<SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken><Expiration>%s</Expiration>
		</Credentials></AssumeRoleResult></AssumeRoleResponse>`, expiry.Format(time.RFC3339)))
	services.HandleFunc("GET /bucket/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Amz-Security-Token") != fmt.Sprint("token", token.Load()) || r.Method == http.MethodGet && uses.Add(1) > 1 {
			testkit.RefuseS3(w, r, http.StatusBadRequest, "ExpiredToken", "The provided token has expired.")
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(dump))
	})
	server := httptest.NewServer(services)
	defer server.Close()

	home := t.TempDir()
	testkit.WriteFile(t, filepath.Join(home, fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte("office")))),
		fmt.Sprintf(`{"accessToken":"signed-in","expiresAt":%q}`, expiry.Format(time.RFC3339)))
	config := testkit.WriteFile(t, filepath.Join(home, "config"), `
[profile user]
aws_access_key_id = USER
aws_secret_access_key = secret
[profile role]
source_profile = user
role_arn = arn:aws:iam::123456789012:role/tandem
[profile sso]
sso_session = office
sso_account_id = 123456789012
sso_role_name = tandem
[sso-session office]
sso_region = us-east-1
sso_start_url = `+server.URL)
	for name, setting := range map[string][2]string{
		"container":      {"AWS_CONTAINER_CREDENTIALS_FULL_URI", server.URL + "/container"},
		"role":           {"AWS_PROFILE", "role"},
		"single sign-on": {"AWS_PROFILE", "sso"},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.UseS3Endpoint(t, server.URL)
			t.Setenv("AWS_ACCESS_KEY_ID", "")
			t.Setenv("AWS_SECRET_ACCESS_KEY", "")
			t.Setenv("AWS_CONFIG_FILE", config)
			t.Setenv("HOME", home)
			t.Setenv(setting[0], setting[1])
			token.Store(0)
			cmd := exec.Command("tandem", "run", "--workers=1", "--out", t.TempDir(), "s3://bucket/a.log", "s3://bucket/b.log", "s3://bucket/c.log")
			// A request for any other host would end at this closed port.
			cmd.Env = append(os.Environ(), "HTTPS_PROXY=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1", "NO_PROXY=", "no_proxy=")
			testkit.Output(t, cmd)
			if token.Load() < 3 {
				t.Errorf("only %d tokens were issued", token.Load())
			}
		})
	}
}

// A broken AWS configuration shows whether a command loads it.
func TestLocalRunsLoadNoAWSConfiguration(t *testing.T) {
	testkit.UseS3Endpoint(t, "http://127.0.0.1:1")
	t.Setenv("AWS_PROFILE", "missing")
	runOnS3(t, 0, "--out", t.TempDir(), filepath.Join(testkit.Root(), "testdata/samples"))
	if got := runOnS3(t, 1, "--out", t.TempDir(), "s3://bucket/a.log"); !strings.Contains(got, "profile, missing") {
		t.Errorf("want the profile named:\n%s", got)
	}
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
			dumps := load.dumps(b)
			dir := b.TempDir()
			remote := bucket + "/" + load.name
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
