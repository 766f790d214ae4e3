package load

import (
	"context"
	"fmt"
	"time"
)

// snapshotTables are the tables that have dated copies, in NAME_snapshots.
var snapshotTables = []string{"tandem_pairs", "tandem_files"}

// oldestKept finds the date of the Nth latest snapshot, or null if there are
// fewer. It steps back a date at a time, which an index answers without reading the rows.
const oldestKept = `
	WITH RECURSIVE latest(n, day) AS (
		SELECT 0, DATE 'infinity'
		UNION ALL
		SELECT n + 1, greatest(
			(SELECT max(snapshot_date) FROM tandem_pairs_snapshots WHERE snapshot_date < day),
			(SELECT max(snapshot_date) FROM tandem_files_snapshots WHERE snapshot_date < day))
		FROM latest WHERE n < %[1]d AND day IS NOT NULL)
	SELECT day FROM latest WHERE n = %[1]d`

// updateSnapshots takes the snapshot that the options ask for, and then deletes those that are not to be kept.
func updateSnapshots(ctx context.Context, tx transaction, opts Options) error {
	var statements []string
	if !opts.Snapshot.IsZero() {
		day := opts.Snapshot.Format(time.DateOnly)
		for _, name := range snapshotTables {
			statements = append(statements,
				fmt.Sprintf("DELETE FROM %s_snapshots WHERE snapshot_date = DATE '%s'", name, day),
				fmt.Sprintf("INSERT INTO %[1]s_snapshots SELECT DATE '%[2]s', * FROM %[1]s", name, day))
		}
	}
	if opts.KeepSnapshots > 0 {
		limit := fmt.Sprintf(oldestKept, opts.KeepSnapshots)
		for _, name := range snapshotTables {
			statements = append(statements, fmt.Sprintf("DELETE FROM %s_snapshots WHERE snapshot_date < (%s)", name, limit))
		}
	}
	for _, statement := range statements {
		if err := tx.exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
