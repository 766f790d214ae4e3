package dump

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/internal/store"
)

// A job is the work on one repository's files, under its lock.
type job struct {
	name string
	out  store.Store
	tx   *store.Tx
	// record is what the state file will say.
	record state.Record
}

// withJob runs a step on a repository's files, and commits what it staged along
// with the state file. After a failure only the state file changes.
func (d *dumper) withJob(ctx context.Context, name string, step func(*job) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	tx, err := d.out.Begin(ctx, manifest.Key(name))
	if err != nil {
		return err
	}
	defer tx.Close()
	j := &job{name: name, out: d.out, tx: tx}
	previous, err := readRecord(ctx, d.out, name)
	if errors.Is(err, manifest.ErrNewer) {
		return err
	}

	j.record = previous
	err = step(j)
	if err == nil {
		err = j.commit(nil)
	}
	if err == nil || ctx.Err() != nil || errors.Is(err, manifest.ErrNewer) {
		return err
	}
	tx.Rollback()
	j.record = previous
	if recordErr := j.commit(err); recordErr != nil {
		return fmt.Errorf("%w; this could not be recorded either: %w", err, recordErr)
	}
	return err
}

// readRecord returns a repository's state file, or the zero record and why there is none.
func readRecord(ctx context.Context, out store.Store, name string) (state.Record, error) {
	text, err := store.ReadFile(ctx, out, name+state.Suffix)
	if err != nil {
		return state.Record{}, err
	}
	record, err := state.Parse(text)
	if err != nil {
		return state.Record{}, err
	}
	if record.Repo != string([]rune(name)) { // JSON replaces bytes that are not UTF-8, and so does this.
		return state.Record{}, fmt.Errorf("%s%s is the state of %s", name, state.Suffix, record.Repo)
	}
	return *record, nil
}

// commit publishes the staged files, and last of all the state file.
func (j *job) commit(failure error) error {
	record := j.record
	record.FormatVersion = state.FormatVersion
	record.Repo = j.name
	record.CheckedAt = time.Now().UTC().Truncate(time.Second)
	record.Status = manifest.OK
	record.Error = ""
	if failure != nil {
		record.Status = manifest.Failed
		record.Error = failure.Error()
	}
	text, err := record.Marshal()
	if err != nil {
		return err
	}
	if err := j.stage(state.Suffix, text); err != nil {
		return err
	}
	return j.tx.Commit()
}

// stage leaves the file to be closed by the commit, which waits for the disk without a worker.
func (j *job) stage(suffix string, content []byte) error {
	file, err := j.tx.Create(j.name + suffix)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return err
}

// holds reports whether a file beside the dump has a checksum, or is missing if that is "".
func (j *job) holds(ctx context.Context, suffix, want string) bool {
	data, err := store.ReadFile(ctx, j.out, j.name+suffix)
	if want == "" {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && checksum(data) == want
}
