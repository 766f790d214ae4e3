package main

import (
	"context"
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"tandem/pipeline"
)

func newRunCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] INPUT...",
		Short: "Count the files that change together in dumps of git log",
		Long: `
Counts the files that change together. An INPUT is a dump of git log (plain, .gz or .zst), a folder
of dumps, NAME=PATH, or - for standard input. Without --out, one repository's top pairs are printed.

Exits with 0 if every repository is up to date, 1 if some failed, and 2 after wrong usage.`,
		Example: `
git log --name-status --parents | tandem run --top 20 -
tandem run --out out dumps/
tandem run --preset review dumps/api.log.zst
tandem run --out out --period year --group-depth 2 --measures dumps/
tandem run --combine shop --ticket 'SHOP-[0-9]+' api.log web.log`,
	}
	var groups flagGroups
	var display displayFlags
	addOptionFlags(&groups, declareRunFlags)
	display.declare(&groups)
	groups.attach(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts, err := givenOptions(cmd, declareRunFlags)
		if err != nil {
			return err
		}
		return run(cmd.Context(), args, opts, display, std)
	}
	return cmd
}

func run(ctx context.Context, inputs []string, o pipeline.Options, display displayFlags, std streams) error {
	if display.json && o.Out == "" {
		return usagef("--json needs --out, as standard output has the pairs without it")
	}
	if o.Workers > 0 && o.Workers < runtime.GOMAXPROCS(0) { // Hold the garbage collector to the budget too.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(o.Workers))
	}

	s := &summary{o, display.quiet, announcer{progress: newProgress(std.err, "counting", display.quiet), asJSON: display.json, stdout: std.out}}
	o.Stdin, o.Text, o.ListAbsent, o.OnResult = std.in, std.out, display.json, s.add
	o.OnProgress = func(done, total int64) {
		tuneHeap(max(done, total))
		s.update(done, total)
	}
	results, err := pipeline.Run(ctx, inputs, o)
	s.clear()
	if failed := errors.Is(err, pipeline.ErrFailed); err == nil || failed {
		s.print(results)
		if err = s.err; failed {
			err = errReported
		}
	}
	return err
}
