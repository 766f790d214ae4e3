package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/prune"
	"tandem/pipeline/internal/publish"
)

// storedFiles has the names of each repository's files in the output folder, by its key.
type storedFiles map[string][]string

// listStored finds the repositories in the output folder, if the run has a use
// for them. Pruning needs all their files, and goes by the layout and not by the
// manifests, which may be damaged. The manifest is the last of each one's files.
func (r *run) listStored(ctx context.Context) (storedFiles, error) {
	var dirs []string
	switch {
	case r.opts.Prune:
		dirs = append(manifest.OutputDirs(), manifest.Dir)
	case r.opts.ListAbsent && r.out != nil:
		dirs = []string{manifest.Dir}
	}
	stored := storedFiles{}
	for _, dir := range dirs {
		files, err := r.out.List(ctx, dir)
		if err != nil {
			return nil, fmt.Errorf("--out: %w", err)
		}
		for _, file := range files {
			if key, ok := manifest.Owner(file.Name); ok {
				stored[key] = append(stored[key], file.Name)
			}
		}
	}
	return stored, nil
}

// An absentRepo is in the output folder, but not among the inputs.
type absentRepo struct {
	name     string // It is the key if no manifest gives the name.
	key      string
	manifest *manifest.Manifest
	err      error // Why its manifest cannot be read, other than damage.
}

// settleAbsent reports the stored repositories that no job had, and prunes them
// if that was asked for and is safe. A [NotPrunedError] says why it was not.
func (r *run) settleAbsent(ctx context.Context, stored storedFiles, jobs []*job) error {
	absent := r.findAbsent(ctx, stored, jobs)
	var gone map[string]absentRepo
	var refusal error
	if r.opts.Prune {
		gone = prunable(absent)
		if err := r.whyNotPrune(gone, len(stored), jobs); err != nil {
			refusal = &NotPrunedError{Err: err}
		}
	}
	for _, repo := range absent {
		if ctx.Err() != nil {
			break
		}
		result := Result{Repo: repo.name, State: Absent, Manifest: repo.manifest}
		if _, isGone := gone[repo.name]; isGone && refusal == nil {
			result = Result{Repo: repo.name, State: Pruned}
			if err := r.remove(ctx, repo, stored[repo.key]); err != nil {
				result = Result{Repo: repo.name, State: Failed, Err: fmt.Errorf("not pruned: %w", err)}
			}
		}
		r.reporter.report(result)
	}
	return cmp.Or(context.Cause(ctx), refusal)
}

// findAbsent returns this part's absent repositories. It takes what proves to be no repository out of stored.
func (r *run) findAbsent(ctx context.Context, stored storedFiles, jobs []*job) []absentRepo {
	present := map[string]bool{}
	for _, j := range jobs {
		present[manifest.Key(j.name)] = true
		for _, member := range j.repos {
			present[manifest.Key(member.name)] = true
		}
	}
	var absent []absentRepo
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		// Most keys are their repository's name, which settles the part unread.
		if present[key] || !manifest.Hashed(key) && !r.part.has(key) {
			continue
		}
		repo := absentRepo{name: key, key: key}
		m, err := publish.ReadManifest(ctx, r.out, key)
		switch {
		case err == nil:
			repo.name = m.Repo
			repo.manifest = m
		case !errors.Is(err, manifest.ErrDamaged) && !errors.Is(err, fs.ErrNotExist):
			repo.err = err
		case r.opts.Prune && len(stored[key]) == 1:
			// A run writes several files for each repository, so a lone one may be the user's own.
			delete(stored, key)
			continue
		}
		if r.part.has(repo.name) {
			absent = append(absent, repo)
		}
	}
	return absent
}

// prunable returns the absent repositories that --prune would remove, by name.
// A combined history has no dump of its own, so it goes only with all its members.
func prunable(absent []absentRepo) map[string]absentRepo {
	gone := map[string]absentRepo{}
	for _, repo := range absent {
		gone[repo.name] = repo
	}
	stays := func(input manifest.File) bool {
		_, isGone := gone[input.Repo]
		return input.Repo != "" && !isGone
	}
	for _, repo := range absent {
		if repo.manifest != nil && slices.ContainsFunc(repo.manifest.Inputs, stays) {
			delete(gone, repo.name)
		}
	}
	return gone
}

// whyNotPrune returns an error if the repositories may only seem to be gone.
func (r *run) whyNotPrune(gone map[string]absentRepo, total int, jobs []*job) error {
	if len(gone) == 0 {
		return nil
	}
	unread := slices.Clone(r.brokenLinks)
	for _, j := range jobs {
		if j.badInput {
			unread = append(unread, "the input of "+j.name)
		}
	}
	if len(unread) > 0 {
		slices.Sort(unread)
		return fmt.Errorf("nothing was pruned, as this could not be read: %s", strings.Join(unread[:min(len(unread), 5)], ", "))
	}
	names := slices.Sorted(maps.Keys(gone))
	for _, name := range names {
		if err := r.whyNotGone(gone[name]); err != nil {
			return fmt.Errorf("nothing was pruned, as %s may not be gone: %w", name, err)
		}
	}
	return prune.Check(names, total, r.opts.MaxPrune)
}

// whyNotGone returns an error if an absent repository's input may be out of
// reach. It looks where the name would put it, and where it last was.
func (r *run) whyNotGone(repo absentRepo) error {
	name := gitlog.FromPrintable(repo.name)
	for _, folder := range r.folders {
		var err error
		if r.temporary != "" {
			err = prune.WhyCloneHidden(folder, name)
		} else {
			err = prune.WhyHidden(under(folder, name))
		}
		if err != nil {
			return err
		}
	}
	if repo.manifest == nil {
		return nil
	}
	for _, last := range dumpsOf(repo.manifest) {
		if isRemote(last.Path) {
			continue
		}
		if err := prune.WhyHidden(last.Path); err != nil {
			return err
		}
	}
	return nil
}

// dumpsOf returns those inputs of a manifest that are dumps, and not lists. The
// dumps come first, and only they have commits.
func dumpsOf(m *manifest.Manifest) []manifest.File {
	var dumps []manifest.File
	for i, input := range m.Inputs {
		if i == 0 || input.Commits > 0 {
			dumps = append(dumps, input)
		}
	}
	return dumps
}

// remove deletes a repository's files, and its manifest only after the others.
func (r *run) remove(ctx context.Context, repo absentRepo, files []string) error {
	if repo.err != nil {
		return repo.err
	}
	tx, err := r.out.Begin(ctx, repo.key)
	if err != nil {
		return err
	}
	defer tx.Close()
	for _, name := range files {
		if err := tx.Remove(name); err != nil {
			return err
		}
	}
	return tx.Commit()
}
