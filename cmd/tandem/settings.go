package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tandem/formats/config"
	"tandem/pipeline"
)

// Options come from several places. Cobra parses the command line once, and its
// settings are then laid over those of the config file, and all over the preset
// that any of them names. To do that, flags are declared anew on the options to
// be filled, so a flag's declaration is all that it takes to work in every layer.

// A layer is the settings from one place. Those of the command line have no Place.
type layer []config.Setting

// commandLine returns the flags that the command line set.
func commandLine(cmd *cobra.Command) layer {
	var settings layer
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		settings = append(settings, config.Setting{Key: flag.Name, Values: values})
	})
	return settings
}

// A declaration binds flags to the fields of o, whose values are their defaults.
type declaration func(groups *flagGroups, o *pipeline.Options)

// addOptionFlags adds --preset and the flags of declare to groups.
func addOptionFlags(groups *flagGroups, declare declaration) {
	set := groups.add("Input")
	set.String("preset", "", "start from the defaults of `NAME`: review, sokrates or code-maat")
	offer(set, "preset", "review", "sokrates", "code-maat")
	defaults := pipeline.Defaults()
	declare(groups, &defaults)
}

// resolveOptions lays layers, weakest first, over the last preset that they name.
func resolveOptions(declare declaration, layers ...layer) (pipeline.Options, error) {
	preset := ""
	if named := settingsOf("preset", layers...); len(named) > 0 {
		preset = named[0].Values[0]
	}
	o, err := pipeline.Preset(preset)
	if err != nil {
		return o, err
	}
	var groups flagGroups
	declare(&groups, &o)
	err = groups.apply(layers...)
	return o, err
}

// settingsOf returns the settings of one key, strongest first.
func settingsOf(key string, layers ...layer) layer {
	settings := slices.DeleteFunc(slices.Concat(layers...), func(s config.Setting) bool { return s.Key != key })
	slices.Reverse(settings)
	return settings
}

// apply stores layers, weakest first, in the variables that the flags are bound
// to. It passes over the settings of other flags.
func (groups flagGroups) apply(layers ...layer) error {
	for _, settings := range layers {
		for _, s := range slices.Concat(groups.displacedBy(settings), settings) {
			flag := groups.lookup(s.Key)
			if flag == nil {
				continue
			}
			if err := store(flag, s.Values); err != nil {
				return settingError(s, err)
			}
		}
	}
	return nil
}

// displacedBy returns settings that reset the flags which cannot go with those of a layer.
func (groups flagGroups) displacedBy(settings layer) layer {
	var resets layer
	for _, s := range settings {
		flag := groups.lookup(s.Key)
		if flag == nil || slices.Equal(s.Values, []string{flag.DefValue}) {
			continue
		}
		for _, name := range flag.Annotations[displacesAnnotation] {
			resets = append(resets, config.Setting{Key: name, Values: []string{groups.lookup(name).DefValue}})
		}
	}
	return resets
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

// settingError names the place of a setting whose value is wrong.
func settingError(s config.Setting, cause error) error {
	if s.Place == (config.Place{}) {
		return usagef("--%s: %w", s.Key, cause)
	}
	return usagef("%s: %s: %w", s.Place, s.Key, cause)
}
