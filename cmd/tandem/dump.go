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
each clone. A CLONE is a work tree, a bare clone or a folder of them. A second
run asks git only for the new commits. It never fetches.`,
		Example: `
tandem dump --out dumps .
tandem dump --out dumps --prune clones
tandem dump --out dumps --ref origin/main --exact-renames blobless-clones`,
	}
	var groups flagGroups
	var opts dump.Options
	var display displayFlags
	declareDumpFlags(&groups, &opts)
	display.declare(&groups)
	groups.attach(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return runDump(cmd.Context(), args, opts, display, std)
	}
	return cmd
}

// declareDumpFlags declares every flag of dump that is a field of the options.
func declareDumpFlags(groups *flagGroups, o *dump.Options) {
	set := groups.add("Dumps")
	set.StringVarP(&o.Out, "out", "o", "", "write the dumps to `DIR`")
	set.StringVar(&o.Ref, "ref", "HEAD", "dump this `REF` of each clone")
	set.BoolVar(&o.ExactRenames, "exact-renames", false, "find only renames without edits, as a blobless clone needs")
	set.BoolVar(&o.Force, "force", false, "dump every clone from scratch")
	set.BoolVar(&o.Prune, "prune", false, "delete the dumps of clones that are gone")

	set = groups.add("Running")
	set.IntVar(&o.Workers, "workers", 0, "dump `N` clones at once (default: one a core)")
}

func runDump(ctx context.Context, clones []string, opts dump.Options, display displayFlags, std streams) error {
	bar := announcer{progress: newProgress(std.err, "dumping", display.quiet), asJSON: display.json, stdout: std.out}
	var states tally
	opts.OnResult = func(r dump.Result, done, total int) {
		if states.add(r.State, ""); r.Err == nil && !display.quiet && r.State != pipeline.Unchanged {
			bar.printf("%s", describeDump(r))
		}
		bar.announce(jsonLine{Repo: r.Repo, State: r.State, Reason: r.Reason, Commits: r.Commits, Notes: r.Notes}, r.Err)
		bar.update(int64(done), int64(total))
	}
	_, err := dump.Run(ctx, clones, opts)
	bar.clear()
	if err != nil && !errors.Is(err, pipeline.ErrFailed) {
		return err
	}
	if !display.quiet {
		bar.printf("Dumps: %s\n", &states)
	}
	if err != nil {
		return errReported
	}
	return bar.err
}

func describeDump(r dump.Result) string {
	name := plainText(r.Repo)
	switch r.State {
	case pipeline.Absent:
		return name + ": its clone is gone and its dump stays; see --prune\n"
	case pipeline.Pruned:
		return name + ": pruned\n"
	}
	text := fmt.Sprintf("%s: %s dumped (%s)\n", name, plural(r.Commits, "commit"), r.Reason)
	for _, note := range r.Notes {
		text += "  " + note + "\n"
	}
	return text
}
