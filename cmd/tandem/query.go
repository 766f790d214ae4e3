package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"tandem/formats/manifest"
	"tandem/pipeline/explore"
)

// This file has what the commands that ask about some files share.

// largeTables is the size of the tables of a history of a million commits. A heap that
// is ready for them saves a seventh of the time of a question about a large history.
const largeTables = 160 << 20

const periodHelp = "the `NAME` of one of the run's periods, such as 90d or 2024 (default: all, or the widest)"

// pathArguments returns the FILE arguments, with those that standard input lists in place of "-".
func pathArguments(ctx context.Context, args []string, stdin io.Reader) ([]string, error) {
	paths := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-" })
	if len(paths) == len(args) {
		return paths, nil
	}
	listed, err := explore.ReadPaths(ctx, stdin)
	if err != nil {
		return nil, usagef("standard input: %w", err)
	}
	return append(paths, listed...), nil
}

// printFileNotes says what a reader could not tell from an answer, and returns
// how many of the files are known.
func printFileNotes(w io.Writer, scope explore.Scope) (known int) {
	if m := scope.Manifest; m.Status == manifest.Failed {
		fmt.Fprintf(w, "The last run failed, so this is from %s: %s\n", m.GeneratedAt.Format(time.DateOnly), plainText(m.Error))
	}
	for _, f := range scope.Files {
		if f.Name == "" {
			note := plainText(f.Given) + " is not in the results"
			if len(f.Near) > 0 {
				note += "; did you mean " + plainText(strings.Join(f.Near, " or ")) + "?"
			}
			fmt.Fprintln(w, note)
			continue
		}
		known++
		if f.Renamed {
			fmt.Fprintf(w, "%s is now %s\n", plainText(f.Given), plainText(f.Name))
		}
		if f.Commits == 0 {
			fmt.Fprintf(w, "%s has no %s in period %s\n", plainText(f.Name), scope.Unit, scope.Period)
		}
	}
	return known
}

// printJSONLines prints a line for each value. It also escapes the control
// characters that JSON allows and a terminal obeys.
func printJSONLines[T any](w io.Writer, values []T) error {
	var lines strings.Builder
	for _, value := range values {
		line, err := json.Marshal(value)
		if err != nil {
			return err
		}
		for _, r := range string(line) {
			if strconv.IsGraphic(r) {
				lines.WriteRune(r)
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&lines, `\u%04x`, unit)
			}
		}
		lines.WriteByte('\n')
	}
	_, err := io.WriteString(w, lines.String())
	return err
}
