package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tandem/scripts/testkit"
)

var remakeScreenshot = flag.Bool("screenshot", false, "remake docs/report.png")

func reportOf(t testing.TB, out string, code int, args ...string) string {
	t.Helper()
	page := filepath.Join(t.TempDir(), "report.html")
	explored(t, "", append([]string{"report", "--out", page, out}, args...)...).expect(t, code)
	return page
}

// TestPage shares one browser, whose start takes longer than most of its parts.
func TestPage(t *testing.T) {
	c := startChromium(t)
	for name, test := range map[string]func(*testing.T, *browser, chromium){
		"opens on findings":        pageOpensOnFindings,
		"finds every file":         pageFindsEveryFile,
		"works by keyboard":        pageWorksByKeyboard,
		"keeps its place":          pageKeepsItsPlace,
		"names what it lacks":      pageNamesWhatItLacks,
		"says what was counted":    pageSaysWhatWasCounted,
		"shows paths as text":      pageShowsPathsAsText,
		"without a history":        pageWithoutAHistory,
		"lists every repository":   pageListsEveryRepository,
		"as a folder":              pageAsAFolder,
		"splits a dominant folder": pageSplitsADominantFolder,
		"looks":                    pageFitsAndFollowsTheTheme,
	} {
		t.Run(name, func(t *testing.T) {
			c.emulate(t, 1280, "light")
			test(t, &browser{t, c}, c)
		})
	}
}

func pageOpensOnFindings(t *testing.T, b *browser, _ chromium) {
	b.open(reportOf(t, shopResults(t, "--details"), 0), "")
	b.expectSame("the findings", b.texts(".finding h2"), []string{"cart.js and cart.go", "schema.sql, card.go and\u00a01\u00a0more"})
	b.expectText(".finding:first-child .often", "18 of its 18 commits|18 of its 24 commits")
	b.expectText("#rules", "in the 730 days to 2024-03-16")
	b.click(".finding:first-child summary")
	b.await(`document.querySelectorAll(".commits li").length === 18`)
	b.expectText(".commits li:first-child", "2023-08-09", "0000000000 Change Dev", "3 files")
	if text := b.texts("#view")[0]; strings.Contains(text, "example.com") {
		t.Errorf("the page shows an address: %s", text)
	}
}

func pageFindsEveryFile(t *testing.T, b *browser, c chromium) {
	page := reportOf(t, shopResults(t), 0)
	b.open(page, "period=2024")
	b.fill("#search", "alone")
	b.expectRows("#files", []string{"alone.txt|1|–|–"})
	b.fill("#search", "BASKET")
	b.expectRows("#files", []string{"api/cart.gowas api/basket.go|0|–|–"})
	b.settle(c.press(kb.Enter))
	b.expectText("#panel-facts", "0 commits and 0 partners in 2024", "It was once api/basket.go")
	b.click("#trend-2023-02")
	b.expectText("#partners", "api/cart_test.go")
	b.expectSame("the part months", evaluate[[]string](b, `[...document.querySelectorAll("#trend a.part")].map(e => e.id)`), []string{"trend-2024-03"})

	const composed, decomposed = "caf\u00e9.txt", "cre\u0300me.txt"
	out := t.TempDir()
	explored(t, strings.Repeat("a", 40)+"\n\n"+composed+"\n"+decomposed+"\n", "run", "--out", out, "menu=-").expect(t, 0)
	page = reportOf(t, out, 0)
	for search, want := range map[string]string{"CAFE": composed, "cafe\u0301": composed, "cr\u00e8me": decomposed, "creme": decomposed} {
		b.open(page, "view=files&search="+search)
		b.expectSame("the search", b.texts("#files td:first-child"), []string{want})
	}
}

func pageWorksByKeyboard(t *testing.T, b *browser, c chromium) {
	b.open(reportOf(t, shopResults(t), 0), "view=folders")
	press := func(keys, want string) {
		t.Helper()
		b.settle(c.press(keys))
		got := evaluate[string](b, "document.activeElement.ariaLabel ?? document.activeElement.textContent")
		if !strings.HasPrefix(got, want) {
			t.Fatalf("the focus is on %.80q, not %q", got, want)
		}
	}
	press(strings.Repeat(kb.Tab, 9), "web/: 31 commits")
	press(kb.ArrowDown, "api/cart.go × web/: 18 commits")
	press(strings.Repeat(kb.ArrowRight, 3), "api/cart.go × api/pay/: 0 commits")
	press(strings.Repeat(kb.ArrowLeft, 3)+kb.Enter, "api/cart.go × web/js/cart.js: 18 commits")
	press(kb.Enter, "api/cart.go")
	b.expectText("#panel[open] #shared", "18 commits with web/js/cart.js")
	press(kb.Tab, "2023-01: 4 commits, 0 with cart.js")
	press(kb.ArrowRight+kb.Enter, "2023-02: 2 commits")
	b.expectText("#panel-facts", "in 2023-02")
	press(kb.Enter, "2023-02")
	press(kb.Escape, "api/cart.go × web/js/cart.js")
}

// crowd returns an output folder of 120 repositories. Only the last has findings.
func crowd(t *testing.T) string {
	t.Helper()
	small := testkit.WriteFile(t, filepath.Join(t.TempDir(), "small.log"), strings.Repeat("a", 40)+"\n\nx.go\ny.go\n")
	args := []string{"--format", "parquet"}
	for i := range 119 {
		args = append(args, fmt.Sprintf("repo%03d=%s", i, small))
	}
	return shopResults(t, args...)
}

func pageKeepsItsPlace(t *testing.T, b *browser, _ chromium) {
	b.open(reportOf(t, crowd(t), 0), "")
	b.expectText("#repos .more", "50 of 120 repositories")
	b.click("#repos-more")
	evaluate[any](b, "scrollTo(0, 3000) ?? 0")
	if top := evaluate[float64](b, `document.querySelector("#repos th").getBoundingClientRect().top`); top != 0 {
		t.Errorf("the table's headings are at %v, and not at the top of the screen", top)
	}
	const middle = `#repos [href="#repo=repo090"]`
	place := func() float64 {
		return evaluate[float64](b, "document.querySelector(%q).getBoundingClientRect().top", middle)
	}
	before := place()
	b.click(middle)
	b.expectText("#title", "repo090")
	b.back()
	if after := place(); after != before {
		t.Errorf("Back moved the row from %v to %v", before, after)
	}

	b.click("#repos-by-findings")
	b.fill("#search", "o")
	b.reload()
	b.expectText("#repos tr:first-child", "shop2web/js/cart.jsapi/cart.go")
	if typed := evaluate[string](b, `document.querySelector("#search").value`); typed != "o" {
		t.Errorf("the search holds %q after a reload", typed)
	}
}

func pageNamesWhatItLacks(t *testing.T, b *browser, _ chromium) {
	page := reportOf(t, shopResults(t), 0)
	for settings, want := range map[string]string{
		"repo=chop":               `no repository "chop"`,
		"view=pairs&period=1999":  `no period "1999", so this is all history`,
		"period=soon":             `no period "soon"`,
		"view=teams":              `no view "teams"`,
		"view=folders&rows=lib/":  `no folder "lib/"`,
		"view=pairs&sort=-colour": `no column "-colour"`,
		"file=api/cat.go":         `"api/cat.go" is not among`,
	} {
		b.open(page, settings)
		b.expectText("#notices", want)
	}
}

func pageSaysWhatWasCounted(t *testing.T, b *browser, _ chromium) {
	for flags, wanted := range map[string][]string{
		"--since 2023-06-01": {"Commits before 2023-06-01 are left out", "All that was counted"},
		"--include api/":     {`Only files that match "api/" are counted`},
		"--min-shared 5":     {"The page counts every pair"},
		"--changeset author-day --combine all twin=" + shopDump(t): {"This history joins shop and twin", "count as one changeset", "across repositories"},
		"--preset review --as-of 2024-06-01 --exclude db/":         {"Only the 730 days to 2024-06-01", "by bots", "Tests, docs", `the patterns "db/"`},
		"--group-depth 2": {"grouped into components", "Components that change together"},
	} {
		b.open(reportOf(t, shopResults(t, strings.Fields(flags)...), 0), "")
		b.expectText("#facts summary, #period, #rules", wanted...)
	}

	b.open(reportOf(t, shopResults(t, "--group-depth", "2"), 0), "view=folders")
	b.expectText("#tabs", "Components")
	b.click(`#matrix [aria-label^="api/pay × db:"]`)
	b.expectText("#shared", "9 commits with db")
}

func pageShowsPathsAsText(t *testing.T, b *browser, _ chromium) {
	const name = "<img src>{{script}}&a"
	b.open(reportOf(t, shopResults(t, name+"="+shopDump(t)), 0), "")
	b.click("#repos tbody a")
	b.expectText("#title", name)
	b.click("#tab-folders")
	b.click(`#matrix [aria-label^="web/:"]`)
	b.expectText("#matrix", "</")
	b.click("#tab-pairs")
	b.expectText("#pairs", `web/\u001b[2J\u009b\u202egnp.js`, `web/caf\351.js`)
	b.fill("#search", "onerror")
	b.expectText("#graph title", markupPath)
	b.click("#pairs .path")
	b.expectText("#panel-title", markupPath)
	if images := b.texts("img"); len(images) > 0 {
		t.Errorf("paths made %d elements", len(images))
	}
}

func pageWithoutAHistory(t *testing.T, b *browser, _ chromium) {
	whole := reportOf(t, shopResults(t), 0)
	b.open(whole, "view=pairs&period=2023")
	all := b.rows("#pairs")

	out := shopResults(t, "--tables", "pairs,files", "--period", "all,year")
	b.open(reportOf(t, out, 0), "period=2023")
	b.expectRows("#pairs", all)
	b.expectText("#notices", "stored no history", "would add findings")

	b.open(reportOf(t, out, 0, "--top", "4"), "period=2023")
	b.expectRows("#pairs", all[:4])
	b.expectText("#view .note", fmt.Sprintf("top 4 of the period's %d pairs. None with more than 9 shared commits is missing", len(all)))
	b.click("#tab-files")
	b.fill("#search", "refund")
	b.click("#files .path")
	b.expectText("#panel", "4 commits in 2023", "holds none of its pairs")

	b.open(reportOf(t, formatOneFolder(), 0), "")
	b.expectText("#notices", "would add findings")
	if len(b.rows("#pairs")) == 0 {
		t.Error("a format 1 folder shows no pairs")
	}
}

func pageListsEveryRepository(t *testing.T, b *browser, _ chromium) {
	dump := shopDump(t)
	write := func(name, text string) string { return testkit.WriteFile(t, filepath.Join(t.TempDir(), name), text) }
	undated := write("undated.log", strings.Repeat("a", 40)+"\n\nx.go\ny.go\n")
	out := shopResults(t, "--max-files", "2", "stale="+dump, "cut="+dump, undated, write("empty.log", ""))
	junk := write("junk.log", "not a dump\n")
	explored(t, "", "run", "--out", out, "stale="+junk, junk).expect(t, 1)
	testkit.Must(t, os.Truncate(filepath.Join(out, "changes", "cut.parquet"), 9))

	b.open(reportOf(t, out, 1), "")
	b.expectText("#repos tbody a", "cut|junk|stale|empty|shop|undated")
	b.expectText("#repos .status", "unreadable|failed|failed|ok|ok|ok")
	for name, want := range map[string]string{
		"cut":     "changes/cut.parquet: it is damaged",
		"junk":    "junk.log",
		"stale":   "The last run failed, so these results are from",
		"empty":   "No commit was counted",
		"shop":    "Left out: 28 with too many files",
		"undated": "No findings",
	} {
		b.fill("#search", name)
		b.click("#repos tbody a")
		b.expectText("#facts, #notices, #view", want)
		b.click("#home")
	}
}

func pageAsAFolder(t *testing.T, b *browser, _ chromium) {
	site := t.TempDir()
	explored(t, "", "report", "--out", site, shopResults(t, "org/é #1="+shopDump(t))).expect(t, 0)
	b.open(filepath.Join(site, "index.html"), "")
	b.click("#repos tbody a")
	b.await(`document.querySelector(".finding") !== null`)
	b.expectText("#title", "org/é #1")
	b.click("#home")
	b.await(`document.querySelector("#repos") !== null`)
	b.expectText("#repos tbody a", "org/é #1|shop")
}

func pageSplitsADominantFolder(t *testing.T, b *browser, _ chromium) {
	var dump strings.Builder
	for i := range 24 {
		fmt.Fprintf(&dump, "%040x\n\nsrc/app/part%d/a.go\nsrc/app/part%d/b.go\n\n", i+1, i%5, i%5+1)
	}
	fmt.Fprintf(&dump, "%040x\n\nLICENSE\nREADME\ndocs/a.md\n", 99)
	out := t.TempDir()
	explored(t, dump.String(), "run", "--out", out, "app=-").expect(t, 0)
	b.open(reportOf(t, out, 0), "view=folders")
	b.expectText("#matrix th[scope=row]", "src/app/part0/", "src/app/part5/", "docs/", "top-level files")
	b.click("#whole")
	b.expectRows("#matrix", []string{"src/|24|0|0", "top-level files|0|1|1", "docs/|0|1|1"})
}

func pageFitsAndFollowsTheTheme(t *testing.T, b *browser, c chromium) {
	out := t.TempDir()
	explored(t, "", "run", "--out", out, filepath.Join(testkit.Root(), "testdata", "samples")).expect(t, 0)
	page := reportOf(t, out, 0)
	for _, width := range []int64{360, 800, 1280} {
		c.emulate(t, width, "light")
		for _, settings := range []string{"", "repo=shop-api", "repo=shop-api&view=folders", "repo=shop-api&view=pairs&file=go.mod&with=go.sum"} {
			b.open(page, settings)
			const overflow = `[document.documentElement, document.querySelector("#panel")].some(e => e.scrollWidth > e.clientWidth)`
			if evaluate[bool](b, overflow) {
				t.Errorf("%q is wider than a screen of %d pixels", settings, width)
			}
		}
	}

	b.open(page, "repo=shop-api")
	if *remakeScreenshot {
		png, err := chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
		testkit.Must(t, err)
		testkit.WriteFile(t, filepath.Join(testkit.Root(), "docs", "report.png"), string(png))
	}
	background := func() string { return evaluate[string](b, "getComputedStyle(document.body).backgroundColor") }
	light := background()
	c.emulate(t, 1280, "dark")
	dark := background()
	b.click("#theme")
	b.reload()
	if chosen := background(); dark == light || chosen != light {
		t.Errorf("light is %s, dark is %s, and dark with the button pressed and the page reloaded is %s", light, dark, chosen)
	}
}
