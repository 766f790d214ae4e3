package load

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// schemaVersion is the version of the tables that this package writes.
const schemaVersion = 2

// The steps from an empty database to the current tables. A new database takes
// them all, so it cannot differ from an upgraded one.
var (
	//go:embed schema/1.sql
	version1 string
	//go:embed schema/2.sql
	version2 string
	//go:embed schema/2_duckdb.sql
	version2DuckDB string
	//go:embed schema/2_postgres.sql
	version2Postgres string
)

// obstaclesPostgres is the query for what stands in the way of version2Postgres.
//
//go:embed schema/2_postgres_obstacles.sql
var obstaclesPostgres string

// migrate creates or upgrades the tables. If they are current it only reads, so
// a role that cannot create tables can load.
func migrate(ctx context.Context, tx transaction) error {
	// Version 1 had no table for its number.
	found, err := tx.query(ctx, `SELECT table_name::text FROM information_schema.tables
		WHERE table_catalog = current_database() AND table_schema = current_schema() AND table_name = 'tandem_schema'`)
	if err != nil {
		return err
	}
	if len(found) > 0 {
		return checkVersion(ctx, tx)
	}
	if err := tx.exec(ctx, version1+version2); err != nil {
		return fmt.Errorf("creating or upgrading the tables, which takes their owner's rights: %w", err)
	}
	return tx.upgradeFromVersion1(ctx)
}

func checkVersion(ctx context.Context, tx transaction) error {
	versions, err := tx.query(ctx, "SELECT version::text FROM tandem_schema")
	if err != nil {
		return err
	}
	if !slices.Equal(versions, []string{strconv.Itoa(schemaVersion)}) {
		return fmt.Errorf("the tables have version %s, and this Tandem knows %d: upgrade Tandem", strings.Join(versions, ", "), schemaVersion)
	}
	return nil
}
