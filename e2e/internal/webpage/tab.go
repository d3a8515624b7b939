// Package webpage lets a test drive a page in Chromium.
package webpage

import (
	"context"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// Tab fails its test when a step fails, or outlasts [harness.Patience].
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Open returns an empty tab that is closed with the test. It has a window of its own, so it is never in the background.
func Open(t *testing.T, browser context.Context) Tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	t.Cleanup(closeTab)
	harness.Check(t, chromedp.Do(ctx))
	return Tab{t, ctx}
}

// Context ends when the tab is closed.
func (b Tab) Context() context.Context { return b.ctx }

// Run returns what an action gives.
func Run[T any](b Tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	harness.Check(b.t, err)
	return result
}

// Do takes steps that give nothing.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Run(b, chromedp.Steps(steps...))
}

// Eval returns an expression's value as JSON.
func (b Tab) Eval(expression string) string {
	b.t.Helper()
	return Run(b, chromedp.Evaluate[string]("JSON.stringify(("+expression+") ?? null)"))
}

// Reaches waits until an expression has a value.
func (b Tab) Reaches(expression string, want any) {
	b.t.Helper()
	wanted := harness.ToJSON(want)
	harness.Eventually(b.t, func() error {
		got := b.Eval(expression)
		return harness.Unless(harness.SameJSON(got, wanted), "%s is %s, want %s; the page says %s", expression, got, wanted, b.Eval("document.body?.innerText"))
	})
}
