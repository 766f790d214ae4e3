package lists

import (
	"fmt"
	"regexp"
	"strings"
)

var commitID = regexp.MustCompile(`^[0-9a-f]{4,64}$`)

// Revisions reads a list of commits in the form of .git-blame-ignore-revs: one
// id a line, with comments from # to the end of a line. It returns the ids in
// lower case. Unlike git, it accepts abbreviated ones.
func Revisions(data []byte) ([]string, error) {
	lines, err := Lines(data)
	if err != nil {
		return nil, err
	}
	var ids []string
	for number, line := range lines {
		text, _, _ := strings.Cut(line, "#")
		id := strings.ToLower(strings.TrimSpace(text))
		if id == "" {
			continue
		}
		if !commitID.MatchString(id) {
			return nil, fmt.Errorf("line %d: %q is not a commit id; write one id on each line, and start any comment with #", number, line)
		}
		ids = append(ids, id)
	}
	return ids, nil
}
