package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

func rewrite(t *testing.T, path string, change func(string) string) {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.WriteFile(t, path, change(string(data)))
}

func TestUnusableFolders(t *testing.T) {
	damage := func(name string, change func(string) string) func(*testing.T, string) {
		return func(t *testing.T, out string) { rewrite(t, filepath.Join(out, name), change) }
	}
	remove := func(name string) func(*testing.T, string) {
		return func(t *testing.T, out string) { testkit.Must(t, os.RemoveAll(filepath.Join(out, name))) }
	}
	half := func(s string) string { return s[:len(s)/2] }
	for _, c := range []struct {
		name    string
		spoil   func(t *testing.T, out string)
		code    int
		message string
	}{
		{"missing", remove(""), 2, "does not exist; give the folder that tandem run --out wrote"},
		{"empty", func(t *testing.T, out string) {
			remove("")(t, out)
			testkit.Must(t, os.Mkdir(out, 0o777))
		}, 2, "holds no results"},
		{"a file", func(t *testing.T, out string) {
			remove("")(t, out)
			testkit.WriteFile(t, out, "text")
		}, 2, "is not a folder"},
		{"only TSV", func(t *testing.T, out string) {
			explored(t, "", "run", "--format", "tsv", "--out", out, shopDump(t)).expect(t, 0)
		}, 1, "shop: its results have no"},
		{"newer", damage("manifest/shop.json", func(string) string { return `{"format_version":99,"repo":{}}` }), 1, "upgrade Tandem"},
		{"cut manifest", damage("manifest/shop.json", half), 1, "manifest/shop.json: damaged manifest"},
		{"missing table", remove("renames/shop.parquet"), 1, "renames/shop.parquet is missing"},
		{"cut table", damage("renames/shop.parquet", half), 1, "renames/shop.parquet: it is damaged"},
		{"one changed letter", damage("renames/shop.parquet", func(s string) string {
			return strings.Replace(s, "basket.go", "bucket.go", 1)
		}), 1, "renames/shop.parquet: it is damaged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := shopResults(t)
			dir := t.TempDir()
			c.spoil(t, out)
			explored(t, "", "related", out, "shop", "api/cart.go").expect(t, c.code, c.message)
			page := testkit.WriteFile(t, filepath.Join(dir, "report.html"), "earlier")
			explored(t, "", "report", "--out", page, out).expect(t, c.code, c.message)
			if files := testkit.Tree(t, dir); len(files) != 1 || files["report.html"] != "earlier" {
				t.Errorf("the earlier page did not stay alone and unchanged: %.40q", files)
			}
		})
	}
}

func TestReportUsage(t *testing.T) {
	out := shopResults(t)
	page := filepath.Join(t.TempDir(), "report.html")
	explored(t, "", "report", out).expect(t, 2, "--out report.html")
	explored(t, "", "report", "--out", page).expect(t, 2, "one folder")
	explored(t, "", "report", "--out", filepath.Join(out, "pairs", "shop.parquet"), out).expect(t, 2, "such as report.html")
	explored(t, "", "report", "--out", filepath.Join(t.TempDir(), "report.pdf"), out).expect(t, 2, "such as report.html")
	explored(t, "", "report", "--out", page, "--top", "0", out).expect(t, 2, "--top must be 1 or more")
	explored(t, "", "report", "--out", page, "--repo", "chop", out).expect(t, 2, `did you mean "shop"?`)
}

func TestReportIsRepeatable(t *testing.T) {
	out := shopResults(t, "--period", "all,month", "twin="+shopDump(t))
	dir := t.TempDir()
	for _, name := range []string{"a.html", "new/b.html", "a.html"} {
		explored(t, "", "report", "--out", filepath.Join(dir, name), out).expect(t, 0, "2 repositories")
	}
	if files := testkit.Tree(t, dir); len(files) != 2 || files["a.html"] != files["new/b.html"] {
		t.Errorf("want two equal pages, got %.40q", files)
	}
	explored(t, "", "report", "--out", filepath.Join(dir, "a.html"), "--repo", "twin", out).expect(t, 0, "1 repository")
}

func TestReportNeedsNoPairs(t *testing.T) {
	out := shopResults(t)
	want, err := os.ReadFile(reportOf(t, out, 0))
	testkit.Must(t, err)
	testkit.Must(t, os.RemoveAll(filepath.Join(out, "pairs")))
	if got, _ := os.ReadFile(reportOf(t, out, 0)); !bytes.Equal(got, want) {
		t.Error("the page differs without the pairs table")
	}
}

func TestReportFolder(t *testing.T) {
	out := shopResults(t, "twin="+shopDump(t))
	site := filepath.Join(t.TempDir(), "site")
	expectFiles := func(want ...string) {
		t.Helper()
		if got := slices.Sorted(maps.Keys(testkit.Tree(t, site))); !slices.Equal(got, want) {
			t.Errorf("the folder holds %q, want %q", got, want)
		}
	}
	explored(t, "", "report", "--out", site, out).expect(t, 0, "2 repositories, 4 findings")
	expectFiles("index.html", "repos/shop.html", "repos/twin.html")
	if index := testkit.Tree(t, site)["index.html"]; strings.Contains(index, `"detail":"`) {
		t.Error("the index holds a repository's history")
	}

	testkit.WriteFile(t, filepath.Join(site, "repos", "notes.html"), "mine")
	explored(t, "", "report", "--out", site, "--repo", "twin", out).expect(t, 0)
	expectFiles("index.html", "repos/notes.html", "repos/twin.html")

	before := testkit.Tree(t, site)
	testkit.Must(t, os.RemoveAll(filepath.Join(out, "changes")))
	explored(t, "", "report", "--out", site, out).expect(t, 1, "no repository")
	if !maps.Equal(before, testkit.Tree(t, site)) {
		t.Error("a report that failed changed the earlier one")
	}

	testkit.WriteFile(t, filepath.Join(site, "index.html"), "mine")
	explored(t, "", "report", "--out", site, out).expect(t, 2, "index.html that is no report")
}

func TestReportOfFormatOne(t *testing.T) {
	explored(t, "", "report", "--out", filepath.Join(t.TempDir(), "a.html"), formatOneFolder()).expect(t, 0, "no stored history")
}

func formatOneFolder() string { return filepath.Join(testkit.Root(), "testdata", "format1", "out") }
