package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A history is what a clone holds of one ref just now.
type history struct {
	repository
	origin
	edge  []string // The commits at which a shallow clone stops.
	notes []string
}

// An origin is everything that decides the text of a dump.
type origin struct {
	Head         string `json:"head"` // Empty if there are no commits.
	ExactRenames bool   `json:"exact_renames"`
	Mailmap      string `json:"mailmap"` // The id of Head's .mailmap.
	// The rest are checksums.
	Command    string `json:"command"`
	Shallow    string `json:"shallow"`
	Grafts     string `json:"grafts"`
	Attributes string `json:"attributes"`
}

// outdates says why commits that were dumped from old may read otherwise now,
// or returns "". The ref is no such reason, since the commits are all that it decides.
func (o origin) outdates(old origin) string {
	switch {
	case o.ExactRenames != old.ExactRenames:
		return "--exact-renames changed"
	case o.Command != old.Command:
		return "git or its command changed"
	case o.Shallow != old.Shallow:
		return "the shallow edge moved"
	case o.Grafts != old.Grafts:
		return "replace refs or grafts changed"
	case o.Attributes != old.Attributes:
		return "info/attributes changed"
	case o.Mailmap != old.Mailmap:
		return ".mailmap changed"
	}
	return ""
}

// inspect reads the origin before any commit is dumped, so that a clone which
// changes meanwhile is found out by the next run.
func (d *dumper) inspect(ctx context.Context, c clone) (*history, error) {
	repo, err := openRepository(ctx, c.dir)
	if err != nil {
		return nil, err
	}
	h := &history{repository: repo}
	h.ExactRenames = c.options.ExactRenames
	h.Command = checksum(fmt.Append(nil, d.gitVersion, settings, logFlags))
	if h.Head, err = repo.head(ctx, cmp.Or(c.options.Ref, "HEAD")); err != nil || h.Head == "" {
		return h, err
	}

	shallow, err1 := repo.optionalFile("shallow")
	grafts, err2 := repo.optionalFile("info/grafts")
	attributes, err3 := repo.optionalFile("info/attributes") // They sway the search for renames.
	replacements, err4 := repo.replacements(ctx).bytes()
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	h.Shallow, h.Grafts, h.Attributes = checksum(shallow), checksum(append(grafts, replacements...)), checksum(attributes)
	if h.edge = strings.Fields(string(shallow)); len(h.edge) > 0 {
		h.notes = append(h.notes, "the clone is shallow, so its oldest commits are left out; git fetch --unshallow gets the rest")
	}
	return h, h.findMailmap(ctx)
}

// head returns the commit that ref names, or "" if the clone has none at all.
func (r repository) head(ctx context.Context, ref string) (string, error) {
	if id, err := r.resolve(ctx, ref).text(); err == nil && !strings.HasPrefix(id, "^") {
		return id, nil
	}
	if other, err := r.anyCommit(ctx).text(); err != nil || other == "" {
		return "", err
	}
	return "", fmt.Errorf("%q names no commit: fetch it, or choose another with --ref", ref)
}

func (r repository) optionalFile(name string) ([]byte, error) {
	data, err := os.ReadFile(r.commonDir + filepath.FromSlash("/"+name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// findMailmap makes sure of the blob, since git log goes on without one that it cannot read.
func (h *history) findMailmap(ctx context.Context) error {
	line, err := h.mailmapEntry(ctx, h.Head).text()
	entry := strings.Fields(line) // Mode, type, id, name.
	if len(entry) < 3 || entry[1] != "blob" {
		return err
	}
	if _, err = h.blob(ctx, entry[2]).bytes(); err == nil {
		h.Mailmap = entry[2]
	} else if h.ExactRenames && neverFetched(err) {
		h.notes = append(h.notes, "the clone lacks its .mailmap, so authors are not mapped; git show HEAD:.mailmap fetches it")
		return nil
	}
	return err
}

// neverFetched reports whether git wanted an object that a partial clone left behind.
func neverFetched(err error) bool {
	e, ok := errors.AsType[*gitError](err)
	return ok && (strings.Contains(e.stderr, "promisor remote") || strings.Contains(e.stderr, "lazy fetching disabled"))
}
