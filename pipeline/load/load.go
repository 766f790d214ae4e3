// Package load makes a PostgreSQL or DuckDB database match an output folder.
//
// [Run] does all of it in one transaction. It compares the checksums in each
// manifest with those that the table tandem_repos recorded at the last load,
// replaces the tables that differ, and removes the repositories that are gone.
// A load can therefore be repeated, missed or killed.
//
// DuckDB reads the Parquet files itself, into plain tables. PostgreSQL holds the
// rows packed into arrays, behind views, and is sent only the rows that changed.
//
// Memory does not grow with the tables. Repositories are taken in batches, large
// Parquet pages are cut into small ones before they are read, and what must be
// sorted goes through temporary files.
package load

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/prune"
)

// Options are the choices of a load. The zero value is a plain load.
type Options struct {
	// Snapshot, unless it is zero, is the date under which to keep a copy of all
	// pairs and files. The copy replaces any other of that date.
	Snapshot time.Time
	// KeepSnapshots, unless it is zero, deletes all snapshots but that many of the latest.
	KeepSnapshots int
	// MaxPrune is the percentage of the loaded repositories that a load may
	// remove at once. One always may. Nil means [DefaultMaxPrune].
	MaxPrune *float64
	// Wait is how long to wait for a DuckDB file that another process holds.
	Wait time.Duration
}

// DefaultMaxPrune is the percentage of the repositories that one load may remove by default.
const DefaultMaxPrune = prune.DefaultMax

// A Result is the outcome for one repository.
type Result struct {
	Repo string
	// State is pipeline.Changed, Unchanged, Failed or Pruned. It tells of the
	// load, whereas tandem_repos tells whether the repository's last run failed.
	State outcome.State
	// Err is the cause of a failure. The repository keeps the rows that it had.
	Err error
}

// Run loads the output folder at out, a path or an s3:// address, into a target:
// a postgresql:// URL, a PostgreSQL keyword string, or the path of a DuckDB
// file, for which the duckdb program must be on PATH.
//
// It returns a result for each repository, sorted by name. If the error matches
// pipeline.ErrFailed, some repositories failed and the others were loaded. A
// pipeline.UsageError means that the arguments are wrong. No error holds a password.
func Run(ctx context.Context, out, target string, opts Options) ([]Result, error) {
	if opts.KeepSnapshots < 0 {
		return nil, outcome.Usagef("--keep-snapshots cannot be negative")
	}
	if opts.MaxPrune == nil {
		opts.MaxPrune = new(float64(DefaultMaxPrune))
	}
	if err := prune.CheckMax(*opts.MaxPrune); err != nil {
		return nil, err
	}
	db, err := parseTarget(target, opts.Wait)
	if err != nil {
		return nil, err
	}
	source, err := openFolder(ctx, out)
	if err != nil {
		return nil, err
	}
	var results []Result
	err = db.transact(ctx, func(tx transaction) (err error) {
		results, err = update(ctx, tx, source, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(results, func(r Result) bool { return r.Err != nil }) {
		return results, outcome.ErrFailed
	}
	return results, nil
}

// A database is the target of a load.
type database interface {
	// transact calls work in a transaction, and commits that if work succeeds.
	// It may call work again, in a new transaction.
	transact(ctx context.Context, work func(transaction) error) error
}

// complete does some work in a transaction, and then ends the transaction.
func complete(ctx context.Context, tx transaction, work func(transaction) error) error {
	defer tx.close()
	if err := work(tx); err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if err := tx.exec(ctx, "COMMIT"); err != nil {
		return fmt.Errorf("the load may not have been committed, so run it again: %w", err)
	}
	return nil
}

// A transaction is open on a database, and keeps other loads out of it.
type transaction interface {
	// exec runs statements, which must hold no text from a user.
	exec(ctx context.Context, sql string) error
	// query returns the rows of a query that has one column of one-line strings.
	query(ctx context.Context, sql string) ([]string, error)
	// deleteWhere deletes the rows of the named table that meet a condition in SQL.
	deleteWhere(ctx context.Context, name, condition string) error
	// upgradeFromVersion1 turns the tables of version 1 into those of version 2.
	upgradeFromVersion1(ctx context.Context) error
	// remove deletes all that is held of some repositories, but for snapshots.
	remove(ctx context.Context, repos []string) error
	// replace makes a repository's rows of a table those of a file, or deletes
	// them if the file is nil. Calls of replace may overlap.
	replace(ctx context.Context, repo string, t table, file *tableFile) error
	// record replaces the rows of some repositories in tandem_repos.
	record(ctx context.Context, rows []repoRow) error
	// finish follows the last call of remove and replace, which may leave their work to it.
	finish(ctx context.Context) error
	// close ends the transaction, and undoes it unless it was committed.
	close()
}

// update does all of a load but to commit it.
func update(ctx context.Context, tx transaction, source folder, opts Options) ([]Result, error) {
	if err := migrate(ctx, tx); err != nil {
		return nil, err
	}
	// The folder is listed only now, since this load may have waited for another.
	keys, err := source.keys(ctx)
	if err != nil {
		return nil, err
	}
	loaded, err := readLoaded(ctx, tx)
	if err != nil {
		return nil, err
	}

	gone := missingFrom(keys, loaded)
	if err := prune.Check(gone, len(loaded), *opts.MaxPrune); err != nil {
		return nil, err
	}
	if err := tx.remove(ctx, gone); err != nil {
		return nil, err
	}
	var results []Result
	for _, repo := range gone {
		results = append(results, Result{Repo: repo, State: outcome.Pruned})
	}

	const batchSize = 200 // It bounds the memory of the manifests.
	for keys := range slices.Chunk(keys, batchSize) {
		jobs := make([]job, len(keys))
		for i, key := range keys {
			jobs[i] = job{key: key, last: loaded[key]}
		}
		if err := runJobs(ctx, tx, source, jobs); err != nil {
			return nil, err
		}
		for _, j := range jobs {
			results = append(results, j.result())
		}
	}

	if err := tx.finish(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(results, func(a, b Result) int { return strings.Compare(a.Repo, b.Repo) })
	return results, updateSnapshots(ctx, tx, opts)
}

// missingFrom returns the sorted names of the loaded repositories that have none of some keys.
func missingFrom(keys []string, loaded map[string]*loadedRepo) []string {
	missing := maps.Clone(loaded)
	for _, key := range keys {
		delete(missing, key)
	}
	var repos []string
	for _, last := range missing {
		repos = append(repos, last.Repo)
	}
	slices.Sort(repos)
	return repos
}

// runJobs loads a batch of repositories.
func runJobs(ctx context.Context, tx transaction, source folder, jobs []job) error {
	if err := each(ctx, jobs, func(ctx context.Context, j *job) error { return j.readManifest(ctx, source) }); err != nil {
		return err
	}
	// Someone may have deleted a row of tandem_repos to have that repository loaded afresh.
	var unknown []string
	for _, j := range jobs {
		if j.last == nil && j.err == nil {
			unknown = append(unknown, j.row.Repo)
		}
	}
	if err := tx.remove(ctx, unknown); err != nil {
		return err
	}

	memory := semaphore.NewWeighted(memoryBudget)
	if err := each(ctx, jobs, func(ctx context.Context, j *job) error { return j.replaceTables(ctx, tx, source, memory) }); err != nil {
		return err
	}

	// A repository can fail, recover or be checked while its rows stay as they are.
	rows := []repoRow{}
	for _, j := range jobs {
		if j.err == nil {
			rows = append(rows, j.row)
		}
	}
	return tx.record(ctx, rows)
}

// each runs a step of all jobs, a few at a time, and stops at the first error.
func each(ctx context.Context, jobs []job, step func(context.Context, *job) error) error {
	const atOnce = 8 // Enough to hide the latency of an object store.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := range jobs {
		group.Go(func() error { return step(ctx, &jobs[i]) })
	}
	return group.Wait()
}

// A job loads one repository. Its steps return only the errors that end the whole load.
type job struct {
	key  string
	last *loadedRepo // It is nil if the database does not have the repository.

	row     repoRow
	outputs map[manifest.Table]manifest.File
	err     error // It fails this repository alone.
}

func (j *job) readManifest(ctx context.Context, source folder) error {
	m, outputs, err := source.manifest(ctx, j.key)
	if err != nil {
		j.err = err
		return context.Cause(ctx)
	}
	j.outputs = outputs
	j.row = newRepoRow(m, outputs)
	if len(outputs) == 0 && j.last != nil {
		// The run failed and knows of no success, so the rows that are loaded are the last good ones.
		j.row.Checksums = j.last.Checksums
	}
	return nil
}

func (j *job) changed() bool { return j.last == nil || j.last.Checksums != j.row.Checksums }

// memoryBudget bounds the memory of the tables that are read at once, in bytes.
const memoryBudget = 64 << 20

// memoryFor estimates the memory that a table takes to load. A large table gets
// the whole budget, and so is read alone.
func memoryFor(file *tableFile) int64 {
	const buffers, copies = 8 << 20, 4
	if file == nil {
		return buffers
	}
	if file.pages.Oversized() {
		return memoryBudget
	}
	return min(memoryBudget, buffers+copies*file.pages.UnpackedSize())
}

// replaceTables loads the tables that changed. It checks all their files first,
// so that a repository is loaded wholly or not at all.
func (j *job) replaceTables(ctx context.Context, tx transaction, source folder, memory *semaphore.Weighted) error {
	if j.err != nil || !j.changed() {
		return context.Cause(ctx)
	}
	files := map[manifest.Table]*tableFile{}
	for _, t := range tables {
		output, written := j.outputs[t.name]
		switch {
		case written && !j.last.has(output):
			file, err := source.open(ctx, output)
			if err != nil {
				j.err = err
				return context.Cause(ctx)
			}
			defer file.close()
			files[t.name] = file
		case !written && j.last != nil:
			files[t.name] = nil
		}
	}

	group, ctx := errgroup.WithContext(ctx)
	for _, t := range tables {
		file, differs := files[t.name]
		if !differs {
			continue
		}
		group.Go(func() error {
			need := memoryFor(file)
			if err := memory.Acquire(ctx, need); err != nil {
				return err
			}
			defer memory.Release(need)
			if err := tx.replace(ctx, j.row.Repo, t, file); err != nil {
				return fmt.Errorf("loading %s: %w", t.name.Path(j.key), err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (j *job) result() Result {
	r := Result{Repo: j.key, State: outcome.Unchanged, Err: j.err}
	if j.row.Repo != "" {
		r.Repo = j.row.Repo
	} else if j.last != nil {
		r.Repo = j.last.Repo
	}
	if j.err != nil {
		r.State = outcome.Failed
	} else if j.changed() {
		r.State = outcome.Changed
	}
	return r
}
