package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The annotations that a flag may carry.
const (
	headingAnnotation = "heading" // What its help is shown under.
	choicesAnnotation = "choices" // The values that a shell offers for it.
	addsAnnotation    = "adds"    // Its values add to those of weaker layers.

	// The flags that cannot go with it, which it resets if a weaker layer set them.
	displacesAnnotation = "displaces"
)

// flagGroups are a command's flags, under the headings that its help shows.
type flagGroups []*pflag.FlagSet

// add returns the group with a heading, which it starts if there is none.
func (groups *flagGroups) add(heading string) *pflag.FlagSet {
	for _, group := range *groups {
		if group.Name() == heading {
			return group
		}
	}
	group := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	group.SortFlags = false
	*groups = append(*groups, group)
	return group
}

// attach gives the flags to a command.
func (groups flagGroups) attach(cmd *cobra.Command) {
	for _, group := range groups {
		group.VisitAll(func(flag *pflag.Flag) {
			annotate(group, flag.Name, headingAnnotation, group.Name())
			cmd.Flags().AddFlag(flag)
			if choices := flag.Annotations[choicesAnnotation]; choices != nil {
				complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // It fails only for a flag that cmd lacks.
			}
		})
	}
}

// lookup returns the flag with a long name, or nil.
func (groups flagGroups) lookup(name string) *pflag.Flag {
	for _, group := range groups {
		if flag := group.Lookup(name); flag != nil {
			return flag
		}
	}
	return nil
}

// offer names the values that a shell completes a flag with.
func offer(set *pflag.FlagSet, name string, choices ...string) {
	annotate(set, name, choicesAnnotation, choices...)
}

func annotate(set *pflag.FlagSet, name, annotation string, values ...string) {
	if err := set.SetAnnotation(name, annotation, values); err != nil {
		panic(err) // The name is misspelled in the source.
	}
}

func isAnnotated(flag *pflag.Flag, annotation string) bool {
	_, found := flag.Annotations[annotation]
	return found
}

func headingOf(flag *pflag.Flag) string {
	if heading := flag.Annotations[headingAnnotation]; heading != nil {
		return heading[0]
	}
	return "Flags"
}

func flagNames(set *pflag.FlagSet) []string {
	var names []string
	set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}
