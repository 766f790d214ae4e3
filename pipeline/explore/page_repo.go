package explore

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"tandem/formats/html"
	"tandem/formats/manifest"
)

// pageRepo returns a repository as a page of several shows it. With an error,
// the result is marked as unreadable and holds as much as was learnt.
func (f folder) pageRepo(ctx context.Context, key string, top, repos int) (html.Repo, error) {
	repo := html.Repo{Name: key}
	m, err := f.manifest(ctx, key)
	if err == nil {
		repo = summarize(m)
		err = f.addDetail(ctx, &repo, m, pairLimits(m, top, repos))
	}
	if err != nil {
		repo.Status = html.Unreadable
		repo.Error = err.Error()
		return repo, fmt.Errorf("%s: %w", repo.Name, err)
	}
	return repo, nil
}

// summarize returns what a manifest tells of a repository.
func summarize(m *manifest.Manifest) html.Repo {
	s := settingsOf(m)
	repo := html.Repo{
		Name: m.Repo, Status: m.Status, Error: m.Error,
		Unit: s.unit(), Components: s.components(),
		Commits: m.Commits, Counted: m.Counted, Files: m.Files,
		Scope: describeScope(m),
	}
	if !m.GeneratedAt.IsZero() {
		repo.Updated = m.GeneratedAt.UTC().Format(time.DateOnly)
	}
	for _, rule := range m.LeftOut.Rules() {
		if *rule.Commits > 0 {
			repo.LeftOut = append(repo.LeftOut, humanize.Comma(int64(*rule.Commits))+" "+rule.Why)
		}
	}
	return repo
}

// addDetail packs a repository's history, or its tables if no history was stored.
func (f folder) addDetail(ctx context.Context, repo *html.Repo, m *manifest.Manifest, limits map[string]int) error {
	if m.Counted == 0 {
		return nil
	}
	if !m.Has(manifest.ChangesTable) {
		tables, err := f.pageTables(ctx, m, limits)
		if err != nil {
			return err
		}
		repo.Detail, err = tables.Pack()
		return err
	}

	h, err := f.history(ctx, m)
	if err != nil {
		return err
	}
	page, err := pageHistory(h, m)
	if err != nil {
		return err
	}
	findings := page.Review.Findings
	repo.Findings = new(len(findings))
	if len(findings) > 0 {
		for _, member := range findings[0].Members[:2] {
			repo.TopFinding = append(repo.TopFinding, h.File(member.File))
		}
	}
	repo.Detail, err = page.Pack()
	return err
}
