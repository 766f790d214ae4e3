package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/pipeline/dump"
)

// EnclosingClone returns the clone that the working folder lies in: the top of
// its work tree, or its own folder if it is bare.
func EnclosingClone(ctx context.Context) (string, error) {
	var err error
	for _, question := range []string{"--show-toplevel", "--absolute-git-dir"} {
		var answer []byte
		answer, err = exec.CommandContext(ctx, "git", "rev-parse", question).Output()
		if err == nil && len(answer) > 1 {
			return strings.TrimSuffix(string(answer), "\n"), nil
		}
	}
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		message, _, _ := strings.Cut(string(failure.Stderr), "\n")
		return "", errors.New(strings.TrimPrefix(message, "fatal: "))
	}
	return "", err
}

// runOnClones dumps clones into a temporary folder, and then runs on that.
func runOnClones(ctx context.Context, paths []string, opts Options) ([]Result, error) {
	paths, err := withListedInputs(ctx, paths, &opts)
	if err != nil {
		return nil, err
	}
	clones, err := dump.Find(paths)
	if err != nil {
		return nil, err
	}
	if len(clones) > 1 && opts.prints() && opts.Combine == "" {
		return nil, usagef("%d clones need --out, as standard output holds one", len(clones))
	}
	for _, clone := range clones {
		if clone.Err != nil && opts.Prune {
			return nil, fmt.Errorf("%w; nothing was done, as --prune would remove whatever it holds", clone.Err)
		}
	}
	perClone, err := checkCloneRules(clones, &opts)
	if err != nil {
		return nil, err
	}
	part, _ := parsePart(opts.Part) // It has been checked.
	clones = slices.DeleteFunc(clones, func(c dump.Clone) bool { return !part.has(gitlog.Printable(c.Name)) })
	if len(clones) == 0 {
		return nil, nil
	}

	folder, err := os.MkdirTemp("", "tandem-dumps-")
	if err != nil {
		return nil, fmt.Errorf("no room for the clones' dumps; set TMPDIR to another folder: %w", err)
	}
	defer os.RemoveAll(folder)
	_, err = dump.Refresh(ctx, clones, dump.Options{
		Out:      folder,
		Workers:  opts.Workers,
		OnResult: opts.OnDump,
		PerRepo:  func(repo string, _ dump.RepoOptions) dump.RepoOptions { return perClone[repo] },
	})
	// A clone that failed has left a record of that, which fails its job.
	if err != nil && !errors.Is(err, ErrFailed) {
		return nil, err
	}
	var clonePaths []string
	for _, clone := range clones {
		clonePaths = append(clonePaths, clone.Path)
	}
	r := newRun(optionsForDumps(opts, slices.Concat(paths, clonePaths), folder))
	r.folders = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return isInClone(path, clones) })
	r.temporary = folder
	return r.execute(ctx, []string{folder})
}

// withoutTemporaryFolder names temporary dumps by their files alone, since their folder is soon gone.
func (r *run) withoutTemporaryFolder(fingerprints []manifest.File) []manifest.File {
	if r.temporary != "" {
		for i := range fingerprints {
			fingerprints[i].Path = strings.TrimPrefix(fingerprints[i].Path, r.temporary+"/")
		}
	}
	return fingerprints
}

// checkCloneRules finds faults in the rules before the long wait for git, and
// returns what they say of each clone's dump.
func checkCloneRules(clones []dump.Clone, opts *Options) (map[string]dump.RepoOptions, error) {
	perClone := map[string]dump.RepoOptions{}
	for _, clone := range clones {
		name := gitlog.Printable(clone.Name)
		rules, err := opts.rulesOf(name)
		// The rules of a member are whole only together with those of the combined history.
		if err == nil && (opts.Combine == "" || opts.RulesFor == nil) {
			_, err = newPlan(rules, opts, time.Now())
		}
		if err != nil {
			return nil, opts.blame(name, err)
		}
		perClone[clone.Name] = dump.RepoOptions{Ref: rules.Ref, ExactRenames: rules.ExactRenames}
	}
	return perClone, nil
}

// optionsForDumps returns the options for a folder that holds the dumps of the
// clones at paths. Where Files or Owners names one of those, it means the lists
// that were taken from the clones.
func optionsForDumps(opts Options, paths []string, folder string) Options {
	var places []os.FileInfo
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			places = append(places, info)
		}
	}
	redirect := func(rules Rules) Rules {
		for _, address := range []*string{&rules.Files, &rules.Owners} {
			info, err := os.Stat(*address)
			if err == nil && slices.ContainsFunc(places, func(place os.FileInfo) bool { return os.SameFile(place, info) }) {
				*address = folder
			}
		}
		return rules
	}
	forDumps := opts
	forDumps.Clones = false
	forDumps.InputsFrom = ""
	forDumps.Rules = redirect(opts.Rules)
	if opts.RulesFor != nil {
		forDumps.RulesFor = func(repo string) (Rules, error) {
			rules, err := opts.RulesFor(repo)
			return redirect(rules), err
		}
	}
	return forDumps
}
