package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"tandem/formats/codeowners"
	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/history"
)

// A list is a small file that a rule names, parsed into its part of a history's inputs.
type list struct {
	addTo       func(*history.Inputs)
	fingerprint manifest.File
}

// A listParser parses a list, and returns the function that puts it among a history's inputs.
type listParser func([]byte) (addTo func(*history.Inputs), err error)

// A listKind is a flag that names a list.
type listKind struct {
	flag    string
	address func(Rules) string
	parse   listParser
	// suffix, if not empty, lets the flag name a folder that has a list for each
	// repository. With optional, a repository may have none there.
	suffix   string
	optional bool
}

var listKinds = []listKind{
	{flag: "files", address: func(r Rules) string { return r.Files }, parse: parseListed, suffix: state.FilesSuffix},
	{flag: "groups", address: func(r Rules) string { return r.Groups }, parse: parseGroups},
	{flag: "ignore-revs", address: func(r Rules) string { return r.IgnoreRevs }, parse: parseIgnored},
	{flag: "owners", address: func(r Rules) string { return r.Owners }, parse: parseOwners, suffix: state.CodeownersSuffix, optional: true},
}

func parseListed(data []byte) (func(*history.Inputs), error) {
	paths, err := lists.Paths(data)
	return func(in *history.Inputs) { in.Listed = append([]string{}, paths...) }, err // An empty list is still a list.
}

func parseLiving(data []byte) (func(*history.Inputs), error) {
	paths, err := lists.Paths(data)
	return func(in *history.Inputs) { in.Living = append([]string{}, paths...) }, err
}

func parseGroups(data []byte) (func(*history.Inputs), error) {
	groups, err := lists.ParseGroups(data)
	return func(in *history.Inputs) { in.Groups = groups }, err
}

func parseIgnored(data []byte) (func(*history.Inputs), error) {
	ids, err := lists.Revisions(data)
	return func(in *history.Inputs) { in.Ignored = ids }, err
}

func parseOwners(data []byte) (func(*history.Inputs), error) {
	owners, err := codeowners.Parse(data)
	return func(in *history.Inputs) { in.Owners = owners.Of }, err
}

func readList(ctx context.Context, s *source, parse listParser) (*list, error) {
	data, fingerprint, err := s.readAll(ctx)
	if err != nil {
		return nil, err
	}
	addTo, err := parse(data)
	return &list{addTo: addTo, fingerprint: fingerprint}, s.explain(err)
}

// readOptionalList returns nil if there is no file at the address.
func readOptionalList(ctx context.Context, address string, parse listParser) (*list, error) {
	s := describe(ctx, address, nil)
	if errors.Is(s.err, fs.ErrNotExist) {
		return nil, nil
	}
	return readList(ctx, s, parse)
}

// A listCache holds the lists that repositories may share, so that each is read
// once, and a fault in one is found before any job starts.
type listCache struct {
	stdin io.Reader
	// byFlag has nil for a folder of lists. It does not change once jobs have started.
	byFlag map[flagValue]*list
}

type flagValue struct{ flag, address string }

// check reads the lists that some rules name.
func (c *listCache) check(ctx context.Context, rules Rules) error {
	if c.byFlag == nil {
		c.byFlag = map[flagValue]*list{}
	}
	for _, kind := range listKinds {
		key := flagValue{kind.flag, kind.address(rules)}
		if _, known := c.byFlag[key]; known || key.address == "" {
			continue
		}
		s := describe(ctx, key.address, c.stdin)
		if s.info.Dir && kind.suffix != "" {
			c.byFlag[key] = nil
			continue
		}
		shared, err := readList(ctx, s, kind.parse)
		if err != nil {
			return &OptionError{Flag: kind.flag, Err: err}
		}
		c.byFlag[key] = shared
	}
	return nil
}

// of returns the inputs that a repository's lists give, and their fingerprints.
// hasState says that tandem dump left a record beside its first dump.
func (c *listCache) of(ctx context.Context, repo *repository, rules Rules, hasState bool) (history.Inputs, []manifest.File, error) {
	var found []*list
	for _, kind := range listKinds {
		l, err := c.find(ctx, kind, repo, kind.address(rules))
		if err != nil {
			return history.Inputs{}, nil, fmt.Errorf("--%s: %w", kind.flag, err)
		}
		found = append(found, l)
	}
	listed, listedErr := listedBeside(ctx, repo, rules)
	living, livingErr := livingBeside(ctx, repo, hasState)

	var inputs history.Inputs
	var fingerprints []manifest.File
	for _, l := range append(found, listed, living) {
		if l != nil {
			l.addTo(&inputs)
			fingerprints = append(fingerprints, l.fingerprint)
		}
	}
	return inputs, fingerprints, cmp.Or(listedErr, livingErr)
}

// find returns a repository's list of one kind, or nil if it has none.
func (c *listCache) find(ctx context.Context, kind listKind, repo *repository, address string) (*list, error) {
	if shared := c.byFlag[flagValue{kind.flag, address}]; shared != nil || address == "" {
		return shared, nil
	}
	own := under(address, gitlog.FromPrintable(repo.name)+kind.suffix)
	if kind.optional {
		return readOptionalList(ctx, own, kind.parse)
	}
	return readList(ctx, describe(ctx, own, nil), kind.parse)
}

// listedBeside returns the NAME.files beside a repository's dump, if its rules take that and it is there.
func listedBeside(ctx context.Context, repo *repository, rules Rules) (*list, error) {
	dump := repo.dumps[0]
	if !rules.FilesBeside || rules.Files != "" || dump.info.Stream {
		return nil, nil
	}
	folder := dump.address[:strings.LastIndexByte(filepath.ToSlash(dump.address), '/')+1]
	return readOptionalList(ctx, folder+path.Base(gitlog.FromPrintable(repo.name))+state.FilesSuffix, parseListed)
}

// livingBeside returns the files at the head, if tandem dump wrote them beside a repository's one dump.
func livingBeside(ctx context.Context, repo *repository, hasState bool) (*list, error) {
	if !hasState || len(repo.dumps) > 1 {
		return nil, nil
	}
	stem := strings.TrimSuffix(repo.dumps[0].address, state.LogSuffix)
	return readOptionalList(ctx, stem+state.FilesSuffix, parseLiving)
}
