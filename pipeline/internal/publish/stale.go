package publish

import (
	"bytes"
	"context"
	"slices"

	"tandem/formats/manifest"
)

// A Reason says why a repository is rebuilt.
type Reason string

// The reasons, in the order that they are looked for.
const (
	UpToDate       Reason = ""
	Forced         Reason = "forced"
	New            Reason = "new"
	Damaged        Reason = "manifest damaged"
	LastRunFailed  Reason = "last run failed"
	RulesChanged   Reason = "counting rules changed"
	OptionsChanged Reason = "options changed"
	AsOfChanged    Reason = "as-of changed"
	InputChanged   Reason = "input changed"
	OutputChanged  Reason = "output missing or changed"
)

// Stale returns why the stored outputs are not what a run with the options and
// day of want would write. sameInputs, which may read them all, is asked only
// if nothing cheaper decides.
func (p *Publication) Stale(ctx context.Context, want *manifest.Manifest, sameInputs func([]manifest.File) bool) Reason {
	switch have := p.Previous; {
	case p.damaged:
		return Damaged
	case have == nil:
		return New
	case have.Status != manifest.OK:
		return LastRunFailed
	case have.RulesVersion != manifest.RulesVersion:
		return RulesChanged
	case have.FormatVersion != want.FormatVersion || !bytes.Equal(have.Options, want.Options):
		return OptionsChanged
	case have.AsOf != want.AsOf:
		return AsOfChanged
	case !sameInputs(have.Inputs):
		return InputChanged
	}
	for _, f := range p.Previous.Outputs {
		if !Matches(ctx, p.out, f.Path, f) {
			return OutputChanged
		}
	}
	return UpToDate
}

// Emptied returns a dump that has lost all its commits since the last run, as
// when the git command that writes it fails. inputs starts with a dump.
func (p *Publication) Emptied(inputs []manifest.File) (dump string, found bool) {
	if p.Previous == nil {
		return "", false
	}
	for _, input := range inputs {
		had := func(was manifest.File) bool { return was.Path == input.Path && was.Commits > 0 }
		if input.Commits == 0 && slices.ContainsFunc(p.Previous.Inputs, had) {
			return input.Path, true
		}
	}
	return inputs[0].Path, p.Previous.Commits > 0 && !slices.ContainsFunc(inputs, func(f manifest.File) bool { return f.Commits > 0 })
}
