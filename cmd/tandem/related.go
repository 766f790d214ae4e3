package main

import (
	"slices"

	"github.com/spf13/cobra"

	"tandem/pipeline/explore"
)

func newRelatedCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "related [flags] OUT REPO FILE...",
		Short: "Print what else changes with some files",
		Long: `
Prints the files that usually change with the given ones, best first, from the
folder OUT that tandem run wrote. Paths start at the top of the repository, and
an old name finds its renamed file. A FILE of - reads a list from standard input.`,
		Example: `
tandem related out shop src/cart.go
git diff --name-only | tandem related out shop -`,
	}
	var q explore.Query
	set := cmd.Flags()
	set.IntVar(&q.Top, "top", 10, "print at most `N` partners; 0 for all")
	set.StringVar(&q.Period, "period", "", "the `NAME` of one of the run's periods, such as 90d or 2024 (default: all, or the widest)")
	asJSON := set.Bool("json", false, "print a line of JSON for each partner")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) < 3 {
			return usagef("related needs OUT, REPO and a FILE or -; see tandem related --help")
		}
		q.Repo = args[1]
		q.Files = slices.DeleteFunc(slices.Clone(args[2:]), func(arg string) bool { return arg == "-" })
		piped := len(q.Files) < len(args[2:])
		if piped {
			listed, err := explore.ReadPaths(cmd.Context(), std.in)
			if err != nil {
				return usagef("standard input: %w", err)
			}
			q.Files = append(q.Files, listed...)
		}
		answer, err := explore.Related(cmd.Context(), args[0], q)
		if err != nil {
			return plainError{err}
		}
		// A piped change may hold only new files, but a typed name is a slip.
		if known := printFileNotes(std.err, answer); known == 0 && !piped {
			return usagef("%s has none of these files; give paths from the top of the repository", plainText(q.Repo))
		}
		defer printExtent(std.err, answer)
		if *asJSON {
			return printPartnersJSON(std.out, answer)
		}
		return printPartners(std.out, answer)
	}
	return cmd
}
