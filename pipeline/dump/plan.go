package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"tandem/formats/manifest"
	"tandem/formats/state"
)

// A plan says what a clone's next dump is made of.
type plan struct {
	// reason says why a dump must be written. It is empty if base is up to date.
	reason string
	tree   headTree
	// commits are those that git must print. The rest are copied from base, if it is set.
	commits []commit
	base    *storedDump
	// spool has the text of some or all of the commits already.
	spool *spool
	// oldFile is that of the old dump, which stays open even if it is no base.
	oldFile io.Closer
	// fellBack is set for a partial clone that allows only exact renames.
	fellBack bool
}

// prepare fills in an empty plan, and keeps as much of the old dump as still holds.
func (p *plan) prepare(ctx context.Context, j *job, s *snapshot, force bool) error {
	old, unusable, err := findOldDump(ctx, j)
	if err != nil {
		return err
	}
	if old != nil {
		p.oldFile = old.file
	}
	if force {
		old = nil
		unusable = "--force"
	}
	if old != nil && !old.empty && s.source.Head == "" { // Lost refs are likelier than an erased history.
		return errors.New("the clone has no commits now, and its dump has: repair it, or give --force to empty the dump")
	}
	p.base = old
	current := old != nil && old.header.Source == s.source
	intact := current && j.holds(ctx, state.FilesSuffix, old.header.Files) && j.holds(ctx, state.CodeownersSuffix, old.header.Codeowners)
	if intact && !old.header.Incomplete {
		return nil
	}

	p.tree, err = s.readHeadTree(ctx)
	if err != nil {
		return err
	}
	if old != nil {
		unusable = whyOutdated(old, s.source, p.tree.mailmap)
	}
	if unusable != "" {
		return p.startOver(ctx, s, unusable)
	}

	p.fellBack = old.header.FellBack
	p.commits, err = p.newCommits(ctx, s)
	switch {
	case errors.Is(err, errRewritten):
		return p.startOver(ctx, s, err.Error())
	case !current:
		p.reason = "new commits"
	case !intact || p.header(j.name, s) != old.header:
		p.reason = "the list of files or CODEOWNERS was missing or changed"
	}
	return err
}

// whyOutdated says why the text of an old dump cannot be continued, or returns "".
func whyOutdated(old *storedDump, now source, mailmap string) string {
	then := old.header.Source
	switch {
	case old.header.Version < formatVersion:
		return "the old dump had an older format"
	case now.ExactRenames != then.ExactRenames:
		return "--exact-renames changed"
	case now.Command != then.Command:
		return "git or its command changed"
	case now.Shallow != then.Shallow:
		return "the shallow edge moved"
	case now.Grafts != then.Grafts:
		return "replace refs or grafts changed"
	case now.Attributes != then.Attributes:
		return "info/attributes changed"
	case old.empty && now.Head != then.Head: // It may have left out commits that list no file.
		return "new commits"
	case mailmap != old.header.Mailmap:
		return ".mailmap changed"
	}
	return ""
}

// findOldDump returns the dump that an earlier run left, or the reason why there is none to use.
func findOldDump(ctx context.Context, j *job) (old *storedDump, reason string, err error) {
	old, err = openDump(ctx, j.out, j.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, "first dump", nil
	case errors.Is(err, errForeign), errors.Is(err, errDamaged):
		return nil, err.Error(), nil
	}
	return old, "", err
}

// startOver makes the plan that of a dump from scratch.
func (p *plan) startOver(ctx context.Context, s *snapshot, reason string) error {
	p.reason = reason
	p.base = nil
	var err error
	p.commits, err = p.allCommits(ctx, s)
	return err
}

// walk returns the head's ancestors that are no ancestors of the excluded commits.
func (p *plan) walk(ctx context.Context, s *snapshot, excluded []string) ([]commit, error) {
	if s.source.Head == "" {
		return nil, nil
	}
	if p.spool != nil {
		p.spool.close()
	}
	var err error
	p.spool, err = newSpool()
	if err != nil {
		return nil, err
	}
	return p.printer(s).walk(ctx, s.source.Head, excluded)
}

// allCommits returns the head and its ancestors.
func (p *plan) allCommits(ctx context.Context, s *snapshot) ([]commit, error) {
	commits, err := p.walk(ctx, s, s.edge)
	if err != nil {
		return nil, err
	}
	if len(commits) == 0 && slices.Contains(s.edge, s.source.Head) {
		return nil, errors.New("the clone is shallow and holds no history to count: git fetch --unshallow gets it")
	}
	return arrange(commits, nil), nil
}

var errRewritten = errors.New("history was rewritten")

// newCommits returns the commits that the base lacks. It fails with
// [errRewritten] if the base has any that the head no longer leads to.
func (p *plan) newCommits(ctx context.Context, s *snapshot) ([]commit, error) {
	oldHead := p.base.header.Source.Head
	if oldHead == s.source.Head {
		return nil, nil
	}
	commits, err := p.walk(ctx, s, append([]string{oldHead}, s.edge...))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(commits, func(c commit) bool { return slices.Contains(c.parents, oldHead) }) {
		return nil, errRewritten
	}
	return arrange(commits, p.base.index), nil
}

// close releases the spool and the old dump.
func (p *plan) close() {
	if p.oldFile != nil {
		_ = p.oldFile.Close()
	}
	if p.spool != nil {
		p.spool.close()
	}
}

func (p *plan) printer(s *snapshot) logPrinter {
	return logPrinter{repo: s.repo, mailmap: p.tree.mailmap, exactRenames: p.exactRenames(s), continued: p.base != nil, spool: p.spool}
}

func (p *plan) exactRenames(s *snapshot) bool { return s.source.ExactRenames || p.fellBack }

func (p *plan) header(name string, s *snapshot) header {
	h := header{
		Version:    formatVersion,
		Key:        manifest.Key(name),
		Source:     s.source,
		Mailmap:    p.tree.mailmap,
		Files:      checksum(p.tree.files),
		FellBack:   p.fellBack,
		Incomplete: len(p.tree.lacking) > 0,
	}
	if p.tree.codeowners != nil {
		h.Codeowners = checksum(p.tree.codeowners)
	}
	if len(p.commits) > 0 {
		h.LastCommit = p.commits[0].day()
	} else if p.base != nil {
		h.LastCommit = p.base.header.LastCommit
	}
	return h
}

// notes name what the dump lacks because the clone does.
func (p *plan) notes(s *snapshot) []string {
	var notes []string
	if len(s.edge) > 0 {
		notes = append(notes, "the clone is shallow, so its oldest commits are left out; git fetch --unshallow gets the rest")
	}
	if p.fellBack {
		notes = append(notes, "the clone is partial and lacks the contents of files, so only renames without edits were found")
	}
	for _, path := range p.tree.lacking {
		notes = append(notes, fmt.Sprintf("the clone is partial and lacks its %s, which was not used; --fetch gets it", path))
	}
	return notes
}
