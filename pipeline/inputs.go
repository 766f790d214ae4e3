package pipeline

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/formats/manifest"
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
	opts  *Options
	part  part
	byKey map[string]*repository
	stdin bool
}

// findRepositories returns the repositories of all parts, by name.
func findRepositories(ctx context.Context, inputs []string, opts *Options, part part) ([]*repository, error) {
	v := &inventory{opts: opts, part: part, byKey: map[string]*repository{}}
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
		return nil, usagef("%d repositories need --out, as standard output holds one", len(v.byKey))
	}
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
		name, address, named = "", input, false
	}
	if address == "" || named && name == "" {
		return usagef("%q is not PATH or NAME=PATH", input)
	}
	base, isDump := dumpName(filepath.Base(address))
	if address == "-" {
		if v.stdin {
			return usagef("standard input can be read only once")
		}
		base, v.stdin = "stdin", true
	}
	if !named {
		name = base
	}
	// Another part's dump is not worth a request to an object store.
	if isDump && isRemote(address) && !v.part.has(name) {
		return v.add(name, named, &source{address: address})
	}
	s := describe(ctx, address, v.opts.Stdin)
	if maybeFolder := s.err != nil && !isDump; maybeFolder && v.opts.Prune {
		return fmt.Errorf("%w; nothing was done, as --prune would remove whatever it holds", s.explain(s.err))
	} else if maybeFolder && !named && v.part.n > 1 {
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
	found := false
	for _, file := range files {
		own, isDump := dumpName(file.Name)
		address := under(folder.address, file.Name)
		// "._" starts what macOS puts beside a file on other systems.
		if !isDump || strings.HasPrefix(filepath.Base(own), "._") || v.isOutput(address) {
			continue
		}
		if found = true; !named {
			name = own
		}
		if err := v.add(name, named, &source{address: address, store: folder.store, Info: file}); err != nil {
			return err
		}
	}
	if !found {
		return usagef("%s holds no dump: no file ends in .log or .txt, with or without .gz or .zst", folder.address)
	}
	return nil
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
