package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tandem/scripts/testkit"
)

// A driver works one kind of browser with real clicks and keys.
type driver interface {
	navigate(address string) error
	evaluate(expression string) (json.RawMessage, error)
	click(selector string) error
	typeInto(selector, text string) error
}

// A browser shows a report to a test. Each of its actions waits until the page is drawn.
type browser struct {
	t      testing.TB
	driver driver
}

func fileAddress(page string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(page), "/")}).String()
}

// open loads a page afresh, with settings such as "repo=shop&view=pairs".
func (b *browser) open(page, settings string) {
	b.t.Helper()
	testkit.Must(b.t, b.driver.navigate("about:blank"))
	b.await(`location.href === "about:blank"`)
	b.settle(b.driver.navigate(fileAddress(page) + "#" + settings))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.settle(b.driver.click(selector))
}

// fill types over what a field holds.
func (b *browser) fill(selector, text string) {
	b.t.Helper()
	evaluate[any](b, "document.querySelector(%q).select() ?? 0", selector)
	b.settle(b.driver.typeInto(selector, text))
}

// choose picks an option of a list, which a headless browser cannot open.
func (b *browser) choose(selector, value string) {
	b.t.Helper()
	evaluate[any](b, `Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("change"))`, selector, value)
	b.settle(nil)
}

func (b *browser) back() {
	b.t.Helper()
	from := evaluate[string](b, "(history.back(), location.href)")
	b.await(fmt.Sprintf("location.href !== %q", from))
	b.settle(nil)
}

func (b *browser) reload() {
	b.t.Helper()
	evaluate[any](b, "(window.stale = true, setTimeout(() => location.reload()))")
	b.await("!window.stale")
	b.settle(nil)
}

func (b *browser) settle(err error) {
	b.t.Helper()
	testkit.Must(b.t, err)
	b.await(`document.body?.ariaBusy === "false"`)
}

// await polls a condition, which fails while one page gives way to another.
func (b *browser) await(condition string) {
	b.t.Helper()
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		value, err := b.driver.evaluate(condition)
		if string(value) == "true" {
			return
		}
		if time.Since(start) > 30*time.Second {
			b.t.Fatalf("gave up waiting for %s (%v); the page says %q", condition, err, b.texts("#notices p"))
		}
	}
}

func evaluate[T any](b *browser, format string, args ...any) (value T) {
	b.t.Helper()
	data, err := b.driver.evaluate(fmt.Sprintf(format, args...))
	testkit.Must(b.t, err)
	testkit.Must(b.t, json.Unmarshal(data, &value))
	return value
}

// texts returns the text of each element that matches.
func (b *browser) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, "[...document.querySelectorAll(%q)].map(e => e.textContent)", selector)
}

// expectText looks for each text in the elements that match, which are joined by "|".
func (b *browser) expectText(selector string, wanted ...string) {
	b.t.Helper()
	got := strings.Join(b.texts(selector), "|")
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			b.t.Errorf("%s shows %q, without %q", selector, got, want)
		}
	}
}

// rows returns the rows of a table, each with its cells joined by "|".
func (b *browser) rows(table string) []string {
	b.t.Helper()
	return evaluate[[]string](b, `[...document.querySelectorAll(%q)].map(r => [...r.cells].map(c => c.textContent).join("|"))`, table+" tbody tr")
}

func (b *browser) expectRows(table string, want []string) {
	b.t.Helper()
	b.expectSame(table, b.rows(table), want)
}

// expectSame compares two lists, which must not be empty.
func (b *browser) expectSame(what string, got, want []string) {
	b.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		b.t.Errorf("%s at %s, of %d rows (-want +got):\n%s", what, evaluate[string](b, "location.hash"), len(want), diff)
	}
}
