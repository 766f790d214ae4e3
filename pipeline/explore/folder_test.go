package explore

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tandem/formats/manifest"
	"tandem/formats/parquet"
	"tandem/pipeline"
	"tandem/scripts/testkit"
)

// sample counts the sample shop-api into out.
func sample(t *testing.T, out string, periods ...string) (folder, *manifest.Manifest) {
	t.Helper()
	opts := pipeline.Defaults()
	opts.Out = out
	opts.Period = periods
	_, err := pipeline.Run(t.Context(), []string{filepath.Join(testkit.Root(), "testdata", "samples", "shop-api.log")}, opts)
	testkit.Must(t, err)
	f, err := openFolder(out)
	testkit.Must(t, err)
	m, err := f.find(t.Context(), "shop-api")
	testkit.Must(t, err)
	return f, m
}

func checkReadInPlace(t *testing.T, out string) {
	t.Helper()
	f, m := sample(t, out, "all", "year")
	whole, err := f.pageTables(t.Context(), m, pairLimits(m, 50, 1))
	testkit.Must(t, err)
	f.largestFetched = 0
	inPlace, err := f.pageTables(t.Context(), m, pairLimits(m, 50, 1))
	testkit.Must(t, err)
	if diff := cmp.Diff(whole, inPlace); diff != "" || len(whole.Periods[0].Top) == 0 {
		t.Errorf("empty, or -whole +in place:\n%s", diff)
	}
}

func TestLargeTablesAreReadInPlace(t *testing.T) { checkReadInPlace(t, t.TempDir()) }

// The stored folder's tables have no checksum of their footers.
func TestDamagedFootersAreRefusedInPlace(t *testing.T) {
	fresh := t.TempDir()
	sample(t, fresh, "all")
	stored := t.TempDir()
	testkit.Must(t, os.CopyFS(stored, os.DirFS(filepath.Join(testkit.Root(), "testdata", "format1", "out"))))
	for _, out := range []string{fresh, stored} {
		f, err := openFolder(out)
		testkit.Must(t, err)
		f.largestFetched = 0
		keys, err := f.keys(t.Context())
		testkit.Must(t, err)
		m, err := f.manifest(t.Context(), keys[0])
		testkit.Must(t, err)
		open := func() error {
			return f.read(t.Context(), m, manifest.PairsTable, func(*parquet.Reader) error { return nil })
		}
		testkit.Must(t, open())

		// The last "all" is in the statistics of the periods, by which a query skips rows.
		name := filepath.Join(out, manifest.PairsTable.Path(keys[0]))
		data, err := os.ReadFile(name)
		testkit.Must(t, err)
		copy(data[bytes.LastIndex(data, []byte("all")):], "zzz")
		testkit.Must(t, os.WriteFile(name, data, 0o600))
		if err := open(); !errors.Is(err, errDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestS3(t *testing.T) {
	server := testkit.StartS3(t)
	server.Ready(t)
	address := server.Use(t)
	out := address + "/out"
	query := Query{Repo: "shop-api", Files: []string{"db/schema.sql"}}
	if _, err := Related(t.Context(), out, query); err == nil || !strings.Contains(err.Error(), "does not exist") {
		t.Errorf("before any run: %v", err)
	}
	checkReadInPlace(t, out)
	answer, err := Related(t.Context(), out, query)
	testkit.Must(t, err)
	if best := answer.Partners[0].Partner; best != "orders/order.go" {
		t.Errorf("the best partner is %s", best)
	}
	_, err = Report(t.Context(), out, ReportOptions{Page: address + "/site/report.html"})
	testkit.Must(t, err)
	if site := server.Tree(t, address+"/site"); len(site) != 1 || !strings.Contains(site["report.html"], `"name":"shop-api"`) {
		t.Errorf("the site holds %.40q", site)
	}
	_, err = Report(t.Context(), out, ReportOptions{Page: address + "/pages"})
	testkit.Must(t, err)
	if pages := server.Tree(t, address+"/pages"); len(pages) != 2 || pages["index.html"] == "" || pages["repos/shop-api.html"] == "" {
		t.Errorf("the folder of pages holds %.40q", pages)
	}
}

func TestPairLimits(t *testing.T) {
	m := &manifest.Manifest{Counts: manifest.Counts{Periods: []manifest.Period{{Name: "2023"}, {Name: "2024"}, {Name: "all"}}}}
	for _, c := range []struct{ top, repos, all, year int }{
		{top: 0, repos: 1, all: 20_000, year: 10_000},
		{top: 0, repos: 5000, all: 200, year: 100},
		{top: 7, repos: 5000, all: 7, year: 7},
	} {
		want := map[string]int{"2023": c.year, "2024": c.year, "all": c.all}
		if diff := cmp.Diff(want, pairLimits(m, c.top, c.repos)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c, diff)
		}
	}
}

func TestDefaultPeriod(t *testing.T) {
	for names, want := range map[string]string{
		"2024 365d all":        "all",
		"2024 180d 30d 90d":    "180d",
		"2023 2024 2024-03":    "2024-03",
		"2023-Q4 2024-Q1 2023": "2024-Q1",
	} {
		var m manifest.Manifest
		for name := range strings.FieldsSeq(names) {
			m.Periods = append(m.Periods, manifest.Period{Name: name})
		}
		if got := defaultPeriod(&m).Name; got != want {
			t.Errorf("of %s: got %s, want %s", names, got, want)
		}
	}
}
