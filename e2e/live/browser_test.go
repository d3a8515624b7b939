package live

import (
	"context"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/wasmactor/wasmactor/e2e/internal/webpage"
	"github.com/wasmactor/wasmactor/internal/services/chromium"
)

// startBrowser returns a headless browser that ends with the test, or skips that.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	return chromium.For(t, chromedp.WindowSize(760, 560))
}

type tab struct {
	webpage.Tab
	t *testing.T
}

func openTab(t *testing.T, browser context.Context, url string) tab {
	t.Helper()
	b := tab{webpage.Open(t, browser), t}
	b.Do(chromedp.Navigate(url))
	return b
}
