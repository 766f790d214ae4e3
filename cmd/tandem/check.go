package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tandem/pipeline/explore"
)

func newCheckCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [flags] OUT REPO FILE...",
		Short: "Name the files that a change probably forgot",
		Long: `
Names the files that a change probably forgot, from the folder OUT that tandem run wrote. It prints
nothing for most complete changes. Paths start at the top of the repository, and a FILE of - reads
what git diff --name-only prints.

Exits with 0 whatever it finds, or with 3 after a warning if --fail is given.`,
		Example: `
git diff --name-only --no-renames origin/main... | tandem check out shop -
tandem check --min-chance 10 out shop src/cart.go`,
	}
	var groups flagGroups
	var change explore.Change
	set := groups.add("Flags")
	set.Float64Var(&change.MinChance, "min-chance", explore.DefaultMinChance, "name the files with a chance of at least `PERCENT`")
	set.IntVar(&change.Top, "top", 10, "name at most `N` files; 0 for all")
	format := set.String("format", "text", "print as `FORMAT`: text, markdown, github or json")
	offer(set, "format", "text", "markdown", "github", "json")
	asJSON := set.Bool("json", false, "print a line of JSON for each file, as --format json does")
	fail := set.Bool("fail", false, "exit with 3 if a file is named")
	groups.attach(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) < 3 {
			return usagef("check needs OUT, REPO and a FILE or -; see tandem check --help")
		}
		if *asJSON {
			if set.Changed("format") && *format != "json" {
				return usagef("--json and --format %s cannot both be given", *format)
			}
			*format = "json"
		}
		render, known := warningFormats[*format]
		if !known {
			return usagef("--format must be text, markdown, github or json, not %q", *format)
		}
		files, err := pathArguments(cmd.Context(), args[2:], std.in)
		if err != nil {
			return err
		}
		change.Repo = args[1]
		change.Files = files
		tuneHeap(largeTables)
		verdict, err := explore.Check(cmd.Context(), args[0], change)
		if err != nil {
			return err
		}
		// A piped change may hold only new files, but a typed name may be a slip.
		notes := explore.Scope{Manifest: verdict.Manifest}
		if !slices.Contains(args[2:], "-") {
			notes.Files = verdict.Unknown()
		}
		printFileNotes(std.err, notes)
		if verdict.Known == 0 && len(notes.Files) > 0 {
			return usagef("%s has none of these files; give paths from the top of the repository, or pipe a change of new files to -", plainText(change.Repo))
		}
		if len(verdict.Warnings) == 0 {
			return nil
		}
		err = render(std.out, verdict.Warnings)
		if err == nil && *fail {
			return errWarnings
		}
		return err
	}
	return cmd
}

var warningFormats = map[string]func(io.Writer, []explore.Warning) error{
	"text":     printWarnings("", textWarning),
	"markdown": printWarnings("This change may have forgotten:\n\n", markdownWarning),
	"github":   printWarnings("", githubWarning),
	"json":     printWarningsJSON,
}

func printWarnings(heading string, line func(explore.Warning) string) func(io.Writer, []explore.Warning) error {
	return func(w io.Writer, warnings []explore.Warning) error {
		var text strings.Builder
		text.WriteString(heading)
		for _, warning := range warnings {
			text.WriteString(line(warning) + "\n")
		}
		_, err := io.WriteString(w, text.String())
		return err
	}
}

// percentOf rounds down, so that no chance is shown as a certainty.
func percentOf(w explore.Warning) string { return fmt.Sprintf("%.0f%%", math.Floor(100*w.Chance)) }

// evidenceOf returns the whole sentence, with its path spelled by quote.
func evidenceOf(w explore.Warning, quote func(string) string) string {
	if w.File == "" {
		return w.Evidence
	}
	return w.Evidence + " " + quote(w.File)
}

// textWarning starts with the chance. A path there could pass for a command in a CI log.
func textWarning(w explore.Warning) string {
	return fmt.Sprintf("%3s  %s  %s", percentOf(w), plainText(w.Partner), evidenceOf(w, plainText))
}

func markdownWarning(w explore.Warning) string {
	return fmt.Sprintf("- %s (%s): %s", codeSpan(w.Partner), percentOf(w), evidenceOf(w, codeSpan))
}

// codeSpan puts a path where Markdown obeys nothing: no markup, link or mention.
// The fence is longer than any run of backticks in the path.
func codeSpan(path string) string {
	text := plainText(path)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if strings.Trim(text, "` ") != text { // Markdown takes one space off each end.
		text = " " + text + " "
	}
	return fence + text + fence
}

// These are the escapes of a workflow command of GitHub Actions.
var (
	githubMessage  = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// githubWarning annotates the changed file that is the evidence, as a pull request
// shows only the files that it changes. No line break is left after plainText.
func githubWarning(w explore.Warning) string {
	properties := "title=Possibly forgotten file"
	if w.File != "" {
		properties = "file=" + githubProperty.Replace(plainText(w.File)) + "," + properties
	}
	message := fmt.Sprintf("%s (%s): %s", plainText(w.Partner), percentOf(w), evidenceOf(w, plainText))
	return "::warning " + properties + "::" + githubMessage.Replace(message)
}

func printWarningsJSON(w io.Writer, warnings []explore.Warning) error {
	type line struct {
		Partner  string  `json:"partner"`
		Chance   float64 `json:"chance"`
		File     string  `json:"file,omitempty"`
		Evidence string  `json:"evidence"`
	}
	lines := make([]line, len(warnings))
	for i, warning := range warnings {
		lines[i] = line{Partner: warning.Partner, Chance: warning.Chance, File: warning.File, Evidence: evidenceOf(warning, plainText)}
	}
	return printJSONLines(w, lines)
}
