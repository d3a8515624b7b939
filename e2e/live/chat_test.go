package live

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/webpage"
)

// startChat runs the README's two commands, on ports of its own, and returns the host and the page's URL.
func startChat(t *testing.T) (*Host, string) {
	readme, err := os.ReadFile(filepath.Join(Root, "examples/chat/README.md"))
	Check(t, err)
	commands := regexp.MustCompile("```sh\ngo run ./cmd/wasmactord (.*)\ngo run (.*)\n```").FindStringSubmatch(string(readme))
	if commands == nil {
		t.Fatal("the README does not start a host and then the page")
	}
	h := NewHost(t)
	h.Args, h.Token, h.Listen = strings.Fields(commands[1]), "", LastingAddress(t)
	h.Start(t)

	program := filepath.Join(t.TempDir(), "chat")
	Check(t, Run("go", "build", "-o", program, commands[2]))
	site, printed := Command(program, "-listen", "127.0.0.1:0", "-host", h.Listen), new(Output)
	site.Stdout, site.Stderr = printed, printed
	Check(t, site.Start())
	t.Cleanup(func() { _, _ = site.Process.Kill(), site.Wait() })
	Eventually(t, func() error {
		return Unless(strings.HasSuffix(printed.String(), "\n"), "the page's server says nothing")
	})
	return h, strings.TrimSpace(strings.TrimPrefix(printed.String(), "open "))
}

func (b tab) say(text string) { b.t.Helper(); b.Do(chromedp.SendKeys("#text", text+"\r")) }

func (b tab) shows(lines ...string) {
	b.t.Helper()
	b.Reaches(`[...document.querySelectorAll("li")].map(li => li.firstChild.innerText + ": " + li.lastChild.innerText)`, lines)
}

func TestChatInTwoTabs(t *testing.T) {
	Parallel(t)
	browser := startBrowser(t)
	h, url := startChat(t)
	ada, bo := openTab(t, browser, url), openTab(t, browser, url)
	ada.Do(chromedp.SendKeys("#name", "Ada"))
	bo.Do(chromedp.SendKeys("#name", "<i>Bo</i>"))

	const script = `<script>document.title="hit"</script><img src=x onerror="document.title='hit'">`
	said := []string{"Ada: Hello", "<i>Bo</i>: " + script, "Ada: Still there?", "<i>Bo</i>: Yes"}
	ada.say("Hello")
	bo.shows(said[:1]...)
	bo.say(script)
	ada.shows(said[:2]...)
	ada.Reaches(`[document.title, document.querySelectorAll("ol :is(script, img, i)").length]`, []any{"#lobby", 0})

	h.Kill(t)
	ada.say("Still there?")
	ada.Reaches(`document.getElementById("status").innerText.endsWith("1 to send")`, true)
	h.Start(t)
	bo.shows(said[:3]...)
	bo.say("Yes")
	ada.shows(said...)
	bo.shows(said...)

	ada.say("  ")
	ada.Reaches(`document.getElementById("refusal").innerText`, "Not sent: a message must have 1 to 2000 characters")
	ada.Reaches(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin))`, []any{})
	if file := os.Getenv("E2E_SCREENSHOT"); file != "" {
		Check(t, os.WriteFile(file, webpage.Run(ada.Tab, chromedp.CaptureScreenshot()), 0o644))
	}

	other := openTab(t, browser, url+"/?room=a/b%3F")
	other.Do(chromedp.SendKeys("#name", "Cy"))
	other.say("Anyone?")
	other.shows("Cy: Anyone?")
	openTab(t, browser, url).shows(said...)

	elsewhere := Header("Origin", "https://elsewhere.example")
	h.Get(t, "/v1/actors/room/lobby/watch", elsewhere).FailsAs(403, "not_loopback")
	h.Get(t, "/v1/actors/room/lobby/watch", elsewhere, Header("Connection", "Upgrade"), Header("Upgrade", "websocket")).FailsAs(403, "not_loopback")
}
