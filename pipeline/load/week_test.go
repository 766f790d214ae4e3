//go:build unix

package load_test

import (
	"os"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

// TestWeek needs only git. It compares the outputs each night.
func TestWeek(t *testing.T) {
	t.Parallel()
	week(t, testkit.Binary(t), func(_, _ site, _ night) {})
}

func weekInWarehouse(t *testing.T, tandem string, newDatabase server) {
	db := newDatabase(t)
	week(t, tandem, func(nightly, scratch site, n night) {
		if n.loaded == missed {
			return
		}
		same(t, n.loaded, nightly.load(db))
		fresh := newDatabase(t)
		scratch.load(fresh)
		same(t, fresh.contents(t), db.contents(t))
		db.matches(t, nightly.path("out"))
	})
	same(t, "empty, fragile, new, org/api, org/web", db.query(t, "SELECT string_agg(repo, ', ' ORDER BY repo) FROM tandem_repos"))
	same(t, "fragile|main|2024-01-03|3|100", db.query(t, `SELECT repo, ref, last_commit, commits, options->>'max_files'
		FROM tandem_repos WHERE status = 'failed' OR checked_at IS NULL OR checked_at < now() - INTERVAL '2 days'`))
	same(t, "org/api|all|b|src/a|4|4|6|6|2024-01-04||||||", db.query(t,
		"SELECT * FROM tandem_pairs WHERE repo = 'org/api' AND period = 'all' AND file_1 = 'b' AND file_2 = 'src/a'"))
}

// missed marks a night on which no load is run.
const missed = "missed"

// A night is what changes by day, and what each step of the job then reports.
type night struct {
	day                 string
	change              func()
	dumped, ran, loaded string
}

// week runs the job for seven nights, each beside a job that starts from nothing.
func week(t *testing.T, tandem string, then func(nightly, scratch site, n night)) {
	nightly := newSite(t, tandem)
	clone := func(name string) *testkit.Repo {
		r := testkit.NewRepo(t, nightly.path("clones/"+name))
		r.Commit("first", "a", "b")
		r.Commit("second", "a", "b", "c")
		r.Commit("third", "a", "c", "d")
		return r
	}
	api := clone("org/api")
	web := clone("org/web")
	fragile := clone("fragile")
	clone("org/.old")
	testkit.NewRepo(t, nightly.path("clones/empty"))
	// The job from scratch sees a broken clone as it last was whole.
	lastGood := t.TempDir() + "/fragile"
	testkit.Must(t, os.CopyFS(lastGood, os.DirFS(fragile.Dir)))

	const all = "empty changed, fragile changed, org/.old changed, org/api changed, org/web changed"
	for _, n := range []night{
		{"Monday", func() {}, all, all, all},
		{"Tuesday", func() {
			api.Move("a", "src/a")
			api.Commit("rename", "src/a", "b")
			web.Commit("soon to be dropped", "b", "d")
		}, "org/api changed, org/web changed", "org/api changed, org/web changed", "org/api changed, org/web changed"},
		{"Wednesday", func() {
			web.Git("reset", "--hard", "HEAD~2")
			web.Commit("force-pushed", "a", "e")
			clone("new")
		}, "new changed, org/web changed", "new changed, org/web changed", missed},
		{"Thursday", func() {
			fragile.Commit("never seen", "a", "z")
			nightly.remove("clones/fragile/.git/objects")
		}, "fragile failed", "fragile failed", "new changed, org/web changed"},
		{"Friday", func() { nightly.remove("clones/org/.old") }, "fragile failed, org/.old pruned", "fragile failed, org/.old pruned", missed},
		{"Saturday", func() {
			api.Git("checkout", "-b", "side", "HEAD~3")
			api.Now = api.Now.AddDate(0, 0, -3)
			api.Commit("an edit under the old name", "a", "b")
			api.Git("checkout", "main")
			api.Commit("more", "src/a", "c")
			api.Git("merge", "--no-edit", "-X", "ours", "side")
		}, "fragile failed, org/api changed", "fragile failed, org/api changed", "org/.old pruned, org/api changed"},
		{"Sunday", func() {}, "fragile failed", "fragile failed", ""},
	} {
		t.Log(n.day)
		n.change()
		run := []string{"run", "dumps", "--out", "out", "--files", "dumps", "--period", "all,year", "--as-of", "2024-12-31", "--prune"}
		broken := strings.Count(n.dumped, "failed")
		same(t, n.dumped, nightly.states(broken, "dump", "clones", "--out", "dumps", "--prune"))
		same(t, n.ran, nightly.states(broken, run...))

		scratch := newSite(t, tandem)
		scratch.states(broken, "dump", nightly.path("clones"), "--out", "dumps")
		scratch.states(0, "dump", lastGood, "--out", "dumps")
		scratch.states(0, run...)
		same(t, outputs(scratch), outputs(nightly))
		then(nightly, scratch, n)
	}
}

// outputs returns every output file. Of a manifest, which has the time, it gives just the name.
func outputs(s site) map[string]string {
	files := testkit.Tree(s.t, s.path("out"))
	for name := range files {
		if strings.HasPrefix(name, "manifest/") {
			files[name] = ""
		}
	}
	return files
}
