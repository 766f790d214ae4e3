package dump

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// parallelFetches is how many clones may be fetched at once, however few the
// workers. OpenSSH starts to refuse logins when ten are under way.
const parallelFetches = 8

// withheld lists the environment variables that a fetch does not inherit. The
// first opens a window to ask for a password. The rest are set in git's hooks,
// and would point the fetch at another repository.
var withheld = strings.Fields(`SSH_ASKPASS GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_NAMESPACE GIT_PREFIX
	GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH GIT_GRAFT_FILE GIT_SHALLOW_FILE`)

// A remote is where a clone is fetched from.
type remote struct {
	repo    repository
	name    string
	timeout time.Duration
	// mirror is set for a bare clone whose fetches write to its own branches.
	// In any other clone the branches are the user's, and a fetch writes only
	// to refs/remotes.
	mirror bool
}

// findRemote returns the remote that ref starts with, or else origin or the only
// one. It returns nil for a repository without remotes, which needs no fetch.
func findRemote(ctx context.Context, repo repository, ref string, timeout time.Duration) (*remote, error) {
	config, err := repo.config(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, key := range slices.Sorted(maps.Keys(config)) {
		name, isURL := strings.CutSuffix(key, ".url")
		name, isRemote := strings.CutPrefix(name, "remote.")
		if isURL && isRemote {
			names = append(names, name)
		}
	}
	r := &remote{repo: repo, timeout: timeout}
	prefix, _, hasPrefix := strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
	switch {
	case len(names) == 0:
		return nil, nil
	case hasPrefix && slices.Contains(names, prefix):
		r.name = prefix
	case slices.Contains(names, "origin"):
		r.name = "origin"
	case len(names) == 1:
		r.name = names[0]
	default:
		return nil, fmt.Errorf("the clone has several remotes and no origin: choose one, as with --ref %s/HEAD", names[0])
	}
	writesBranches := func(refspec string) bool {
		return strings.HasSuffix(refspec, ":refs/*") || strings.HasSuffix(refspec, ":refs/heads/*")
	}
	bare := slices.Contains(config["core.bare"], "true") && repo.gitDir == repo.commonDir
	r.mirror = bare && slices.ContainsFunc(config["remote."+r.name+".fetch"], writesBranches)
	return r, nil
}

// branchName strips from ref whatever says where the clone keeps it.
func (r *remote) branchName(ref string) string {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", r.name + "/"} {
		ref = strings.TrimPrefix(ref, prefix)
	}
	return ref
}

// copyOf returns the ref in which the clone keeps one of the remote's branches, or its HEAD.
func (r *remote) copyOf(branch string) string {
	switch {
	case !r.mirror:
		return "refs/remotes/" + r.name + "/" + branch
	case branch == "HEAD":
		return branch
	}
	return "refs/heads/" + branch
}

// localRef returns the clone's copy of what ref means at the remote. A tag or a
// commit means the same everywhere.
func (r *remote) localRef(ctx context.Context, ref string) string {
	local := r.copyOf(r.branchName(ref))
	if r.repo.revParse(ctx, local) == "" {
		return ref
	}
	return local
}

// fetch brings the clone's copy of ref up to date. Before git 2.48, a plain
// fetch never learns that the remote has another default branch, so this asks.
func (r *remote) fetch(ctx context.Context, ref string) error {
	ctx, cancel := r.limit(ctx)
	defer cancel()
	wanted := r.branchName(ref)
	branch, err := r.findBranch(ctx, wanted)
	if err != nil {
		return err
	}
	args := []string{"fetch", "--quiet", "--no-recurse-submodules", "--no-write-fetch-head"}
	switch {
	case r.mirror:
		args = append(args, "--prune", "--", r.name)
	case branch != "":
		args = append(args, "--prune", "--", r.name, "+refs/heads/"+branch+":"+r.copyOf(branch))
	default:
		args = append(args, "--tags", "--", r.name)
	}
	if _, err := r.run(ctx, args...); err != nil {
		return err
	}

	if branch == "" {
		// A branch that the remote has dropped would pass for up to date for ever.
		full := r.repo.revParse(ctx, r.localRef(ctx, ref), "--symbolic-full-name")
		if !r.mirror && (strings.HasPrefix(full, "refs/heads/") || strings.HasPrefix(full, "refs/remotes/")) {
			return fmt.Errorf("%s has no branch %q: choose one with --ref", r.name, wanted)
		}
		return nil
	}
	if wanted == "HEAD" {
		_, err = output(r.repo.git(ctx, "symbolic-ref", r.copyOf("HEAD"), r.copyOf(branch)))
	}
	return err
}

// findBranch returns the remote's branch of this name, its default one for
// HEAD, or "" if it has none.
func (r *remote) findBranch(ctx context.Context, name string) (string, error) {
	full := "refs/heads/" + name
	if name == "HEAD" {
		full = name
	}
	refs, err := r.run(ctx, "ls-remote", "--symref", "--", r.name, full)
	if err != nil {
		return "", err
	}
	for line := range strings.SplitSeq(string(refs), "\n") {
		value, ref, _ := strings.Cut(line, "\t")
		target, symbolic := strings.CutPrefix(value, "ref: refs/heads/")
		switch {
		case ref != full:
		case name != "HEAD":
			return name, nil
		case symbolic:
			return target, nil
		}
	}
	return "", nil
}

// fetchBlob returns a file's content, which a partial clone fetches and keeps.
func (r *remote) fetchBlob(ctx context.Context, id string) ([]byte, error) {
	ctx, cancel := r.limit(ctx)
	defer cancel()
	return r.run(ctx, "cat-file", "blob", id)
}

func (r *remote) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	tooLong := fmt.Errorf("it took longer than %v, the limit of --fetch-timeout", r.timeout)
	return context.WithTimeoutCause(ctx, r.timeout, tooLong)
}

// run runs git with the user's own configuration and credentials, and with no way to prompt.
func (r *remote) run(ctx context.Context, args ...string) ([]byte, error) {
	keep := func(name string) bool { return !slices.Contains(withheld, name) }
	place := []string{"-C", r.repo.dir, "--git-dir", r.repo.gitDir}
	cmd := gitCommand(ctx, keep, append(place, args...)...)
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	detach(cmd)
	// Git gets this long to clear its lock files after the signal to stop.
	cmd.WaitDelay = 500 * time.Millisecond
	out, err := output(cmd)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		// The cause is not wrapped, since it is no sign of a damaged clone.
		return nil, errors.New("cannot fetch from " + r.name + ": " + err.Error())
	}
	return out, nil
}
