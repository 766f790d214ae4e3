package main

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tandem/pipeline/explore"
)

func newReportCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [flags] OUT",
		Short: "Write a page to explore the results",
		Long: `
Writes an HTML page about the folder OUT that tandem run wrote. The page works
offline. It opens on each repository's findings, and shows which folders, teams
and files change together. For very many repositories, give --out a folder: it
gets an index, and a page for each.`,
		Example: `
tandem report --out report.html out
tandem report --out shop.html --repo shop out
tandem report --out site/ out`,
	}
	var opts explore.ReportOptions
	set := cmd.Flags()
	set.StringVarP(&opts.Page, "out", "o", "", "write the page `FILE.html`, or a folder of pages (required)")
	set.StringArrayVar(&opts.Repos, "repo", nil, "show only the repository `NAME`; repeatable")
	set.IntVar(&opts.Top, "top", 0, "hold `N` pairs of each period, where the run stored no history (default: up to 20000)")
	quiet := set.BoolP("quiet", "q", false, "print only errors on standard error")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || opts.Page == "" {
			return usagef("report needs a page and one folder, as in: tandem report --out report.html OUT")
		}
		if set.Changed("top") && opts.Top < 1 {
			return usagef("--top must be 1 or more, since a page cannot hold every pair")
		}
		bar := newProgress(std.err, "reading", *quiet)
		defer bar.clear()
		opts.Progress = func(done, total int) { bar.update(int64(done), int64(total)) }
		result, err := explore.Report(cmd.Context(), args[0], opts)
		if err != nil {
			return err
		}
		for _, err := range result.Unreadable {
			bar.printf("tandem: %v\n", plainError{err})
		}
		if !*quiet {
			bar.printf("%s", describeReport(opts.Page, result))
		}
		if len(result.Unreadable) > 0 {
			return errReported
		}
		return nil
	}
	return cmd
}

func describeReport(page string, r *explore.ReportResult) string {
	text := fmt.Sprintf("Wrote %s: %s", plainText(page), english.Plural(r.Repos, "repository", ""))
	if r.WithoutHistory < r.Repos {
		text += ", " + english.Plural(r.Findings, "finding", "")
	}
	if len(r.Unreadable) > 0 {
		text += fmt.Sprintf(", %d unreadable", len(r.Unreadable))
	}
	text += ".\n"
	if r.WithoutHistory > 0 {
		text += fmt.Sprintf("It shows only pairs and files for %s with no stored history. A new tandem run with the default --tables would add the rest.\n",
			english.Plural(r.WithoutHistory, "repository", ""))
	}
	return text
}
