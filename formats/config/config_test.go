package config_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"tandem/formats/config"
)

var schema = config.Schema{
	"run": {
		"out":        {Type: config.Path},
		"no-bots":    {Type: config.Bool, PerRepo: true},
		"max-files":  {Type: config.Integer, PerRepo: true},
		"min-degree": {Type: config.Number, PerRepo: true},
		"since":      {Type: config.Text, PerRepo: true},
		"period":     {Type: config.CommaList, PerRepo: true},
		"exclude":    {Type: config.List, PerRepo: true},
	},
	"dump": {
		"out":       {Type: config.Path},
		"max-prune": {Type: config.Quantity},
		"ref":       {Type: config.Text, PerRepo: true},
	},
}

const sample = `# The nightly job.
period = "all, 90d"
no-bots = true # Dependabot, mostly.
since = 2024-01-31
min-degree = 2.5
out = "s3://bucket/out"

[dump]
out = "../dumps"
max-prune = 10

[[repos]]
match = "shop/*"
exclude = [
  "api/generated/", # A comment inside a list.
  'a,b\ c#d',
]
max-files = 1_000

[[repos]]
match = ["legacy/erp", "café"]
ref = "trunk"
`

func TestParse(t *testing.T) {
	name := filepath.FromSlash("etc/tandem.toml")
	at := func(line int, key string, values ...string) config.Setting {
		return config.Setting{Key: key, Values: values, Place: config.Place{File: name, Line: line}}
	}
	want := &config.File{
		Top: []config.Setting{
			at(2, "period", "all", "90d"), at(3, "no-bots", "true"), at(4, "since", "2024-01-31"),
			at(5, "min-degree", "2.5"), at(6, "out", "s3://bucket/out"),
		},
		Commands: map[string][]config.Setting{"dump": {at(9, "out", "dumps"), at(10, "max-prune", "10")}},
		Repos: []config.Repos{
			{Match: at(13, "match", "shop/*"), Settings: []config.Setting{at(14, "exclude", "api/generated/", `a,b\ c#d`), at(18, "max-files", "1000")}},
			{Match: at(21, "match", "legacy/erp", "café"), Settings: []config.Setting{at(22, "ref", "trunk")}},
		},
	}
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for form, text := range map[string]string{
		"clean": sample, "CRLF": crlf, "byte order mark": "\ufeff" + crlf, "UTF-16": utf16, "no last line end": strings.TrimSpace(sample),
	} {
		got, err := config.Parse(name, []byte(text), schema)
		if err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", form, diff)
		}
	}
}

var faults = map[string]string{
	"\nno_bots = true":                         `line 2: unknown key "no_bots"; did you mean no-bots?`,
	"--period = 'all'":                         `line 1: unknown key "--period"; did you mean period?`,
	"colour = 1\nshape = 2":                    `line 1: unknown key "colour"; the keys are`,
	"# Why.\n\nno-bots = 'yes'":                `line 3: no-bots takes true or false, not the text "yes"`,
	"max-files = '30'":                         `line 1: max-files takes a whole number, not the text "30"`,
	"max-files = 30.0":                         `line 1: max-files takes a whole number, not a number with a decimal point`,
	"max-files = [30]":                         `line 1: max-files takes a whole number, not a list`,
	"period = ['all', 90]":                     `line 1: period takes a list of texts, such as ["a", "b"], not the number 90`,
	"ref = 1.10":                               `line 1: ref takes text in quotes`,
	"since = 2024-01-31T10:00:00Z":             `line 1: since takes text in quotes, not a time of day`,
	"match = 'a'":                              `line 1: match belongs in a table`,
	"ref = 'a'\nref = 'b'":                     `line 2: this is not valid TOML`,
	"\nref = trunk":                            `line 2: this is not valid TOML`,
	`ref = "A-\d+"`:                            `put text with backslashes in single quotes`,
	"\n[repos]\nmatch = 'a'":                   `line 2: repos must be a list of tables`,
	"\n[[repo]]\nmatch = 'a'":                  `line 2: unknown table "repo"; the tables are [dump], [run] and [[repos]]`,
	"dump = true":                              `line 1: dump must be a table`,
	"[dump]\nno-bots = true":                   `line 2: dump has no flag --no-bots`,
	"\nrun.ref = 'a'":                          `line 2: run has no flag --ref`,
	"[[repos]]\nmatch = 'a'\n[[repos]]":        `line 3: this table needs the repositories`,
	"[[repos]]\nmatch = 'a['":                  `line 2: match: "a[" is not a pattern`,
	"[[repos]]\nmach = 'a'":                    `line 2: unknown key "mach"; did you mean match?`,
	"[[repos]]\nmatch = 'a'\nout = 'b'":        `line 3: out cannot differ between repositories`,
	"[[repos]]\nmatch = 'a'\n[repos.ref]":      `line 3: ref takes text in quotes, not a table`,
	"repos = [\n{match = 'a'},\n{ref = 2},\n]": `line 3: ref takes text in quotes, not the number 2`,
	"ref = '''\nout = 1\n'''\nout = 2":         `line 4: out takes a path in quotes`,
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range faults {
		_, err := config.Parse("t.toml", []byte(text), schema)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestMatches(t *testing.T) {
	names := []string{"api", "shop/api", "shop/tools/lint", "shopping/web", "odd[1]"}
	for pattern, want := range map[string]string{
		"*":               "api shop/api shop/tools/lint shopping/web odd[1]",
		"api":             "api",
		"**/api":          "api shop/api",
		"shop/*":          "shop/api shop/tools/lint",
		"shop/":           "shop/api shop/tools/lint",
		"{api,shopping}":  "api shopping/web",
		"odd[1]":          "odd[1]",
		"shop/api.log.gz": "",
	} {
		var matched []string
		for _, name := range names {
			if config.Matches(pattern, name) {
				matched = append(matched, name)
			}
		}
		if got := strings.Join(matched, " "); got != want {
			t.Errorf("%q matches %q, want %q", pattern, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	for text := range faults {
		f.Add(text)
	}
	namesLine := regexp.MustCompile(`^t\.toml: line [1-9]`)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := config.Parse("t.toml", []byte(text), schema)
		if err != nil && !namesLine.MatchString(err.Error()) {
			t.Errorf("the error names no line: %v", err)
		}
	})
}
