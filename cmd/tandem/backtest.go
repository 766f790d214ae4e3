package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tandem/pipeline"
)

func newBacktestCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest [flags] [INPUT...]",
		Short: "Measure how well check would have done on a history",
		Long: `
Replays each history, hides one file of each recent change, and asks four methods to name it from
the rest: rose, tarmaq, the order of tandem related, and tandem check. Each knows only what landed
on earlier days. The inputs and the counting flags are those of tandem run. With no INPUT, it takes
the git clone that you are in.

Exits with 0 if every repository could be read, 1 if some could not, and 2 after wrong usage.`,
		Example: `
tandem backtest
tandem backtest --json dumps/
tandem backtest --max-files 30 --no-bots dumps/api.log.zst`,
	}
	var groups flagGroups
	var opts pipeline.BacktestOptions
	set := groups.add("Backtest")
	set.IntVar(&opts.Last, "last", pipeline.DefaultLast, "test the last `N` changes of each repository")
	set.Uint64Var(&opts.Seed, "seed", 0, "choose the hidden files by the `NUMBER`")
	asJSON := set.Bool("json", false, "print a line of JSON for each repository and method")
	eachTest := set.Bool("each", false, "print a line of JSON for each test, and no figures")
	quiet := set.BoolP("quiet", "q", false, "print only errors on standard error")
	declareConfigFlag(&groups, "Input")
	addOptionFlags(&groups, declareBacktestFlags)
	groups.attach(cmd)

	cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		given, err := readSettings(cmd)
		if err != nil {
			return err
		}
		given.command = "run" // The rules to test are those that the nightly run counts by.
		opts.Options, _, err = given.runOptions()
		if err != nil {
			return given.locate(err)
		}
		if len(inputs) == 0 && opts.Options.InputsFrom == "" {
			clone, err := defaultInput(cmd.Context(), pipeline.Options{})
			if err != nil {
				return err
			}
			inputs = []string{clone}
			opts.Options.Clones = true
		}
		progress := newProgress(std.err, "testing", *quiet)
		opts.Options.Stdin = std.in
		opts.Options.OnProgress = progress.update
		results, err := pipeline.Backtest(cmd.Context(), inputs, opts)
		progress.clear()
		if err != nil && !errors.Is(err, pipeline.ErrFailed) {
			return given.locate(err)
		}
		given.reportUnmatched(std.err)
		failure := noteUntested(std.err, results, *quiet)
		switch {
		case *eachTest:
			err = printTestsJSON(std.out, results)
		case *asJSON:
			err = printJSONLines(std.out, figuresLines(results))
		default:
			err = printFigures(std.out, results)
		}
		return cmp.Or(err, failure)
	}
	return cmd
}

// declareBacktestFlags declares those of run's flags that say what to read and count.
func declareBacktestFlags(groups *flagGroups, o *pipeline.Options) {
	var ofRun flagGroups
	declareRunFlags(&ofRun, o)
	take := func(heading string, names ...string) {
		for _, name := range names {
			groups.add(heading).AddFlag(ofRun.lookup(name))
		}
	}
	take("Input", "clones", "inputs-from", "part", "ref", "exact-renames")
	declareHistoryFlags(groups, o)
	take("Grouping", "period", "changeset", "ticket", "group-depth", "groups")
	take("Running", "workers")
}

// noteUntested names the repositories without figures, and returns errReported if any failed.
func noteUntested(w io.Writer, results []pipeline.BacktestResult, quiet bool) (failure error) {
	for _, r := range results {
		if r.Err != nil {
			fmt.Fprintf(w, "tandem: %s: %v\n", plainText(r.Repo), plainError{r.Err})
			failure = errReported
		} else if len(r.Figures) == 0 && !quiet {
			fmt.Fprintf(w, "%s has no tests: no change in the later half of its history has two files that were known the day before.\n", plainText(r.Repo))
		}
	}
	return failure
}

func printTestsJSON(w io.Writer, results []pipeline.BacktestResult) error {
	type line struct {
		Repo string `json:"repo"`
		pipeline.BacktestTest
	}
	var lines []line
	for _, r := range results {
		for _, test := range r.Tests {
			lines = append(lines, line{r.Repo, test})
		}
	}
	return printJSONLines(w, lines)
}

// A figuresLine is the figures of one repository and method.
type figuresLine struct {
	Repo string `json:"repo"`
	pipeline.BacktestFigures
}

func figuresLines(results []pipeline.BacktestResult) []figuresLine {
	var lines []figuresLine
	for _, r := range results {
		for _, figures := range r.Figures {
			lines = append(lines, figuresLine{r.Repo, figures})
		}
	}
	return lines
}

func printFigures(w io.Writer, results []pipeline.BacktestResult) error {
	lines := figuresLines(results)
	if len(lines) == 0 {
		return nil
	}
	means := pipeline.MeanFigures(results)
	if len(lines) > len(means) {
		name := fmt.Sprintf("mean of %d", len(lines)/len(means))
		lines = append(lines, figuresLines([]pipeline.BacktestResult{{Repo: name, Figures: means}})...)
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "REPOSITORY\tMETHOD\tTESTS\tFIRST\tTOP 3\tTOP 10\tMRR\tCAUGHT AT 2%\tAT 5%\tAT 10%")
	for _, l := range lines {
		fmt.Fprintf(table, "%s\t%s\t%5d\t%4.1f%%\t%4.1f%%\t%5.1f%%\t%.3f\t%11.1f%%\t%4.1f%%\t%5.1f%%\n", plainText(l.Repo), l.Method, l.Tests,
			100*l.Top1, 100*l.Top3, 100*l.Top10, l.MRR, 100*l.Caught2, 100*l.Caught5, 100*l.Caught10)
	}
	fmt.Fprintln(table, "\nREPOSITORY\tMIN CHANCE\tCAUGHT\tFALSE ALARMS\tWITH SMALL CHANGES\tFOR 5%\tRIGHT AT 60-80%")
	for _, l := range lines {
		if warnings := l.Warnings; warnings != nil {
			band := warnings.BandOf(0.7)
			fmt.Fprintf(table, "%s\t%9.0f%%\t%5.1f%%\t%11.1f%%\t%17.1f%%\t%5.0f%%\t%d of %d\n", plainText(l.Repo),
				100*warnings.MinChance, 100*warnings.Caught, 100*warnings.FalseAlarms, 100*warnings.AllFalseAlarms, 100*warnings.MinChance5,
				band.Right, band.Given)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.String())
	return err
}
