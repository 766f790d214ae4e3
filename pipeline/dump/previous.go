package dump

import (
	"context"
	"errors"
	"io/fs"

	"tandem/pipeline/internal/store"
)

// A previous is the dump that an earlier run left.
type previous struct {
	header
	out   store.Store
	name  string
	empty bool
}

// findPrevious returns name's dump if it is whole and in step with its list of
// files, and otherwise the reason to start over.
func findPrevious(ctx context.Context, out store.Store, name string) (p *previous, reason string, err error) {
	p = &previous{out: out, name: name, empty: true}
	for _, err := range p.frames(ctx) {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, "first dump", nil
		case errors.Is(err, errForeign), errors.Is(err, errDamaged):
			return nil, err.Error(), nil
		case err != nil:
			return nil, "", err
		}
		p.empty = false
	}
	if files, err := store.ReadFile(ctx, out, name+filesSuffix); err != nil || checksum(files) != p.Files {
		return nil, "the list of files was missing or changed", nil
	}
	return p, "", nil
}

// frames reads the dump anew, header first.
func (p *previous) frames(ctx context.Context) stream {
	return func(yield func([]byte, error) bool) {
		r, err := p.out.Open(ctx, p.name+logSuffix)
		if err != nil {
			yield(nil, err)
			return
		}
		defer r.Close()
		var frames stream
		if p.header, frames, err = readDump(r, p.name); err != nil {
			yield(nil, err)
			return
		}
		frames(yield)
	}
}
