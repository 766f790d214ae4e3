package load

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// snapshotTables are the tables that have dated copies, in NAME_snapshots.
var snapshotTables = []string{"tandem_pairs", "tandem_files"}

// latestDates finds the dates of the N latest snapshots. It steps back a date at
// a time, which an index answers without reading the rows. JSON gives a date as
// "2025-06-01" whatever the server's DateStyle.
const latestDates = `
	WITH RECURSIVE latest(n, day) AS (
		SELECT 0, DATE 'infinity'
		UNION ALL
		SELECT n + 1, greatest(
			(SELECT max(snapshot_date) FROM tandem_pairs_snapshots WHERE snapshot_date < day),
			(SELECT max(snapshot_date) FROM tandem_files_snapshots WHERE snapshot_date < day))
		FROM latest WHERE n < %d AND day IS NOT NULL)
	SELECT to_json(day)::text FROM latest WHERE n > 0 AND day IS NOT NULL`

// updateSnapshots deletes the snapshots that are replaced or are not to be kept,
// and takes the one that the options ask for. Each table gets one deletion,
// since DuckDB may have to copy the table for it.
func updateSnapshots(ctx context.Context, tx transaction, opts Options) error {
	var day string
	if !opts.Snapshot.IsZero() {
		day = opts.Snapshot.Format(time.DateOnly)
	}
	oldest, err := oldestKept(ctx, tx, day, opts.KeepSnapshots)
	if err != nil {
		return err
	}
	var obsolete []string
	if day != "" {
		obsolete = append(obsolete, "snapshot_date = DATE '"+day+"'")
	}
	if oldest != "" {
		obsolete = append(obsolete, "snapshot_date < DATE '"+oldest+"'")
	}
	if len(obsolete) == 0 {
		return nil
	}
	for _, name := range snapshotTables {
		if err := tx.deleteWhere(ctx, name+"_snapshots", strings.Join(obsolete, " OR ")); err != nil {
			return err
		}
		if day == "" || day < oldest {
			continue
		}
		if err := tx.exec(ctx, fmt.Sprintf("INSERT INTO %[1]s_snapshots SELECT DATE '%[2]s', * FROM %[1]s", name, day)); err != nil {
			return err
		}
	}
	return nil
}

// oldestKept returns the first of the latest so many dates, or "" if all are to
// be kept. It counts the day of a new snapshot, unless that is "".
func oldestKept(ctx context.Context, tx transaction, day string, keep int) (string, error) {
	if keep == 0 {
		return "", nil
	}
	dates, err := tx.query(ctx, fmt.Sprintf(latestDates, keep))
	if err != nil {
		return "", err
	}
	for i, date := range dates {
		dates[i] = strings.Trim(date, `"`)
	}
	if day != "" && !slices.Contains(dates, day) {
		dates = append(dates, day)
	}
	if len(dates) < keep {
		return "", nil
	}
	slices.Sort(dates)
	return dates[len(dates)-keep], nil
}
