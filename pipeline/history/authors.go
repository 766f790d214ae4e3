package history

import (
	"regexp"
	"strings"
	"sync"

	"tandem/formats/gitlog"
)

// bot needs more than the word, since Bot is also a surname.
var bot = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\[bot\]|[-_](ro)?bot( <|@)|<(ro)?bot@|\b(dependabot|renovate(bot)?|greenkeeper(io)?|github-actions)\b`)
})

// A verdict says which rule leaves an author's commits out, if any.
type verdict uint8

const (
	excluded verdict = iota + 1
	isBot
)

func (r *compiledRules) judgeAuthors(authors *gitlog.Names) []verdict {
	against := make([]verdict, authors.Len())
	for i := range against {
		author := authors.At(int32(i))
		if r.excludeAuthor != nil && r.excludeAuthor.MatchString(author) {
			against[i] = excluded
		} else if r.NoBots && bot().MatchString(author) {
			against[i] = isBot
		}
	}
	return against
}

// address returns what tells an author apart: the e-mail address, or the name if that is empty.
func address(author string) string {
	if !strings.HasSuffix(author, "<>") {
		author = author[strings.LastIndexByte(author, '<')+1:]
	}
	return strings.ToLower(strings.TrimSuffix(author, ">"))
}
