package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tandem/formats/config"
	"tandem/pipeline"
)

func init() { cobra.EnableCommandSorting = false }

func newRootCommand(std streams) *cobra.Command {
	root := &cobra.Command{
		Use: "tandem COMMAND [flags] ...",
		Long: `
Tandem finds the files that change together in git histories. To try it, go to a clone and run
tandem run --top 20. With --out, run stores its results in a folder, which the other commands read.`,
		Example: `
tandem run --top 20
tandem run --out out --clones ~/src/shop
tandem related out shop src/cart.go
tandem report --out report.html out`,
		Args:                       refuseUnknownCommand,
		PersistentPreRun:           prepareCompletion,
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
	}
	root.AddCommand(
		newRunCommand(std),
		newDumpCommand(std),
		newLoadCommand(std),
		newRelatedCommand(std),
		newWhyCommand(std),
		newCheckCommand(std),
		newBacktestCommand(std),
		newReportCommand(std),
	)
	version := newVersionCommand(std)
	root.AddCommand(newCompletionCommand(std), version)

	wantsVersion := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *wantsVersion {
			return version.RunE(cmd, nil)
		}
		printHelp(std.err, cmd)
		return &pipeline.UsageError{Err: errReported}
	}
	root.SetIn(std.in)
	root.SetOut(std.out)
	root.SetErr(std.err)
	root.SetHelpCommand(newHelpCommand(std))
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { printHelp(std.out, cmd) })
	root.SetFlagErrorFunc(explainFlagError)
	return root
}

func newVersionCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(std.out, "tandem", pipeline.Version)
			return err
		},
	}
}

// refuseUnknownCommand checks the arguments of the root, which has any only if the first is no command.
func refuseUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return usagef("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usagef("unknown command %q; see tandem --help", args[0])
}

// wantedValues says what pflag's types take, since its own errors quote Go's parsers.
var wantedValues = map[string]string{
	"bool":     "true or false",
	"int":      "a whole number",
	"int64":    "a whole number",
	"uint64":   "a whole number of 0 or more",
	"float64":  "a number such as 50 or 2.5",
	"duration": "a time with its unit, such as 30s or 10m",
}

func explainFlagError(cmd *cobra.Command, err error) error {
	// A mistyped command leaves its flags to the root, which knows none of them.
	if !cmd.HasParent() && cmd.Flags().NArg() > 0 {
		return refuseUnknownCommand(cmd, cmd.Flags().Args())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		typed := unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			typed = letters // As in -top, with one dash.
		}
		if near := config.Nearest(typed, flagNames(cmd.Flags())); near != "" {
			return usagef("%w; did you mean --%s?", err, near)
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := invalid.GetFlag()
		if wanted, known := wantedValues[flag.Value.Type()]; known {
			return usagef("--%s: %q is not %s", flag.Name, invalid.GetValue(), wanted)
		}
	}
	return usagef("%w; see %s --help", err, cmd.CommandPath())
}
