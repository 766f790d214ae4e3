package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"tandem/scripts/testkit"
)

// TestMain lets a test start this program as a holder to be killed.
func TestMain(m *testing.M) {
	address := os.Getenv("TANDEM_TEST_HOLD")
	if address == "" {
		os.Exit(m.Run())
	}
	s := must(At(address))
	for _, key := range []string{"a", "b"} {
		tx := must(s.Begin(context.Background(), key))
		fmt.Println("staged", key, errors.Join(write(tx, "pairs/"+key, noise(partSize+1)), tx.Remove("stale")))
		defer tx.Close() // Keeps it from the garbage collector.
	}
	time.Sleep(time.Minute)
}

func testExclusion(t *testing.T, s site) {
	if s3, ok := s.Store.(*S3); ok {
		s3.leaseTime = time.Minute / 4 // SeaweedFS keeps rival writes waiting for seconds.
	}
	s.put(files{"tally": ""})
	var holders errgroup.Group
	for range 3 {
		holders.Go(func() error {
			for range 5 {
				tx := must(s.Begin(t.Context(), "a"))
				tally := must(ReadFile(t.Context(), s, "tally"))
				if err := errors.Join(write(tx, "tally", string(tally)+"|"), tx.Commit(), tx.Close()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	testkit.Must(t, holders.Wait())
	equal(t, s.tree(), files{"tally": strings.Repeat("|", 15)})
}

func testLiveHolder(t *testing.T, s site) {
	tx, content := start(t, s, "a"), noise(partSize+1)
	testkit.Must(t, write(tx, "pairs/a", content))
	ctx, cancel := context.WithTimeout(t.Context(), 2*testLeaseTime)
	defer cancel()
	if _, err := s.Begin(ctx, "a"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second Begin did not wait: %v", err)
	}
	testkit.Must(t, start(t, s, "b").Close())
	testkit.Must(t, tx.Commit())
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{"pairs/a": content})
}

func testKilledHolder(t *testing.T, s site) {
	before := files{"pairs/a": "old", "stale": "old"}
	s.put(before)
	t.Setenv("TANDEM_TEST_HOLD", s.address)
	holder := testkit.Start(t, exec.Command(must(os.Executable())))
	holder.Await(t, "its files", func() bool { return strings.Contains(holder.Log(), "staged b") })
	holder.Kill()
	if left := s.tree(); len(left) != len(before)+4 {
		t.Fatalf("want two locks and two staged files, got %.20q\n%s", left, holder.Log())
	}

	// Begin clears its own key, and Prepare those that nobody asks for again.
	testkit.Must(t, must(s.Begin(t.Context(), "a")).Close())
	holder.Await(t, "Prepare to clear the other key", func() bool {
		testkit.Must(t, s.Prepare(t.Context()))
		return len(s.tree()) == len(before)
	})
	equal(t, s.tree(), before)
}
