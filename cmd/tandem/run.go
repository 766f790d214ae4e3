package main

import (
	"context"
	"errors"
	"runtime"

	"tandem/pipeline"
)

var runCommand = command{
	name:    "run",
	args:    "INPUT...",
	summary: "Count the files that change together in dumps of git log",
	about: `
Counts the files that change together. An INPUT is a dump of git log (plain, .gz or .zst), a folder
of dumps, NAME=PATH, or - for standard input. Without --out, one repository's top pairs are printed.

Exits with 0 if every repository is up to date, 1 if some failed, and 2 after wrong usage.`,
	examples: `
git log --name-status --parents | tandem run --top 20 -
tandem run --out out dumps/
tandem run --preset review dumps/api.log.zst
tandem run --out out --period year --group-depth 2 --measures dumps/
tandem run --combine shop --ticket 'SHOP-[0-9]+' api.log web.log`,
	setup: func(f *flags) action {
		declareRunFlags(f, &runFlags{Options: pipeline.Defaults()})
		return func(ctx context.Context, _ []string, std streams) error { return run(ctx, f.args, std) }
	},
}

func run(ctx context.Context, args []string, std streams) error {
	o, inputs, err := parseRunFlags(args, "")
	if err != nil {
		return err
	}
	if o.json && o.Out == "" {
		return usagef("--json needs --out, as standard output has the pairs without it")
	}
	if o.Workers > 0 && o.Workers < runtime.GOMAXPROCS(0) { // Hold the garbage collector to the budget too.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(o.Workers))
	}

	s := &summary{o, announcer{progress: newProgress(std.err, "counting", o.quiet), asJSON: o.json, stdout: std.out}}
	o.Stdin, o.Text, o.ListAbsent, o.OnResult = std.in, std.out, o.json, s.add
	o.OnProgress = func(done, total int64) {
		tuneHeap(max(done, total))
		s.update(done, total)
	}
	results, err := pipeline.Run(ctx, inputs, o.Options)
	s.clear()
	if failed := errors.Is(err, pipeline.ErrFailed); err == nil || failed {
		s.print(results)
		if err = s.err; failed {
			err = errReported
		}
	}
	return err
}
