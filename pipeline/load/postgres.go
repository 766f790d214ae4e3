package load

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tandem/formats/manifest"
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
	pg := &postgres{conn: conn, inserts: map[*layout]*inserts{}}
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
	inserts map[*layout]*inserts
	// leastCopy is the size in bytes that a table's rows must reach before they are sent.
	leastCopy int
}

// inserts are the rows that a load adds to one packed table.
type inserts struct {
	count   int
	waiting [][]byte // Those not yet sent, in the binary format of COPY.
	size    int      // The bytes that are waiting.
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

func (pg *postgres) upgradeFromVersion1(ctx context.Context) error {
	found, err := pg.query(ctx, obstaclesPostgres)
	if err != nil {
		return err
	}
	if len(found) > 0 {
		return fmt.Errorf("the upgrade turns tandem_pairs, tandem_files and tandem_renames into views, and would lose these: %s; "+
			"drop them and load again, and then create on the views whatever a view can have", strings.Join(found, "; "))
	}
	if err := pg.exec(ctx, version2Postgres); err != nil {
		return fmt.Errorf("upgrading the tables: %w", err)
	}
	// A COPY can leave 512 KiB of a table empty, and the next does not fill that
	// if the table is new in this transaction. Making them few saves 5% of the space.
	pg.leastCopy = 4 << 20
	return nil
}

func (pg *postgres) remove(ctx context.Context, repos []string) error {
	if len(repos) == 0 {
		return nil
	}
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

func (pg *postgres) replace(ctx context.Context, repo string, t table, file *tableFile) error {
	open := func(l *layout, rows int64) (*differ, error) {
		return newDiffer(ctx, repo, l, rows, packedTable{pg: pg, layout: l, repo: repo})
	}
	var rows int64
	if file != nil {
		rows = file.pages.NumRows()
	}
	packed, err := open(t.packed, rows)
	if err != nil {
		return err
	}
	if t.name != manifest.PairsTable {
		return feed(ctx, file, t.packed.columns(), packed)
	}
	totals := newTotals(open)
	defer totals.close()
	return feed(ctx, file, append(t.packed.columns(), totalsColumns...), packed, totals)
}

// A sink takes the rows of a table in order.
type sink interface {
	add(ctx context.Context, b batch) error
	finish(ctx context.Context) error
}

// feed hands every row of some columns to each sink. A nil file has no rows.
func feed(ctx context.Context, file *tableFile, columns []string, sinks ...sink) error {
	if file != nil {
		err := file.scan(ctx, columns, func(b batch) error {
			for _, s := range sinks {
				if err := s.add(ctx, b); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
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

func (pg *postgres) record(ctx context.Context, rows []repoRow) error {
	data, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	var statements pgx.Batch
	statements.Queue("DELETE FROM tandem_repos WHERE repo = ANY($1)", reposOf(rows))
	statements.Queue("INSERT INTO tandem_repos SELECT * FROM jsonb_populate_recordset(NULL::tandem_repos, $1)", data)
	return pg.conn.SendBatch(ctx, &statements).Close()
}

func (pg *postgres) finish(ctx context.Context) error {
	for l, rows := range pg.inserts {
		if err := pg.send(ctx, l, rows); err != nil {
			return err
		}
		if err := pg.analyze(ctx, l.name, rows.count); err != nil {
			return err
		}
	}
	return nil
}

// send inserts the rows that are waiting for a packed table.
func (pg *postgres) send(ctx context.Context, l *layout, rows *inserts) error {
	if rows.size == 0 {
		return nil
	}
	parts := []io.Reader{strings.NewReader(copyHeader)}
	for _, part := range rows.waiting {
		parts = append(parts, bytes.NewReader(part))
	}
	parts = append(parts, strings.NewReader(copyTrailer))
	*rows = inserts{count: rows.count}
	statement := fmt.Sprintf("COPY %s (chunk, repo, %s) FROM STDIN (FORMAT binary)", l.name, strings.Join(l.columns(), ", "))
	_, err := pg.conn.PgConn().CopyFrom(ctx, io.MultiReader(parts...), statement)
	return err
}

// analyze renews the statistics of a table if this load has mostly rewritten it.
// The views join tables, so a query would be planned badly until autovacuum did
// it. PostgreSQL skips a table that the role does not own.
func (pg *postgres) analyze(ctx context.Context, name string, written int) error {
	var known float64
	err := pg.conn.QueryRow(ctx, "SELECT reltuples FROM pg_class WHERE oid = $1::text::regclass", name).Scan(&known)
	if err != nil || float64(written) <= known/2 {
		return err
	}
	return pg.exec(ctx, "ANALYZE (SKIP_LOCKED) "+name)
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
	rows := t.pg.inserts[t.layout]
	if rows == nil {
		rows = new(inserts)
		t.pg.inserts[t.layout] = rows
	}
	rows.count += e.count
	rows.waiting = append(rows.waiting, bytes.Clone(e.rows))
	rows.size += len(e.rows)
	if rows.size < t.pg.leastCopy {
		return nil
	}
	return t.pg.send(ctx, t.layout, rows)
}
