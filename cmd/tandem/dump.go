package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tandem/pipeline"
	"tandem/pipeline/dump"
)

func newDumpCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dump [flags] --out DIR CLONE...",
		Short: "Write or refresh the dumps of git clones",
		Long: `
Writes DIR/NAME.log.zst, the history, and DIR/NAME.files, the living files, for
each clone, with its CODEOWNERS and a record of how it fared. A CLONE is a work
tree, a bare clone or a folder of them. A second run asks git only for the new
commits. Without --fetch it uses no remote and writes to no clone.`,
		Example: `
tandem dump --out dumps .
tandem dump --out dumps --fetch --prune clones
tandem dump --out dumps --prune --dry-run clones`,
	}
	var groups flagGroups
	declareDumpFlags(&groups, new(dump.Options))
	declareConfigFlag(&groups, "Running")
	new(displayFlags).declare(&groups)
	groups.attach(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		given, err := readSettings(cmd)
		if err != nil {
			return err
		}
		opts, display, err := given.dumpOptions()
		if err != nil {
			return err
		}
		err = runDump(cmd.Context(), args, opts, display, std)
		given.reportUnmatched(std.err)
		return err
	}
	return cmd
}

// declareDumpFlags declares every flag of dump that is a field of the options.
func declareDumpFlags(groups *flagGroups, o *dump.Options) {
	set := groups.add("Dumps")
	set.StringVarP(&o.Out, "out", "o", "", "write the dumps to `DIR`")
	set.StringVar(&o.Ref, "ref", "HEAD", "dump this `REF` of each clone")
	set.BoolVar(&o.ExactRenames, "exact-renames", false, "find only renames without edits, which is faster")
	set.BoolVar(&o.Force, "force", false, "dump every clone from scratch")
	set.BoolVar(&o.Prune, "prune", false, "delete the dumps of clones that are gone")
	o.MaxPrune = new(float64)
	set.Float64Var(o.MaxPrune, "max-prune", dump.DefaultMaxPrune, "refuse to prune several repositories if they are over this `PERCENT` of all")
	set.BoolVar(&o.DryRun, "dry-run", false, "say what would change, but fetch, write and delete nothing")

	set = groups.add("Fetching")
	set.BoolVar(&o.Fetch, "fetch", false, "fetch each clone first, and dump the remote's branch")
	set.DurationVar(&o.FetchTimeout, "fetch-timeout", dump.DefaultFetchTimeout, "fail a clone whose fetch takes longer than `DURATION`")

	set = groups.add("Running")
	set.IntVar(&o.Workers, "workers", 0, "run `N` git processes at once (default: one for each core)")
}

func runDump(ctx context.Context, clones []string, opts dump.Options, display displayFlags, std streams) error {
	announcer := newAnnouncer("dumping", display, std)
	bar := announcer.bar
	var states tally
	opts.OnResult = func(r dump.Result, done, total int) {
		states.add(r.State, "")
		if r.State == pipeline.Pruned || !display.quiet {
			bar.printf("%s", describeDump(r, opts.DryRun))
		}
		announcer.announce(jsonLine{Repo: r.Repo, State: r.State, Reason: r.Reason, Commits: r.Commits, Notes: r.Notes}, r.Err)
		bar.update(int64(done), int64(total))
	}
	_, err := dump.Run(ctx, clones, opts)
	bar.clear()
	if err != nil && !errors.Is(err, pipeline.ErrFailed) {
		return err
	}
	if !display.quiet {
		heading := "Dumps"
		if opts.DryRun {
			heading = "Dry run, so nothing was written"
		}
		bar.printf("%s: %s\n", heading, &states)
	}
	if errors.As(err, new(*dump.NotPrunedError)) {
		return err
	}
	if err != nil {
		return errReported
	}
	return announcer.err
}

// describeDump returns the lines for a repository, unless it is unchanged or failed.
func describeDump(r dump.Result, dryRun bool) string {
	name := plainText(r.Repo)
	would := ""
	if dryRun {
		would = "would be "
	}
	switch r.State {
	case pipeline.Unchanged, pipeline.Failed:
		return ""
	case pipeline.Absent:
		return name + ": its clone is gone, and its dump stays until it is pruned\n"
	case pipeline.Pruned:
		return describePruned(r.Repo, dryRun)
	}
	text := fmt.Sprintf("%s: %s %sdumped (%s)\n", name, plural(r.Commits, "commit"), would, r.Reason)
	for _, note := range r.Notes {
		text += "  " + note + "\n"
	}
	return text
}
