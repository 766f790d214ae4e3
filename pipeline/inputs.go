package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/formats/manifest"
	"tandem/formats/state"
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
	stdin       bool
	folders     []string
	brokenLinks []string
	cloneHint   string
}

// findRepositories returns the repositories of all parts, by name.
func (r *run) findRepositories(ctx context.Context, inputs []string) ([]*repository, error) {
	opts := &r.opts
	v := &inventory{opts: opts, part: r.part, byKey: map[string]*repository{}}
	if opts.InputsFrom != "" {
		more, err := v.readInputs(ctx)
		if err != nil {
			return nil, usagef("--inputs-from: %w", err)
		}
		inputs = slices.Concat(inputs, more)
	}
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

func (v *inventory) readInputs(ctx context.Context) (inputs []string, err error) {
	v.stdin = v.opts.InputsFrom == "-"
	data, _, err := describe(ctx, v.opts.InputsFrom, v.opts.Stdin).readAll(ctx)
	if err != nil {
		return nil, err
	}
	lines, err := lists.Lines(data)
	if err != nil {
		return nil, err
	}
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
		if v.stdin {
			return usagef("standard input can be read only once")
		}
		base = "stdin"
		v.stdin = true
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
	if !s.Dir {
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
		own, _ := dumpName(s.Name)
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
			sources = append(sources, &source{address: address, store: folder.store, Info: file, err: file.Err})
		case file.Err != nil && !strings.HasPrefix(base, "."): // Editors mark open files with hidden links to nothing.
			v.brokenLinks = append(v.brokenLinks, "the link "+address)
		}
	}
	for _, file := range files {
		own, isState := strings.CutSuffix(file.Name, state.Suffix)
		address := under(folder.address, own+state.LogSuffix)
		if isState && !dumps[own] && awaitsDump(ctx, address) {
			sources = append(sources, &source{address: address, Info: store.Info{Name: own + state.LogSuffix}, err: fs.ErrNotExist})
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
