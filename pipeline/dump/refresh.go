package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/internal/outcome"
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

func (j *job) stage(suffix string, content []byte) error {
	file, err := j.tx.Create(j.name + suffix)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}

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
	var origin *remote
	if d.opts.Fetch {
		origin, err = findRemote(ctx, repo, opts.Ref, d.opts.FetchTimeout)
		if err != nil {
			return Result{}, err
		}
	}
	if origin != nil {
		if !d.opts.DryRun {
			if err := origin.fetch(ctx, opts.Ref); err != nil {
				return Result{}, err
			}
		}
		opts.Ref = origin.localRef(ctx, opts.Ref)
	}

	if err := d.budget.Acquire(ctx); err != nil {
		return Result{}, err
	}
	defer d.budget.Release()
	s, err := takeSnapshot(ctx, repo, opts, d.gitVersion)
	if err != nil {
		return Result{}, err
	}
	if !d.opts.DryRun {
		s.remote = origin
	}
	j.record.Ref = s.ref
	j.record.Shallow = len(s.edge) > 0

	p, err := makePlan(ctx, j, s, d.opts.Force)
	if err != nil {
		return Result{}, err
	}
	if p.reason == "" {
		j.record.LastCommit = p.base.header.LastCommit
		j.record.Checksum = p.base.checksum
		return Result{State: outcome.Unchanged}, nil
	}
	err = d.write(ctx, j, s, p)
	if fromGit(err) && !p.exactRenames(s) && repo.isPartial(ctx) {
		// The search for renames needed a file that the clone never fetched.
		j.tx.Rollback()
		p.fellBack = true
		err = p.startOver(ctx, s, p.reason)
		if err == nil {
			err = d.write(ctx, j, s, p)
		}
	}
	if fromGit(err) && repo.isPartial(ctx) {
		err = errors.New(err.Error() + "; this partial clone lacks more than the contents of files: clone it with --filter=blob:none")
	}
	return Result{State: outcome.Changed, Reason: p.reason, Commits: len(p.commits), Notes: p.notes(s)}, err
}

// A plan says what a clone's next dump is made of.
type plan struct {
	// reason says why a dump must be written. It is empty if base is up to date.
	reason string
	tree   headTree
	// commits are those that git must print. The rest are copied from base, if it is set.
	commits []commit
	base    *storedDump
	// fellBack is set for a partial clone that allows only exact renames.
	fellBack bool
}

// makePlan keeps as much of the old dump as still holds.
func makePlan(ctx context.Context, j *job, s *snapshot, force bool) (*plan, error) {
	old, unusable, err := findOldDump(ctx, j)
	if err != nil {
		return nil, err
	}
	if force {
		old = nil
		unusable = "--force"
	}
	if old != nil && !old.empty && s.source.Head == "" { // Lost refs are likelier than an erased history.
		return nil, errors.New("the clone has no commits now, and its dump has: repair it, or give --force to empty the dump")
	}
	p := &plan{base: old}
	current := old != nil && old.header.Source == s.source
	intact := current && j.holds(ctx, state.FilesSuffix, old.header.Files) && j.holds(ctx, state.CodeownersSuffix, old.header.Codeowners)
	if intact && !old.header.Incomplete {
		return p, nil
	}

	p.tree, err = s.readHeadTree(ctx)
	switch {
	case err != nil:
		return nil, err
	case old == nil:
		return p, p.startOver(ctx, s, unusable)
	case old.header.Version < formatVersion:
		return p, p.startOver(ctx, s, "the old dump had an older format")
	case s.source.outdates(old.header.Source) != "":
		return p, p.startOver(ctx, s, s.source.outdates(old.header.Source))
	case old.empty && !current: // It may have left out commits that list no file.
		return p, p.startOver(ctx, s, "new commits")
	case p.tree.mailmap != old.header.Mailmap:
		return p, p.startOver(ctx, s, ".mailmap changed")
	}

	p.fellBack = old.header.FellBack
	p.commits, err = s.commitsSince(ctx, old)
	switch {
	case errors.Is(err, errRewritten):
		return p, p.startOver(ctx, s, err.Error())
	case !current:
		p.reason = "new commits"
	case !intact || p.header(j.name, s) != old.header:
		p.reason = "the list of files or CODEOWNERS was missing or changed"
	}
	return p, err
}

// findOldDump returns the dump that an earlier run left, or the reason why there is none to use.
func findOldDump(ctx context.Context, j *job) (old *storedDump, reason string, err error) {
	old, err = readDump(ctx, j.out, j.name, func([]byte) error { return nil })
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, "first dump", nil
	case errors.Is(err, errForeign), errors.Is(err, errDamaged):
		return nil, err.Error(), nil
	}
	return old, "", err
}

// holds reports whether a file beside the dump has a checksum, or is missing if that is "".
func (j *job) holds(ctx context.Context, suffix, want string) bool {
	data, err := store.ReadFile(ctx, j.out, j.name+suffix)
	if want == "" {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && checksum(data) == want
}

// startOver makes the plan that of a dump from scratch.
func (p *plan) startOver(ctx context.Context, s *snapshot, reason string) error {
	commits, err := s.allCommits(ctx)
	p.reason = reason
	p.commits = commits
	p.base = nil
	return err
}

func (p *plan) exactRenames(s *snapshot) bool { return s.source.ExactRenames || p.fellBack }

func (p *plan) header(name string, s *snapshot) header {
	h := header{
		Version:    formatVersion,
		Key:        manifest.Key(name),
		Source:     s.source,
		Mailmap:    p.tree.mailmap,
		Files:      checksum(p.tree.files),
		FellBack:   p.fellBack,
		Incomplete: len(p.tree.lacking) > 0,
	}
	if p.tree.codeowners != nil {
		h.Codeowners = checksum(p.tree.codeowners)
	}
	if len(p.commits) > 0 {
		h.LastCommit = p.commits[0].day()
	} else if p.base != nil {
		h.LastCommit = p.base.header.LastCommit
	}
	return h
}

// notes name what the dump lacks because the clone does.
func (p *plan) notes(s *snapshot) []string {
	var notes []string
	if len(s.edge) > 0 {
		notes = append(notes, "the clone is shallow, so its oldest commits are left out; git fetch --unshallow gets the rest")
	}
	if p.fellBack {
		notes = append(notes, "the clone is partial and lacks the contents of files, so only renames without edits were found")
	}
	for _, path := range p.tree.lacking {
		notes = append(notes, fmt.Sprintf("the clone is partial and lacks its %s, which was not used; --fetch gets it", path))
	}
	return notes
}

// write stages the dump and the files beside it. The new commits go before all
// the old ones. That keeps the head first and children before their parents,
// which is all the order that counting needs.
func (d *dumper) write(ctx context.Context, j *job, s *snapshot, p *plan) error {
	err := j.stage(state.FilesSuffix, p.tree.files)
	if err != nil {
		return err
	}
	if p.tree.codeowners != nil {
		err = j.stage(state.CodeownersSuffix, p.tree.codeowners)
	} else {
		err = j.tx.Remove(j.name + state.CodeownersSuffix)
	}
	if err != nil {
		return err
	}

	file, err := j.tx.Create(j.name + state.LogSuffix)
	if err != nil {
		return err
	}
	h := p.header(j.name, s)
	index := newCommitIndex(p.commits)
	if p.base != nil {
		index = slices.Concat(index, p.base.index)
	}
	w, err := newDumpWriter(file, h, index)
	if err != nil {
		return err
	}
	printer := logPrinter{
		repo:         s.repo,
		mailmap:      p.tree.mailmap,
		exactRenames: p.exactRenames(s),
		continued:    p.base != nil,
		budget:       d.budget,
		workers:      d.opts.Workers,
	}
	if err := printer.print(ctx, p.commits, w.writeFrame); err != nil {
		return err
	}
	if p.base != nil {
		copied, err := readDump(ctx, j.out, j.name, w.writeFrame)
		if err != nil {
			return err
		}
		if copied.checksum != p.base.checksum { // An object store has no locks.
			return errors.New("another run replaced the dump while this one read it")
		}
	}
	j.record.LastCommit = h.LastCommit
	j.record.Checksum, err = w.close()
	return cmp.Or(err, file.Close())
}

// advise adds the way out to a failure of git in the clone at dir.
func advise(err error, dir string) error {
	// Git gives its own advice on a clone that belongs to another user.
	if !fromGit(err) || strings.Contains(err.Error(), "safe.directory") {
		return err
	}
	return fmt.Errorf("%w; check %s with git fsck, or clone it again", err, dir)
}
