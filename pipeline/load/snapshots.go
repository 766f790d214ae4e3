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
	if !opts.Snapshot.IsZero() {
		if err := takeSnapshot(ctx, tx, opts.Snapshot); err != nil {
			return err
		}
	}
	if opts.KeepSnapshots == 0 {
		return nil
	}
	return deleteSnapshots(ctx, tx, "snapshot_date < ("+fmt.Sprintf(oldestKept, opts.KeepSnapshots)+")")
}

func takeSnapshot(ctx context.Context, tx transaction, when time.Time) error {
	day := "DATE '" + when.Format(time.DateOnly) + "'"
	if err := deleteSnapshots(ctx, tx, "snapshot_date = "+day); err != nil {
		return err
	}
	for _, name := range snapshotTables {
		if err := tx.exec(ctx, fmt.Sprintf("INSERT INTO %[1]s_snapshots SELECT %[2]s, * FROM %[1]s", name, day)); err != nil {
			return err
		}
	}
	return nil
}

func deleteSnapshots(ctx context.Context, tx transaction, condition string) error {
	for _, name := range snapshotTables {
		if err := tx.deleteWhere(ctx, name+"_snapshots", condition); err != nil {
			return err
		}
	}
	return nil
}
