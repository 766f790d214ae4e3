package manifest

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"testing"
)

func TestKey(t *testing.T) {
	safe := regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)
	seen := map[string]string{}
	for repo, own := range map[string]bool{
		"api": true, "9.x_y-z": true, "a_b": true, "a/b": false, "a b": false, "org/.github": false,
		"_x": false, ".": false, "..": false, "-": false, "日本": false, strings.Repeat("a", 300): false,
	} {
		key := Key(repo)
		if !safe.MatchString(key) || own != (key == repo) || own == Hashed(key) || seen[key] != "" {
			t.Errorf("%q has the key %q", repo, key)
		}
		if got, ok := KeyOf(Path(key)); !ok || got != key {
			t.Errorf("KeyOf(%q) = %q, %v", Path(key), got, ok)
		}
		seen[key] = repo
	}
}

func TestParseRefuses(t *testing.T) {
	if _, err := Parse([]byte(`{"format_version": 99, "repo": {"name": "a"}}`)); !errors.Is(err, ErrNewer) {
		t.Errorf("a newer version: got %v", err)
	}
	for _, path := range []string{"../a.parquet", "/etc/passwd", "pairs/b.parquet", "tsv/b/pairs.tsv", "tsv/a/../b/x", "mine/a.parquet"} {
		if _, err := Parse([]byte(`{"format_version": 1, "repo": "a", "outputs": [{"path": "` + path + `"}]}`)); err == nil {
			t.Errorf("%s was taken for an output of a", path)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"format_version":1,"repo":"a","generated_at":"2024-01-01T00:00:00Z","outputs":[{"path":"tsv/a/pairs.tsv"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Parse(data); err == nil {
			for _, output := range m.Outputs {
				if !fs.ValidPath(output.Path) || !strings.Contains(output.Path, Key(m.Repo)) {
					t.Errorf("%s may delete %s", m.Repo, output.Path)
				}
			}
		}
	})
}
