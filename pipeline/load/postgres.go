package load

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
)

// A postgresServer is a database in PostgreSQL.
type postgresServer struct{ config *pgx.ConnConfig }

func (s postgresServer) transact(ctx context.Context, work func(transaction) error) error {
	config := s.config.Copy()
	config.RuntimeParams["client_encoding"] = "UTF8"
	// Named statements would not work through every connection pooler.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	pg := &postgres{conn: conn, written: map[string]int{}}
	// A second load waits for the lock, and must then see the first one's rows.
	err = pg.exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('tandem load'))")
	if err != nil {
		pg.close()
		return err
	}
	return complete(ctx, pg, work)
}

// A postgres is a transaction in PostgreSQL.
type postgres struct {
	// Tables are compared at the same time, and take turns at the connection.
	mu      sync.Mutex
	conn    *pgx.Conn
	written map[string]int // The rows inserted into each packed table.
}

func (pg *postgres) exec(ctx context.Context, sql string) error {
	_, err := pg.conn.Exec(ctx, sql)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Detail != "" {
		return fmt.Errorf("%w: %s", err, refusal.Detail)
	}
	return err
}

func (pg *postgres) query(ctx context.Context, sql string) ([]string, error) {
	rows, _ := pg.conn.Query(ctx, sql) // The rows have its error.
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (pg *postgres) deleteWhere(ctx context.Context, name, condition string) error {
	return pg.exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s", name, condition))
}

// obstacles lists what users have built on the tables of version 1, and would
// lose when views take their place. An index is no loss, and is not listed.
const obstacles = `
	WITH replaced (oid, columns) AS (
		VALUES ('tandem_pairs'::regclass, 15), ('tandem_files'::regclass, 8), ('tandem_renames'::regclass, 4))
	SELECT replace(pg_describe_object(classid, objid, 0), 'rule _RETURN on ', '')
	FROM pg_depend JOIN replaced ON refclassid = 'pg_class'::regclass AND refobjid = replaced.oid
	WHERE deptype = 'n' OR classid::regclass::text IN ('pg_policy', 'pg_trigger', 'pg_rewrite', 'pg_publication_rel')
	UNION
	SELECT 'row security on table ' || relname FROM pg_class JOIN replaced USING (oid) WHERE relrowsecurity
	UNION
	SELECT pg_describe_object('pg_class'::regclass, attrelid, attnum)
	FROM pg_attribute JOIN replaced ON attrelid = replaced.oid WHERE attnum > columns AND NOT attisdropped
	ORDER BY 1`

func (pg *postgres) upgradeFromVersion1(ctx context.Context) error {
	found, err := pg.query(ctx, obstacles)
	if err != nil {
		return err
	}
	if len(found) > 0 {
		return fmt.Errorf("the upgrade turns tandem_pairs, tandem_files and tandem_renames into views, and these stand in its way: %s; "+
			"drop them, load, and then create them again", strings.Join(found, "; "))
	}
	if err := pg.exec(ctx, version2Postgres); err != nil {
		return fmt.Errorf("upgrading the tables: %w", err)
	}
	return nil
}

func (pg *postgres) remove(ctx context.Context, repos []string) error {
	names := []string{"tandem_repos", "tandem_packed_digests", periodTotals.name, fileTotals.name}
	for _, t := range tables {
		names = append(names, t.packed.name)
	}
	var statements pgx.Batch
	for _, name := range names {
		statements.Queue("DELETE FROM "+name+" WHERE repo = ANY($1)", repos)
	}
	return pg.conn.SendBatch(ctx, &statements).Close()
}

// A sink takes the rows of a Parquet file in order.
type sink interface {
	add(ctx context.Context, b batch) error
	finish(ctx context.Context) error
}

func (pg *postgres) replace(ctx context.Context, repo string, t table, file *tableFile) error {
	var reader *parquet.Reader
	var rows int64
	if file != nil {
		var err error
		reader, err = parquet.NewReader(file.data, file.data.Size())
		if err != nil {
			return err
		}
		rows = reader.NumRows()
	}
	sinks, columns, err := pg.sinksOf(ctx, repo, t, rows)
	if err != nil {
		return err
	}
	if reader != nil {
		if err := feed(ctx, reader, columns, sinks); err != nil {
			return err
		}
	}
	for _, s := range sinks {
		if err := s.finish(ctx); err != nil {
			return err
		}
	}
	return nil
}

// sinksOf returns where a table's rows go, and the columns that are needed there.
func (pg *postgres) sinksOf(ctx context.Context, repo string, t table, rows int64) ([]sink, []string, error) {
	open := func(l *layout, rows int64) (*differ, error) {
		return newDiffer(ctx, repo, l, rows, packedTable{pg: pg, layout: l, repo: repo})
	}
	packed, err := open(t.packed, rows)
	if err != nil {
		return nil, nil, err
	}
	if t.name != manifest.PairsTable {
		return []sink{packed}, t.packed.columns(), nil
	}
	periods, err := open(periodTotals, 0)
	if err != nil {
		return nil, nil, err
	}
	const pairsPerFile = 16 // It is a guess, which only sets the length of chunks.
	files, err := open(fileTotals, rows/pairsPerFile)
	if err != nil {
		return nil, nil, err
	}
	return []sink{packed, newTotals(periods, files)}, append(t.packed.columns(), totalsColumns...), nil
}

// feed hands every row of some columns to each sink.
func feed(ctx context.Context, reader *parquet.Reader, names []string, sinks []sink) error {
	// Only a run with --measures writes this column.
	names = slices.DeleteFunc(names, func(name string) bool { return name == "p_value" && !reader.Has(name) })
	b := newBatch(names)
	return reader.Scan(ctx, names, func(columns []parquet.Column) error {
		for i, name := range names {
			b[name].set(columns[i])
		}
		for _, s := range sinks {
			if err := s.add(ctx, b); err != nil {
				return err
			}
		}
		return nil
	})
}

func (pg *postgres) record(ctx context.Context, rows []repoRow) error {
	data, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	var statements pgx.Batch
	statements.Queue("DELETE FROM tandem_repos WHERE repo = ANY($1)", reposOf(rows))
	statements.Queue("INSERT INTO tandem_repos SELECT * FROM jsonb_populate_recordset(NULL::tandem_repos, $1)", data)
	if err := pg.conn.SendBatch(ctx, &statements).Close(); err != nil {
		return err
	}
	return pg.analyze(ctx)
}

// analyze renews the statistics of the tables that this load has mostly
// rewritten. The views join tables, so a query would be planned badly until
// autovacuum did it. PostgreSQL skips the tables that the role does not own.
func (pg *postgres) analyze(ctx context.Context) error {
	for name, written := range pg.written {
		var known float64
		err := pg.conn.QueryRow(ctx, "SELECT reltuples FROM pg_class WHERE oid = $1::text::regclass", name).Scan(&known)
		if err == nil && float64(written) > known/2 {
			err = pg.exec(ctx, "ANALYZE (SKIP_LOCKED) "+name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (pg *postgres) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	pg.conn.Close(ctx)
}

// A packedTable is the [chunkStore] of PostgreSQL.
type packedTable struct {
	pg     *postgres
	layout *layout
	repo   string
}

func (t packedTable) digests(ctx context.Context) ([]int64, error) {
	t.pg.mu.Lock()
	defer t.pg.mu.Unlock()
	var data []byte
	const query = "SELECT digests FROM tandem_packed_digests WHERE repo = $1 AND packed_table = $2"
	err := t.pg.conn.QueryRow(ctx, query, t.repo, t.layout.name).Scan(&data)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	digests := make([]int64, len(data)/8)
	_, err = binary.Decode(data, binary.BigEndian, digests)
	return digests, err
}

func (t packedTable) apply(ctx context.Context, e edit) error {
	name := t.layout.name
	var statements pgx.Batch
	if len(e.deleteChunks) > 0 {
		statements.Queue("DELETE FROM "+name+" WHERE repo = $1 AND chunk = ANY($2)", t.repo, e.deleteChunks)
	}
	if len(e.deleteIDs) > 0 {
		statements.Queue("DELETE FROM "+name+" WHERE repo = $1 AND id = ANY($2)", t.repo, e.deleteIDs)
	}
	if e.last {
		data, err := binary.Append([]byte{}, binary.BigEndian, e.digests)
		if err != nil {
			return err
		}
		statements.Queue("DELETE FROM tandem_packed_digests WHERE repo = $1 AND packed_table = $2", t.repo, name)
		statements.Queue("INSERT INTO tandem_packed_digests VALUES ($1, $2, $3)", t.repo, name, data)
	}

	t.pg.mu.Lock()
	defer t.pg.mu.Unlock()
	if err := t.pg.conn.SendBatch(ctx, &statements).Close(); err != nil || e.count == 0 {
		return err
	}
	t.pg.written[name] += e.count
	statement := fmt.Sprintf("COPY %s (chunk, repo, %s) FROM STDIN (FORMAT binary)", name, strings.Join(t.layout.columns(), ", "))
	rows := io.MultiReader(strings.NewReader(copyHeader), bytes.NewReader(e.rows), strings.NewReader(copyTrailer))
	_, err := t.pg.conn.PgConn().CopyFrom(ctx, rows, statement)
	return err
}
