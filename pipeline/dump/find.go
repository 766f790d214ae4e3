package dump

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tandem/pipeline/internal/outcome"
)

// A Clone is a repository to dump, or a place where the search for them failed.
type Clone struct {
	// Name is the repository's name, from which those of its files are made.
	Name string
	// Path is absolute.
	Path string
	// Err says why there is no clone at Path, or why it could not be searched.
	Err error
}

// Find returns the clones at paths, each a work tree, a bare clone or a folder
// of them. If there is none at all, the error is a pipeline.UsageError.
func Find(paths []string) ([]Clone, error) {
	if len(paths) == 0 {
		return nil, outcome.Usagef("no clones: name work trees, bare clones or folders of them")
	}
	var clones []Clone
	seen := map[string]bool{}
	for _, p := range paths {
		found, err := findAt(p)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if !seen[c.Path] {
				seen[c.Path] = true
				clones = append(clones, c)
			}
		}
	}
	if !slices.ContainsFunc(clones, func(c Clone) bool { return c.Err == nil }) {
		return nil, &outcome.UsageError{Err: clones[0].Err}
	}
	return withUniqueNames(clones)
}

func findAt(p string) ([]Clone, error) {
	if p == "" {
		return nil, outcome.Usagef("the path of a clone is empty")
	}
	if strings.Contains(p, "://") { // It may hold a password, so it is not repeated.
		return nil, outcome.Usagef("one of the clones is an address; clone it with git first, and name its folder")
	}
	dir, err := filepath.Abs(p)
	if err != nil {
		return nil, err
	}
	if filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	self := Clone{Name: filepath.Base(dir), Path: dir}
	if !isClone(dir) {
		if found := search(dir, ""); len(found) > 0 {
			return found, nil
		}
		self.Err = fmt.Errorf("no git clone in %s: name the top of a work tree, a bare clone or a folder of them", p)
	}
	return []Clone{self}, nil
}

// search returns the clones below dir, named by their paths after prefix. It
// takes a clone that is hidden or behind a link, but enters no such folder.
func search(dir, prefix string) []Clone {
	entries, err := os.ReadDir(dir)
	if err != nil {
		name := path.Join(path.Dir(prefix), filepath.Base(dir))
		return []Clone{{Name: name, Path: dir, Err: fmt.Errorf("cannot look for clones: %w", err)}}
	}
	var clones []Clone
	for _, entry := range entries {
		c := Clone{Name: path.Join(prefix, entry.Name()), Path: filepath.Join(dir, entry.Name())}
		if isClone(c.Path) {
			clones = append(clones, c)
		} else if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			clones = append(clones, search(c.Path, c.Name)...)
		}
	}
	return clones
}

// isClone is more lenient than git, so that a damaged clone is reported as
// failed and not taken for gone.
func isClone(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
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

// withUniqueNames drops the ending .git from each name, unless api.git lies
// beside api. Clones that would share a name are named by their paths below the
// folder that holds them all.
func withUniqueNames(clones []Clone) ([]Clone, error) {
	pathsByName := map[string][]string{}
	for _, c := range clones {
		name := trimGit(c.Name)
		pathsByName[name] = append(pathsByName[name], c.Path)
	}
	var named []Clone
	taken := map[string]string{}
	for _, c := range clones {
		namesakes := pathsByName[trimGit(c.Name)]
		if long := pathBelowAll(namesakes, c.Path); len(long) > len(c.Name) {
			c.Name = long
		}
		workTree, bare := strings.CutSuffix(c.Path, ".git")
		if bare && !slices.Contains(namesakes, workTree) {
			c.Name = trimGit(c.Name)
		}
		if other, ok := taken[c.Name]; ok {
			return nil, outcome.Usagef("%s and %s would both be named %s: name a folder that holds both", other, c.Path, c.Name)
		}
		taken[c.Name] = c.Path
		named = append(named, c)
	}
	return named, nil
}

func trimGit(name string) string {
	if path.Base(name) == ".git" {
		return name
	}
	return strings.TrimSuffix(name, ".git")
}

// pathBelowAll returns dir's path under the deepest folder that holds all of dirs.
func pathBelowAll(dirs []string, dir string) string {
	const sep = string(filepath.Separator)
	top := filepath.Dir(dir)
	outside := func(d string) bool { return !strings.HasPrefix(d, top+sep) }
	for top != filepath.Dir(top) && slices.ContainsFunc(dirs, outside) {
		top = filepath.Dir(top)
	}
	return filepath.ToSlash(strings.TrimPrefix(dir[len(top):], sep))
}
