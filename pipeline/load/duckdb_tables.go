package load

// This file changes the tables of DuckDB, through the program that duckdb.go runs.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func (db *duckDB) upgradeFromVersion1(ctx context.Context) error { return db.exec(ctx, version2DuckDB) }

func (db *duckDB) remove(ctx context.Context, repos []string) error {
	for _, t := range tables {
		db.stale[t.name] = append(db.stale[t.name], repos...)
	}
	return db.deleteRepos(ctx, "tandem_repos", repos)
}

func (db *duckDB) replace(ctx context.Context, repo string, t table, file *tableFile) error {
	var staged []string
	if file != nil {
		name, err := db.stage(ctx, file)
		if err != nil {
			return err
		}
		staged = append(staged, name)
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.stale[t.name] = append(db.stale[t.name], repo)
	db.staged[t.name] = append(db.staged[t.name], staged...)
	return nil
}

// stage copies a table to where the program can read it, and returns the bare name of the copy.
func (db *duckDB) stage(ctx context.Context, file *tableFile) (string, error) {
	staged, err := os.CreateTemp(db.cmd.Dir, "*.parquet")
	if err != nil {
		return "", err
	}
	err = file.pages.Copy(ctx, staged)
	return filepath.Base(staged.Name()), errors.Join(err, staged.Close())
}

func (db *duckDB) record(ctx context.Context, rows []repoRow) error {
	if err := db.deleteRepos(ctx, "tandem_repos", reposOf(rows)); err != nil {
		return err
	}
	if err := db.putJSON("rows.json", rows); err != nil {
		return err
	}
	return db.exec(ctx, "COPY tandem_repos FROM 'rows.json' (FORMAT json, ARRAY true)")
}

func (db *duckDB) finish(ctx context.Context) error {
	for _, t := range tables {
		name := "tandem_" + string(t.name)
		if err := db.deleteRepos(ctx, name, db.stale[t.name]); err != nil {
			return err
		}
		for _, file := range db.staged[t.name] {
			if err := db.exec(ctx, fmt.Sprintf("INSERT INTO %s BY NAME FROM read_parquet('%s')", name, file)); err != nil {
				return fmt.Errorf("loading %s: %w", name, err)
			}
		}
	}
	return nil
}

// deleteRepos deletes the rows of some repositories from a table.
func (db *duckDB) deleteRepos(ctx context.Context, name string, repos []string) error {
	if len(repos) == 0 {
		return nil
	}
	if err := db.putJSON("repos.json", repos); err != nil {
		return err
	}
	return db.deleteWhere(ctx, name, "repo IN (SELECT unnest(content::json::text[]) FROM read_text('repos.json'))")
}

// mostDeleted is how many rows one load may delete with DELETE, since DuckDB
// keeps 8 bytes in memory for each of them until the transaction ends.
const mostDeleted = 2 << 20

// deleteWhere rebuilds the table without the rows if they are too many to delete.
func (db *duckDB) deleteWhere(ctx context.Context, name, condition string) error {
	count, err := db.query(ctx, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", name, condition))
	if err != nil {
		return err
	}
	rows, err := strconv.ParseInt(strings.Join(count, ""), 10, 64)
	if err != nil || rows == 0 {
		return err
	}
	if db.deleted+rows > mostDeleted {
		rebuilt, err := db.rebuild(ctx, name, condition)
		if rebuilt || err != nil {
			return err
		}
	}
	db.deleted += rows
	return db.exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s", name, condition))
}

// definitionOf gives the statements that create a table and its comments, as a
// string in JSON. It gives no row for a table with a generated column, whose
// rows cannot be copied as they are, or with an index, which would have to be
// built again in memory.
const definitionOf = `
	SELECT to_json(concat(
		sql,
		'COMMENT ON TABLE %[1]s IS ''' || replace(comment, '''', '''''') || ''';',
		(SELECT string_agg('COMMENT ON COLUMN %[1]s."' || replace(column_name, '"', '""') || '" IS ''' || replace(c.comment, '''', '''''') || ''';', '')
			FROM duckdb_columns() c WHERE c.table_oid = t.table_oid)))
	FROM duckdb_tables() t
	WHERE (database_name, schema_name, table_name) = (current_database(), current_schema(), '%[1]s')
		AND index_count = 0 AND NOT contains(sql, 'GENERATED ALWAYS')`

// rebuild replaces a table by one that lacks the rows which meet a condition,
// and reports whether it could. Views find the new table by its name.
func (db *duckDB) rebuild(ctx context.Context, name, condition string) (bool, error) {
	found, err := db.query(ctx, fmt.Sprintf(definitionOf, name))
	if err != nil || len(found) == 0 {
		return false, err
	}
	var definition string
	if err := json.Unmarshal([]byte(found[0]), &definition); err != nil {
		return false, err
	}
	return true, db.exec(ctx, fmt.Sprintf(`
		ALTER TABLE %[1]s RENAME TO %[1]s_replaced;
		%[2]s
		INSERT INTO %[1]s FROM %[1]s_replaced WHERE (%[3]s) IS NOT TRUE;
		DROP TABLE %[1]s_replaced`, name, definition, condition))
}
