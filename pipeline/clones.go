package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tandem/formats/gitlog"
	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/dump"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/store"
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
	if opts.InputsFrom != "" {
		more, err := (&inventory{opts: &opts}).readInputs(ctx)
		if err != nil {
			return nil, usagef("--inputs-from: %w", err)
		}
		paths = slices.Concat(paths, more)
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

// withoutFilesOfClones drops from the would-be dumps of a folder those that are a
// clone's own text, such as LICENSE.txt. If the folder is or holds clones and no
// dump is left, the clones must be what was meant, and the error says so.
//
// Dumps may themselves be kept in a clone. So beside real dumps, a .log that is
// no git log stays, to fail where it is seen and to hold up pruning. So does any
// file that the last run counted.
func (v *inventory) withoutFilesOfClones(ctx context.Context, folder *source, sources []*source, nameOf func(*source) string) ([]*source, error) {
	if isRemote(folder.address) {
		return sources, nil
	}
	clones, _ := dump.Find([]string{folder.address}) // It fails if there is none.
	clones = slices.DeleteFunc(clones, func(c dump.Clone) bool { return c.Err != nil })
	if len(clones) == 0 {
		return sources, nil
	}
	var kept []*source
	hasDump := false
	for _, s := range sources {
		isDump := strings.HasSuffix(s.Name, state.LogSuffix) || !isInClone(s.address, clones) ||
			v.startsAsLog(ctx, s, nameOf(s)) || v.wasCounted(ctx, s, nameOf(s))
		hasDump = hasDump || isDump
		if isDump || !strings.Contains(strings.ToLower(filepath.Base(s.Name)), ".txt") {
			kept = append(kept, s)
		}
	}
	if hasDump {
		// A project may have logs among its test data, which are seldom what was meant.
		if len(kept) < len(sources) {
			v.cloneHint = folder.address + " was searched for the dumps that lie in it; to count the history of a clone instead, add --clones"
		}
		return kept, nil
	}
	if len(clones) == 1 && isInClone(folder.address, clones) {
		return nil, usagef("%s is a git clone, and holds no dump of git log; to count its history, add --clones", folder.address)
	}
	return nil, usagef("%s holds git clones, but no dump of git log; to count their histories, add --clones", folder.address)
}

func isInClone(address string, clones []dump.Clone) bool {
	const separator = string(filepath.Separator)
	path, _ := filepath.Abs(address)
	return slices.ContainsFunc(clones, func(c dump.Clone) bool { return strings.HasPrefix(path+separator, c.Path+separator) })
}

// startsAsLog reports whether a file is in a style of git log, and lists some
// paths or is damaged. A file of checksums is in such a style too, but lists none.
func (v *inventory) startsAsLog(ctx context.Context, s *source, repo string) bool {
	file, err := s.open(ctx, io.Discard)
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := gitlog.NewText(file)
	if err != nil {
		return false
	}
	rules, _ := v.opts.rulesOf(gitlog.Printable(repo)) // Faults in the rules are reported with the plans.
	pretty, _ := gitlog.ParsePretty(rules.Pretty)
	var block gitlog.Block
	if gitlog.NewSplitter(text, 256<<10, pretty).Next(&block) != nil {
		return false
	}
	var log gitlog.Log
	isDamaged := log.Parse(&block, gitlog.Options{}) != nil || log.Append(&block) != nil
	return isDamaged || log.Size() > 0
}

// wasCounted reports whether the stored outputs of a repository were made from a
// file. If their manifest is damaged, it goes by the file's name.
func (v *inventory) wasCounted(ctx context.Context, s *source, repo string) bool {
	out, err := store.At(v.opts.Out)
	if err != nil || v.opts.Out == "" {
		return false
	}
	own, _ := dumpName(s.Name)
	shared := repo != own || v.opts.Combine != "" // Its name then says nothing about this file.
	key := manifest.Key(gitlog.Printable(cmp.Or(v.opts.Combine, repo)))
	m, err := publish.ReadManifest(ctx, out, key)
	if err != nil {
		return errors.Is(err, manifest.ErrDamaged) && !shared
	}
	// The folder may have been given by another path then.
	isSource := func(dump manifest.File) bool { return strings.HasSuffix("/"+filepath.ToSlash(dump.Path), "/"+s.Name) }
	return slices.ContainsFunc(dumpsOf(m), isSource)
}
