package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/shape"
)

// A pathList is a --files list.
type pathList struct {
	paths []string
	manifest.File
}

// sharedLists is what --files and --groups give every repository.
type sharedLists struct {
	files       *pathList
	filesFolder bool
	component   func(path string) string // nil without components.
	groups      []manifest.File          // The fingerprint of the groups file, if there is one.
}

func (c *config) readSharedLists(ctx context.Context) (*sharedLists, error) {
	shared := new(sharedLists)
	if c.Files != "" {
		s := c.describe(ctx, c.Files)
		if shared.filesFolder = s.Dir; !s.Dir {
			var err error
			if shared.files, err = c.readPaths(ctx, s); err != nil {
				return nil, usagef("--files: %w", err)
			}
		}
	}
	if c.GroupDepth > 0 {
		shared.component = func(path string) string { return shape.Folders(path, c.GroupDepth) }
	}
	if c.Groups != "" {
		l, err := c.readList(ctx, c.Groups)
		if err != nil {
			return nil, usagef("--groups: %w", err)
		}
		groups, err := lists.ParseGroups(l.data)
		if err != nil {
			return nil, usagef("--groups: %s: %w", c.Groups, err)
		}
		shared.component, shared.groups = groups.Name, []manifest.File{l.File}
	}
	return shared, nil
}

func (c *config) readPaths(ctx context.Context, s *source) (*pathList, error) {
	l, err := c.readSource(ctx, s)
	if err != nil {
		return nil, err
	}
	paths, err := lists.Paths(l.data)
	// An empty list is still a list.
	return &pathList{append([]string{}, paths...), l.File}, s.explain(err)
}

// filesOf returns the list of a repository's files, or nil.
func (r *run) filesOf(ctx context.Context, repo *repository) (*pathList, error) {
	name := gitlog.FromPrintable(repo.name) + ".files"
	if r.lists.filesFolder {
		files, err := r.readPaths(ctx, r.describe(ctx, under(r.Files, name)))
		if err != nil {
			return nil, fmt.Errorf("--files: %w", err)
		}
		return files, nil
	}
	if dump := repo.dumps[0]; r.lists.files == nil && r.FilesBeside && !dump.Stream {
		folder := dump.address[:strings.LastIndexByte(filepath.ToSlash(dump.address), '/')+1]
		if s := r.describe(ctx, folder+path.Base(name)); !errors.Is(s.err, fs.ErrNotExist) {
			return r.readPaths(ctx, s)
		}
	}
	return r.lists.files, nil
}
