package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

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
	set.StringVar(&q.Period, "period", "", periodHelp)
	asJSON := set.Bool("json", false, "print a line of JSON for each partner")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) < 3 {
			return usagef("related needs OUT, REPO and a FILE or -; see tandem related --help")
		}
		files, err := pathArguments(cmd.Context(), args[2:], std.in)
		if err != nil {
			return err
		}
		q.Repo = args[1]
		q.Files = files
		answer, err := explore.Related(cmd.Context(), args[0], q)
		if err != nil {
			return err
		}
		// A piped change may hold only new files, but a typed name is a slip.
		known := printFileNotes(std.err, answer.Scope)
		if known == 0 && !slices.Contains(args[2:], "-") {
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

// printExtent says what the partners cover, unless that is everything.
func printExtent(w io.Writer, a *explore.Answer) {
	switch {
	case a.Period == "": // A history without commits has no calendar periods.
		fmt.Fprintln(w, "No partners.")
	case a.Total == 0:
		fmt.Fprintf(w, "No partners in period %s.\n", a.Period)
	case len(a.Partners) < a.Total:
		fmt.Fprintf(w, "The best %d of %d in period %s; --top 0 prints all.\n", len(a.Partners), a.Total, a.Period)
	case a.Period != "all":
		fmt.Fprintf(w, "In period %s.\n", a.Period)
	}
}

func printPartners(w io.Writer, a *explore.Answer) error {
	if a.Total == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(partner, together, last, with string) {
		cells := []string{partner, together}
		if a.Partners[0].LastShared != "" {
			cells = append(cells, last)
		}
		if len(a.Files) > 1 {
			cells = append(cells, with)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	var sameWidth, commitsWidth int
	for _, p := range a.Partners {
		sameWidth = max(sameWidth, len(strconv.Itoa(p.Same)))
		commitsWidth = max(commitsWidth, len(strconv.Itoa(p.Commits)))
	}
	row("PARTNER", "HOW OFTEN", "LAST", "WITH")
	for _, p := range a.Partners {
		unit := a.Unit
		if p.Commits == 1 {
			unit = strings.TrimSuffix(unit, "s")
		}
		together := fmt.Sprintf("%*d of %*d %s", sameWidth, p.Same, commitsWidth, p.Commits, unit)
		name := plainText(p.Partner)
		if p.Deleted {
			name += " (deleted)"
		}
		row(name, together, p.LastShared, plainText(p.File))
	}
	return table.Flush()
}

func printPartnersJSON(w io.Writer, a *explore.Answer) error {
	type line struct {
		explore.Partner
		Period string `json:"period"`
	}
	var lines []line
	for _, p := range a.Partners {
		lines = append(lines, line{p, a.Period})
	}
	return printJSONLines(w, lines)
}
