package history

import (
	"regexp"
	"strings"
	"sync"

	"tandem/formats/gitlog"
)

// A verdict says which rule leaves an author's commits out, if any.
type verdict uint8

const (
	excluded verdict = iota + 1
	isBot
)

// judgeAuthors returns the verdict on each author.
func (r *compiledRules) judgeAuthors(authors *gitlog.Names) []verdict {
	verdicts := make([]verdict, authors.Len())
	for i := range verdicts {
		author := authors.At(int32(i))
		switch {
		case r.excludeAuthor != nil && r.excludeAuthor.MatchString(author):
			verdicts[i] = excluded
		case r.NoBots && looksLikeBot(author):
			verdicts[i] = isBot
		}
	}
	return verdicts
}

// splitAuthor splits "name <e-mail>".
func splitAuthor(author string) (name, email string) {
	opening := strings.LastIndexByte(author, '<')
	if opening < 0 {
		return author, ""
	}
	return strings.TrimSpace(author[:opening]), strings.TrimSuffix(author[opening+1:], ">")
}

// address returns what tells an author apart: the e-mail address, or the name if that is empty.
func address(author string) string {
	name, email := splitAuthor(author)
	if email == "" {
		return strings.ToLower(name)
	}
	return strings.ToLower(email)
}

// botSigns are the expressions that looksLikeBot applies. All but camelCase are for lower case.
type botSigns struct {
	anywhere, name, user, camelCase, oneWord, surname, job *regexp.Regexp
}

var compileBotSigns = sync.OnceValue(func() *botSigns {
	return &botSigns{
		// In the name or the address.
		anywhere: regexp.MustCompile(`\[bot\]|[-_](ro)?bot( <|@)|\b(dependabot|renovate(bot)?|greenkeeper(io)?|github[- ]actions?)\b|<actions?@github\.com`),
		// The whole name.
		name: regexp.MustCompile(`^((github )?copilot|bors|mergify|zuul|(hosted )?weblate|teamcity|(travis|gitlab|circle|pre-commit)[- ]?ci|(ro)?bot)$`),
		// The whole address up to its @.
		user:      regexp.MustCompile(`^(\d+\+)?((ro)?bot|copilot|bors|buildbot|teamcity|gitlab-ci)$`),
		camelCase: regexp.MustCompile(`^\S*[a-z0-9](Bot|Robot)$`),
		// A name such as jekyllbot, unless it ends as Talbot, Abbot, Cabot or Barbot do.
		oneWord: regexp.MustCompile(`^\S+bot$`),
		surname: regexp.MustCompile(`(tal|ab|ar|[aeiou])bot$`),
		// A word for what a machine does.
		job: regexp.MustCompile(`\b(ci|cd|git|docs|sync|server|agent|user|admin|merge|release|build|deploy|publish|update|test|` +
			`format|translation|automation|infra|pipeline|service|github|gitlab)(s|r|er)?(bot)?\b|lint\b`),
	}
})

// looksLikeBot judges "name <e-mail>". Bot and Jenkins are also surnames, and
// other surnames end in "bot", so these words alone are not enough. A name with
// one of them is a machine's if it also tells a job, as "Release Bot" and
// "Jenkins CI" do. Otherwise "Jan Bot" is a person if the address is made from
// that name, and "Amy Jenkins" always is.
func looksLikeBot(author string) bool {
	lower := strings.ToLower(author)
	if !mayBeBot(lower) {
		return false
	}
	signs := compileBotSigns()
	spelled, _ := splitAuthor(author)
	name, email := splitAuthor(lower)
	user, _, _ := strings.Cut(email, "@")
	if signs.anywhere.MatchString(lower) || signs.name.MatchString(name) || signs.user.MatchString(user) || signs.camelCase.MatchString(spelled) {
		return true
	}

	words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == ',' || r == '-' || r == '_' })
	hasJob := signs.job.MatchString(strings.Join(words, " "))
	jenkinsAddress := user == "jenkins" || strings.HasPrefix(user, "jenkins") && signs.job.MatchString(user)
	switch {
	case len(words) == 0:
		return jenkinsAddress
	case words[len(words)-1] == "bot" || words[len(words)-1] == "robot":
		return hasJob || strings.HasSuffix(spelled, " bot") || !isMadeFrom(user, words)
	case strings.Contains(name, "jenkins") && len(words) > 1:
		return hasJob
	case signs.oneWord.MatchString(name):
		return hasJob || !signs.surname.MatchString(name)
	}
	return jenkinsAddress
}

// mayBeBot rules out nearly every author of a history without a regular expression.
func mayBeBot(lower string) bool {
	for _, text := range []string{"bot", "jenkins", "action", "copilot", "renovate", "greenkeeper", "bors", "mergify", "zuul", "weblate", "ci"} {
		if strings.Contains(lower, text) {
			return true
		}
	}
	return false
}

// isMadeFrom reports whether the start of an address is such as jan.bot, jan, jbot or jb for "Jan Bot".
func isMadeFrom(user string, words []string) bool {
	initials := ""
	for _, word := range words {
		initials += word[:1]
	}
	surname := words[len(words)-1]
	return strings.Contains(user, words[0]) || user == initials ||
		strings.HasPrefix(user, initials[:1]) && strings.Contains(user, surname) && len(user) <= 2*len(words)+len(surname)+2
}
