package pipeline

import (
	"context"
	"io"
	"slices"

	"tandem/formats/manifest"
	"tandem/pipeline/history"
	"tandem/pipeline/internal/publish"
)

// jobInputs is what a job reads: each repository's dumps, which wait until
// they are needed, and its lists. It keeps a fingerprint of each.
type jobInputs struct {
	members  []history.Member
	combined bool
	dumps    []*dumpInput
	lists    []manifest.File
}

// A dumpInput is a dump that takes its own fingerprint as it is read.
type dumpInput struct {
	source *source
	member string // Its repository, in a combined history.
	digest publish.Digest
}

func (j *job) openInputs(ctx context.Context) (*jobInputs, error) {
	in := &jobInputs{combined: j.run.opts.Combine != ""}
	for _, repo := range j.repos {
		rules, member := repo.plan.rules, ""
		if in.combined {
			rules.Groups, member = j.plan.rules.Groups, repo.name
		}
		inputs, fingerprints, err := j.run.lists.of(ctx, repo, rules)
		if err != nil {
			return nil, err
		}
		for _, fingerprint := range fingerprints {
			fingerprint.Repo = member
			in.lists = append(in.lists, fingerprint)
		}
		for _, source := range repo.dumps {
			dump := &dumpInput{source: source, member: member}
			in.dumps = append(in.dumps, dump)
			open := func() (io.ReadCloser, error) { return source.open(ctx, io.MultiWriter(&dump.digest, j.progress)) }
			inputs.Dumps = append(inputs.Dumps, history.Dump{Name: source.address, Size: source.Size, Open: open})
		}
		inputs.Today = j.run.today
		in.members = append(in.members, history.Member{Name: repo.name, Inputs: inputs, Rules: rules.HistoryRules})
	}
	return in, nil
}

// load reads the dumps.
func (in *jobInputs) load(ctx context.Context, rules Rules) (*history.History, error) {
	if in.combined {
		return history.Combine(ctx, in.members, rules.HistoryRules)
	}
	return history.Load(ctx, in.members[0].Inputs, rules.HistoryRules)
}

// fingerprints returns those of the dumps that made a history, and then those of the lists.
func (in *jobInputs) fingerprints(h *history.History) []manifest.File {
	var fingerprints []manifest.File
	for i, commits := range h.Facts().DumpCommits {
		dump := in.dumps[i]
		fingerprint := dump.source.fingerprint(&dump.digest)
		fingerprint.Repo = dump.member
		fingerprint.Commits = commits
		fingerprints = append(fingerprints, fingerprint)
	}
	return append(fingerprints, in.lists...)
}

// match reports whether the inputs have the content that a manifest recorded.
func (in *jobInputs) match(ctx context.Context, was []manifest.File) bool {
	sameList := func(a, b manifest.File) bool { return a.Repo == b.Repo && publish.SameContent(a, b) }
	if len(was) < len(in.dumps) || !slices.EqualFunc(was[len(in.dumps):], in.lists, sameList) {
		return false
	}
	for i, dump := range in.dumps {
		if was[i].Repo != dump.member || !dump.source.matches(ctx, was[i]) {
			return false
		}
	}
	return true
}
