package dump_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tandem/pipeline/dump"
	"tandem/scripts/testkit"
)

// randomJob returns a job whose history is full of forks, merges and roots, with
// dates that tie and run backwards.
func randomJob(t *testing.T, random *rand.Rand, size, reach int) *job {
	j := emptyJob(t)
	load := j.repo.Command("fast-import", "--quiet")
	load.Stdin = strings.NewReader(randomHistory(random, size, reach))
	testkit.Output(t, load)
	return j
}

func TestRefreshMatchesFreshDump(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			j := randomJob(t, random, 400, 1<<(2*seed))
			if seed%2 == 1 { // Git then walks by another algorithm.
				j.repo.Git("commit-graph", "write", "--reachable")
			}
			trunk := strings.Fields(j.repo.Git("rev-list", "--first-parent", "--reverse", "main"))
			if seed%3 == 2 { // A shallow clone's dump has gaps.
				testkit.WriteFile(t, j.path(".git/shallow"), trunk[10]+"\n")
				trunk = trunk[11:]
			}
			for i := 0; i < len(trunk); i += 1 + random.IntN(len(trunk)/6) {
				j.opts.Ref = trunk[i]
				r := j.run()
				if i > 0 && r.Reason != "new commits" {
					t.Fatalf("at %s: %+v", j.opts.Ref, r)
				}
			}
			fresh := j.matchesFreshDump()
			if !maps.Equal(tables(t, fresh), tables(t, j.opts.Out)) {
				t.Error("the refreshed dump gives other tables than a fresh one")
			}
		})
	}
}

// The old head's ancestors are dated long before their own first commit, so git
// gives up on them, and lists that commit among the new ones.
func TestRefreshWithWrongClocks(t *testing.T) {
	t.Parallel()
	j := emptyJob(t)
	j.repo.Commit("first", "a")
	j.repo.Git("branch", "side")
	j.repo.Now = j.repo.Now.AddDate(-10, 0, 0)
	for range 10 {
		j.repo.Git("commit", "--allow-empty", "-m", "dated in the past")
	}
	j.run()
	j.repo.Now = j.repo.Now.AddDate(11, 0, 0)
	j.repo.Git("checkout", "-q", "side")
	j.repo.Commit("side", "b")
	j.repo.Git("checkout", "-q", "main")
	j.repo.Merge("side")
	same(t, "3\n", j.repo.Git("rev-list", "--count", "main~..main"))
	j.refresh("new commits", 2)
}

func TestBatchesGiveOneLog(t *testing.T) {
	t.Parallel()
	j := randomJob(t, rand.New(rand.NewPCG(1, 0)), 3500, 8)
	var dumps []string
	for _, workers := range []int{1, 4} {
		j.opts = dump.Options{Out: t.TempDir(), Workers: workers}
		j.run()
		dumps = append(dumps, testkit.Tree(t, j.opts.Out)["api.log.zst"])
	}
	if dumps[0] != dumps[1] {
		t.Error("the bytes of the dump depend on the number of workers")
	}
	want := j.repo.Git("log", "--pretty=fuller", "--parents", "--date=raw", "--name-status", "--no-abbrev")
	if sortCommits(j.log()) != sortCommits(want) {
		t.Error("the dump does not have the commits of git's log")
	}
	seen := map[string]bool{}
	for _, header := range regexp.MustCompile(`(?m)^commit (.*)`).FindAllStringSubmatch(j.log(), -1) {
		ids := strings.Fields(header[1])
		if slices.ContainsFunc(ids, func(id string) bool { return seen[id] }) {
			t.Fatalf("%s comes twice, or after a parent", ids[0])
		}
		seen[ids[0]] = true
	}
}

// randomHistory is a fast-import script. Branches fork, and dates stray, up to reach commits back.
func randomHistory(random *rand.Rand, size, reach int) string {
	var script strings.Builder
	mark := 0
	commit := func(branch string, parents ...int) int {
		mark++
		fmt.Fprintf(&script, "reset refs/heads/%s\ncommit refs/heads/%[1]s\nmark :%d\n", branch, mark)
		fmt.Fprintf(&script, "committer dev <dev@example.com> %d +0000\n", 1e9+(mark-random.IntN(4*reach))/4)
		fmt.Fprintf(&script, "data <<.\n%s.\n", strings.Repeat("a line\n", random.IntN(3)))
		for i, parent := range parents {
			fmt.Fprintf(&script, "%s :%d\n", []string{"from", "merge"}[i], parent)
		}
		// With so few contents, git finds renames among these.
		fmt.Fprintf(&script, "D f%d\n", random.IntN(12))
		for range 2 {
			fmt.Fprintf(&script, "M 644 inline f%d\ndata <<.\n%d\n.\n", random.IntN(12), random.IntN(4))
		}
		return mark
	}
	for trunk := commit("main"); mark < size; {
		side := mark - random.IntN(min(reach, mark))
		switch n := random.IntN(40); {
		case n == 0:
			trunk = commit("main", trunk, commit("side"))
		case n < 20:
			for range 1 + random.IntN(4) {
				side = commit("side", side)
			}
			trunk = commit("main", trunk, side)
		default:
			trunk = commit("main", trunk)
		}
	}
	return script.String()
}
