package explore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/pipeline/internal/publish"
)

const rebuild = "wait for any run that is writing there, or rebuild it with tandem run"

// read calls use with one of a repository's tables.
func (f folder) read(ctx context.Context, m *manifest.Manifest, table manifest.Table, use func(*parquet.Reader) error) error {
	name := table.Path(manifest.Key(m.Repo))
	i := slices.IndexFunc(m.Outputs, func(o manifest.File) bool { return o.Path == name })
	if i < 0 {
		return fmt.Errorf("its results have no %s table in Parquet; tandem run makes one, unless --tables or --format leaves it out", table)
	}
	file, err := f.store.Open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing; %s", name, rebuild)
	}
	if err != nil {
		return err
	}
	defer file.Close()

	r, err := f.check(ctx, file, m.Outputs[i])
	if err == nil {
		err = use(r)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("cannot read %s: %w; %s", name, err, rebuild)
	}
	return err
}

var errDamaged = errors.New("it is damaged or does not match its manifest")

// check returns a reader of file, unless it is not the one that the manifest records.
//
// A small table is fetched in one read. A large one is read in place, in the parts
// that are needed, and the checksums of its footer and pages vouch for those. If its
// footer has no checksum, or the wrong one, the manifest's checksum decides.
func (f folder) check(ctx context.Context, file io.Reader, want manifest.File) (*parquet.Reader, error) {
	info, err := f.store.Stat(ctx, want.Path)
	if err != nil {
		return nil, err
	}
	if info.Size != want.Size {
		return nil, errDamaged
	}
	inPlace := file.(io.ReaderAt)
	if want.Size > f.largestFetched {
		if !parquet.FooterIsIntact(inPlace, want.Size) && !publish.Matches(ctx, f.store, want.Path, want) {
			return nil, cmp.Or(context.Cause(ctx), errDamaged)
		}
		return parquet.NewReader(inPlace, want.Size)
	}
	data := make([]byte, want.Size)
	var digest publish.Digest
	if _, err := io.ReadFull(io.TeeReader(file, &digest), data); err != nil {
		return nil, err
	}
	if !publish.SameContent(digest.File(want.Path), want) {
		return nil, errDamaged
	}
	return parquet.NewReader(bytes.NewReader(data), want.Size)
}
