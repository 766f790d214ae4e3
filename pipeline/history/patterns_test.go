package history

import (
	"io"
	"slices"
	"strings"
	"testing"

	"tandem/formats/lists"
	"tandem/scripts/testkit"
)

// loadListings loads a history of commits, the newest first, that list some entries of --name-status.
func loadListings(t *testing.T, groups string, set func(*Rules), listings ...string) *History {
	t.Helper()
	var dump strings.Builder
	for i, listing := range listings {
		dump.WriteString("commit " + strings.Repeat(string(rune('a'+i)), 40) + "\nAuthor: Ona Test (QA) <ona@example.org>\n\n    Fix AB-1\n\n")
		dump.WriteString(strings.NewReplacer(" ", "\t", ";", "\n").Replace(listing) + "\n\n")
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(dump.String())), nil }
	in := Inputs{Dumps: []Dump{{Name: "dump", Open: open}}}
	if groups != "" {
		var err error
		in.Groups, err = lists.ParseGroups([]byte(groups))
		testkit.Must(t, err)
	}
	rules := Defaults()
	set(&rules)
	h, err := Load(t.Context(), in, rules)
	testkit.Must(t, err)
	return h
}

func TestPatternsThatMatchNothingGetAFix(t *testing.T) {
	const matched = "it matches"
	for _, test := range []struct{ flag, text, want string }{
		{"exclude", "*.go", matched},
		{"exclude", "!gen/", matched},
		{"exclude", "old/", ""}, // Its file has another name now.
		{"exclude", "*.rs", ""},
		{"exclude", "*.{go,md}", "*.go *.md"},
		{"exclude", "!{src,lib}/*.{go,c}", "!src/*.go !src/*.c !lib/*.go !lib/*.c"},
		{"include", "*.go, *.md", "*.go *.md"},
		{"include", "src docs", "src docs"},
		{"exclude", "[id].tsx", `\[id\].tsx`},
		{"exclude", `src\gen`, "src/gen"},
		{"exclude", "'*.go'", "*.go"},
		{"exclude", `^src/.*\.go$`, "/src/*.go"},
		{"exclude", ".go", "*.go"},
		{"exclude", "gen/*.go", "**/gen/*.go"},
		{"exclude", "Docs/", "docs/"},
		{"exclude-author", "^Ona", matched},
		{"exclude-author", "Test (QA)", `Test \(QA\)`},
		{"exclude-author", "Ona,Bo", "Ona Bo"},
		{"exclude-author", "ONA", "(?i)ONA"},
		{"exclude-author", `\(QA\)$`, `\(QA\) <`},
		{"exclude-author", "^$", ""},
		{"ticket", `AB-\d+`, matched},
		{"ticket", `CD-\d+`, ""},
		{"exclude-message", "^Fix", matched},
		{"exclude-message", "^fix", ""},
		{"groups", "src => A", matched},
		{"groups", "old => A", ""},
		{"groups", "*.go => A", `^(.*/)?[^/]*\.go$ => A`},
		{"groups", "src/**/*.go => A", `^src/(.*/)?[^/]*\.go$ => A`},
		{"groups", "gen => A", `^(.*/)?gen/ => A`},
		{"groups", `src\gen => A`, "src/gen => A"},
		{"groups", `src/.*\.go => A`, `^src/.*\.go => A`},
		{"groups", "src, docs => A", "src => A docs => A"},
	} {
		groups := ""
		if test.flag == "groups" {
			groups = test.text
		}
		h := loadListings(t, groups, func(r *Rules) {
			flags := map[string]*[]string{"include": &r.Include, "exclude": &r.Exclude, "exclude-author": &r.ExcludeAuthor, "exclude-message": &r.ExcludeMessage}
			if values := flags[test.flag]; values != nil {
				*values = []string{test.text}
			} else if test.flag == "ticket" {
				r.Ticket = test.text
			}
		}, "R100 old/a.go src/a.go", "A old/a.go;A src/gen/b.go;A docs/c.md;A pages/[id].tsx")

		patterns := h.Facts().Patterns
		if len(patterns) != 1 || patterns[0].Flag != test.flag || patterns[0].Text != test.text {
			t.Fatalf("--%s %s: got %+v", test.flag, test.text, patterns)
		}
		got := strings.Join(patterns[0].Try, " ")
		if patterns[0].Matched {
			got = matched
		}
		if got != test.want {
			t.Errorf("--%s %s: got %q, want %q", test.flag, test.text, got, test.want)
		}
	}
}

// Code Maat's limit counts the files that are in a group, and not the groups.
func TestCodeMaatDropsUngroupedFilesBeforeItsLimit(t *testing.T) {
	for style, want := range map[Style][]string{CodeMaat: {"A", "B"}, Tandem: nil} {
		h := loadListings(t, "a => A\nb => B\nc => C", func(r *Rules) {
			r.Style = style
			r.MaxFiles = 2
		}, "M a/1;M b/1;M x/1;M x/2", "M a/1;M c/1;M c/2")
		if got := h.Files(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", style, got, want)
		}
	}
}
