//go:build unix

package load_test

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

func postgresOnly(t *testing.T, tandem string, newDatabase server) {
	for name, test := range map[string]func(*testing.T, string, database){
		"a second night writes little":            secondNight,
		"totals that fill several edits":          manyFiles,
		"a role needs rights only to the rows":    rowRights,
		"the upgrade keeps grants and types":      upgradeKeepsGrants,
		"the upgrade destroys nothing of a user":  upgradeObstacles,
		"a keyword string can choose a schema":    keywordsAndSchemas,
		"a reader sees the old rows until commit": readerDuringLoad,
	} {
		t.Run(name, func(t *testing.T) { test(t, tandem, newDatabase(t)) })
	}
}

func secondNight(t *testing.T, tandem string, db database) {
	s := newSite(t, tandem)
	dump := testkit.Synthetic{Commits: 4000, Files: 600, Seed: 2}.String()
	head := strings.Fields(dump)[1]
	header := dump[strings.Index(dump, "\nAuthor:") : strings.Index(dump, "\n\n")+2]
	landing := fmt.Sprintf("commit %040x %s%s    Add a file\n\nM\tMakefile\nA\tnew.c\n\n", 1, head, header)
	for _, night := range []string{dump, landing + dump} {
		testkit.WriteFile(t, s.path("dumps/linux.log"), night)
		s.states(0, "run", "dumps", "--out", "out")
		same(t, "linux changed", s.load(db))
	}
	db.matches(t, s.path("out"))
	for _, name := range []string{"pairs", "file_totals", "commits", "changes"} {
		// A row's xmin is the transaction that wrote it.
		share, err := strconv.ParseFloat(db.query(t,
			"SELECT avg((xmin = (SELECT xmin FROM tandem_repos))::int) FROM tandem_packed_"+name), 64)
		testkit.Must(t, err)
		if share == 0 || share > 0.1 {
			t.Errorf("the second night wrote %.0f%% of the packed %s", 100*share, name)
		}
	}
}

// manyFiles changes the totals of so many files that the new rows are sent before the old ones are known to be obsolete.
func manyFiles(t *testing.T, tandem string, db database) {
	s := newSite(t, tandem)
	var dump strings.Builder
	folder := strings.Repeat("long/", 200)
	for night := range 2 {
		for i := range 2500 {
			fmt.Fprintf(&dump, "%040x\n%s%d.c\n%[2]s%[3]d.h\n\n", 2500*night+i+1, folder, i)
		}
		testkit.WriteFile(t, s.path("dumps/wide.log"), dump.String())
		s.states(0, "run", "dumps", "--out", "out")
		s.load(db)
	}
	same(t, "2500", db.query(t, "SELECT count(*) FROM tandem_pairs WHERE commits_1 = 2 AND commits_2 = 2 AND file_2 = left(file_1, -1) || 'h'"))
}

func rowRights(t *testing.T, tandem string, db database) {
	s := newSite(t, tandem)
	s.publish("a b", "api", "web")
	db.query(t, "CREATE ROLE nightly LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
	says(t, s.loadFails(1, db.as("nightly")), "owner's rights")

	s.load(db)
	db.query(t, `GRANT SELECT, INSERT, DELETE ON ALL TABLES IN SCHEMA public TO nightly;
		DO $$ BEGIN EXECUTE format('REVOKE TEMPORARY ON DATABASE %I FROM PUBLIC', current_database()); END $$`)
	s.publish("a c d", "api", "new")
	s.remove("out/manifest/web.json")
	same(t, "api changed, new changed, web pruned", s.load(db.as("nightly"), "--snapshot", "2024-05-01", "--keep-snapshots", "1"))
	same(t, "api:ac api:ad api:cd new:ac new:ad new:cd", db.pairs(t))
}

func upgradeKeepsGrants(t *testing.T, tandem string, db database) {
	db.query(t, `CREATE ROLE keeper LOGIN; CREATE ROLE "An Analyst" LOGIN; CREATE ROLE intern LOGIN; CREATE ROLE writer LOGIN;
		GRANT CREATE ON SCHEMA public TO keeper`)
	restore(t, db.as("keeper"), "postgres", 1)
	db.query(t, `GRANT SELECT ON tandem_pairs, tandem_files TO "An Analyst" WITH GRANT OPTION;
		GRANT SELECT (repo, same_commits) ON tandem_pairs TO intern;
		GRANT SELECT ON tandem_renames TO PUBLIC;
		GRANT SELECT, INSERT, DELETE ON ALL TABLES IN SCHEMA public TO writer;
		ALTER DEFAULT PRIVILEGES GRANT UPDATE ON TABLES TO intern;
		COMMENT ON TABLE tandem_files IS 'It''s ours'; COMMENT ON COLUMN tandem_pairs.lift IS 'Mind this';
		CREATE ROLE archivist; ALTER TABLE tandem_renames OWNER TO archivist; GRANT ALL ON tandem_renames TO keeper;
		ALTER TABLE tandem_pairs SET (autovacuum_vacuum_scale_factor = 0.01);
		CREATE INDEX mine ON tandem_pairs_snapshots (file_2);
		CREATE VIEW trend AS SELECT * FROM tandem_pairs_snapshots JOIN tandem_repos USING (repo)`)
	const released = "table_name IN ('tandem_pairs', 'tandem_files', 'tandem_renames')"
	described := []string{
		"SELECT * FROM information_schema.column_privileges WHERE " + released,
		"SELECT * FROM information_schema.table_privileges WHERE " + released,
		"SELECT table_name, column_name, ordinal_position, data_type, collation_name FROM information_schema.columns WHERE " + released,
		"SELECT obj_description('tandem_files'::regclass), col_description('tandem_pairs'::regclass, 13)",
	}
	before := db.rows(t, described...)

	s := storedSite(t, tandem)
	s.load(db)
	same(t, before, db.rows(t, described...))
	same(t, "6", db.as("An%20Analyst").query(t, "SELECT count(file_2) FROM tandem_pairs"))
	same(t, "6|mine", db.query(t, "SELECT count(*), to_regclass('mine') FROM trend"))
	same(t, "t", db.query(t, "SELECT 'autovacuum_vacuum_scale_factor=0.01' = ANY(reloptions) FROM pg_class WHERE relname = 'tandem_packed_pairs'"))
	same(t, "f|f", db.query(t, "SELECT has_table_privilege('intern', 'tandem_packed_pairs', 'SELECT'), has_table_privilege('An Analyst', 'tandem_commits', 'SELECT')"))
	for _, role := range []string{"keeper", "writer"} {
		s.publish("a "+role, "org/app", "undated")
		s.load(db.as(role), "--snapshot", "2024-06-01")
		db.matches(t, s.path("out"))
	}
}

func upgradeObstacles(t *testing.T, tandem string, db database) {
	obstacles := []struct{ named, create, drop string }{
		{"view strong", "CREATE VIEW strong AS SELECT * FROM tandem_pairs WHERE same_commits > 1", "DROP VIEW strong"},
		{"index by_partner", "CREATE INDEX by_partner ON tandem_pairs (file_2)", "DROP INDEX by_partner"},
		{"constraint once", "ALTER TABLE tandem_files ADD CONSTRAINT once UNIQUE (repo, period, file)", "ALTER TABLE tandem_files DROP CONSTRAINT once"},
		{"constraint some", `ALTER TABLE tandem_files ADD CONSTRAINT some_commits CHECK (commits > 0)`, "ALTER TABLE tandem_files DROP CONSTRAINT some_commits"},
		{"statistics object sides", "CREATE STATISTICS sides ON file_1, file_2 FROM tandem_pairs", "DROP STATISTICS sides"},
		{
			"trigger watch",
			"CREATE TRIGGER watch BEFORE UPDATE ON tandem_pairs FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
			"DROP TRIGGER watch ON tandem_pairs",
		},
		{"policy ours", "CREATE POLICY ours ON tandem_files USING (true)", "DROP POLICY ours ON tandem_files"},
		{"row security on table tandem_files", "ALTER TABLE tandem_files ENABLE ROW LEVEL SECURITY", "ALTER TABLE tandem_files DISABLE ROW LEVEL SECURITY"},
		{"column note", "ALTER TABLE tandem_renames ADD note text", "ALTER TABLE tandem_renames DROP note"},
		{"default value for column day", "ALTER TABLE tandem_renames ALTER day SET DEFAULT now()", "ALTER TABLE tandem_renames ALTER day DROP DEFAULT"},
		{"publication everything", "CREATE PUBLICATION everything FOR ALL TABLES", "DROP PUBLICATION everything"},
		{"inheritance from table parent", "CREATE TABLE parent (); ALTER TABLE tandem_pairs INHERIT parent", "ALTER TABLE tandem_pairs NO INHERIT parent"},
	}
	restore(t, db, "postgres", 1)
	for _, o := range obstacles {
		db.query(t, o.create)
	}
	s := storedSite(t, tandem)
	complaint := s.loadFails(1, db)
	says(t, complaint, "nothing was changed")
	same(t, "2|", db.query(t, "SELECT count(*), to_regclass('tandem_schema') FROM (SELECT DISTINCT repo FROM strong) r"))

	for _, o := range obstacles {
		says(t, complaint, o.named)
		db.query(t, o.drop)
	}
	s.load(db)
}

func keywordsAndSchemas(t *testing.T, tandem string, db database) {
	s := newSite(t, tandem)
	s.publish("a b", "api")
	s.load(db)

	db.query(t, `CREATE SCHEMA "Team"`)
	address, err := url.Parse(db.target)
	testkit.Must(t, err)
	keywords := fmt.Sprintf(`host=%s port=%s user=tandem password=hunter2 keepalives=1 options='-csearch_path="Team",public' dbname=%s`,
		address.Hostname(), address.Port(), address.Path[1:])
	s.publish("a c", "api")
	s.load(database{target: keywords})
	same(t, "b\nc", db.query(t, `SELECT file_2 FROM public.tandem_pairs; SELECT file_2 FROM "Team".tandem_pairs`))

	complaint := s.loadFails(1, database{target: keywords + "_missing"})
	says(t, complaint, "does not exist")
	if strings.Contains(complaint, "hunter2") {
		t.Errorf("the password is in: %s", complaint)
	}
}

// readerDuringLoad holds a load at its last step, the snapshot, by locking that table.
func readerDuringLoad(t *testing.T, tandem string, db database) {
	s := newSite(t, tandem)
	s.publish("a b", "api", "web")
	s.load(db)
	s.publish("a c", "api", "web")

	await := func(lock string) {
		db.query(t, `SET statement_timeout = '1min'; DO $$ BEGIN
			WHILE NOT EXISTS (SELECT FROM pg_locks WHERE relation = 'tandem_files_snapshots'::regclass AND `+lock+`) LOOP
				PERFORM pg_sleep(0.01);
			END LOOP; END $$`)
	}
	holder := db.command("BEGIN; LOCK tandem_files_snapshots; SELECT pg_sleep(60)")
	testkit.Must(t, holder.Start())
	await("granted AND mode = 'AccessExclusiveLock'")
	cmd := s.command("load", "out", db.target, "--snapshot", "2024-05-01")
	testkit.Must(t, cmd.Start())
	await("NOT granted")
	same(t, "api:ab web:ab", db.pairs(t))

	db.query(t, "SELECT pg_cancel_backend(pid) FROM pg_locks WHERE relation = 'tandem_files_snapshots'::regclass AND granted")
	_ = holder.Wait() // It was cancelled.
	testkit.Must(t, cmd.Wait())
	same(t, "api:ac web:ac", db.pairs(t))
}
