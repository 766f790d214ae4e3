package main

import (
	"slices"

	"github.com/spf13/pflag"
)

// A setting is the value that a flag was given. Cobra parses the command line
// once, and its settings are then laid over a preset, which only it can name.
type setting struct {
	name   string
	values []string // One, unless the flag takes a list.
}

// givenSettings returns the flags that the command line set.
func givenSettings(flags *pflag.FlagSet) []setting {
	var settings []setting
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		settings = append(settings, setting{flag.Name, values})
	})
	return settings
}

// apply stores settings, in order, in the variables that the flags are bound
// to. It passes over those that belong to other flags.
func (groups flagGroups) apply(settings []setting) error {
	for _, s := range settings {
		flag := groups.lookup(s.name)
		if flag == nil {
			continue
		}
		if err := store(flag, s.values); err != nil {
			return usagef("--%s: %w", s.name, err)
		}
	}
	return nil
}

func store(flag *pflag.Flag, values []string) error {
	list, isList := flag.Value.(pflag.SliceValue)
	switch {
	case !isList:
		return flag.Value.Set(values[0])
	case isAnnotated(flag, addsAnnotation):
		return list.Replace(slices.Concat(list.GetSlice(), values))
	}
	return list.Replace(values)
}
