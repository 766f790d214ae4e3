package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"tandem/formats/manifest"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/store"
)

// refresh brings one clone's dump up to date.
func (d *dumper) refresh(ctx context.Context, c clone) (r Result, err error) {
	if err := cmp.Or(ctx.Err(), c.err); err != nil {
		return r, err
	}
	tx, err := d.out.Begin(ctx, manifest.Key(c.name))
	if err != nil {
		return r, err
	}
	defer func() { err = cmp.Or(advise(err, c.dir), tx.Close()) }()

	old, reason, err := findPrevious(ctx, d.out, c.name)
	if err != nil {
		return r, err
	}
	h, err := d.inspect(ctx, c)
	if err != nil {
		return r, err
	}
	if d.Force {
		old, reason = nil, "--force"
	}
	var s *splice
	if old != nil {
		if old.origin == h.origin {
			return Result{State: outcome.Unchanged}, nil
		}
		if s, reason, err = planSplice(ctx, h, old); err != nil {
			return r, err
		}
	}

	r = Result{State: outcome.Changed, Reason: reason, Notes: h.notes}
	frames := concat()
	if s != nil {
		frames, r.Commits = s.frames(ctx), len(s.fresh)
	} else if h.Head != "" {
		frames = pack(counted(unlessFileless(h.log(ctx, "").stream(scanCommits)), &r.Commits))
	}
	err = publish(ctx, tx, c.name, h, frames)
	return r, err
}

// publish replaces the list of files and the dump together.
func publish(ctx context.Context, tx *store.Tx, name string, h *history, frames stream) (err error) {
	var files []byte
	if h.Head != "" {
		if files, err = h.files(ctx, h.Head).bytes(); err != nil {
			return err
		}
	}
	list, err := tx.Create(name + filesSuffix)
	if err != nil {
		return err
	}
	_, err = list.Write(files)
	if err = cmp.Or(err, list.Close()); err != nil {
		return err
	}
	log, err := tx.Create(name + logSuffix)
	if err != nil {
		return err
	}
	err = writeDump(log, header{formatVersion, manifest.Key(name), checksum(files), h.origin}, frames)
	if err = cmp.Or(err, log.Close()); err != nil {
		return err
	}
	return tx.Commit()
}

// advise adds the way out to a failure of git.
func advise(err error, dir string) error {
	e, ok := errors.AsType[*gitError](err)
	switch {
	case !ok || strings.Contains(e.stderr, "safe.directory"): // Git gives its own.
		return err
	case neverFetched(err):
		return fmt.Errorf("%w; %s is a partial clone and Tandem never fetches: a blobless one needs --exact-renames", err, dir)
	}
	return fmt.Errorf("%w; check %s with git fsck, or clone it again", err, dir)
}
