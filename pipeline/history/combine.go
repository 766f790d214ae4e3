package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"tandem/formats/gitlog"
	"tandem/formats/lists"
	"tandem/formats/manifest"
	"tandem/pipeline/internal/work"
)

// A Member is one of the repositories that make a combined history.
type Member struct {
	Name   string
	Inputs Inputs
	// Rules say which of its commits and files count.
	Rules Rules
}

// Combine makes one history of several repositories, with each path under its
// repository's name. The rules of the whole give its changesets, components and
// periods, with the first member's [Inputs.Groups] and [Inputs.Today].
func Combine(ctx context.Context, members []Member, whole Rules) (*History, error) {
	if len(members) == 0 {
		return nil, errors.New("there is no repository to combine")
	}
	rules, err := whole.compile(members[0].Inputs.Today)
	if err != nil {
		return nil, err
	}
	budget := work.From(ctx)
	ctx = work.With(ctx, budget)
	histories := make([]*History, len(members))
	err = budget.Each(ctx, len(members), func(i int) (err error) {
		histories[i], err = members[i].load(ctx, rules, members[0].Inputs.Groups)
		if err != nil {
			return fmt.Errorf("%s: %w", members[i].Name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	texts := new(gitlog.Names)
	all := &History{texts: texts, facts: Facts{Dated: true, Combined: true}}
	for i := range slices.Backward(members) { // The numbers of changesets fall from the first commit to the last.
		if err := all.prepend(members[i].Name, int32(i), histories[i], texts); err != nil {
			return nil, err
		}
	}
	slices.Reverse(all.commits)
	if err := all.checkNamesDiffer(members); err != nil {
		return nil, err
	}
	return all.reshape(rules), nil
}

func (m Member) load(ctx context.Context, whole *compiledRules, groups lists.Groups) (*History, error) {
	m.Rules.Changeset = whole.joinedBy()
	m.Rules.Period = whole.Period
	rules, err := m.Rules.compile(m.Inputs.Today)
	if err != nil {
		return nil, err
	}
	rules.folder = m.Name + "/"
	m.Inputs.Groups = groups
	return loadCommits(ctx, m.Inputs, rules)
}

// prepend adds a repository to a history that is being made, whose commits are oldest first.
func (h *History) prepend(name string, repo int32, member *History, texts *gitlog.Names) error {
	const mostPaths = 1 << 27 // What a change has room for.
	if len(h.paths)+len(member.paths) > mostPaths || len(h.changes)+len(member.changes) > math.MaxInt32 {
		return errors.New("the repositories have too many paths or changes to combine: the limits are 134,217,728 and 2,147,483,647")
	}
	prefix := name + "/"
	firstFile := int32(len(h.files))
	firstChange := int32(len(h.changes))
	firstChangeset := int32(h.facts.Counts.Commits)
	for i, f := range member.files {
		h.files = append(h.files, file{repo: repo, deleted: f.deleted})
		h.paths = append(h.paths, prefix+member.paths[i])
	}
	for number, owners := range member.owners {
		h.addOwners(firstFile+number, owners...)
	}
	for _, c := range member.changes {
		h.changes = append(h.changes, change{file: c.file + firstFile, path: gitlog.NewChange(c.path.Path()+firstFile, c.path.Kind())})
	}
	for _, c := range slices.Backward(member.commits) {
		c.from += firstChange
		c.to += firstChange
		c.changeset += firstChangeset
		d := *member.detailsOf(&c)
		for _, text := range [...]*int32{&c.id, &c.merge, &d.ticket, &d.author, &d.subject, &d.address} {
			*text = intern(texts, member.text(*text))
		}
		c.details = h.addDetails(d)
		h.commits = append(h.commits, c)
	}
	for _, r := range member.renames {
		h.renames = append(h.renames, Rename{Old: prefix + r.Old, File: prefix + r.File, Day: r.Day})
	}
	for _, hint := range member.facts.Hints {
		if !slices.Contains(h.facts.Hints, hint) {
			h.facts.Hints = append(h.facts.Hints, hint)
		}
	}
	h.facts.DumpCommits = slices.Concat(member.facts.DumpCommits, h.facts.DumpCommits)
	h.facts.HeadDay = max(h.facts.HeadDay, member.facts.HeadDay)
	h.facts.Dated = h.facts.Dated && member.facts.Dated
	h.facts.Patterns = manifest.MergePatterns(member.facts.Patterns, h.facts.Patterns)
	if h.groups == nil {
		h.groups = member.groups
	} else {
		maps.Copy(h.groups, member.groups)
	}
	h.facts.Counts.Add(member.facts.Counts)
	return nil
}

func (h *History) checkNamesDiffer(members []Member) error {
	var names gitlog.Names
	for i, f := range h.files {
		if other, isNew := names.Add(h.paths[i]); !isNew {
			return fmt.Errorf("%s is a path in both %s and %s; give one of them another name with NAME=PATH",
				h.paths[i], members[f.repo].Name, members[h.files[other].repo].Name)
		}
	}
	return nil
}
