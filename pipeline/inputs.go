package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/dump"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/store"
)

// A repository is a name and its dumps.
type repository struct {
	name  string
	dumps []*source
	named bool // By NAME=PATH, so more dumps may join it.
	plan  *plan
}

// An inventory turns inputs into repositories.
type inventory struct {
	opts        *Options
	part        part
	byKey       map[string]*repository
	stdinTaken  bool
	folders     []string
	brokenLinks []string
	cloneHint   string
}

// findRepositories returns the repositories of all parts, by name.
func (r *run) findRepositories(ctx context.Context, inputs []string) ([]*repository, error) {
	opts := &r.opts
	inputs, err := withListedInputs(ctx, inputs, opts)
	if err != nil {
		return nil, err
	}
	v := &inventory{opts: opts, part: r.part, byKey: map[string]*repository{}, stdinTaken: opts.InputsFrom == "-"}
	if len(inputs) == 0 {
		return nil, usagef("no input; give a dump, a folder of dumps, or - for standard input")
	}
	for _, input := range inputs {
		if err := v.addInput(ctx, input); err != nil {
			return nil, err
		}
	}
	if len(v.byKey) > 1 && opts.prints() && opts.Combine == "" {
		return nil, usagef("%s", strings.TrimSpace(fmt.Sprintf("%d repositories need --out, as standard output holds one\n%s", len(v.byKey), v.cloneHint)))
	}
	r.cloneHint = v.cloneHint
	r.folders = append(r.folders, v.folders...)
	r.brokenLinks = v.brokenLinks
	return slices.SortedFunc(maps.Values(v.byKey), func(a, b *repository) int { return strings.Compare(a.name, b.name) }), nil
}

// withListedInputs returns the given inputs, and then those of [Options.InputsFrom].
func withListedInputs(ctx context.Context, given []string, opts *Options) ([]string, error) {
	if opts.InputsFrom == "" {
		return given, nil
	}
	data, _, err := describe(ctx, opts.InputsFrom, opts.Stdin).readAll(ctx)
	if err != nil {
		return nil, usagef("--inputs-from: %w", err)
	}
	lines, err := lists.Lines(data)
	if err != nil {
		return nil, usagef("--inputs-from: %w", err)
	}
	inputs := slices.Clone(given)
	for _, line := range lines {
		inputs = append(inputs, strings.TrimSpace(line))
	}
	return inputs, nil
}

func (v *inventory) addInput(ctx context.Context, input string) error {
	name, address, named := strings.Cut(input, "=")
	if !named || isRemote(name) || exists(input) {
		name = ""
		address = input
		named = false
	}
	if address == "" || named && name == "" {
		return usagef("%q is not PATH or NAME=PATH", input)
	}
	base, isDump := dumpName(filepath.Base(address))
	if address == "-" {
		if v.stdinTaken {
			return usagef("standard input can be read only once")
		}
		base = "stdin"
		v.stdinTaken = true
	}
	if !named {
		name = base
	}
	// Another part's dump is not worth a request to an object store.
	if isDump && isRemote(address) && !v.part.has(name) {
		return v.add(name, named, &source{address: address})
	}
	s := describe(ctx, address, v.opts.Stdin)
	maybeFolder := s.err != nil && !isDump
	if maybeFolder && v.opts.Prune {
		return fmt.Errorf("%w; nothing was done, as --prune would remove whatever it holds", s.explain(s.err))
	}
	if maybeFolder && !named && v.part.n > 1 {
		return fmt.Errorf("%w; nothing was done, as it may hold repositories of this part", s.explain(s.err))
	}
	if !s.info.Dir {
		return v.add(name, named, s)
	}
	return v.addFolder(ctx, s, name, named)
}

func (v *inventory) addFolder(ctx context.Context, folder *source, name string, named bool) error {
	files, err := folder.store.List(ctx, "")
	if err != nil {
		return err
	}
	if !isRemote(folder.address) {
		v.folders = append(v.folders, folder.address)
	}
	nameOf := func(s *source) string {
		if named {
			return name
		}
		own, _ := dumpName(s.info.Name)
		return own
	}
	dumps := map[string]bool{} // By the names that they give.
	var sources []*source
	for _, file := range files {
		own, isDump := dumpName(file.Name)
		address := under(folder.address, file.Name)
		base := path.Base(file.Name)
		switch {
		case strings.HasPrefix(base, "._"): // macOS puts these beside files on other systems.
		case isDump && !v.isOutput(address):
			dumps[own] = true
			sources = append(sources, &source{address: address, store: folder.store, info: file, err: file.Err})
		case file.Err != nil && !strings.HasPrefix(base, "."): // Editors mark open files with hidden links to nothing.
			v.brokenLinks = append(v.brokenLinks, "the link "+address)
		}
	}
	for _, file := range files {
		own, isState := strings.CutSuffix(file.Name, state.Suffix)
		address := under(folder.address, own+state.LogSuffix)
		if isState && !dumps[own] && awaitsDump(ctx, address) {
			sources = append(sources, &source{address: address, info: store.Info{Name: own + state.LogSuffix}, err: fs.ErrNotExist})
		}
	}
	sources, err = v.withoutFilesOfClones(ctx, folder, sources, nameOf)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return usagef("%s holds no dump: no file ends in .log or .txt, with or without .gz or .zst", folder.address)
	}
	for _, s := range sources {
		if err := v.add(nameOf(s), named, s); err != nil {
			return err
		}
	}
	return nil
}

// awaitsDump reports whether a dump is missing because its clone has failed, or
// may have. Otherwise it was removed, or the state file beside it is another program's.
func awaitsDump(ctx context.Context, address string) bool {
	record, err := readState(ctx, address)
	unreadable := errors.As(err, new(*fs.PathError)) || errors.Is(err, manifest.ErrNewer)
	return unreadable || record != nil && record.Status == manifest.Failed
}

// isOutput reports whether address is ranked text of an earlier run into a folder among the inputs.
func (v *inventory) isOutput(address string) bool {
	if v.opts.Out == "" || !strings.HasSuffix(address, ".txt") {
		return false
	}
	text, _ := filepath.Abs(under(v.opts.Out, manifest.TextDir))
	folder, _ := filepath.Abs(filepath.Dir(filepath.Dir(address)))
	return folder == text
}

func (v *inventory) add(name string, named bool, s *source) error {
	name = gitlog.Printable(name)
	key := manifest.Key(name)
	r := v.byKey[key]
	if r == nil {
		r = &repository{name: name, named: named}
		v.byKey[key] = r
	} else if !named || !r.named || r.name != name {
		return usagef("%s and %s both get the name %s; name them with NAME=PATH, alike to join them or apart",
			r.dumps[0].address, s.address, name)
	}
	r.dumps = append(r.dumps, s)
	return nil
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
		isDump := strings.HasSuffix(s.info.Name, state.LogSuffix) || !isInClone(s.address, clones) ||
			v.startsAsLog(ctx, s, nameOf(s)) || v.wasCounted(ctx, s, nameOf(s))
		hasDump = hasDump || isDump
		if isDump || !strings.Contains(strings.ToLower(filepath.Base(s.info.Name)), ".txt") {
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
	own, _ := dumpName(s.info.Name)
	shared := repo != own || v.opts.Combine != "" // Its name then says nothing about this file.
	key := manifest.Key(gitlog.Printable(cmp.Or(v.opts.Combine, repo)))
	m, err := publish.ReadManifest(ctx, out, key)
	if err != nil {
		return errors.Is(err, manifest.ErrDamaged) && !shared
	}
	// The folder may have been given by another path then.
	isSource := func(input manifest.File) bool {
		return strings.HasSuffix("/"+filepath.ToSlash(input.Path), "/"+s.info.Name)
	}
	return slices.ContainsFunc(dumpsOf(m), isSource)
}

// dumpName removes a dump's endings, and reports whether it has those that a folder is searched for.
func dumpName(file string) (name string, isDump bool) {
	cut := func(endings ...string) bool {
		ending := filepath.Ext(file)
		found := slices.Contains(endings, strings.ToLower(ending)) && len(ending) < len(filepath.Base(file))
		if found {
			file = strings.TrimSuffix(file, ending)
		}
		return found
	}
	cut(".gz", ".zst")
	isDump = cut(".log", ".txt")
	return file, isDump
}

func isRemote(address string) bool { return strings.Contains(address, "://") }

func under(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
