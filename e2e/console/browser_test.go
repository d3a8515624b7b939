package console

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/webpage"
)

// tab has the console open.
type tab struct {
	webpage.Tab
	t *testing.T
}

// openTab fails the test if the page throws, breaks its security policy, or asks anything of another origin.
func openTab(t *testing.T, browser context.Context, h *Host, fragment string) tab {
	t.Helper()
	var listening sync.WaitGroup
	t.Cleanup(listening.Wait) // After the tab is closed.
	b := tab{webpage.Open(t, browser), t}
	messages := chromedp.Console(b.Context())
	listening.Go(func() {
		for m, err := range messages {
			if err == nil && !strings.HasPrefix(m.Text, "Failed to load resource") && (m.Type == chromedp.ConsoleException || m.Type == "error") {
				t.Errorf("the browser says: %s", m.Text)
			}
		}
	})
	t.Cleanup(func() {
		b.Reaches(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin + "/"))`, []any{})
	})
	b.Do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate(*h.URL.Load()+"/"+fragment))
	b.Eval(`performance.setResourceTimingBufferSize(1e6)`)
	return b
}

func signIn(t *testing.T, browser context.Context, h *Host, token, fragment string) tab {
	t.Helper()
	b := openTab(t, browser, h, fragment)
	b.set("token", token)
	b.press("", "Sign in")
	b.shows("aside", "Sign out")
	return b
}

// within selects a card by its title or, in lower case, an element. Empty is the whole page.
func within(part string) string {
	if part == "" {
		part = "body"
	} else if part != strings.ToLower(part) {
		part = fmt.Sprintf("section[aria-label=%q]", part)
	}
	return "document.querySelector(" + ToJSON(part) + ")"
}

// shows waits until a part of the page has each text, with any white space as one space.
func (b tab) shows(part string, texts ...string) {
	b.t.Helper()
	b.Reaches(fmt.Sprintf(`%s.filter(text => !%s?.innerText.replace(/\s+/g, " ").includes(text))`, ToJSON(texts), within(part)), []any{})
}

func control(part, label string) string {
	return fmt.Sprintf(`[...%s?.querySelectorAll("a, button, summary") ?? []].find(c => c.textContent === %s)`, within(part), ToJSON(label))
}

// press waits for a button or a link, and clicks it.
func (b tab) press(part, label string) {
	b.t.Helper()
	b.Reaches(`(c => !!c && !c.disabled && !c.ariaDisabled && !c.click())(`+control(part, label)+`)`, true)
}

// agree presses a button, and then the one that confirms it.
func (b tab) agree(part, label string) {
	b.t.Helper()
	b.press(part, label)
	b.press("dialog", label)
}

// set waits for a control, which is the dialog's if that has one of the name, and gives it a value.
func (b tab) set(name, value string) {
	b.t.Helper()
	b.Reaches(fmt.Sprintf(`(c => !!c && !c.disabled && (c.type === "checkbox" ? !c.click() : (c.value = %s, ["input", "change"].every(e => c.dispatchEvent(new Event(e))))))([...document.getElementsByName(%s)].at(-1))`,
		ToJSON(value), ToJSON(name)), true)
}

// visit goes to an address, and waits until all of its page has loaded.
func (b tab) visit(fragment string) {
	b.t.Helper()
	b.Eval(`(document.querySelector("h1").remove(), location.hash === ` + ToJSON(fragment) + ` ? dispatchEvent(new Event("hashchange")) : location.hash = ` + ToJSON(fragment) + `)`)
	b.Reaches(`!!document.querySelector("h1") && !document.querySelector("[aria-busy]")`, true)
}

func (b tab) keys(keys string) { b.t.Helper(); b.Do(chromedp.KeyEvent(keys)) }

// tabTo presses Tab until the control with that name or text has the focus, and expects to see that it has.
func (b tab) tabTo(label string) {
	b.t.Helper()
	for range 150 {
		if b.Eval(`[document.activeElement.name, document.activeElement.textContent].includes(`+ToJSON(label)+`)`) == "true" {
			b.Reaches(`getComputedStyle(document.activeElement).outlineStyle`, "solid")
			return
		}
		b.keys("\t")
	}
	b.t.Fatalf("Tab never reaches %q", label)
}

func actorPage(a Actor) string { return "#/actors/" + a.Name + "/" + Escape(a.ID) }
