package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/sync/errgroup"

	"tandem/scripts/testkit"
)

// An s3Site is a site on a real server.
type s3Site struct {
	site
	server *testkit.S3
}

func newS3Site(t *testing.T, server *testkit.S3) s3Site {
	address := server.Use(t)
	return s3Site{server: server, site: site{
		Store:   must(At(address)),
		address: address,
		put:     func(files files) { server.Put(t, address, files) },
		tree: func() files {
			tree := server.Tree(t, address)
			for _, name := range server.Uploads(t, address) {
				tree[path.Join(".uploads", name)] += "unfinished"
			}
			return tree
		},
	}}
}

// behind returns the site's store as seen through a proxy.
func (s s3Site) behind(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) Store {
	s.server.Intercept(t, handle)
	return must(At(s.address))
}

func TestS3(t *testing.T) {
	for name, startServer := range testkit.S3Servers {
		t.Run(name, func(t *testing.T) {
			server := startServer(t)
			conform(t, func(t *testing.T) site { return newS3Site(t, server).site })
			for name, test := range map[string]func(*testing.T, s3Site){
				"long listing":     testLongListing,
				"missing bucket":   testMissingBucket,
				"wrong keys":       testWrongKeys,
				"lost answers":     testLostAnswers,
				"broken download":  testBrokenDownload,
				"changed download": testChangedDownload,
				"invalid part":     testInvalidPart,
				"plain requests":   testPlainRequests,
			} {
				t.Run(name, func(t *testing.T) { test(t, newS3Site(t, server)) })
			}
		})
	}
}

func testLongListing(t *testing.T, s s3Site) {
	var want, got []string
	var puts errgroup.Group
	puts.SetLimit(8)
	for i := range 1010 {
		name := fmt.Sprintf("org%d/%04d.log", i/300, i)
		want = append(want, name)
		puts.Go(func() error { s.put(files{name: ""}); return nil })
	}
	testkit.Must(t, puts.Wait())
	for _, info := range must(s.List(t.Context(), "")) {
		got = append(got, info.Name)
	}
	equal(t, got, want)
}

// refused checks that every way into a store fails with the text, and that
// none passes for a missing file or shows a key.
func refused(t *testing.T, address, want string) {
	t.Helper()
	s := must(At(address))
	_, stat := s.Stat(t.Context(), "")
	_, list := s.List(t.Context(), "")
	_, open := s.Open(t.Context(), "a")
	for _, err := range []error{stat, list, open, s.Prepare(t.Context())} {
		failsWith(t, err, want)
		text := err.Error()
		if errors.Is(err, fs.ErrNotExist) || strings.Contains(text, testkit.S3KeyID) || strings.Contains(text, testkit.S3Secret) {
			t.Errorf("a misleading or leaking error: %v", err)
		}
	}
}

func testMissingBucket(t *testing.T, s s3Site) {
	refused(t, "s3://missing/out", "NoSuchBucket: The specified bucket does not exist")
	refused(t, "s3://missing", "NoSuchBucket")
	if _, err := s.server.Client.HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: new("missing")}); err == nil {
		t.Error("the bucket was made")
	}
}

func testWrongKeys(t *testing.T, s s3Site) {
	for _, c := range []struct{ id, secret, want string }{
		{testkit.S3KeyID, testkit.S3Secret + "x", "SignatureDoesNotMatch"},
		{testkit.S3KeyID + "X", testkit.S3Secret, "InvalidAccessKeyId"},
		{testkit.S3KeyID, "", "set both"},
		{"", "", "no keys were found, and the server answered AccessDenied"},
	} {
		t.Setenv("AWS_ACCESS_KEY_ID", c.id)
		t.Setenv("AWS_SECRET_ACCESS_KEY", c.secret)
		refused(t, s.address, c.want)
	}
}

var oldOutputs = files{"pairs/a": "old", "stale": "old", "manifest/a": "old"}

func replaceOutputs(t *testing.T, s Store, pairs string) error {
	tx := start(t, s, "a")
	testkit.Must(t, errors.Join(write(tx, "pairs/a", pairs), tx.Remove("stale"), write(tx, "manifest/a", "new")))
	return tx.Commit()
}

// The first request of each kind is carried out, and then seems to fail.
func testLostAnswers(t *testing.T, s s3Site) {
	s.put(oldOutputs)
	var failed sync.Map
	testkit.Must(t, replaceOutputs(t, s.behind(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if _, again := failed.LoadOrStore(r.Method+r.URL.String(), true); again {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	}), "new"))
	equal(t, s.tree(), files{"pairs/a": "new", "manifest/a": "new"})
}

// cutShort breaks each answer after 1,000 bytes.
func cutShort(w http.ResponseWriter, r *http.Request, server http.Handler) {
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Next(1000))
}

func testBrokenDownload(t *testing.T, s s3Site) {
	content := noise(10_000)
	s.put(files{"a": content})
	r := must(s.behind(t, cutShort).Open(t.Context(), "a"))
	defer r.Close()
	equal(t, string(must(io.ReadAll(r))), content)
	middle := make([]byte, 2500)
	must(r.(io.ReaderAt).ReadAt(middle, 100))
	equal(t, string(middle), content[100:2600])
}

func testChangedDownload(t *testing.T, s s3Site) {
	s.put(files{"a": noise(10_000)})
	r := must(s.behind(t, cutShort).Open(t.Context(), "a"))
	defer r.Close()
	s.put(files{"a": noise(10_001)})
	_, err := io.ReadAll(r)
	failsWith(t, err, "changed while")
	_, err = r.(io.ReaderAt).ReadAt(make([]byte, 1), 0)
	failsWith(t, err, "changed while")
}

// An upload that the server will not complete holds back the manifest, and not the next attempt.
func testInvalidPart(t *testing.T, s s3Site) {
	s.put(oldOutputs)
	var refusedOnce atomic.Bool
	flaky := s.behind(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && !refusedOnce.Swap(true) {
			testkit.RefuseS3(w, r, http.StatusBadRequest, "InvalidPart", "A part was not found.")
			return
		}
		server.ServeHTTP(w, r)
	})
	large := noise(multipart)
	failsWith(t, replaceOutputs(t, flaky, large), "InvalidPart: A part was not found.")
	equal(t, s.visible(), files{"pairs/a": "old", "manifest/a": "old"})
	testkit.Must(t, replaceOutputs(t, flaky, large))
	equal(t, s.visible(), files{"pairs/a": large, "manifest/a": "new"})
}

// The proxy is as particular as Google Cloud Storage and R2 are between them.
func testPlainRequests(t *testing.T, s s3Site) {
	testkit.Must(t, replaceOutputs(t, s.behind(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		request := strings.ToLower(fmt.Sprint(r.URL, r.Header))
		for _, word := range []string{"crc32", "aws-chunked", "x-id=", "if-none-match"} {
			if strings.Contains(request, word) {
				t.Errorf("a request has %s: %s", word, request)
			}
		}
		if part := r.URL.Query().Get("partNumber"); (part == "1" || part == "2") && r.ContentLength != 8<<20 {
			t.Errorf("part %s has %d bytes", part, r.ContentLength)
		}
		r.Header.Set("Accept-Encoding", "identity,gzip(gfe)")
		server.ServeHTTP(w, r)
	}), noise(multipart)))
}

// mockS3 points the test at a handler, and returns an address there.
func mockS3(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	testkit.UseS3Endpoint(t, server.URL)
	return "s3://bucket/out"
}

func TestS3GivesUpOnASilentServer(t *testing.T) {
	var requests atomic.Int32
	address := mockS3(t, func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-r.Context().Done()
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	defer func(original time.Duration) { stallTime = original }(stallTime)
	stallTime = 200 * time.Millisecond
	refused(t, address, "cannot reach 127.0.0.1")
	if n := requests.Load(); n > 2 {
		t.Errorf("%d requests: only the first call should have waited", n)
	}
}

func TestS3OutlastsSlowDown(t *testing.T) {
	slowDown := &awshttp.ResponseError{ResponseError: &smithyhttp.ResponseError{
		Response: &smithyhttp.Response{Response: &http.Response{StatusCode: http.StatusServiceUnavailable}},
	}}
	var options s3.Options
	options.HTTPClient = awshttp.NewBuildableClient()
	withPatience(&options)
	// No worker's retries use up another's.
	for range 1000 {
		var waited time.Duration
		for attempt := 1; attempt < options.Retryer.MaxAttempts(); attempt++ {
			_, err := options.Retryer.GetRetryToken(t.Context(), slowDown)
			testkit.Must(t, err)
			waited += must(options.Retryer.RetryDelay(attempt, slowDown))
		}
		if waited < 45*time.Second {
			t.Fatalf("a request would give up after %v", waited)
		}
	}
}

func TestS3FindsTheRegion(t *testing.T) {
	var misses atomic.Int32
	s := must(At(mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			misses.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			testkit.RefuseS3(w, r, http.StatusMovedPermanently, "PermanentRedirect", "Use the other endpoint.")
			return
		}
		fmt.Fprint(w, "content")
	})))
	for range 2 {
		equal(t, string(must(ReadFile(t.Context(), s, "a"))), "content")
	}
	equal(t, misses.Load(), 1)
}

func TestS3ReadsAPublicBucketWithoutKeys(t *testing.T) {
	address := mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "signed by:", r.Header.Get("Authorization"))
	})
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	equal(t, string(must(ReadFile(t.Context(), must(At(address)), "a"))), "signed by:")
}

func TestS3ShowsNoSecret(t *testing.T) {
	address := mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		testkit.RefuseS3(w, r, http.StatusBadRequest, "BadRequest", "The proxy got\n"+r.Header.Get("Authorization"))
	})
	refused(t, address, "BadRequest: The proxy got AWS4-HMAC-SHA256 Credential=...")

	t.Setenv("AWS_ENDPOINT_URL", "http://me:"+testkit.S3Secret+"@127.0.0.1:1")
	refused(t, address, "AWS_ENDPOINT_URL must look like")

	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_CONFIG_FILE", testkit.WriteFile(t, t.TempDir()+"/config", "[default]\ncredential_process = echo "+testkit.S3Secret))
	refused(t, address, "process output")
}
