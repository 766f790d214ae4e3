package pipeline

import (
	"cmp"
	"context"
	"io"
	"slices"

	"tandem/formats/manifest"
	"tandem/formats/state"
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
	record *state.Record // What tandem dump left beside it, or nil.
}

func (j *job) openInputs(ctx context.Context) (*jobInputs, error) {
	in := &jobInputs{combined: j.run.opts.Combine != ""}
	for _, repo := range j.repos {
		rules := repo.plan.rules
		member := ""
		if in.combined {
			rules.Groups = j.plan.rules.Groups
			member = repo.name
		}
		first := len(in.dumps)
		for _, source := range repo.dumps {
			record, err := readState(ctx, source.address)
			if err != nil {
				return nil, err
			}
			in.dumps = append(in.dumps, &dumpInput{source: source, member: member, record: record})
		}
		inputs, fingerprints, err := j.run.lists.of(ctx, repo, rules, in.dumps[first].record != nil)
		if err != nil {
			return nil, cmp.Or(in.cloneFailure(), err) // A clone that was never dumped has no lists.
		}
		for _, fingerprint := range fingerprints {
			fingerprint.Repo = member
			in.lists = append(in.lists, fingerprint)
		}
		for _, dump := range in.dumps[first:] {
			open := func() (io.ReadCloser, error) {
				dump.digest = publish.Digest{}
				return dump.source.open(ctx, io.MultiWriter(&dump.digest, j.progress))
			}
			inputs.Dumps = append(inputs.Dumps, history.Dump{Name: dump.source.address, Size: dump.source.info.Size, Open: open})
		}
		// The list that tandem dump wrote is right even if the head has none of the history's files.
		inputs.ListedMustMatch = !j.run.opts.Force && (inputs.Living == nil || !slices.Equal(inputs.Listed, inputs.Living))
		inputs.Today = j.run.today
		in.members = append(in.members, history.Member{Name: repo.name, Inputs: inputs, Rules: rules.HistoryRules})
	}
	return in, nil
}

// load reads the dumps. Only then does it show whether someone has replaced a
// dump of tandem dump's, in which case it reads them again without that one's living files.
func (in *jobInputs) load(ctx context.Context, rules Rules) (*history.History, error) {
	h, err := in.loadOnce(ctx, rules)
	if err != nil {
		return nil, err
	}
	replaced := false
	first := 0
	for i := range in.members {
		inputs := &in.members[i].Inputs
		dump := in.dumps[first]
		if inputs.Living != nil && !dump.isOwn(dump.source.fingerprint(&dump.digest)) {
			inputs.Living = nil
			replaced = true
		}
		first += len(inputs.Dumps)
	}
	if replaced {
		return in.loadOnce(ctx, rules)
	}
	return h, nil
}

func (in *jobInputs) loadOnce(ctx context.Context, rules Rules) (*history.History, error) {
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
