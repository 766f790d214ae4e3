package explore

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"tandem/formats/html"
	"tandem/formats/manifest"
	"tandem/pipeline"
	"tandem/pipeline/internal/outcome"
	"tandem/pipeline/internal/store"
)

// A site is where a report goes: one page, or a folder with an index and a page for each repository.
type site struct {
	dir store.Store
	// index names the page that lists the repositories.
	index string
	// split says that each repository has a page of its own, in repoPages.
	split bool
}

const repoPages = "repos"

// openSite takes an address that ends in .html for a page, and any other for a
// folder. It refuses what a slip would replace, such as a dump or a table.
func openSite(ctx context.Context, address string) (site, error) {
	parent, name := filepath.Split(address)
	extension := strings.ToLower(filepath.Ext(name))
	if extension == ".html" || extension == ".htm" {
		dir, err := openFolder(cmp.Or(parent, "."))
		return site{dir: dir.store, index: name}, err
	}

	errNeither := outcome.Usagef("--out must name a page, such as report.html, or a folder, such as report/, not %q", address)
	if address == "" {
		return site{}, errNeither
	}
	dir, err := openFolder(address)
	if err != nil {
		return site{}, err
	}
	info, err := dir.store.Stat(ctx, "")
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !missing:
		return site{}, err
	case missing && extension != "", !missing && !info.Dir:
		return site{}, errNeither
	}
	s := site{dir: dir.store, index: "index.html", split: true}
	ours, err := s.isPage(ctx, s.index)
	if errors.Is(err, fs.ErrNotExist) || ours {
		return s, nil
	}
	return site{}, cmp.Or(err, outcome.Usagef("%s has an %s that is no report; give --out another folder", address, s.index))
}

func (s site) isPage(ctx context.Context, name string) (bool, error) {
	file, err := s.dir.Open(ctx, name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return html.IsPage(file)
}

// moveOut gives a repository a page of its own if the site is split, and
// returns what the index then needs of it.
func (s site) moveOut(ctx context.Context, key string, repo html.Repo) (html.Repo, error) {
	if !s.split {
		return repo, nil
	}
	name := path.Join(repoPages, key+".html")
	err := s.write(ctx, name, html.Report{Repos: []html.Repo{repo}, Index: "../" + s.index})
	repo.Page = name
	repo.Detail = nil
	repo.Scope = nil
	repo.LeftOut = nil
	return repo, err
}

// finish writes the index, and then removes the pages that it no longer lists.
func (s site) finish(ctx context.Context, repos []html.Repo) error {
	err := s.write(ctx, s.index, html.Report{Repos: repos})
	if err != nil || !s.split {
		return err
	}
	listed := map[string]bool{}
	for _, repo := range repos {
		listed[repo.Page] = true
	}
	files, err := s.dir.List(ctx, repoPages)
	if err != nil {
		return err
	}
	for _, file := range files {
		if listed[file.Name] || path.Dir(file.Name) != repoPages || path.Ext(file.Name) != ".html" {
			continue
		}
		ours, err := s.isPage(ctx, file.Name)
		if ours {
			err = s.remove(ctx, file.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// write replaces a page in one step, so that nobody opens half of one.
func (s site) write(ctx context.Context, name string, report html.Report) error {
	tx, err := s.dir.Begin(ctx, manifest.Key(name))
	if err != nil {
		return err
	}
	defer tx.Close()
	w, err := tx.Create(name)
	if err != nil {
		return err
	}
	report.Version = pipeline.Version
	err = errors.Join(html.Write(w, report), w.Close())
	if err != nil {
		return err
	}
	return tx.Commit()
}

func (s site) remove(ctx context.Context, name string) error {
	tx, err := s.dir.Begin(ctx, manifest.Key(name))
	if err != nil {
		return err
	}
	defer tx.Close()
	if err := tx.Remove(name); err != nil {
		return err
	}
	return tx.Commit()
}
