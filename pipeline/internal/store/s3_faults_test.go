package store

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tandem/scripts/testkit"
)

// behind returns the bucket's store as seen through a faulty network.
func (b bucket) behind(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) *S3 {
	b.server.Intercept(t, handle)
	return impatient(b.address)
}

// until returns a store whose server is gone from the first request that matches.
func (b bucket) until(t *testing.T, last func(*http.Request) bool) *S3 {
	var gone atomic.Bool
	return b.behind(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if gone.Load() || last(r) {
			gone.Store(true)
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	})
}

var (
	oldOutputs = files{"pairs/a": "old", "stale": "old", "manifest/a": "old"}
	newOutputs = files{"pairs/a": "new", "manifest/a": "new"}
)

func replaceOutputs(tx Tx) error {
	if err := errors.Join(write(tx, "pairs/a", "new"), tx.Remove("stale"), write(tx, "manifest/a", "new")); err != nil {
		return err
	}
	return tx.Commit()
}

// Every other request of each kind is carried out, and then seems to fail.
func testLostAnswers(t *testing.T, b bucket) {
	b.put(oldOutputs)
	var failed sync.Map
	s := b.behind(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if _, again := failed.LoadOrStore(r.Method+r.URL.String(), true); again {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	s.attempts = 6
	tx := start(t, s, "a")
	testkit.Must(t, replaceOutputs(tx))
	testkit.Must(t, tx.Close())
	equal(t, b.tree(), newOutputs)
}

// cutShort breaks each answer after 1,000 bytes.
func cutShort(w http.ResponseWriter, r *http.Request, server http.Handler) {
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, r)
	for name, values := range answer.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Next(1000))
}

func testBrokenDownload(t *testing.T, b bucket) {
	content := noise(10_000)
	b.put(files{"a": content})
	r := must(b.behind(t, cutShort).Open(t.Context(), "a"))
	defer r.Close()
	equal(t, string(must(io.ReadAll(r))), content)
	middle := make([]byte, 2500)
	must(r.(io.ReaderAt).ReadAt(middle, 100))
	equal(t, string(middle), content[100:2600])
}

func testChangedDownload(t *testing.T, b bucket) {
	b.put(files{"a": noise(10_000)})
	r := must(b.behind(t, cutShort).Open(t.Context(), "a"))
	defer r.Close()
	b.put(files{"a": noise(10_001)})
	_, err := io.ReadAll(r)
	failsWith(t, err, "changed while")
	_, err = r.(io.ReaderAt).ReadAt(make([]byte, 1), 0)
	failsWith(t, err, "changed while")
}

func testSilentServer(t *testing.T, b bucket) {
	var requests atomic.Int32
	s := b.behind(t, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		requests.Add(1)
		<-r.Context().Done()
	})
	s.stall, s.attempts = 300*time.Millisecond, 100
	refused(t.Context(), t, s, "cannot reach http://127.0.0.1")
	if n := requests.Load(); n > 3 {
		t.Errorf("%d requests: only the first call should have waited", n)
	}
}

func testOutageInUploads(t *testing.T, b bucket) {
	b.put(oldOutputs)
	tx := start(t, b.until(t, func(r *http.Request) bool {
		return r.URL.Query().Has("partNumber") && strings.Contains(r.URL.Path, "manifest")
	}), "a")
	failsWith(t, replaceOutputs(tx), "cannot reach")
	failsWith(t, tx.Close(), "cannot reach")
	equal(t, b.visible(), oldOutputs)
	testkit.Must(t, start(t, b, "a").Close())
	equal(t, b.tree(), oldOutputs)
}

func testOutageInCommit(t *testing.T, b bucket) {
	b.put(oldOutputs)
	tx := start(t, b.until(t, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "stale") }), "a")
	failsWith(t, replaceOutputs(tx), "cannot reach")
	testkit.Must(t, tx.Close())
	equal(t, b.visible(), files{"pairs/a": "new", "stale": "old", "manifest/a": "old"})
	testkit.Must(t, start(t, b, "a").Close())
	equal(t, b.tree(), newOutputs)
}

// A holder stalls just as it publishes, until another has come and gone.
func testLateHolder(t *testing.T, b bucket) {
	var asleep atomic.Bool
	stalled, wake := make(chan struct{}), make(chan struct{})
	late := start(t, b.behind(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && !asleep.Swap(true) {
			close(stalled)
		}
		if asleep.Load() {
			<-wake
		}
		server.ServeHTTP(w, r)
	}), "a")
	result := make(chan error)
	go func() { result <- replaceOutputs(late) }()
	<-stalled

	newest := files{"pairs/a": "newest", "stale": "newest", "manifest/a": "newest"}
	tx := start(t, b, "a")
	for name, content := range newest {
		testkit.Must(t, write(tx, name, content))
	}
	testkit.Must(t, tx.Commit())
	close(wake)
	failsWith(t, <-result, "run again")
	testkit.Must(t, late.Close())
	if _, held := b.tree()[journalName("a")]; !held {
		t.Error("the late holder removed another's lease")
	}
	testkit.Must(t, tx.Close())
	equal(t, b.tree(), newest)
}

func testPartsLeaveMemory(t *testing.T, b bucket) {
	var sent atomic.Int64
	tx := start(t, b.behind(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		sent.Add(r.ContentLength)
		server.ServeHTTP(w, r)
	}), "a")
	w := must(tx.Create("large"))
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		must(io.WriteString(w, noise(partSize/2)))
		testkit.Must(t, write(tx, name, noise(partSize/2)))
	}
	// One part of the open file may wait, and as much of the closed ones.
	if held := 5*partSize - sent.Load(); held > 2*partSize {
		t.Errorf("%d bytes are still in memory", held)
	}
}
