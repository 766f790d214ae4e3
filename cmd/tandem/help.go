package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

func newHelpCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Explain a command and its flags",
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, command := range cmd.Root().Commands() {
				if command.IsAvailableCommand() {
					names = append(names, cobra.CompletionWithDesc(command.Name(), command.Short))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, _, err := cmd.Root().Find(args)
			if err != nil {
				return err
			}
			if !topic.HasParent() && len(args) > 0 {
				return refuseUnknownCommand(topic, args)
			}
			printHelp(std.out, topic)
			return nil
		},
	}
}

func printHelp(w io.Writer, cmd *cobra.Command) {
	usage := cmd.Use
	if cmd.HasParent() {
		usage = "tandem " + usage
	}
	fmt.Fprintf(w, "Usage: %s\n\n%s\n", usage, cmp.Or(strings.TrimSpace(cmd.Long), cmd.Short+"."))
	if cmd.HasSubCommands() {
		fmt.Fprint(w, "\nCommands:\n")
		for _, command := range cmd.Commands() {
			if !command.Hidden {
				fmt.Fprintf(w, "  %-12s%s\n", command.Name(), command.Short)
			}
		}
	}
	if cmd.Example != "" {
		fmt.Fprint(w, "\nExamples:\n")
		for line := range strings.Lines(strings.TrimSpace(cmd.Example) + "\n") {
			fmt.Fprint(w, "  ", line)
		}
	}
	if cmd.HasSubCommands() {
		fmt.Fprint(w, "\nRun tandem COMMAND --help to see a command's flags.\n")
		return
	}
	for _, group := range groupsOf(cmd.Flags()) {
		fmt.Fprintf(w, "\n%s:\n%s", group.Name(), group.FlagUsagesWrapped(helpWidth))
	}
}

// groupsOf divides flags by their headings, in the order of their declaration.
func groupsOf(flags *pflag.FlagSet) flagGroups {
	var groups flagGroups
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "help" {
			return
		}
		shown := *flag
		if _, isList := flag.Value.(pflag.SliceValue); isList && flag.DefValue != "[]" {
			shown.DefValue = strings.Trim(flag.DefValue, "[]") // A list is typed without its brackets.
		}
		groups.add(headingOf(flag)).AddFlag(&shown)
	})
	return groups
}
