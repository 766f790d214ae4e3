package dump

import (
	"cmp"
	"context"
	"strings"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/outcome"
)

// sweep reports, or prunes, the dumps whose clones are gone.
func (d *dumper) sweep(ctx context.Context, clones []clone) error {
	present := map[string]bool{}
	prune := d.Prune
	for _, c := range clones {
		present[c.name] = true
		// A folder that is unreadable or not mounted may hold any of them.
		prune = prune && c.err == nil
	}
	files, err := d.out.List(ctx, "")
	if err != nil {
		return err
	}
	for _, f := range files {
		name, ok := strings.CutSuffix(f.Name, logSuffix)
		switch {
		case !ok || present[name] || f.Stream || !d.wrote(ctx, name):
		case prune:
			d.report(name, Result{State: outcome.Pruned}, d.remove(ctx, name))
		default:
			d.report(name, Result{State: outcome.Absent}, nil)
		}
	}
	return context.Cause(ctx)
}

// wrote reports whether Tandem wrote the dump under this name, in a format that this release knows.
func (d *dumper) wrote(ctx context.Context, name string) bool {
	r, err := d.out.Open(ctx, name+logSuffix)
	if err != nil {
		return false
	}
	defer r.Close()
	_, err = readHeader(r, name)
	return err == nil
}

func (d *dumper) remove(ctx context.Context, name string) (err error) {
	tx, err := d.out.Begin(ctx, manifest.Key(name))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, tx.Close()) }()
	if err := cmp.Or(tx.Remove(name+logSuffix), tx.Remove(name+filesSuffix)); err != nil {
		return err
	}
	return tx.Commit()
}
