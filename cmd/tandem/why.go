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

func newWhyCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why [flags] OUT REPO FILE...",
		Short: "List the commits that changed some files together",
		Long: `
Lists the commits that changed all of the given files, newest first, under the names that the files
had at the time. OUT is a folder that tandem run wrote, and after a run with --details the list has
authors and subjects. A FILE of - reads a list from standard input.`,
		Example: `
tandem why out shop billing/tax.go reports/vat_export.sql
tandem why --top 0 --json out shop src/cart.go`,
	}
	var q explore.Query
	set := cmd.Flags()
	set.IntVar(&q.Top, "top", 10, "list at most `N` commits, or changesets if the run joined commits; 0 for all")
	set.StringVar(&q.Period, "period", "", periodHelp)
	asJSON := set.Bool("json", false, "print a line of JSON for each commit")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) < 3 {
			return usagef("why needs OUT, REPO and a FILE or -; see tandem why --help")
		}
		files, err := pathArguments(cmd.Context(), args[2:], std.in)
		if err != nil {
			return err
		}
		q.Repo = args[1]
		q.Files = files
		if len(q.Files) == 0 {
			return usagef("standard input lists no file")
		}
		tuneHeap(largeTables)
		evidence, err := explore.Why(cmd.Context(), args[0], q)
		if err != nil {
			return err
		}
		if printFileNotes(std.err, evidence.Scope) < len(evidence.Files) {
			return usagef("%s lacks some of these files; give paths from the top of the repository", plainText(q.Repo))
		}
		defer printEvidenceExtent(std.err, evidence)
		commits := slices.Concat(evidence.Changesets...)
		if *asJSON {
			return printJSONLines(std.out, commits)
		}
		return printCommits(std.out, commits, evidence.Unit != "commits")
	}
	return cmd
}

// printEvidenceExtent says what the list covers, unless that is everything.
func printEvidenceExtent(w io.Writer, e *explore.Evidence) {
	switch {
	case e.Total == 0:
		fmt.Fprintf(w, "No %s changed all of these files in period %s.\n", e.Unit, e.Period)
	case len(e.Changesets) < e.Total:
		fmt.Fprintf(w, "The newest %d of %d %s in period %s; --top 0 prints all.\n", len(e.Changesets), e.Total, e.Unit, e.Period)
	case e.Period != "all":
		fmt.Fprintf(w, "In period %s.\n", e.Period)
	}
}

// printCommits leaves out the columns in which no commit has anything.
func printCommits(w io.Writer, commits []explore.Commit, joined bool) error {
	const shortID = 12
	columns := []struct {
		heading string
		cell    func(explore.Commit) string
	}{
		{"COMMIT", func(c explore.Commit) string { return c.ID[:min(shortID, len(c.ID))] }},
		{"DAY", func(c explore.Commit) string { return c.Day }},
		{"CHANGESET", func(c explore.Commit) string {
			if !joined {
				return ""
			}
			return strconv.Itoa(int(c.Changeset))
		}},
		{"TICKET", func(c explore.Commit) string { return plainText(c.Ticket) }},
		{"FILES", describeChanges},
		{"AUTHOR", func(c explore.Commit) string { return plainText(c.Author) }},
		{"SUBJECT", func(c explore.Commit) string { return plainText(c.Subject) }},
	}
	rows := make([][]string, 1+len(commits))
	for _, column := range columns {
		if !slices.ContainsFunc(commits, func(c explore.Commit) bool { return column.cell(c) != "" }) {
			continue
		}
		rows[0] = append(rows[0], column.heading)
		for i, c := range commits {
			rows[i+1] = append(rows[i+1], column.cell(c))
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		if len(row) > 0 {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
	}
	return table.Flush()
}

func describeChanges(c explore.Commit) string {
	var changes []string
	for _, change := range c.Changes {
		described := plainText(change.Path)
		if change.Status != "" {
			described = change.Status + " " + described
		}
		changes = append(changes, described)
	}
	return strings.Join(changes, ", ")
}
