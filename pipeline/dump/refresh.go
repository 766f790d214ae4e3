package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tandem/formats/state"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/work"
)

// refresh brings one clone's files up to date, or records why it cannot.
func (d *dumper) refresh(ctx context.Context, clone Clone, opts RepoOptions) (Result, error) {
	if clone.Err != nil {
		// A mistyped path is no repository, and gets no files.
		if len(d.ownFiles(ctx, clone.Name)) == 0 {
			return Result{}, clone.Err
		}
		return Result{}, d.withJob(ctx, clone.Name, func(*job) error { return clone.Err })
	}
	var result Result
	err := d.withJob(ctx, clone.Name, func(j *job) error {
		var err error
		result, err = d.fetchAndDump(ctx, j, clone.Path, opts)
		return advise(err, clone.Path)
	})
	return result, err
}

func (d *dumper) fetchAndDump(ctx context.Context, j *job, dir string, opts RepoOptions) (Result, error) {
	repo, err := openRepository(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	opts.Ref = cmp.Or(opts.Ref, "HEAD")
	origin, err := d.fetch(ctx, repo, opts.Ref)
	if err != nil {
		return Result{}, err
	}
	if origin != nil {
		opts.Ref = origin.localRef(ctx, opts.Ref)
	}

	if err := d.budget.Acquire(ctx); err != nil {
		return Result{}, err
	}
	defer d.budget.Release()
	ctx = work.With(ctx, d.budget)
	s, err := takeSnapshot(ctx, repo, opts, d.gitVersion)
	if err != nil {
		return Result{}, err
	}
	if !d.opts.DryRun {
		s.remote = origin
	}
	result, err := d.dump(ctx, j, s)
	if fromGit(err) && repo.isPartial(ctx) {
		err = errors.New(err.Error() + "; this partial clone lacks more than the contents of files: clone it with --filter=blob:none")
	}
	return result, err
}

// fetch fetches ref if the options say so. It returns the remote whose meaning
// of ref counts, or nil if that is the clone's own.
func (d *dumper) fetch(ctx context.Context, repo repository, ref string) (*remote, error) {
	if !d.opts.Fetch {
		return nil, nil
	}
	origin, err := findRemote(ctx, repo, ref, d.opts.FetchTimeout)
	if origin == nil || d.opts.DryRun {
		return origin, err
	}
	return origin, origin.fetch(ctx, ref)
}

// dump stages the files of a snapshot, unless they are up to date, and fills in the record.
func (d *dumper) dump(ctx context.Context, j *job, s *snapshot) (Result, error) {
	j.record.Ref = s.ref
	j.record.Shallow = len(s.edge) > 0
	p := new(plan)
	defer p.close()
	if err := p.prepare(ctx, j, s, d.opts.Force); err != nil {
		return Result{}, err
	}
	err := p.carryOut(ctx, j, s)
	if errors.Is(err, errDamaged) {
		err = p.retry(ctx, j, s, err.Error())
	}
	if fromGit(err) && !p.exactRenames(s) && s.repo.isPartial(ctx) {
		// The search for renames needed a file that the clone never fetched.
		p.fellBack = true
		err = p.retry(ctx, j, s, p.reason)
	}
	if p.reason == "" {
		return Result{State: outcome.Unchanged}, err
	}
	return Result{State: outcome.Changed, Reason: p.reason, Commits: len(p.commits), Notes: p.notes(s)}, err
}

// retry discards what was staged, and dumps from scratch.
func (p *plan) retry(ctx context.Context, j *job, s *snapshot, reason string) error {
	j.tx.Rollback()
	var err error
	p.tree, err = s.readHeadTree(ctx) // A plan that found nothing to do has not read it.
	if err != nil {
		return err
	}
	if err := p.startOver(ctx, s, reason); err != nil {
		return err
	}
	return p.carryOut(ctx, j, s)
}

// carryOut stages the dump and the files beside it, or checks an old dump that is
// up to date. The new commits go before all the old ones. That keeps the head
// first and children before their parents, which is all the order that counting needs.
func (p *plan) carryOut(ctx context.Context, j *job, s *snapshot) error {
	if p.reason == "" {
		var err error
		j.record.LastCommit = p.base.header.LastCommit
		j.record.Checksum, err = p.base.readFrames(func([]byte) error { return nil })
		return err
	}

	h := p.header(j.name, s)
	if !j.holds(ctx, state.FilesSuffix, h.Files) {
		if err := j.stage(state.FilesSuffix, p.tree.files); err != nil {
			return err
		}
	}
	var err error
	switch {
	case j.holds(ctx, state.CodeownersSuffix, h.Codeowners):
	case p.tree.codeowners != nil:
		err = j.stage(state.CodeownersSuffix, p.tree.codeowners)
	default:
		err = j.tx.Remove(j.name + state.CodeownersSuffix)
	}
	if err != nil {
		return err
	}

	file, err := j.tx.Create(j.name + state.LogSuffix)
	if err != nil {
		return err
	}
	index := newCommitIndex(p.commits)
	if p.base != nil {
		index = slices.Concat(index, p.base.index)
	}
	w, err := newDumpWriter(file, h, index)
	if err != nil {
		return err
	}
	if err := p.printer(s).print(ctx, p.commits, w.writeFrame); err != nil {
		return err
	}
	if p.base != nil {
		if _, err := p.base.readFrames(w.writeFrame); err != nil {
			return err
		}
	}
	j.record.LastCommit = h.LastCommit
	j.record.Checksum, err = w.close()
	return err
}

// advise adds the way out to a failure of git in the clone at dir.
func advise(err error, dir string) error {
	// Git gives its own advice on a clone that belongs to another user.
	if !fromGit(err) || strings.Contains(err.Error(), "safe.directory") {
		return err
	}
	return fmt.Errorf("%w; check %s with git fsck, or clone it again", err, dir)
}
