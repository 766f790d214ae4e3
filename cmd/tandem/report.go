package main

import (
	"github.com/spf13/cobra"

	"tandem/pipeline/explore"
)

func newReportCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [flags] OUT",
		Short: "Write a page to explore the results",
		Long: `
Writes one HTML page about the folder OUT that tandem run wrote. The page works
offline, and holds the top pairs of each repository and period.`,
		Example: `
tandem report --out report.html out
tandem report --out shop.html --repo shop --top 20000 out`,
	}
	var opts explore.ReportOptions
	set := cmd.Flags()
	set.StringVar(&opts.Page, "out", "", "write the page to `FILE.html` (required)")
	set.StringArrayVar(&opts.Repos, "repo", nil, "show only the repository `NAME`; repeatable")
	set.IntVar(&opts.Top, "top", 0, "hold `N` pairs of each period (default: up to 5000, as many as keep the page small)")
	quiet := set.BoolP("quiet", "q", false, "print only errors")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || opts.Page == "" {
			return usagef("report needs a page and one folder, as in: tandem report --out report.html OUT")
		}
		if set.Changed("top") && opts.Top < 1 {
			return usagef("--top must be 1 or more, since a page cannot hold every pair")
		}
		bar := newProgress(std.err, "Reading", *quiet)
		defer bar.clear()
		opts.Progress = func(done, total int) { bar.update(int64(done), int64(total)) }
		result, err := explore.Report(cmd.Context(), args[0], opts)
		if err != nil {
			return plainError{err}
		}
		for _, err := range result.Unreadable {
			bar.printf("tandem: %v\n", plainError{err})
		}
		if !*quiet {
			bar.printf("Wrote %s (repositories: %d, unreadable: %d).\n", plainText(opts.Page), result.Repos, len(result.Unreadable))
		}
		if len(result.Unreadable) > 0 {
			return errReported
		}
		return nil
	}
	return cmd
}
