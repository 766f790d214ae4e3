package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"tandem/pipeline"
	"tandem/pipeline/load"
)

func newLoadCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load [flags] OUT TARGET",
		Short: "Make a PostgreSQL or DuckDB database match an output folder",
		Long: `
Loads the folder OUT that tandem run wrote, a path or an s3:// address, in one
transaction. TARGET is a postgresql:// URL, a PostgreSQL keyword string, or a
DuckDB file, which needs the duckdb program. Only what changed is written, and
repositories that OUT no longer has are removed.`,
		Example: `
tandem load out coupling.duckdb
tandem load out postgresql://loader@db.example.com/analytics
tandem load --snapshot 2025-06-01 --keep-snapshots 12 out "host=db dbname=analytics"`,
	}
	var groups flagGroups
	var opts load.Options
	var display displayFlags
	set := groups.add("Snapshots")
	snapshot := set.String("snapshot", "", "also keep a copy of the pairs and files under this `DATE`, such as 2025-06-01")
	set.IntVar(&opts.KeepSnapshots, "keep-snapshots", 0, "delete all snapshots but the latest `N` (default: keep all)")
	running := groups.add("Running")
	opts.MaxPrune = running.Float64("max-prune", load.DefaultMaxPrune, "refuse to remove several repositories if they are over this `PERCENT` of all")
	running.DurationVar(&opts.Wait, "wait", time.Minute, "wait this `TIME` for a DuckDB file that another process holds")
	display.declare(&groups)
	groups.attach(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 2 {
			return usagef("load needs OUT and TARGET, with a keyword string in quotes; see tandem load --help")
		}
		if set.Changed("snapshot") {
			day, err := time.Parse(time.DateOnly, *snapshot)
			if err != nil {
				return usagef("--snapshot takes a date such as 2025-06-01")
			}
			opts.Snapshot = day
		}
		return runLoad(cmd.Context(), args[0], args[1], opts, display, std)
	}
	return cmd
}

func runLoad(ctx context.Context, out, target string, opts load.Options, display displayFlags, std streams) error {
	results, err := load.Run(ctx, out, target, opts)
	if err != nil && !errors.Is(err, pipeline.ErrFailed) {
		return err
	}
	announcer := newAnnouncer("loading", display, std)
	var states tally
	for _, r := range results {
		states.add(r.State, "")
		announcer.announce(jsonLine{Repo: r.Repo, State: r.State}, r.Err)
	}
	if !display.quiet {
		announcer.bar.printf("Repositories in the database: %s.\n", &states)
	}
	if err != nil {
		return errReported
	}
	return announcer.err
}
