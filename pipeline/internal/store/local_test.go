package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"tandem/scripts/testkit"
)

// TestMain lets a test start this program as a holder of two keys, to be killed.
func TestMain(m *testing.M) {
	dir := os.Getenv("TANDEM_TEST_HOLD")
	if dir == "" {
		os.Exit(m.Run())
	}
	for _, key := range []string{"a", "b"} {
		tx := must(Local(dir).Begin(context.Background(), key))
		fmt.Println("staged", key, errors.Join(write(tx, "tsv/"+key+"/pairs", "new"), tx.Remove("stale")))
		defer tx.Close() // This keeps the lock from the garbage collector.
	}
	time.Sleep(time.Minute)
}

func localSite(t *testing.T) site {
	dir := t.TempDir()
	return site{
		Store:   Local(dir),
		address: dir,
		tree:    func() files { return testkit.Tree(t, dir) },
		put: func(files files) {
			for name, content := range files {
				testkit.WriteFile(t, filepath.Join(dir, name), content)
			}
		},
	}
}

func TestLocal(t *testing.T) { conform(t, localSite) }

func TestLocalSyncsAFileBeforeItReplacesAnother(t *testing.T) {
	s := localSite(t)
	s.put(files{"pairs/a": "old"})
	var synced []string
	original := syncFile
	defer func() { syncFile = original }()
	syncFile = func(f *os.File) error {
		synced = append(synced, string(must(os.ReadFile(f.Name())))+" while the target is "+s.tree()["pairs/a"])
		return original(f)
	}
	tx := start(t, s, "a")
	testkit.Must(t, write(tx, "pairs/a", "new"))
	testkit.Must(t, write(tx, "files/a", "first"))
	testkit.Must(t, tx.Commit())
	equal(t, synced, []string{"new while the target is old"})

	syncFile = func(*os.File) error { return errors.New("the disk failed") }
	failsWith(t, write(tx, "pairs/a", "lost"), "the disk failed")
	failsWith(t, tx.Commit(), "the disk failed")
	equal(t, s.visible()["pairs/a"], "new")
}

func TestLocalHasOneHolderAtATime(t *testing.T) {
	s := localSite(t)
	s.put(files{"tally": ""})
	var holders errgroup.Group
	for range 3 {
		holders.Go(func() error {
			for range 10 {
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
	equal(t, s.tree(), files{"tally": strings.Repeat("|", 30)})
}

func TestLocalClearsWhatOnlyAKilledHolderLeft(t *testing.T) {
	s := localSite(t)
	before := files{"tsv/a/pairs": "old", "stale": "old", "tsv/.mine.tmp": "kept"}
	s.put(before)
	live := start(t, s, "c")
	testkit.Must(t, write(live, "tsv/c/pairs", "new"))
	t.Setenv("TANDEM_TEST_HOLD", s.address)
	holder := testkit.Start(t, exec.Command(must(os.Executable())))
	holder.Await(t, "its files", func() bool { return strings.Contains(holder.Log(), "staged b") })

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.Begin(ctx, "a"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second Begin did not wait: %v", err)
	}
	holder.Kill()
	equal(t, len(s.tree()), len(before)+6) // Each key has a lock and a staged file.

	testkit.Must(t, s.Prepare(t.Context()))
	testkit.Must(t, live.Commit())
	testkit.Must(t, live.Close())
	before["tsv/c/pairs"] = "new"
	equal(t, s.tree(), before)
}

func TestLocalStopsACommitAtItsFirstFailure(t *testing.T) {
	s := localSite(t)
	tx := start(t, s, "a")
	testkit.Must(t, write(tx, "pairs/a", "new"))
	testkit.Must(t, write(tx, "manifest/a", "new"))
	testkit.Must(t, os.RemoveAll(filepath.Join(s.address, "pairs")))
	failsWith(t, tx.Commit(), "pairs")
	testkit.Must(t, tx.Close())
	equal(t, s.tree(), files{})
}

func TestLocalRemovesOnlyItsOwnEmptyFolder(t *testing.T) {
	s := localSite(t)
	s.put(files{"tsv/a/pairs.tsv": "", "arrow/a": ""})
	tx := start(t, s, "a")
	testkit.Must(t, tx.Remove("tsv/a/pairs.tsv"))
	testkit.Must(t, tx.Remove("arrow/a"))
	testkit.Must(t, tx.Commit())
	for dir, want := range map[string]bool{"tsv/a": false, "tsv": true, "arrow": true} {
		info, _ := s.Stat(t.Context(), dir)
		if info.Dir != want {
			t.Errorf("%s is there: %v", dir, info.Dir)
		}
	}
}

func TestLocalListFollowsLinksWithoutRepeatingFiles(t *testing.T) {
	s := localSite(t)
	s.put(files{"in/org/a": "", "disk/b": ""})
	for link, target := range map[string]string{
		"in/linked": "../disk", "in/alias": "org", "in/up": "..", "disk/loop": ".", "disk/back": "../in", "in/dangling": "../gone",
	} {
		if err := os.Symlink(target, filepath.Join(s.address, link)); err != nil {
			t.Skip("needs the right to make links")
		}
	}
	var got []string
	for _, file := range must(s.List(t.Context(), "in")) {
		got = append(got, fmt.Sprint(file.Name, " ", file.Err == nil))
	}
	equal(t, got, []string{"in/dangling false", "in/linked/b true", "in/org/a true"})
}

func TestDryRunChangesNothing(t *testing.T) {
	s := localSite(t)
	s.put(files{"a": "old", "b": "old"})
	dry := DryRun(s)
	tx := start(t, dry, "a")
	testkit.Must(t, errors.Join(write(tx, "a", "new"), tx.Remove("b"), tx.Commit()))
	equal(t, s.tree(), files{"a": "old", "b": "old"})
	equal(t, string(must(io.ReadAll(must(dry.Open(t.Context(), "a"))))), "old")
}
