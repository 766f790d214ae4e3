package lists

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func savedAs(t *testing.T, clean string) map[string]string {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"clean": clean, "CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"), "BOM": "\ufeff" + clean, "UTF-16": utf16,
		"blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n \n"), "no final newline": strings.TrimSuffix(clean, "\n"),
	}
}

func TestPaths(t *testing.T) {
	want := []string{"a.go", "dir/b c.go", " leading", "café.md", "thé\t.md"}
	for name, text := range savedAs(t, "a.go\n./dir/b c.go\n leading\ncafé.md\n\"th\\303\\251\\t.md\"\n") {
		got, err := Paths([]byte(text))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for text, want := range map[string]string{"a\n\"b\\30": "line 2: a quoted path", "a\nb\x00": "line 2 holds a NUL"} {
		_, err := Paths([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func nameOf(t *testing.T, groups Groups, path string) string {
	t.Helper()
	i, err := groups.Find(path)
	if err != nil {
		t.Fatal(err)
	}
	if i < 0 {
		return ""
	}
	return groups[i].Name
}

func TestGroups(t *testing.T) {
	texts := savedAs(t, "# Layers\n^src/.*_tes{1,2}t\\.go$ => Tests\nsrc/api/   =>  Café, \"API\"\n^src/(?!gen/) => Core\n./lib => Shared\n")
	texts["one column of three"] = "# Layers,,\n,,\n\"^src/.*_tes{1,2}t\\.go$ => Tests\",,\n\"src/api => Café, \"\"API\"\"\",,\n^src/(?!gen/) => Core,,\nlib => Shared,,\n"
	texts["semicolons"] = "\"# Layers; all\";\n;^src/.*_tes{1,2}t\\.go$ => Tests;\n\"src/api => Café, \"\"API\"\"\";\n^src/(?!gen/) => Core;\nlib => Shared\t\n"
	texts["all quoted, with remarks"] = "\"\",\"\"\n\"^src/.*_tes{1,2}t\\.go$ => Tests\",\"\"\n\"src/api => Café, \"\"API\"\"\",\"\",\"\"\n^src/(?!gen/) => Core,,checked\nlib => Shared;;old\n"
	texts["three columns"] = "\"^src/.*_tes{1,2}t\\.go$\",=>,Tests\n\"src/api\",\"=>\",\"Café, \"\"API\"\"\"\n^src/(?!gen/);=>;Core\n\"lib\" => \"Shared\"\n"
	for name, text := range texts {
		groups, err := ParseGroups([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for path, want := range map[string]string{
			"src/api/a_test.go": "Tests", "src/api/a.go": `Café, "API"`, "src/apis.go": "Core", "src/gen/a.go": "", "lib/a": "Shared", "lib2/a": "",
		} {
			if got := nameOf(t, groups, path); got != want {
				t.Errorf("%s: %s is in %q, want %q", name, path, got, want)
			}
		}
	}
	for text, want := range map[string]string{
		"a => b\n\nc -> d": "line 3", "a =>": "line 1", "a,b": "line 1", "^a( => b": "^a(", "a => caf\xe9": "not UTF-8", "# only": "no group",
	} {
		_, err := ParseGroups([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestBacktrackingHasATimeLimit(t *testing.T) {
	defer func(limit time.Duration) { matchTimeLimit = limit }(matchTimeLimit)
	matchTimeLimit = time.Millisecond
	path := strings.Repeat("a", 60)
	groups, err := ParseGroups([]byte("^(a|aa|a?a)+[bc]$ => Linear\n^(?!x)(a|aa|a?a)+(?<!a)$ => Endless\n"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = groups.Find(path)
	if err == nil || !strings.Contains(err.Error(), "line 2: ") || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestRevisions(t *testing.T) {
	const whole = "0123456789abcdef0123456789abcdef01234567"
	want := []string{whole, "abcdef1", "abcdef2"}
	for name, text := range savedAs(t, "# Reformat\n"+whole+"\n  ABCDEF1 \nabcdef2# Rename\n") {
		got, err := Revisions([]byte(text))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, line := range []string{"v1.0", "abc", "abcdef1 Reformat"} {
		_, err := Revisions([]byte("abcdef1\n\n" + line))
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func FuzzLists(f *testing.F) {
	f.Add([]byte("\ufeff./a\r\n\"b\\303\\251\"\n"))
	f.Add([]byte("\xff\xfea\x00=\x00>\x00b\x00"))
	f.Add([]byte("# c\n^a.*$ => A\nb/ => B\n"))
	f.Add([]byte("\"^(?!a)b{1,2} => \"\"B\"\"\",,\n"))
	f.Add([]byte("ABCDEF1 # c\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		paths, _ := Paths(data)
		if len(paths) > len(data) {
			t.Errorf("%d paths from %d bytes", len(paths), len(data))
		}
		groups, _ := ParseGroups(data)
		_, _ = groups.Find("a/b") // It may fail, but not hang.
		for _, g := range groups {
			if g.Name == "" || !utf8.ValidString(g.Name) {
				t.Errorf("a component is called %q", g.Name)
			}
		}
		ids, _ := Revisions(data)
		for _, id := range ids {
			if strings.Trim(id, "0123456789abcdef") != "" {
				t.Errorf("%q was taken for an id", id)
			}
		}
	})
}
