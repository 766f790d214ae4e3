package main

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"tandem/scripts/testkit"
)

// timedAction runs a script in the page, and resolves to the milliseconds until its result is painted.
const timedAction = `(async () => {
	const $ = (selector) => document.querySelector(selector);
	const set = (id, value, event) => Object.assign($(id), {value}).dispatchEvent(new Event(event));
	const start = performance.now();
	%s;
	while (document.body.ariaBusy !== "false") await new Promise((resume) => setTimeout(resume));
	await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
	window.took = performance.now() - start;
})() && 0`

// BenchmarkPage reports the size of the page of twelve real histories, how long
// it takes to open, and how long each control takes on the three largest.
func BenchmarkPage(b *testing.B) {
	out := b.TempDir()
	explored(b, "", "run", "--out", out, testkit.Shared(b, "corpus/name-status")).expect(b, 0)
	page := reportOf(b, out, 0)
	info, err := os.Stat(page)
	testkit.Must(b, err)
	driver := startChromium(b)

	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			(&browser{b, driver}).open(page, "")
		}
		b.ReportMetric(float64(info.Size())/1e6, "MB")
	})
	for _, repo := range []string{"rails", "git", "kops"} {
		b.Run(repo+"/open", func(b *testing.B) {
			for b.Loop() {
				(&browser{b, driver}).open(page, "repo="+repo)
			}
		})
		b.Run(repo+"/controls", func(b *testing.B) { timeControls(b, &browser{b, driver}, page, repo) })
	}
}

// timeControls reports the median time of each control, on a page that was just opened.
func timeControls(b *testing.B, in *browser, page, repo string) {
	controls := []struct{ name, script string }{
		{"folders", `$("#tab-folders").click()`},
		{"cell", `$("#links a").click()`},
		{"pairs", `$("#tab-pairs").click()`},
		{"sort", `$("#pairs-by-confidence").click()`},
		{"cross", `$("#cross").click()`},
		{"search", `set("#search", "e", "input")`},
		{"period", `set("#period", "2020", "change")`},
		{"files", `set("#period", "all", "change"); $("#tab-files").click()`},
		{"file", `$("#files .path").click()`},
		{"commits", `$("#partners td:nth-child(2) a").click()`},
	}
	times := map[string][]float64{}
	for b.Loop() {
		in.open(page, "repo="+repo)
		for _, control := range controls {
			evaluate[any](in, "(window.took = 0, %s)", fmt.Sprintf(timedAction, control.script))
			in.await("window.took > 0")
			times[control.name] = append(times[control.name], evaluate[float64](in, "window.took"))
		}
	}
	for name, took := range times {
		slices.Sort(took)
		b.ReportMetric(took[len(took)/2], name+"-ms")
	}
}
