package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tandem/formats/config"
	"tandem/pipeline"
	"tandem/scripts/testkit"
)

// TestEveryFlagIsAKey gives each flag of run a value in three ways, which must
// agree. It also holds each flag to its place: a key of a repos table must change
// the rules and nothing else, and any other key must leave them alone.
func TestEveryFlagIsAKey(t *testing.T) {
	t.Chdir(t.TempDir())
	samples := map[config.Type]struct{ flag, toml string }{
		config.Text: {"review", `"review"`}, config.Path: {"a", `"a"`}, config.Bool: {"true", "true"},
		config.Integer: {"77", "77"}, config.Number: {"7.5", "7.5"}, config.Quantity: {"77", "77"},
		config.List: {"a,b", `["a,b"]`}, config.CommaList: {"a,b", `["a", "b"]`},
	}
	type resolved struct {
		Options pipeline.Options
		Display [2]bool
	}
	resolve := func(file string, args ...string) resolved {
		cmd := newRunCommand(streams{})
		testkit.Must(t, cmd.ParseFlags(append(args, "--config", testkit.WriteFile(t, "tandem.toml", file))))
		given, err := readSettings(cmd)
		testkit.Must(t, err)
		opts, display, err := given.runOptions()
		testkit.Must(t, err)
		if opts.RulesFor != nil {
			opts.Rules, err = opts.RulesFor("api")
			testkit.Must(t, err)
			opts.RulesFor = nil
		}
		return resolved{opts, [2]bool{display.json, display.quiet}}
	}

	exported := cmpopts.IgnoreUnexported(pipeline.Options{})
	defaults := resolve("")
	keys := configSchema()["run"]
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		sample := samples[keys[name].Type]
		line := fmt.Sprintf("%s = %s\n", name, sample.toml)
		want := resolve("", "--"+name+"="+sample.flag)
		if cmp.Equal(want, defaults, exported) {
			t.Errorf("--%s changes nothing", name)
		}
		if isRule := !cmp.Equal(want.Options.Rules, defaults.Options.Rules); isRule != keys[name].PerRepo {
			t.Errorf("--%s is declared in the wrong function: it changes the rules: %t", name, isRule)
		}
		files := []string{line, "[run]\n" + line}
		if keys[name].PerRepo {
			files = append(files, "[[repos]]\nmatch = 'api'\n"+line)
		}
		for _, file := range files {
			if diff := cmp.Diff(want, resolve(file), exported); diff != "" {
				t.Errorf("%q (-flag +file):\n%s", file, diff)
			}
		}
	}
}

func TestOneConfigForDumpAndRun(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"shop/api", "legacy/erp"} {
		clone := testkit.NewRepo(t, filepath.Join("clones", name))
		clone.Commit("On both branches", "a", "b")
		clone.Git("branch", "trunk")
		clone.Commit("Only on main", "a", "b")
	}
	testkit.WriteFile(t, "etc/tandem.toml", `out = "../out"
format = ["tsv"]
prune = true

[dump]
out = "../dumps"

[[repos]]
match = "legacy/*"
ref = "trunk"

[[repos]]
match = "gone"
`)
	explored(t, "", "dump", "--config", "etc/tandem.toml", "clones").expect(t, 0,
		"legacy/erp: 1 commit", "shop/api: 2 commits", `line 13: no repository matches "gone"`)
	explored(t, "", "run", "--config", "etc/tandem.toml", "dumps").expect(t, 0, "Counted 3 of 3 commits")
	explored(t, "", "run", "--config", "etc/tandem.toml", "--clones", "clones").expect(t, 0, ": 2 unchanged")

	// A file with none but dump's keys may name the dumps' folder at the top.
	testkit.WriteFile(t, "dump.toml", "out = 'dumps'\nref = 'trunk'\n")
	explored(t, "", "dump", "--config", "dump.toml", "clones").expect(t, 0, "1 changed, 1 unchanged")
}
