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
		case r.unwantedAuthors != nil && r.unwantedAuthors.MatchString(author):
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
	certain, service, user, job, camelCase, surname, freeMail *regexp.Regexp
}

var compileBotSigns = sync.OnceValue(func() *botSigns {
	return &botSigns{
		// In the name, or in the address up to its @. A service's domain is also that of its staff.
		certain: regexp.MustCompile(`\[bot\]|\b(dependabot|renovate(bot)?|greenkeeper(io)?|imgbot(app)?|github[- ]actions?)\b`),
		// The whole name.
		service: regexp.MustCompile(`^((github )?copilot|bors|mergify|zuul|(hosted )?weblate|teamcity|(travis|gitlab|circle|pre-commit)[- ]?ci|(.*[-_])?(ro)?bot)$`),
		// The address up to its @.
		user: regexp.MustCompile(`^((.*[-_+])?(ro)?bot|buildbot|teamcity|gitlab-ci|jenkins([-_.].*)?)$`),
		// A word for what a machine does.
		job: regexp.MustCompile(`\b(ci|cd|git|docs|sync|server|agent|user|admin|merge|release|build|deploy|publish|update|test|` +
			`format|whitespace|translation|automation|infra|pipeline|service|github|gitlab)(s|r|er)?(bot)?\b|lint\b`),
		camelCase: regexp.MustCompile(`[a-z0-9](Bot|Robot)$`),
		// These are the endings of Talbot, Abbot, Barbot, Cabot and Guilbot.
		surname: regexp.MustCompile(`(tal|ab|ar|uil|[aeiouy])bot$`),
		// The domains at which anybody can have an address.
		freeMail: regexp.MustCompile(`^(gmail|googlemail|outlook|hotmail|yahoo|icloud|protonmail|proton)\.`),
	}
})

// looksLikeBot judges "name <e-mail>". Bot and Jenkins are also surnames, other
// surnames end in "bot", and people pick addresses such as robot@. So each of
// these needs a second sign, and an author who could be either is a person.
func looksLikeBot(author string) bool {
	lower := strings.ToLower(author)
	if !mayBeBot(lower) {
		return false
	}
	signs := compileBotSigns()
	spelled, _ := splitAuthor(author)
	name, email := splitAuthor(lower)
	user, domain, _ := strings.Cut(email, "@")
	isWorkflow := domain == "github.com" && strings.HasPrefix(user, "action")
	if isWorkflow || signs.certain.MatchString(name+" <"+user) || signs.service.MatchString(name) {
		return true
	}

	words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == ',' || r == '-' || r == '_' })
	hasJob := signs.job.MatchString(strings.Join(words, " "))
	hasFreeMail := signs.freeMail.MatchString(domain)
	hasBotAddress := signs.user.MatchString(user) && !hasFreeMail
	switch {
	case strings.HasSuffix(name, " bot"): // "Jan Bot" is a person if the address is made from that name.
		return hasJob || hasBotAddress || strings.HasSuffix(spelled, " bot") || !isMadeFrom(user, words)
	case strings.HasSuffix(name, " robot"):
		return hasJob || hasBotAddress
	case len(words) > 1 && strings.Contains(name, "jenkins"):
		return hasJob
	case len(words) == 1 && strings.HasSuffix(name, "bot"):
		if hasJob || hasBotAddress {
			return true
		}
		if hasFreeMail && !strings.Contains(user, "bot") {
			return false // It is the nickname of whoever has that address.
		}
		hasOwnDomain := !hasFreeMail && domain != "users.noreply.github.com"
		return !signs.surname.MatchString(name) || hasOwnDomain && signs.camelCase.MatchString(spelled)
	}
	return hasBotAddress && (hasJob || name == "" || name == user || strings.HasPrefix(user, "jenkins") && signs.job.MatchString(user))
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
