package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"tandem/pipeline"
)

func newRunCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] [INPUT...]",
		Short: "Count the files that change together, in a clone or in dumps of git log",
		Long: `
Counts the pairs of files that change together. With no INPUT, it counts the git clone that you are
in. An INPUT is a dump of git log (plain, .gz or .zst), a folder of dumps, NAME=PATH, or - for
standard input. With --clones, it is a clone or a folder of clones.

Without --out, one repository's top pairs are printed. With it, each repository's tables are
written there, and one whose inputs and rules have not changed is skipped.

Exits with 0 if every repository is up to date, 1 if some failed, and 2 after wrong usage.`,
		Example: `
tandem run --top 20
tandem run --preset review
tandem run --out out --clones ~/src
tandem run --out out --config tandem.toml dumps/
git log --name-status --parents | tandem run --top 20 -
tandem run --out out --period year --group-depth 2 --measures dumps/
tandem run --combine shop --ticket 'SHOP-[0-9]+' api.log web.log`,
	}
	var groups flagGroups
	declareConfigFlag(&groups, "Input")
	addOptionFlags(&groups, declareRunFlags)
	new(displayFlags).declare(&groups)
	groups.attach(cmd)

	cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		given, err := readSettings(cmd)
		if err != nil {
			return err
		}
		opts, display, err := given.runOptions()
		if err != nil {
			return given.locate(err)
		}
		if display.json && opts.Out == "" {
			return usagef("--json needs --out, as standard output has the pairs without it")
		}
		if len(inputs) == 0 && opts.InputsFrom == "" {
			clone, err := defaultInput(cmd.Context(), opts)
			if err != nil {
				return err
			}
			if !display.quiet {
				fmt.Fprintf(std.err, "Counting the clone %s, as no input was named.\n", plainText(clone))
			}
			inputs = []string{clone}
			opts.Clones = true
		}
		for _, name := range []string{"ref", "exact-renames"} {
			if cmd.Flags().Changed(name) && !opts.Clones {
				return usagef("--%s is for clones; add --clones, or give it to tandem dump", name)
			}
		}
		err = run(cmd.Context(), inputs, opts, display, std)
		if errors.As(err, new(*pipeline.UsageError)) {
			return given.locate(err)
		}
		given.reportUnmatched(std.err)
		return err
	}
	return cmd
}

// defaultInput returns the clone that a run without inputs counts.
func defaultInput(ctx context.Context, opts pipeline.Options) (string, error) {
	// The inputs of a script may be missing by mistake, as when a variable is empty.
	if opts.Prune {
		return "", usagef("no input; --prune needs all the repositories named, as it removes the others")
	}
	clone, err := pipeline.EnclosingClone(ctx)
	if err != nil {
		return "", usagef("no input: run this inside a git clone, or name dumps, or name clones after --clones\ngit finds no clone here: %w", err)
	}
	return clone, nil
}

func run(ctx context.Context, inputs []string, opts pipeline.Options, display displayFlags, std streams) error {
	if opts.Workers > 0 && opts.Workers < runtime.GOMAXPROCS(0) { // Hold the garbage collector to the budget too.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(opts.Workers))
	}
	s := newSummary(opts, display, std)
	opts.Stdin = std.in
	opts.Text = std.out
	opts.ListAbsent = display.json
	opts.OnDump = s.addDump
	opts.OnResult = s.add
	opts.OnProgress = func(done, total int64) {
		tuneHeap(max(done, total))
		s.advance(done, total)
	}
	results, err := pipeline.Run(ctx, inputs, opts)
	s.clear()
	if err != nil && !errors.Is(err, pipeline.ErrFailed) {
		return err
	}
	s.print(results)
	if errors.As(err, new(*pipeline.NotPrunedError)) {
		return err
	}
	if err != nil {
		return errReported
	}
	return s.announcer.err
}
