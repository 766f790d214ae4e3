package main

import (
	"fmt"
	"slices"
	"strings"

	"tandem/formats/manifest"
	"tandem/pipeline"
)

// printUnmatched names each pattern that matched nothing in the whole run.
func (s *summary) printUnmatched(results []pipeline.Result) {
	where := ""
	if slices.ContainsFunc(results, func(r pipeline.Result) bool { return r.State == pipeline.Failed }) {
		where = " in the repositories that were counted"
	}
	for _, p := range pipeline.Unmatched(results, s.opts) {
		s.say("%s", plainText(describeUnmatched(p, where)))
	}
}

// matchedThings says what each flag's patterns are tried on, and how.
var matchedThings = map[string]struct{ thing, how string }{
	"include":         {"file", "Patterns are as in .gitignore, and go by a file's latest path from the top of its repository."},
	"exclude":         {"file", "Patterns are as in .gitignore, and go by a file's latest path from the top of its repository."},
	"exclude-author":  {"author", `It is a regular expression for "name <e-mail>".`},
	"exclude-message": {"commit message", "It is a regular expression, in which case matters."},
	"ticket":          {"commit message", "It is a regular expression, in which case matters."},
}

func describeUnmatched(p manifest.Pattern, where string) string {
	if p.Flag == "groups" {
		text := fmt.Sprintf("Line %d of the groups file, '%s',", p.Line, p.Text)
		switch {
		case p.Shadowed:
			return fmt.Sprintf("%s gets no file%s, as earlier lines take all that it matches. Move it above them.", text, where)
		case p.Try != nil:
			return fmt.Sprintf("%s matches no file%s. A line takes one folder, or a regular expression that starts with ^. Try '%s'.",
				text, where, strings.Join(p.Try, "' and '"))
		}
		return fmt.Sprintf("%s matches no file%s.", text, where)
	}
	matched := matchedThings[p.Flag]
	advice := matched.how
	if p.Try != nil {
		advice = fmt.Sprintf("Try --%s '%s'.", p.Flag, strings.Join(p.Try, "' --"+p.Flag+" '"))
	}
	return fmt.Sprintf("The pattern '%s' of --%s matches no %s%s. %s", p.Text, p.Flag, matched.thing, where, advice)
}
