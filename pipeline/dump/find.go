package dump

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A clone is a repository to dump, or a place where the search for them failed.
type clone struct {
	name    string
	dir     string // Absolute.
	err     error
	options RepoOptions
}

// find returns the clones at paths. It fails if there is none at all.
func find(paths []string) ([]clone, error) {
	if len(paths) == 0 {
		return nil, errors.New("no clones: name work trees, bare clones or folders of them")
	}
	var clones []clone
	seen := map[string]bool{}
	for _, p := range paths {
		found, err := findAt(p)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if !seen[c.dir] {
				seen[c.dir] = true
				clones = append(clones, c)
			}
		}
	}
	if !slices.ContainsFunc(clones, func(c clone) bool { return c.err == nil }) {
		return nil, clones[0].err
	}
	return clones, settleNames(clones)
}

func findAt(p string) ([]clone, error) {
	if p == "" {
		return nil, errors.New("the path of a clone is empty")
	}
	dir, err := filepath.Abs(p)
	if err != nil {
		return nil, err
	}
	if filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	self := clone{name: filepath.Base(dir), dir: dir}
	if !isClone(dir) {
		if found := search(dir, ""); len(found) > 0 {
			return found, nil
		}
		self.err = fmt.Errorf("no git clone in %s: name the top of a work tree, a bare clone or a folder of them", p)
	}
	return []clone{self}, nil
}

// search returns the clones below dir, named by their paths after prefix. It
// takes a clone that is hidden or behind a link, but enters no such folder.
func search(dir, prefix string) []clone {
	entries, err := os.ReadDir(dir)
	if err != nil {
		name := path.Join(path.Dir(prefix), filepath.Base(dir))
		return []clone{{name: name, dir: dir, err: fmt.Errorf("cannot look for clones: %w", err)}}
	}
	var clones []clone
	for _, entry := range entries {
		c := clone{name: path.Join(prefix, entry.Name()), dir: filepath.Join(dir, entry.Name())}
		if isClone(c.dir) {
			clones = append(clones, c)
		} else if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			clones = append(clones, search(c.dir, c.name)...)
		}
	}
	return clones
}

// isClone is more lenient than git, so that a damaged clone is reported as
// failed and not taken for gone.
func isClone(dir string) bool {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return false
	}
	signs := 0
	for _, name := range []string{"HEAD", "objects", "refs"} {
		if exists(dir, name) {
			signs++
		}
	}
	return signs >= 2 || exists(dir, ".git") || strings.HasSuffix(dir, ".git")
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
