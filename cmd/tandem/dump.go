package main

import (
	"context"
	"errors"
	"fmt"

	"tandem/pipeline"
	"tandem/pipeline/dump"
)

var dumpCommand = command{
	name:    "dump",
	args:    "--out DIR CLONE...",
	summary: "Write or refresh the dumps of git clones",
	about: `
Writes DIR/NAME.log.zst, the history, and DIR/NAME.files, the living files, for
each clone. A CLONE is a work tree, a bare clone or a folder of them. A second
run asks git only for the new commits. It never fetches.`,
	examples: `
tandem dump --out dumps .
tandem dump --out dumps --prune clones
tandem dump --out dumps --ref origin/main --exact-renames blobless-clones`,
	setup: setupDump,
}

func setupDump(f *flags) action {
	var (
		opts          dump.Options
		asJSON, quiet bool
	)
	set := f.group("Dumps")
	set.StringVarP(&opts.Out, "out", "o", "", "write the dumps to `DIR`")
	set.StringVar(&opts.Ref, "ref", "HEAD", "dump this `REF` of each clone")
	set.BoolVar(&opts.ExactRenames, "exact-renames", false, "find only renames without edits, as a blobless clone needs")
	set.BoolVar(&opts.Force, "force", false, "dump every clone from scratch")
	set.BoolVar(&opts.Prune, "prune", false, "delete the dumps of clones that are gone")
	set = f.group("Running")
	set.IntVar(&opts.Workers, "workers", 0, "dump `N` clones at once (default: one a core)")
	set.BoolVar(&asJSON, "json", false, "print a line of JSON for each repository")
	set.BoolVarP(&quiet, "quiet", "q", false, "print only failures")

	return func(ctx context.Context, args []string, std streams) error {
		bar := announcer{progress: newProgress(std.err, "dumping", quiet), asJSON: asJSON, stdout: std.out}
		var states tally
		opts.OnResult = func(r dump.Result, done, total int) {
			if states.add(r.State, ""); r.Err == nil && !quiet && r.State != pipeline.Unchanged {
				bar.printf("%s", describeDump(r))
			}
			bar.announce(jsonLine{Repo: r.Repo, State: r.State, Reason: r.Reason, Commits: r.Commits, Notes: r.Notes}, r.Err)
			bar.update(int64(done), int64(total))
		}
		_, err := dump.Run(ctx, args, opts)
		bar.clear()
		if err != nil && !errors.Is(err, pipeline.ErrFailed) {
			return err
		}
		if !quiet {
			bar.printf("Dumps: %s\n", &states)
		}
		if err != nil {
			return errReported
		}
		return bar.err
	}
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
