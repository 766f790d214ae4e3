//go:build unix

package load_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"tandem/scripts/testkit"
)

// A database is empty at first, and is read by its own client.
type database struct {
	target string
	client []string // It takes a query, and prints its rows as plain text.
}

// A server makes databases.
type server func(t *testing.T) database

// onBoth runs a test on DuckDB and on PostgreSQL.
func onBoth(t *testing.T, test func(t *testing.T, kind string, newDatabase server)) {
	t.Parallel()
	for kind, start := range map[string]func(*testing.T) server{"duckdb": startDuckDB, "postgres": startPostgres} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind, start(t))
		})
	}
}

func (db database) command(sql string) *exec.Cmd {
	return exec.Command(db.client[0], slices.Concat(db.client[1:], []string{sql})...)
}

func (db database) query(t *testing.T, sql string) string {
	t.Helper()
	return strings.TrimSuffix(testkit.Output(t, db.command(sql)), "\n")
}

// rows returns the rows of some queries, sorted, in a form that is the same for
// both databases. It leaves out the nulls, as a Parquet file leaves out the measures.
func (db database) rows(t *testing.T, queries ...string) []string {
	t.Helper()
	var script strings.Builder
	for _, query := range queries {
		fmt.Fprintf(&script, "SELECT to_json(q)::text FROM (%s) q;", query)
	}
	var rows []string
	for line := range strings.Lines(db.query(t, script.String())) {
		var row map[string]any
		testkit.Must(t, json.Unmarshal([]byte(line), &row))
		maps.DeleteFunc(row, func(_ string, value any) bool { return value == nil })
		rows = append(rows, fmt.Sprintf("%#v", row))
	}
	slices.Sort(rows)
	return rows
}

var tableNames = []string{"pairs", "files", "renames", "commits", "changes", "owners"}

func selectAll(names ...string) []string {
	queries := make([]string, len(names))
	for i, name := range names {
		queries[i] = "SELECT * FROM tandem_" + name
	}
	return queries
}

// contents returns all that the database holds, but for clock readings and snapshots.
func (db database) contents(t *testing.T) []string {
	t.Helper()
	const repos = "SELECT repo, head, as_of, checksums, ref, last_commit, options, commits, pairs, left_out FROM tandem_repos"
	return db.rows(t, append(selectAll(tableNames...), repos)...)
}

// matches checks that the tables hold just what DuckDB reads from a folder's Parquet files.
func (db database) matches(t *testing.T, out string) {
	t.Helper()
	var queries []string
	for _, name := range tableNames {
		pattern := filepath.Join(out, name, "*.parquet")
		if files, _ := filepath.Glob(pattern); len(files) > 0 {
			queries = append(queries, fmt.Sprintf("FROM read_parquet('%s', union_by_name = true)", pattern))
		}
	}
	same(t, duckDBAt(t, ":memory:").rows(t, queries...), db.rows(t, selectAll(tableNames...)...))
}

func duckDBAt(t *testing.T, path string) database {
	duckdb := testkit.Program(t, "duckdb")
	return database{path, []string{duckdb, "-init", os.DevNull, "-bail", "-list", "-noheader", "-nullvalue", "", path, "-c"}}
}

func startDuckDB(t *testing.T) server {
	testkit.Program(t, "duckdb")
	return func(t *testing.T) database { return duckDBAt(t, filepath.Join(t.TempDir(), "it's a [tandem].duckdb")) }
}

func startPostgres(t *testing.T) server {
	psql := testkit.Program(t, "psql")
	dir, err := os.MkdirTemp("", "postgres") // Unlike t.TempDir, it is within another user's reach.
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, os.RemoveAll(dir)) })
	owner := unprivileged(t, dir)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(testkit.Program(t, name), append([]string{"-D", dir}, args...)...)
		cmd.Dir = dir
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	testkit.Output(t, command("initdb", "--no-sync", "--auth=trust", "--username=tandem", "--encoding=UTF8", "--no-locale"))

	port := strconv.Itoa(testkit.Ports(t, 1)[0])
	postgres := command("postgres", "-F", "-h", "127.0.0.1", "-p", port, "-k", "")
	testkit.Must(t, postgres.Start())
	t.Cleanup(func() {
		testkit.Must(t, postgres.Process.Signal(syscall.SIGINT))
		testkit.Must(t, postgres.Wait())
	})
	at := func(name string) database {
		return postgresAt(psql, "postgresql://tandem@127.0.0.1:"+port+"/"+name)
	}
	admin := at("postgres")
	for start := time.Now(); admin.command("SELECT").Run() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("PostgreSQL did not start")
		}
	}
	var made atomic.Int32
	return func(t *testing.T) database {
		name := fmt.Sprint("db", made.Add(1))
		admin.query(t, "CREATE DATABASE "+name)
		return at(name)
	}
}

func postgresAt(psql, url string) database { return database{url, []string{psql, "-XAtq", url, "-c"}} }

// as returns a PostgreSQL database as another role reaches it.
func (db database) as(role string) database {
	return postgresAt(db.client[0], strings.Replace(db.target, "tandem@", role+"@", 1))
}

// unprivileged gives dir to the user nobody if this is root, whom PostgreSQL refuses.
func unprivileged(t *testing.T, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	testkit.Must(t, err)
	id, err := strconv.Atoi(nobody.Uid)
	testkit.Must(t, err)
	testkit.Must(t, os.Chown(dir, id, id))
	return &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
}
