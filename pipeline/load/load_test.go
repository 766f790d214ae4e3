//go:build unix

package load_test

import (
	"bufio"
	"crypto/md5"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tandem/pipeline/load"
	"tandem/scripts/testkit"
)

var rounds = flag.Int("rounds", 6, "how many loads the random tests make")

// needsADatabase skips a test before it builds or starts anything.
func needsADatabase(t *testing.T) {
	if testing.Short() {
		t.Skip("starts databases")
	}
	testkit.Program(t, "duckdb")
}

func TestLoad(t *testing.T) {
	needsADatabase(t)
	tandem := testkit.Binary(t)
	onBoth(t, func(t *testing.T, kind string, newDatabase server) {
		for name, test := range map[string]func(*testing.T, site, database){
			"odd names stay text":                  oddNames,
			"large pages are cut up":               largePages,
			"more repositories than a batch":       manyRepos,
			"snapshots":                            snapshots,
			"a failed load changes nothing":        failedLoad,
			"a bad output holds up no other":       badOutputs,
			"a failed run keeps the last rows":     failedRun,
			"a forgotten repository loads afresh":  forgotten,
			"loads that overlap take turns":        overlap,
			"any sequence of runs loads exactly":   randomRuns,
			"a killed load is all or nothing":      killedLoads,
			"tables of a later version are let be": laterVersion,
		} {
			t.Run(name, func(t *testing.T) { test(t, newSite(t, tandem), newDatabase(t)) })
		}
		t.Run("week", func(t *testing.T) { weekInWarehouse(t, tandem, newDatabase) })
		t.Run("stored versions", func(t *testing.T) { storedVersions(t, tandem, kind, newDatabase) })
		if kind == "postgres" {
			t.Run("only", func(t *testing.T) { postgresOnly(t, tandem, newDatabase) })
		} else {
			t.Run("many rows go", func(t *testing.T) { manyRowsGo(t, newSite(t, tandem), newDatabase(t)) })
		}
	})
}

func oddNames(t *testing.T, s site, db database) {
	repos := []string{"007", "NULL", "2024-01-01", `o'brien "$1" %s {a,b} \N*`, "é/k=v", "x');\n.print end of the answer\n--"}
	paths := []string{
		"001", "1e3", "NULL", `\N`, `\.`, "a\n\\.\nb", "a,\"b\"\t'c'", " ", "é\r", "=1+1", "{a}\x7f", `back\`,
		"'); DROP TABLE tandem_repos; --",
	}
	var want []string
	for _, repo := range repos {
		testkit.NewRepo(t, s.path("clones/"+repo)).Commit("first", paths...)
		for _, path := range paths {
			want = append(want, fmt.Sprintf("%x", md5.Sum([]byte(repo+path))))
		}
	}
	slices.Sort(want)
	s.states(0, "dump", "clones", "--out", "dumps")
	for _, measures := range []string{"--measures=false", "--measures"} {
		s.states(0, "run", "dumps", "--out", "out", measures)
		s.load(db)
		same(t, want, strings.Fields(db.query(t, "SELECT md5(repo || file) FROM tandem_files ORDER BY 1")))
		db.matches(t, s.path("out"))
		same(t, "", s.load(db))
	}

	s.remove("out")
	s.remove("dumps")
	s.publish("a b", "api")
	s.load(db, "--max-prune", "100")
	db.matches(t, s.path("out"))
}

func snapshots(t *testing.T, s site, db database) {
	const kept = `SELECT snapshot_date, repo, file_2 FROM tandem_pairs_snapshots ORDER BY 1, 2;
		SELECT count(*) FROM tandem_files_snapshots`
	s.publish("a b", "api", "web")
	s.load(db, "--snapshot", "2024-04-01")
	s.load(db, "--snapshot", "2024-05-01", "--keep-snapshots", "3")
	same(t, "8", db.query(t, "SELECT count(*) FROM tandem_files_snapshots"))
	s.load(db, "--snapshot", "2024-05-02", "--keep-snapshots", "2")
	s.publish("a c", "api")
	s.load(db, "--snapshot", "2024-05-02")
	same(t, "2024-05-01|api|b\n2024-05-01|web|b\n2024-05-02|api|c\n2024-05-02|web|b\n8", db.query(t, kept))

	s.load(db, "--snapshot", "2024-03-01", "--keep-snapshots", "2")
	same(t, "2024-05-01", db.query(t, "SELECT min(snapshot_date) FROM tandem_files_snapshots"))

	s.remove("out/manifest/web.json")
	same(t, "web pruned", s.load(db, "--keep-snapshots", "1"))
	same(t, "2024-05-02|api|c\n2024-05-02|web|b\n4", db.query(t, kept))
}

func failedLoad(t *testing.T, s site, db database) {
	s.publish("a b", "api", "web")
	s.load(db)
	s.publish("a c", "api", "web")
	db.query(t, "DROP TABLE tandem_files_snapshots")
	says(t, s.loadFails(1, db, "--snapshot", "2024-05-01"), "nothing was changed", "tandem_files_snapshots")
	same(t, "api:ab web:ab", db.pairs(t))

	s.load(db)
	s.remove("out")
	says(t, s.loadFails(2, db), "no manifests")
	s.remove("dumps")
	s.publish("a b", "stranger")
	says(t, s.loadFails(1, db), "nothing was changed", "2 of 2 repositories would go (api, web)", "--max-prune 100")
	says(t, s.loadFails(2, db, "--max-prune", "101"), "a percentage")
	same(t, "api:ac web:ac", db.pairs(t))
}

func badOutputs(t *testing.T, s site, db database) {
	repos := []string{"cut", "good", "lost", "mixed", "newer", "text"}
	s.publish("a b", repos...)
	s.load(db)
	old := testkit.Tree(t, s.path("out"))
	s.publish("a c", repos...)
	s.states(0, "run", "dumps/text.log", "--out", "out", "--format", "tsv")
	testkit.WriteFile(t, s.path("out/manifest/cut.json"), "{")
	testkit.WriteFile(t, s.path("out/manifest/newer.json"), `{"format_version":99}`)
	testkit.WriteFile(t, s.path("out/files/mixed.parquet"), old["files/mixed.parquet"])
	s.remove("out/pairs/lost.parquet")
	says(t, s.loadFails(1, db), "cut.json: damaged", "format version 99", "mixed.parquet does not match", "lost.parquet", "not in Parquet", "1 changed")
	same(t, "cut:ab good:ac lost:ab mixed:ab newer:ab text:ab", db.pairs(t))

	s.remove("out/manifest/newer.json")
	s.publish("a c")
	same(t, "cut changed, lost changed, mixed changed, newer changed, text changed", s.load(db))
	db.matches(t, s.path("out"))
}

func failedRun(t *testing.T, s site, db database) {
	s.publish("a b", "api")
	testkit.WriteFile(t, s.path("dumps/api.log"), "no dump\n")
	testkit.WriteFile(t, s.path("dumps/web.log"), "no dump\n")
	s.states(1, "run", "dumps", "--out", "out", "--measures")
	s.load(db)
	same(t, "api:ab", db.pairs(t))
	const status = "SELECT repo, status, pairs FROM tandem_repos WHERE error IS NOT NULL ORDER BY 1"
	same(t, "api|failed|1\nweb|failed|", db.query(t, status))

	s.remove("out")
	s.states(1, "run", "dumps", "--out", "out", "--measures")
	s.load(db)
	same(t, "api:ab", db.pairs(t))

	s.publish("a b", "api", "web")
	same(t, "web changed", s.load(db))
	same(t, "", db.query(t, status))
}

func forgotten(t *testing.T, s site, db database) {
	s.publish("a b", "api", "web")
	s.load(db)
	db.query(t, "DELETE FROM tandem_repos WHERE repo = 'api'")
	same(t, "api changed", s.load(db))
	db.matches(t, s.path("out"))
}

func overlap(t *testing.T, s site, db database) {
	s.publish("a b", "api", "web")
	var loads []*exec.Cmd
	for range 3 {
		cmd := s.command("load", "out", db.target)
		testkit.Must(t, cmd.Start())
		loads = append(loads, cmd)
	}
	for _, cmd := range loads {
		testkit.Must(t, cmd.Wait())
	}
	same(t, "api:ab web:ab", db.pairs(t))
}

func laterVersion(t *testing.T, s site, db database) {
	s.publish("a b", "api")
	s.load(db)
	db.query(t, "UPDATE tandem_schema SET version = 99")
	says(t, s.loadFails(1, db), "version 99", "upgrade Tandem")
}

// withoutNewest returns a dump as it was some commits earlier.
func withoutNewest(dump string, commits int) string {
	for range commits {
		dump = dump[strings.Index(dump, "\ncommit ")+1:]
	}
	return dump
}

// randomRuns loads a history as it grows and shrinks, under changing options.
func randomRuns(t *testing.T, s site, db database) {
	dump := testkit.Synthetic{Commits: 400, Files: 120, Seed: 1}.String()
	options := [][]string{
		{"--period", "all,year"},
		{"--measures"},
		{"--min-shared", "2", "--compression", "zstd"},
		{"--no-follow", "--tables", "pairs,changes"},
		{"--details", "--changeset", "ticket", "--ticket", "BUG-[0-9]+", "--owners", "CODEOWNERS"},
		{"--group-depth", "2"},
	}
	testkit.WriteFile(t, s.path("CODEOWNERS"), "* @all\n*.c @one @two\n")
	dice := rand.New(rand.NewPCG(1, 2))
	for round := range 2 * *rounds {
		testkit.WriteFile(t, s.path("dumps/linux.log"), withoutNewest(dump, dice.IntN(60)))
		s.states(0, append([]string{"run", "dumps", "--out", "out", "--force"}, options[round/2%len(options)]...)...)
		s.load(db)
		db.matches(t, s.path("out"))
	}
}

// killedLoads goes back and forth between two folders. Each load is killed at a
// random moment in the time that a whole one takes.
func killedLoads(t *testing.T, s site, db database) {
	folders := []string{"one", "other"}
	var contents [][]string
	var whole time.Duration
	for i, out := range folders {
		for seed := range 3 {
			history := testkit.Synthetic{Commits: 100, Files: 100, Seed: uint64(3*i + seed)}
			testkit.WriteFile(t, s.path(fmt.Sprint(out, "-dumps/", i+seed, ".log")), history.String())
		}
		s.states(0, "run", out+"-dumps", "--out", out)
		start := time.Now()
		s.states(0, "load", out, db.target)
		whole = time.Since(start)
		db.matches(t, s.path(out))
		contents = append(contents, db.contents(t))
	}

	for repo := range 4 {
		testkit.WriteFile(t, s.path(fmt.Sprint("broken/manifest/", repo, ".json")), "{")
	}

	dice := rand.New(rand.NewPCG(3, 4))
	for round := range *rounds {
		next := round % 2
		cmd := s.command("load", folders[next], db.target)
		testkit.Must(t, cmd.Start())
		time.Sleep(time.Duration(dice.Int64N(int64(whole))))
		_ = cmd.Process.Kill() // It may have finished.
		_ = cmd.Wait()

		// This load changes nothing. It waits until the database has finished with the killed one.
		s.states(1, "load", "broken", db.target)
		if left := db.contents(t); !slices.Equal(left, contents[1-next]) {
			same(t, contents[next], left)
		}
		s.states(0, "load", folders[next], db.target)
		same(t, contents[next], db.contents(t))
	}
}

func TestWaitsForADuckDBFileThatIsHeld(t *testing.T) {
	t.Parallel()
	db := startDuckDB(t)(t)
	holder := exec.Command(db.client[0], db.client[1:len(db.client)-1]...)
	stdin, err := holder.StdinPipe()
	testkit.Must(t, err)
	stdout, err := holder.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, holder.Start())
	_, err = io.WriteString(stdin, "SELECT 'open';\n")
	testkit.Must(t, err)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	testkit.Must(t, err)

	_, err = load.Run(t.Context(), format1, db.target, load.Options{})
	says(t, fmt.Sprint(err), "another process", "--wait")

	time.AfterFunc(500*time.Millisecond, func() { stdin.Close() })
	_, err = load.Run(t.Context(), format1, db.target, load.Options{Wait: time.Minute})
	testkit.Must(t, err)
	testkit.Must(t, holder.Wait())
	db.matches(t, format1)
}

// largePages has more names than a dictionary may hold, or than the totals keep in memory.
func largePages(t *testing.T, s site, db database) {
	var dump strings.Builder
	folder := strings.Repeat("long/", 400)
	for i := range 2500 {
		fmt.Fprintf(&dump, "%040x\n%s%d.c\n%[2]s%[3]d.h\n%[2]sshared\n\n", i+1, folder, i)
	}
	testkit.WriteFile(t, s.path("dumps/wide.log"), dump.String())
	s.states(0, "run", "dumps", "--out", "out", "--tables", "pairs,changes", "--format", "parquet")
	s.load(db)
	same(t, "2500|5000\n5001", db.query(t, `
		SELECT count(*) FILTER (WHERE commits_2 = 1 AND file_2 = left(file_1, -1) || 'h'),
			count(*) FILTER (WHERE commits_2 = 2500 AND file_2 LIKE '%/shared')
		FROM tandem_pairs WHERE commits_1 = 1;
		SELECT count(DISTINCT md5(file)) FROM tandem_changes WHERE path = file`))
}

func manyRepos(t *testing.T, s site, db database) {
	for i := range 210 {
		testkit.WriteFile(t, s.path(fmt.Sprint("out/manifest/r", i, ".json")), fmt.Sprintf(`{"format_version":2,"repo":"r%d","status":"failed"}`, i))
	}
	s.load(db)
	s.remove("out/manifest/r0.json")
	s.publish("a b", "r99")
	same(t, "r0 pruned, r99 changed", s.load(db))
	same(t, "209", db.query(t, "SELECT count(*) FROM tandem_repos"))
	same(t, "r99:ab", db.pairs(t))
}

// manyRowsGo deletes so many rows that DuckDB's tables are rebuilt, but for one that has an index.
func manyRowsGo(t *testing.T, s site, db database) {
	s.publish("a b", "api", "web")
	s.load(db, "--snapshot", "2024-05-01")
	db.query(t, `
		INSERT INTO tandem_renames SELECT 'api', 'a', 'b', NULL FROM range(2_200_000);
		INSERT INTO tandem_owners SELECT 'api', 'a', 'b' FROM range(2_200_000);
		INSERT INTO tandem_files_snapshots (snapshot_date) SELECT DATE '2024-04-01' FROM range(2_200_000);
		CREATE INDEX mine ON tandem_owners (owner);
		ALTER TABLE tandem_renames ADD "a ""note""" text DEFAULT 'none';
		CREATE VIEW moved AS FROM tandem_renames;
		INSERT INTO tandem_renames VALUES ('web', 'x', 'y', NULL, 'kept');
		COMMENT ON TABLE tandem_renames IS 'It''s ours;
.quit'; COMMENT ON COLUMN tandem_renames."a ""note""" IS '100%s';
		DELETE FROM tandem_repos WHERE repo = 'api'`)
	described := []string{
		"SELECT table_name, comment, sql FROM duckdb_tables()",
		"SELECT table_name, column_name, comment FROM duckdb_columns() WHERE starts_with(table_name, 'tandem')",
		"SELECT sql FROM duckdb_indexes()",
	}
	before := db.rows(t, described...)

	same(t, "api changed", s.load(db, "--keep-snapshots", "1"))
	same(t, before, db.rows(t, described...))
	same(t, "web|x|y||kept\n0\n4", db.query(t, "FROM moved; SELECT count(*) FROM tandem_owners; SELECT count(*) FROM tandem_files_snapshots"))
	same(t, "api:ab web:ab", db.pairs(t))
}

func TestSaysThatDuckDBIsMissing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	_, err := load.Run(t.Context(), format1, filepath.Join(dir, "coupling.duckdb"), load.Options{})
	says(t, fmt.Sprint(err), "needs the duckdb program")
	same(t, map[string]string{}, testkit.Tree(t, dir))
}

func TestLoadsFromS3(t *testing.T) {
	needsADatabase(t)
	bucket := testkit.StartS3(t)
	out := bucket.Use(t)
	bucket.Put(t, out, testkit.Tree(t, format1))
	for _, db := range []database{startDuckDB(t)(t), startPostgres(t)(t)} {
		_, err := load.Run(t.Context(), out, db.target, load.Options{})
		testkit.Must(t, err)
		db.matches(t, format1)
	}
}
