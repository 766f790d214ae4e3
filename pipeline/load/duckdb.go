package load

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"tandem/formats/manifest"
)

// A duckDBFile is a database in DuckDB.
type duckDBFile struct {
	path string // It is absolute.
	wait time.Duration
}

// DuckDB would fill most of the machine's memory with its cache, so it is given
// a limit, in bytes. An index that a user has added must fit in memory whole. If
// DuckDB fails for want of memory, the load starts again with a higher limit.
const (
	leastMemory int64 = 56 << 20
	mostMemory        = 1024 * leastMemory
)

func (f duckDBFile) transact(ctx context.Context, work func(transaction) error) error {
	if err := f.create(ctx); err != nil {
		return err
	}
	for memory := leastMemory; ; memory *= 2 {
		db, err := f.open(ctx, memory)
		if err == nil {
			err = complete(ctx, db, work)
		}
		if err == nil || memory == mostMemory || !outOfMemory.MatchString(err.Error()) {
			return err
		}
	}
}

// These match what DuckDB says, on Unix and on Windows.
var (
	outOfMemory   = regexp.MustCompile(`Out of Memory Error|failed to (allocate data|pin block)|could not allocate block`)
	heldByAnother = regexp.MustCompile(`Could not set lock on file|File is already open|used by another process`)
)

// open begins a transaction. The file's own lock keeps a second load out.
func (f duckDBFile) open(ctx context.Context, memory int64) (*duckDB, error) {
	deadline := time.Now().Add(f.wait)
	for {
		db, err := startDuckDB(ctx, f.path, memory)
		if err == nil || !heldByAnother.MatchString(err.Error()) {
			return db, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("another process still has %s open after %s; close it, or give a longer --wait: %w", f.path, f.wait, err)
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// create makes an empty database unless the file exists. DuckDB makes a file
// before it locks it, so two first loads could leave one that neither can open.
// The file is therefore made aside, and linked into place when it is whole.
func (f duckDBFile) create(ctx context.Context) error {
	if _, err := os.Stat(f.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	aside, err := os.MkdirTemp(filepath.Dir(f.path), ".tandem-")
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", f.path, errors.Unwrap(err))
	}
	defer os.RemoveAll(aside)
	// The default is an older format, whose compression holds all the distinct
	// strings of 120,000 rows outside the limit on memory.
	cmd, err := duckDBCommand(ctx, "-c", "ATTACH 'empty.duckdb' (STORAGE_VERSION 'v1.4.0')")
	if err != nil {
		return err
	}
	cmd.Dir = aside
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("duckdb, which must be 1.4 or later, could not create a file: %w: %s", err, bytes.TrimSpace(output))
	}
	if err := os.Link(filepath.Join(aside, "empty.duckdb"), f.path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func duckDBCommand(ctx context.Context, args ...string) (*exec.Cmd, error) {
	// The empty start-up file stands in for the user's, which could change the form of the output.
	flags := []string{"-init", os.DevNull, "-batch", "-bail", "-list", "-noheader"}
	cmd := exec.CommandContext(ctx, "duckdb", append(flags, args...)...)
	if cmd.Err != nil {
		return nil, errors.New("loading a DuckDB file needs the duckdb program on PATH; get it from https://duckdb.org/install")
	}
	return cmd, nil
}

// A duckDB is a transaction in the duckdb program, which reads statements from a
// pipe. If this process dies the pipe closes, and the program rolls back.
//
// No text from an output folder is written into a statement. Rows and the names
// of repositories reach the program as files, in a temporary folder where it runs.
type duckDB struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr bytes.Buffer

	deleted int64 // The rows that DELETE has deleted.

	// The changes wait for finish, so that each table has all its deletions at once.
	mu     sync.Mutex
	stale  map[manifest.Table][]string // The repositories whose rows are to be deleted.
	staged map[manifest.Table][]string // The files whose rows are then to be inserted.
}

// beginDuckDB keeps the program off the network and its memory small, and begins a transaction.
const beginDuckDB = `
	SET autoinstall_known_extensions = false;
	SET enable_external_file_cache = false;
	SET threads = 1;
	SET memory_limit = '%dB';
	BEGIN`

// startDuckDB starts the program on the file at an absolute path, and begins a transaction.
func startDuckDB(ctx context.Context, path string, memory int64) (*duckDB, error) {
	cmd, err := duckDBCommand(ctx, path)
	if err != nil {
		return nil, err
	}
	db := &duckDB{cmd: cmd, stale: map[manifest.Table][]string{}, staged: map[manifest.Table][]string{}}
	db.cmd.Stderr = &db.stderr
	db.stdin, err = db.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := db.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	db.stdout = bufio.NewReader(stdout)
	db.cmd.Dir, err = os.MkdirTemp("", "tandem-load-")
	if err != nil {
		return nil, err
	}
	err = db.cmd.Start()
	if err == nil {
		err = db.exec(ctx, fmt.Sprintf(beginDuckDB, memory))
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *duckDB) exec(ctx context.Context, sql string) error {
	_, err := db.query(ctx, sql)
	return err
}

// query reads lines up to a marker that it asks the program to print. The
// program exits at its first error, so an early end means that there was one.
func (db *duckDB) query(ctx context.Context, sql string) ([]string, error) {
	const marker = "end of the answer"
	_, err := fmt.Fprintf(db.stdin, "%s;\nSELECT '%s';\n", sql, marker)
	var rows []string
	for err == nil {
		var line string
		line, err = db.stdout.ReadString('\n')
		line = strings.TrimRight(line, "\r\n")
		if line == marker {
			return rows, nil
		}
		rows = append(rows, line)
	}
	_ = db.cmd.Wait() // Its state is shown below.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("duckdb ended with %s: %s", db.cmd.ProcessState, bytes.TrimSpace(db.stderr.Bytes()))
}

// putJSON writes a file where the program can read it by its bare name.
func (db *duckDB) putJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(db.cmd.Dir, name), data, 0o600)
}

func (db *duckDB) close() {
	db.stdin.Close()
	_ = db.cmd.Wait() // Whatever went wrong has been reported, and a commit is safe in the write-ahead log.
	os.RemoveAll(db.cmd.Dir)
}
