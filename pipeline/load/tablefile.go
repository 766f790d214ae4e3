package load

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/repage"
	"tandem/pipeline/internal/spill"
)

// pageLimits bound the memory of whatever reads a table, be it this package or
// DuckDB. The names of about 120,000 files fit in a dictionary of that size.
var pageLimits = repage.Limits{Bytes: 6 << 20, Rows: 256 << 10}

// A tableFile is a Parquet file that matched its manifest. It is kept open,
// since a run may rename another file over it.
type tableFile struct {
	data  *io.SectionReader
	pages *repage.File
	close func()
}

const loadAgain = "load again after tandem run has finished"

func (f folder) open(ctx context.Context, want manifest.File) (*tableFile, error) {
	source, err := f.store.Open(ctx, want.Path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, loadAgain)
	}
	file, release, err := onDisk(source)
	if err != nil {
		return nil, err
	}
	if err := verify(file, want); err != nil {
		release()
		return nil, err
	}
	data := io.NewSectionReader(file, 0, want.Size)
	pages, err := repage.Open(data, pageLimits)
	if err != nil {
		release()
		return nil, fmt.Errorf("%s: %w", want.Path, err)
	}
	return &tableFile{data: data, pages: pages, close: release}, nil
}

// onDisk takes over a source, and returns it as a local file. An object is
// downloaded, since a table is read more than once and in many small pieces.
func onDisk(source io.ReadCloser) (file *os.File, release func(), err error) {
	if file, ok := source.(*os.File); ok {
		return file, func() { file.Close() }, nil
	}
	defer source.Close()
	file, err = spill.Create()
	if err != nil {
		return nil, nil, err
	}
	if _, err := io.Copy(file, source); err != nil {
		spill.Discard(file)
		return nil, nil, err
	}
	return file, func() { spill.Discard(file) }, nil
}

func verify(file io.ReaderAt, want manifest.File) error {
	var digest publish.Digest
	if _, err := io.Copy(&digest, io.NewSectionReader(file, 0, math.MaxInt64)); err != nil {
		return err
	}
	if !publish.SameContent(digest.File(want.Path), want) {
		return fmt.Errorf("%s does not match its manifest; %s", want.Path, loadAgain)
	}
	return nil
}

// scan calls visit with the rows of the named columns in order, a batch at a time.
func (t *tableFile) scan(ctx context.Context, names []string, visit func(batch) error) error {
	data := t.data
	if t.pages.Oversized() {
		temp, err := spill.Create()
		if err != nil {
			return err
		}
		defer spill.Discard(temp)
		if err := t.pages.Copy(ctx, temp); err != nil {
			return err
		}
		info, err := temp.Stat()
		if err != nil {
			return err
		}
		data = io.NewSectionReader(temp, 0, info.Size())
	}
	reader, err := parquet.NewReader(data, data.Size())
	if err != nil {
		return err
	}
	// Only a run with --measures writes this column.
	names = slices.DeleteFunc(names, func(name string) bool { return name == "p_value" && !reader.Has(name) })
	b := newBatch(names)
	return reader.Scan(ctx, names, func(columns []parquet.Column) error {
		for i, name := range names {
			b[name].set(columns[i])
		}
		return visit(b)
	})
}
