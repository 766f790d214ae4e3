package gitlog

import (
	"regexp"
	"strings"
	"testing"
)

func TestTicketKeys(t *testing.T) {
	for pattern, want := range map[string]string{
		`[A-Z]+-\d+`: "AB-12", `\[([A-Z]+-\d+)\]`: "AB-12", `fixes #(\d+)|closes #(\d+)`: "7", `AB-12(x)?`: "AB-12", `CD-\d`: "",
	} {
		got := NewTicket(regexp.MustCompile(pattern)).key([]byte("[AB-12] closes #7"))
		if string(got) != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func FuzzTicketFilterMissesNothing(f *testing.F) {
	for _, pattern := range []string{`[A-Z]+-[0-9]+`, `\b(ABC-\d{2,})\b`, `(?i)abc-\d`, `#\d+`, `a*-\s1`, `\pL+-`, `x|-`, `(\w+)(-(\d))`, `off`} {
		f.Add(pattern, "Signed-off é- ABC-12 #3\n-\n1")
	}
	f.Fuzz(func(t *testing.T, pattern, message string) {
		re, err := regexp.Compile(pattern)
		indented := indent + strings.ReplaceAll(message, "\n", "\r\n"+indent)
		if err == nil && re.MatchString(message) && !newFilter(re).mayMatch([]byte(indented)) {
			t.Errorf("%s matches %q", pattern, message)
		}
	})
}
