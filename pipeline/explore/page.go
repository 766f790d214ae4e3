package explore

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"tandem/formats/html"
	"tandem/formats/manifest"
)

// A page is where a report goes.
type page struct {
	dir  folder
	name string
}

func pageAt(address string) (page, error) {
	dir, name := filepath.Split(address)
	// Insisting on the ending also keeps a slip from replacing a dump or a table.
	if ext := strings.ToLower(filepath.Ext(name)); ext != ".html" && ext != ".htm" {
		return page{}, usagef("--out must name the page to write, such as report.html, not %q", address)
	}
	f, err := openFolder(cmp.Or(dir, "."))
	return page{f, name}, err
}

// publish replaces the page in one step, so that nobody opens half of one.
func (p page) publish(ctx context.Context, report html.Report) (err error) {
	tx, err := p.dir.Begin(ctx, manifest.Key(p.name))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tx.Close()) }()
	w, err := tx.Create(p.name)
	if err != nil {
		return err
	}
	if err := errors.Join(html.Write(w, report), w.Close()); err != nil {
		return err
	}
	return tx.Commit()
}
