package dump

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// codeownersPaths are the places where GitHub looks, in its order.
var codeownersPaths = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

// A snapshot is what a clone holds of one ref just now. It is taken before any
// commit is printed, so a clone that changes meanwhile is found out by the next run.
type snapshot struct {
	repo   repository
	remote *remote // It is nil unless the clone may be fetched.
	ref    string  // The name that a user would know the head by.
	source source
	// edge holds the commits at which a shallow clone stops. Git shows every
	// file as added in them, so they are left out.
	edge []string
}

// A source is everything that decides the files written for a clone.
type source struct {
	Head         string `json:"head"` // It is empty if there are no commits.
	ExactRenames bool   `json:"exact_renames"`
	// The rest are checksums.
	Command    string `json:"command"`
	Shallow    string `json:"shallow"`
	Grafts     string `json:"grafts"`
	Attributes string `json:"attributes"`
}

func takeSnapshot(ctx context.Context, repo repository, opts RepoOptions, gitVersion string) (*snapshot, error) {
	head, err := resolveHead(ctx, repo, opts.Ref)
	if err != nil {
		return nil, err
	}
	shallow, err1 := repo.optionalFile("shallow")
	grafts, err2 := repo.optionalFile("info/grafts")
	attributes, err3 := repo.optionalFile("info/attributes") // They sway the search for renames.
	replacements, err4 := output(repo.git(ctx, "for-each-ref", "--format=%(refname) %(objectname)", "refs/replace/"))
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	return &snapshot{
		repo: repo,
		ref:  cmp.Or(repo.revParse(ctx, opts.Ref, "--abbrev-ref"), opts.Ref),
		edge: strings.Fields(string(shallow)),
		source: source{
			Head:         head,
			ExactRenames: opts.ExactRenames,
			Command:      checksum(fmt.Append(nil, gitVersion, settings, logFlags, importRules)),
			Shallow:      checksum(shallow),
			Grafts:       checksum(append(grafts, replacements...)),
			Attributes:   checksum(attributes),
		},
	}, nil
}

// resolveHead returns the commit that ref names, or "" if the clone has none at all.
func resolveHead(ctx context.Context, repo repository, ref string) (string, error) {
	if id := repo.revParse(ctx, ref+"^{commit}"); id != "" {
		return id, nil
	}
	other, err := outputText(repo.git(ctx, "rev-list", "--all", "--max-count=1"))
	if err != nil || other == "" {
		return "", err
	}
	return "", fmt.Errorf("%q names no commit: fetch it, or choose another with --ref", ref)
}

// A headTree is what a dump takes from the files of the head.
type headTree struct {
	files      []byte // The paths as git quotes them, each on a line.
	mailmap    string // The id of .mailmap, or "".
	codeowners []byte // It is nil if there is no such file.
	// lacking holds the paths of those two if a partial clone has not fetched them.
	lacking []string
}

func (s *snapshot) readHeadTree(ctx context.Context) (headTree, error) {
	var t headTree
	if s.source.Head == "" {
		return t, nil
	}
	listing, err := outputText(s.repo.git(ctx, "ls-tree", "-r", "--full-tree", s.source.Head))
	if err != nil {
		return t, err
	}
	ids := map[string]string{}
	for line := range strings.Lines(listing) {
		entry, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		t.files = append(t.files, path...)
		t.files = append(t.files, '\n')
		isRegular := strings.HasPrefix(entry, "100")
		if isRegular && (path == ".mailmap" || slices.Contains(codeownersPaths, path)) {
			ids[path] = entry[strings.LastIndexByte(entry, ' ')+1:]
		}
	}

	// Git reads the .mailmap by itself, but goes on in silence if it cannot.
	if id := ids[".mailmap"]; id != "" {
		_, found, err := s.readBlob(ctx, id)
		switch {
		case err != nil:
			return t, err
		case found:
			t.mailmap = id
		default:
			t.lacking = append(t.lacking, ".mailmap")
		}
	}
	if i := slices.IndexFunc(codeownersPaths, func(path string) bool { return ids[path] != "" }); i >= 0 {
		text, found, err := s.readBlob(ctx, ids[codeownersPaths[i]])
		switch {
		case err != nil:
			return t, err
		case found:
			t.codeowners = append([]byte{}, text...)
		default:
			t.lacking = append(t.lacking, codeownersPaths[i])
		}
	}
	return t, nil
}

// readBlob returns a file's content. Only a partial clone may lack it without an error.
func (s *snapshot) readBlob(ctx context.Context, id string) (data []byte, found bool, err error) {
	data, err = output(s.repo.git(ctx, "cat-file", "blob", id))
	if err != nil && s.repo.isPartial(ctx) {
		if s.remote == nil {
			return nil, false, nil
		}
		data, err = s.remote.fetchBlob(ctx, id)
	}
	return data, err == nil, err
}
