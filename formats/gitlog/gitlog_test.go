package gitlog

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestDatesAgreeWithPackageTime(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		when := time.Unix(dice.Int64N(6e9)-1e9, 0).In(time.FixedZone("", (dice.IntN(100)-48)*900))
		for _, layout := range []string{"Mon Jan 2 15:04:05 2006 -0700", "Mon, 2 Jan 2006 15:04:05 -0700", "2006-01-02 15:04:05 -0700", time.RFC3339} {
			text := when.Format(layout)
			if got, n := parseDate([]byte(text + "|rest")); got.unix != when.Unix() || n != len(text) {
				t.Fatalf("%s: got %d in %d bytes, want %d", text, got, n, when.Unix())
			}
		}
		c := Commit{Time: when.Unix()}
		if got, want := time.Unix(int64(c.Day())*secondsPerDay, 0), when.Truncate(24*time.Hour); !got.Equal(want) {
			t.Fatalf("the day of %v is %v", when, got)
		}
	}
	for text, want := range map[string]string{
		"Thu Sep 29 16:38:25 2011 +51800": "2011-09-08 02:38:25", "1710327600 -0800": "2024-03-13 11:00:00", "1710327600": "2024-03-13 11:00:00",
		"Wed Mar 13 23:00:00 2024": "2024-03-13 23:00:00", "2024-03-13": "2024-03-13 00:00:00", "99999999999999 +0000": "9999-12-31 23:59:59",
		"20240313": "", "3 months ago": "", "Wed Mar 13 11:00": "", "13/03/24": "", "2024-13-03": "",
	} {
		got := ""
		if d, n := parseDate([]byte(text)); n == len(text) {
			got = time.Unix(d.unix, 0).UTC().Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestRenameReadings(t *testing.T) {
	for text, want := range map[string]string{
		"a => b": "[[a b]]", "d/{a => b}": "[[d/a d/b]]", "{a => b}/f": "[[a/f b/f]]", "d/{ => e}/f": "[[d/f d/e/f]]",
		"{{n}}/{a => b}": "[[{{n}}/a {{n}}/b]]", "{a => b}": "[[{a b}]]", `a => "b\tc"`: `[[a "b\tc"]]`, `"a => b\t"`: "[]", "a=>b": "[]",
		"{x}/{a => b}/f": "[[x}/{a/f b/f] [{x}/a/f {x}/b/f]]", "a => b => c": "[[ ] [ ]]",
	} {
		if got := fmt.Sprintf("%s", readRename([]byte(text))); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// paths returns each commit's paths, or the error.
func paths(dump, format string) string {
	pretty, err := ParsePretty(format)
	s := NewSplitter(strings.NewReader(dump), 1000, pretty)
	var log Log
	for block := new(Block); err == nil; {
		if err = s.Next(block); err == nil {
			if err = log.Parse(block, Options{}); err == nil {
				log.Append(block)
			}
		}
	}
	lists := make([][]string, len(log.Commits))
	for i := range lists {
		for _, change := range log.Changes(&log.Commits[i]) {
			lists[i] = append(lists[i], log.Paths.At(change.Path()))
		}
	}
	if !errors.Is(err, io.EOF) {
		return err.Error()
	}
	return fmt.Sprintf("%q", lists)
}

func TestEdges(t *testing.T) {
	const (
		id     = "abcdef7890123456789012345678901234567890"
		fields = "commit " + id + "\nAuthor: A <a>\nDate:   2024-01-01\n"
		header = fields + "\n    Message\n\n"
	)
	for _, test := range []struct{ name, dump, format, want string }{
		{"empty", "\n", "", "[]"},
		{"indented path", header + "    a\nb\n", "", `[["    a" "b"]]`},
		{"spaces on an empty line", header + "a\n \t\n" + header + "b\n  ", "", `[["a"] ["b"]]`},
		{"padded lines", strings.ReplaceAll(header+"a\n\"b\"\n\n", "\n", "  \n"), "", `[["a" "b"]]`},
		{"trimmed message", header + "    More\n\nb\n", "", `[["b"]]`},
		{"joined after a message", fields + "\n    Message\n" + header + "a\n", "", `[[] ["a"]]`},
		{"joined after a date", fields + header + "a\n", "", `[[] ["a"]]`},
		{"path like a header, then a header", header + "commit " + id + "\n" + header + "a\n", "", `[["commit ` + id + `"] ["a"]]`},
		{"path like a status with -z", header + "DATA\x00\x00" + header + "a\x00", "", `[["DATA"] ["a"]]`},
		{"path like a header with -z", header + "commit " + id + "\x00\x00" + header + "a\x00", "", `[["commit ` + id + `"] ["a"]]`},
		{"longer abbreviation", "abcdef1 One\na\nabcdef12 Two\nb\n", "", `[["a"] ["b"]]`},
		{"padded with zeros", header + "a\n\n" + header + "b\n\x00\x00\x00", "", "line 16"},
		{"cut in the commit line", header + "a\n\n" + header + "commit abc", "", "middle of a commit's header"},
		{"cut before the date", header + "a\n\ncommit " + id + "\nAuthor: A <a>\n", "", "middle of a commit's header"},
		{"cut in the message", header + "a\n\n" + fields + "\n    Mess", "", "middle of a commit's header"},
		{"message broken at a carriage return", fields + "\n    One\ntwo\n\na\n", "", `line 6: "two"`},
		{"patches", header + "diff --git a/a b/a\n", "", "holds patches"},
		{"a status among names", header + "a\n\n" + header + "M\ta\n", "", `line 15: "M\ta"`},
		{"a name among statuses", header + "M\ta\nb\n", "", `line 8: "b"`},
		{"old Mac line ends", strings.ReplaceAll(header+"a\n", "\n", "\r"), "", "bare carriage return"},
		{"subjects", "One\na\n\nTwo\nb\n", "format:%s", "cannot be told from paths"},
		{"subjects over statuses", "One\nM\ta\n\nTwo\nM\tb\n", "format:%s", `[["a"] ["b"]]`},
		{"relative dates", "#2 days ago\n\na\n", "#%ad", `[["a"]]`},
		{"several lines", "", "%H%n%B", "several lines"},
		{"another format", "x\n", "%H", "does not match the --pretty format"},
	} {
		if got := paths(test.dump, test.format); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func FuzzTicketFilterMissesNothing(f *testing.F) {
	for _, pattern := range []string{`[A-Z]+-[0-9]+`, `\b(ABC-\d{2,})\b`, `(?i)abc-\d`, `#\d+`, `a*-\s1`, `\pL+-`, `x|-`} {
		f.Add(pattern, "Signed-off é- ABC-12 #3\n-\n1")
	}
	f.Fuzz(func(t *testing.T, pattern, message string) {
		re, err := regexp.Compile(pattern)
		indented := indent + strings.ReplaceAll(message, "\n", "\r\n"+indent)
		if err == nil && re.MatchString(message) && !NewTicket(re).mayMatch([]byte(indented)) {
			t.Errorf("%s matches %q", pattern, message)
		}
	})
}
