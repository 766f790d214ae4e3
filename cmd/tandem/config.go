package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tandem/formats/config"
	"tandem/pipeline"
	"tandem/pipeline/dump"
)

func declareConfigFlag(groups *flagGroups, heading string) {
	groups.add(heading).String("config", "", "take flags from the TOML `FILE`, which may give each repository its own")
}

// givenSettings are all that run or dump was told, by its command line and by --config.
type givenSettings struct {
	command     string
	commandLine layer
	file        *config.File
	// matched says of each repos table whether it has matched a repository. It is
	// nil until one has been asked about.
	matched []bool
}

func readSettings(cmd *cobra.Command) (*givenSettings, error) {
	given := &givenSettings{command: cmd.Name(), commandLine: commandLine(cmd), file: new(config.File)}
	if !cmd.Flags().Changed("config") {
		return given, nil
	}
	name := cmd.Flag("config").Value.String()
	data, err := os.ReadFile(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, usagef("--config: cannot read %q: %w", name, pathErr.Err)
	}
	schema := configSchema()
	given.file, err = config.Parse(name, data, schema)
	if err != nil {
		return nil, usagef("%w", err)
	}
	// Dumps hold names and messages, so they must never land among the results of run.
	if given.command == "dump" && len(settingsOf("out", given.file.Commands["run"])) == 0 && !given.file.IsFor(schema["dump"]) {
		shared := settingsOf("out", given.file.Top)
		if len(shared) > 0 && len(settingsOf("out", given.file.Commands["dump"], given.commandLine)) == 0 {
			return nil, usagef("%s: this out is where run publishes; give the dumps their own folder, with --out or with out under [dump]", shared[0].Place)
		}
	}
	return given, nil
}

// layers returns the settings for a repository, weakest first. For no name, it
// returns those of the whole run.
func (g *givenSettings) layers(repo string) []layer {
	layers := []layer{g.file.Top, g.file.Commands[g.command]}
	if repo != "" {
		if g.matched == nil {
			g.matched = make([]bool, len(g.file.Repos))
		}
		for i, table := range g.file.Repos {
			if table.Matches(repo) {
				g.matched[i] = true
				layers = append(layers, table.Settings)
			}
		}
	}
	return append(layers, g.commandLine)
}

func (g *givenSettings) display() (displayFlags, error) {
	var display displayFlags
	var groups flagGroups
	display.declare(&groups)
	err := groups.apply(g.layers("")...)
	return display, err
}

func (g *givenSettings) runOptions() (pipeline.Options, displayFlags, error) {
	opts, err := resolveOptions(declareRunFlags, g.layers("")...)
	if len(g.file.Repos) > 0 {
		opts.RulesFor = func(repo string) (pipeline.Rules, error) {
			own, err := resolveOptions(declareRuleFlags, g.layers(repo)...)
			return own.Rules, err
		}
	}
	display, displayErr := g.display()
	return opts, display, cmp.Or(err, displayErr)
}

func (g *givenSettings) dumpOptions() (dump.Options, displayFlags, error) {
	resolve := func(repo string) (dump.Options, error) {
		var opts dump.Options
		var groups flagGroups
		declareDumpFlags(&groups, &opts)
		err := groups.apply(g.layers(repo)...)
		return opts, err
	}
	opts, err := resolve("")
	opts.PerRepo = func(repo string, _ dump.RepoOptions) dump.RepoOptions {
		own, _ := resolve(repo) // A repos table adds only a string and a bool, which cannot be wrong.
		return dump.RepoOptions{Ref: own.Ref, ExactRenames: own.ExactRenames}
	}
	display, displayErr := g.display()
	return opts, display, cmp.Or(err, displayErr)
}

// locate rewords an error about an option's value, so that it names the place that gave the value.
func (g *givenSettings) locate(err error) error {
	fault, ok := errors.AsType[*pipeline.OptionError](err)
	if !ok {
		return err
	}
	repo := ""
	if rules, ok := errors.AsType[*pipeline.RulesError](err); ok {
		repo = rules.Repo
	}
	settings := settingsOf(fault.Flag, g.layers(repo)...)
	if len(settings) == 0 {
		return err
	}
	// Where the layers add up, the one at fault is that whose value the error quotes.
	isQuoted := func(value string) bool { return strings.Contains(fault.Err.Error(), strconv.Quote(value)) }
	culprit := slices.IndexFunc(settings, func(s config.Setting) bool { return slices.ContainsFunc(s.Values, isQuoted) })
	return settingError(settings[max(culprit, 0)], fault.Err)
}

// reportUnmatched names the repos tables that applied to no repository. That is
// no error, since one file may serve a run of all repositories and a run of one.
func (g *givenSettings) reportUnmatched(w io.Writer) {
	for i, matched := range g.matched {
		if match := g.file.Repos[i].Match; !matched {
			fmt.Fprintf(w, "tandem: %s: no repository matches %s, so this table was not used\n",
				plainText(match.Place.String()), plainText(`"`+strings.Join(match.Values, `" or "`)+`"`))
		}
	}
}

// configSchema derives the keys of the file from the flags of run and dump.
func configSchema() config.Schema {
	var runFlags, dumpFlags, perRepoFlags flagGroups
	var display displayFlags
	addOptionFlags(&runFlags, declareRunFlags)
	declareDumpFlags(&dumpFlags, new(dump.Options))
	display.declare(&runFlags)
	display.declare(&dumpFlags)
	addOptionFlags(&perRepoFlags, declareRuleFlags)

	keysOf := func(groups flagGroups) config.Keys {
		keys := config.Keys{}
		for _, group := range groups {
			group.VisitAll(func(flag *pflag.Flag) {
				keys[flag.Name] = config.Key{Type: typeOf(flag), PerRepo: perRepoFlags.lookup(flag.Name) != nil}
			})
		}
		return keys
	}
	return config.Schema{"run": keysOf(runFlags), "dump": keysOf(dumpFlags)}
}

// typeOf takes a flag for a path if its help calls its value FILE, DIR or PATH.
func typeOf(flag *pflag.Flag) config.Type {
	switch flag.Value.Type() {
	case "bool":
		return config.Bool
	case "int", "int64":
		return config.Integer
	case "float64":
		return config.Number
	case "stringSlice":
		return config.CommaList
	case "stringArray":
		return config.List
	case "string":
		placeholder, _ := pflag.UnquoteUsage(flag)
		if slices.Contains([]string{"FILE", "DIR", "PATH"}, placeholder) {
			return config.Path
		}
		return config.Text
	}
	return config.Quantity
}
