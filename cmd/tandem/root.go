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

// refuseSingleDashes finds a long flag that was typed with one dash. Left to
// pflag, "-out x" would mean the folder "ut" and the input "x".
func refuseSingleDashes(root *cobra.Command, args []string) error {
	cmd, args, err := root.Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	flags := cmd.Flags()
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		typed, _, hasValue := strings.Cut(args[i], "=")
		var flag *pflag.Flag
		switch {
		case strings.HasPrefix(typed, "--"):
			flag = flags.Lookup(typed[2:])
		case isDashedWord(typed):
			flag = lastShorthand(flags, typed[1:])
			if flag == nil {
				return explainSingleDash(cmd, typed)
			}
		case cmd == root:
			return nil // The rest belongs to an unknown command, or to a shell that asks for completions.
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++ // The next argument is its value.
		}
	}
	return nil
}

// isDashedWord is true of -q and -max-files, and false of -o./out.
func isDashedWord(arg string) bool {
	word, dashed := strings.CutPrefix(arg, "-")
	return dashed && word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') })
}

// lastShorthand returns the last flag of letters such as "qo", or nil if they are not all flags.
func lastShorthand(flags *pflag.FlagSet, letters string) *pflag.Flag {
	var last *pflag.Flag
	for _, letter := range letters {
		if last != nil && last.NoOptDefVal == "" {
			return nil // The other letters would be its value.
		}
		last = flags.ShorthandLookup(string(letter))
		if last == nil {
			return nil
		}
	}
	return last
}

func explainSingleDash(cmd *cobra.Command, typed string) error {
	if near := config.Nearest(typed[1:], flagNames(cmd.Flags())); near != "" {
		return usagef("unknown flag %s; did you mean --%s, with two dashes?", typed, near)
	}
	return usagef("unknown flag %s; a long flag takes two dashes, and a short one takes a space before its value; see %s --help", typed, cmd.CommandPath())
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
		if near := config.Nearest(unknown.GetSpecifiedName(), flagNames(cmd.Flags())); near != "" {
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
