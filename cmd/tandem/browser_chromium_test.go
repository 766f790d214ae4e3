package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"tandem/scripts/testkit"
)

// A chromium is headless Chromium. It fails the test if a page writes to the
// console, throws, or asks for anything but a page.
type chromium struct{ ctx context.Context }

func startChromium(t testing.TB) chromium {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Program(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // It will not start as root otherwise.
	var (
		mu     sync.Mutex
		faults []string
	)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if fault := faultOf(event); fault != "" {
			mu.Lock()
			defer mu.Unlock()
			faults = append(faults, fault)
		}
	}))
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // Stop kills a browser that will not close.
		stop()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	c := chromium{ctx}
	c.emulate(t, 1280, "light")
	return c
}

func faultOf(event any) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("exception: %+v", e.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		args, _ := json.Marshal(e.Args) // They came as JSON.
		return fmt.Sprintf("console.%s: %s", e.Type, args)
	case *log.EventEntryAdded:
		return "browser log: " + e.Entry.Text
	case *network.EventRequestWillBeSent:
		if e.Type != network.ResourceTypeDocument || !strings.HasPrefix(e.Request.URL, "file:") {
			return "request for " + e.Request.URL
		}
	}
	return ""
}

// emulate sets the width of the screen, and the colour scheme that its owner prefers.
func (c chromium) emulate(t testing.TB, width int64, scheme string) {
	t.Helper()
	testkit.Must(t, chromedp.Do(c.ctx, chromedp.EmulateViewport(width, 860)))
	_, err := chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	testkit.Must(t, err)
}

// navigate does not wait for the page to load. That wait can miss its event when the last page writes to its history.
func (c chromium) navigate(address string) error {
	_, err := chromedp.Call(c.ctx, page.Navigate, page.NavigateParams{URL: address})
	return err
}

func (c chromium) evaluate(expression string) (json.RawMessage, error) {
	text, err := chromedp.Run(c.ctx, chromedp.Evaluate[string]("JSON.stringify("+expression+")"))
	return json.RawMessage(text), err
}

// A selector that matches nothing would be waited for without end.
const elementTimeout = 20 * time.Second

func (c chromium) click(selector string) error {
	ctx, cancel := context.WithTimeout(c.ctx, elementTimeout)
	defer cancel()
	if err := chromedp.Do(ctx, chromedp.Click(chromedp.CSS(selector))); err != nil {
		return fmt.Errorf("click %s: %w", selector, err)
	}
	return nil
}

func (c chromium) typeInto(selector, text string) error {
	ctx, cancel := context.WithTimeout(c.ctx, elementTimeout)
	defer cancel()
	return chromedp.Do(ctx, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// press sends keys to whatever has the focus.
func (c chromium) press(keys string) error {
	return chromedp.Do(c.ctx, chromedp.KeyEvent(keys))
}
