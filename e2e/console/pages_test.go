package console

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/chromium"
)

// TestInChromium shares one browser, since starting it costs more than a story.
func TestInChromium(t *testing.T) {
	Parallel(t)
	browser := chromium.For(t)
	for name, story := range map[string]func(*testing.T, context.Context){
		"an order from its form to its history": orderStory,
		"64-bit integers":                       integerStory,
		"a fault from the overview to its fix":  faultStory,
		"mail for later":                        laterStory,
		"hostile text":                          hostileStory,
		"keyboard only":                         keyboardStory,
		"rehearsal, rollout and rollback":       deployStory,
		"search":                                searchStory,
		"subscriptions":                         feedStory,
		"tokens":                                tokenStory,
		"dev":                                   devStory,
		"cluster":                               clusterStory,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(t, browser)
		})
	}
}

func asAdmin(t *testing.T, browser context.Context, fragment string) tab {
	t.Helper()
	return signIn(t, browser, shared, shared.Token, fragment)
}

func orderStory(t *testing.T, browser context.Context) {
	a := shared.TypeOf(t, order).Fresh()
	b := asAdmin(t, browser, actorPage(a))
	b.shows("State", "no state")
	b.set("command", "create")
	b.set("body.customer", "ada")
	b.press("Send", "Add to items")
	for name, value := range map[string]string{"sku": "tea", "qty": "2", "price_cents": "250"} {
		b.set("body.items.1."+name, value)
	}
	b.press("Send", "Ask")
	b.shows("Send", `"status": "created"`)
	a.Get("").Has(`{"state":{"customer":"ada"}}`)
	b.shows("Timers", a.Timers()[0].Name)

	b.set("command", "pay")
	b.set("raw", "")
	b.set("json", `{"payment_id":"p",`)
	b.press("Send", "Ask")
	b.shows("Send", "is not JSON")
	b.set("json", `{"payment_id":"p","amount_cents":1}`)
	b.press("Send", "Ask")
	b.shows("Send", "422")
	b.set("json", `{"payment_id":"p","amount_cents":500}`)
	b.press("Send", "Tell")
	b.shows("History", "What #2 paid changed", `status "created" "paid"`)

	b.set("command", "?status")
	b.set("json", "")
	b.press("Send", "Query")
	b.shows("Send", `"status": "paid"`)

	b.set("seq", "1")
	b.shows("State", "after event 1 of 2", `"status": "created"`)
	b.shows("History", "The first state, after #1 created", `"status": "created"`)
	b.Do(chromedp.Reload())
	b.shows("State", "after event 1 of 2", `"status": "created"`)

	b.press("", "Erase")
	b.press("dialog", "Cancel")
	a.Get("").Is(200)
	b.agree("", "Erase")
	b.shows("State", "no state")
	a.Get("").Is(404)
}

func integerStory(t *testing.T, browser context.Context) {
	a := shared.TypeOf(t, counter).Fresh()
	b := asAdmin(t, browser, actorPage(a))
	b.set("body.by", "9223372036854775806")
	b.press("Send", "Ask")
	b.shows("Send", `"value": 9223372036854775806`)
	b.set("raw", "")
	b.Reaches(`document.querySelector("textarea").value.includes("9223372036854775806")`, true)
	b.set("json", `{"by":1}`)
	b.press("Send", "Ask")
	b.shows("History", "value 9223372036854775806 9223372036854775807")
	a.Get("").Has(`{"state":{"value":9223372036854775807}}`)
}

func laterStory(t *testing.T, browser context.Context) {
	a := shared.TypeOf(t, counter).Fresh()
	b := asAdmin(t, browser, actorPage(a))
	b.press("Send", "Key and delay")
	for name, value := range map[string]string{"body.by": "1", "idempotency-key": "clé/1", "delay": "1h"} {
		b.set(name, value)
	}
	b.press("Send", "Tell")
	b.shows("Send", "Accepted")
	b.set("key", "clé/1")
	b.press("Find a message", "Find")
	b.shows("Details", "scheduled", "clé/1")
	b.agree("Details", "Cancel message")
	b.shows("Details", "cancelled")

	held := a.Tell("add", `{"by":5}`, Prepare)
	b.visit("#/messages/" + held.ID)
	b.press("Details", "Commit")
	b.shows("Details", "done", `"value": 5`)
}

func faultStory(t *testing.T, browser context.Context) {
	h := StartHost(t, probe)
	b := signIn(t, browser, h, h.Token, "")
	b.shows("Needs attention", "Nothing")
	probes := h.TypeOf(t, probe)
	probes.Set(`{"on_failure":"stop"}`)
	first, second, victim := probes.Actor("first"), probes.Actor("second"), probes.Actor("victim")
	first.Send(second.Mail("send", ToJSON(Object{"to": []Object{victim.Mail("crash", "{}"), first.Mail("append", Value(1))}})))

	b.shows("Needs attention", "probe/victim failed while")
	b.press("Needs attention", "1 actor of probe")
	b.Reaches(`[...document.querySelectorAll("tbody a")].map(a => a.textContent)`, []string{"victim"})
	b.press("Found", "victim")
	b.shows("Mailbox", "stopped", `because "crash" failed`)
	b.shows("Log", "a behaviour failed")
	b.press("Mailbox", "crash")
	b.shows("Causal chain", "send probe/first done", "send probe/second done", "crash probe/victim queued", "append probe/first done")
	b.press("Details", "probe/victim")
	head := Decode[struct {
		Head struct {
			MessageID string `json:"message_id"`
		}
	}](victim.Get("/mailbox")).Head
	b.press("Mailbox", "Resume")
	probes.Message(head.MessageID).Reaches(`{"attempts":2}`)
	b.agree("Mailbox", "Skip")
	b.shows("Mailbox", "idle")

	b.press("", "Its dead letters")
	b.shows("Oldest first", "probe/victim", "crash")
	b.press("Oldest first", "Redrive")
	victim.Reaches("/mailbox", `{"status":"stopped"}`)
	b.shows("Oldest first", "There are none")
	victim.Skip()
	first.Tell("reject", "{}").Becomes("dead")
	b.agree("Oldest first", "Drop all")
	b.shows("#notices", "Dropped 1 dead letter.")
	Equal(t, "dead letters outside the filter", len(probes.DeadLetters()), 1)

	b.visit("#/")
	b.shows("Needs attention", "1 dead letter of probe")
	probes.Set(`{"on_failure":"restart","retry_after":["1h"]}`)
	second.Tell("crash", "{}")
	b.shows("Needs attention", "1 actor of probe will try a failed message again")
	Eventually(t, func() error {
		first.Ask("reject", "{}").Is(422)
		const legends = `["Rate", "Latency", "Failures"].every(c => /[1-9]/.test([...document.querySelectorAll("[aria-label=" + c + "] strong")].map(s => s.textContent)))`
		return Unless(b.Eval(legends) == "true", "a chart shows nothing")
	})
}

func hostileStory(t *testing.T, browser context.Context) {
	const markup = `<img src=x onerror="document.title='hit'"><script>document.title='hit'</script>`
	probes := shared.OwnType(t, probe, `{}`)
	b := asAdmin(t, browser, "")
	inert := func() {
		t.Helper()
		b.Reaches(`[document.querySelectorAll("main :is(img, script)").length, /[\u202e\x1b\0]/.test(document.body.textContent + document.title)]`, []any{0, false})
	}
	for id, shown := range map[string]string{
		markup: markup, ".": ".", "..": "..", "a/../b?c=d#e": "a/../b?c=d#e", "100%2F +é": "100%2F +é",
		"abc\u202efed\x1b[2J\n\x00": `abc\u202efed\u001b[2J\u000a\u0000`,
	} {
		a := probes.Actor(id)
		a.Append(markup + "\u202e")
		b.visit("#/actors?type=" + probes.Name)
		inert()
		b.press("Found", shown)
		b.shows("h1", probes.Name+"/"+shown)
		b.shows("State", "onerror", `</script>\u202e`)
		b.set("command", "log")
		b.set("body.text", markup+"\x1b[31m")
		b.press("Send", "Ask")
		b.shows("Log", "<img src=x onerror=")
		Mentions(t, a.Get("/logs").Body, "onerror")
		inert()
	}
	letter := probes.Actor(markup).Tell("append", Value(markup), Prepare)
	b.visit("#/messages/" + letter.ID)
	b.shows("Details", markup)
	probes.Actor(markup).Tell("reject", "{}").Becomes("dead")
	b.visit("#/dead-letters?type=" + probes.Name)
	b.shows("Oldest first", markup)
	inert()
	b.visit("#/messages/" + Escape(markup))
	b.shows("Details", "unknown_message", "<img src=x")
	inert()
	b.visit("#/actors/%")
	b.shows("h1", "cannot be shown")
}

func keyboardStory(t *testing.T, browser context.Context) {
	a := shared.TypeOf(t, counter).Fresh()
	a.Ask("add", `{"by":40}`).Is(200)
	b := openTab(t, browser, shared, "")
	b.Reaches(`document.activeElement.name`, "token")
	b.keys(shared.Token + "\r")
	b.Reaches(`document.activeElement.textContent`, "Overview")
	b.keys("/" + a.Name + "/" + a.ID + "\r")
	b.shows("Send", "Ask")
	b.tabTo("body.by")
	b.keys("2\r")
	b.shows("State", `"value": 42`, "after event 2")
	b.tabTo("seq")
	b.keys(kb.ArrowLeft)
	b.shows("State", `"value": 40`)
	b.tabTo("#2")
	b.keys("\r")
	b.shows("History", "What #2")
	b.Reaches(`document.activeElement.textContent`, "#2") // Though its table was drawn again.

	b.tabTo("Erase")
	b.keys("\r")
	b.Reaches(`document.activeElement.textContent`, "Cancel")
	b.keys(kb.Escape)
	b.Reaches(`[document.activeElement.textContent, document.activeElement.ariaDisabled]`, []any{"Erase", nil})
	a.Get("").Is(200)

	const background = `getComputedStyle(document.body).backgroundColor`
	b.tabTo("theme")
	b.keys(kb.Home + kb.ArrowDown)
	b.Reaches(background, "rgb(246, 247, 249)")
	b.keys(kb.ArrowDown)
	b.Reaches(background, "rgb(14, 16, 21)")
}

func deployStory(t *testing.T, browser context.Context) {
	counters := shared.OwnType(t, counter, `{}`)
	a := counters.Fresh()
	a.Ask("add", `{"by":1}`).Is(200)
	b := asAdmin(t, browser, "#/types/"+counters.Name)
	choose := func(wasm []byte) {
		file := filepath.Join(t.TempDir(), "module.wasm")
		Check(t, os.WriteFile(file, wasm, 0o600))
		b.Do(chromedp.SetUploadFiles("[name=module]", []string{file}))
	}
	const deploy = "Deploy a module"
	choose(order.Wasm)
	b.press(deploy, "Rehearse")
	b.shows(deploy, "A deploy would be refused", "Failed 1")
	b.agree(deploy, "Deploy")
	b.shows(deploy, "409 incompatible_module")

	choose(counter.Rebuilt)
	b.press(deploy, "Rehearse")
	b.shows(deploy, "is the same under this module", "Identical 1")
	b.set("share", "25")
	b.agree(deploy, "Deploy")
	b.shows("Versions", "rolling out", "25%", "75%")
	b.press("Versions", "Change share")
	b.set("share", "100")
	b.press("dialog", "Change share")
	b.agree("Versions", "Roll back")
	b.shows("#notices", "Version 1 of")

	b.set("on_failure", `"stop"`)
	b.press("Settings", "Save")
	b.shows("Settings", "Saved on_failure.")
	shared.Get(t, "/v1/types/"+counters.Name).Has(`{"version":1,"on_failure":"stop"}`)

	choose(order.Wasm)
	b.set("force", "")
	b.set("share", "100")
	b.agree(deploy, "Deploy")
	b.shows(deploy, "Version 3 of")
	b.visit(actorPage(a))
	b.shows("State", "500")
	b.shows("History", `#1 added {"by":1}`)
}

func searchStory(t *testing.T, browser context.Context) {
	counters := shared.OwnType(t, counter, `{"indexes":["value"]}`)
	var batch []Object
	for i := range 120 {
		batch = append(batch, counters.Actor(fmt.Sprintf("c%03d", i)).Mail("add", ToJSON(Object{"by": i % 50})))
	}
	shared.InsistOnBatch(t, batch)
	b := asAdmin(t, browser, "#/actors?type="+counters.Name)
	const ids = `[...document.querySelectorAll("tbody a")].map(a => a.textContent)`
	for _, step := range [][2]string{{"Next", "c050"}, {"Next", "c100"}, {"Previous", "c050"}} {
		b.press("Found", step[0])
		b.Reaches(ids+"[0]", step[1])
	}
	b.set("where.value", "7")
	b.press("", "Search")
	b.Reaches(ids, []string{"c007", "c057", "c107"})
	b.press("Found", "Count")
	b.shows("Found", "3 actors")
	b.set("prefix", "c0")
	b.press("", "Search")
	b.Do(chromedp.Reload())
	b.Reaches(ids, []string{"c007", "c057"})
	b.Eval(`history.back()`)
	b.Reaches(ids, []string{"c007", "c057", "c107"})
}

func feedStory(t *testing.T, browser context.Context) {
	shared.Do(t, "PUT", "/v1/subscriptions/tally", `{"source":{"topic":"scores"},"sink":{"pull":{}}}`).Is(201)
	shared.Do(t, "POST", "/v1/topics/scores/batch", `{"data":1}`+"\n"+`{"data":2}`).Is(202)
	b := asAdmin(t, browser, "#/feeds")
	b.shows("Topics", "scores 2")
	b.shows("Subscriptions", "running 2")
	for _, step := range [][3]string{{"now", "", "running 0"}, {"time", "2001-02-03T04:05:06", "running 2"}} {
		b.press("Subscriptions", "Rewind")
		b.set("to", step[0])
		if step[1] != "" {
			b.set("at", step[1])
		}
		b.press("dialog", "Rewind")
		b.shows("Subscriptions", step[2])
	}
	b.press("Subscriptions", "Pause")
	b.shows("Subscriptions", "paused 2")
	b.agree("Subscriptions", "Delete")
	b.shows("Subscriptions", "There are none")

	notKafka := httptest.NewServer(http.NotFoundHandler())
	defer notKafka.Close()
	source := Object{"type": "counter", "command": "add", "kafka": Object{"brokers": []string{notKafka.Listener.Addr().String()}, "topic": "t", "group": "g"}}
	shared.Do(t, "PUT", "/v1/sources/feeder", ToJSON(source)).Is(201)
	b.shows("Sources", "feeder", "failing")
	b.press("Sources", "Pause")
	b.shows("Sources", "paused")
}

func tokenStory(t *testing.T, browser context.Context) {
	a := shared.TypeOf(t, counter).Fresh()
	a.Ask("add", `{"by":1}`).Is(200)
	admin := asAdmin(t, browser, "#/access")
	issue := func(name, role, types string) string {
		admin.set("name", name)
		admin.set("role", role)
		admin.set("types", types)
		admin.press("New token", "Create")
		admin.shows("Tokens", name)
		return Parse(admin.Eval(`document.querySelector("[name=secret]").value`)).(string)
	}
	const menu = `[...document.querySelectorAll("nav a")].map(a => a.textContent).join()`

	b := openTab(t, browser, shared, actorPage(a))
	b.set("token", "wrong")
	b.press("", "Sign in")
	b.shows("", "does not take this token")
	b.set("token", issue("watcher", "read", ""))
	b.press("", "Sign in")
	b.shows("State", `"value": 1`)
	b.Reaches(`[`+control("", "Erase")+`.disabled, `+control("Send", "Ask")+`?.disabled]`, []bool{true, true})
	b.Reaches(menu, "Overview,Actors,Messages,Dead letters,Types,Feeds,Cluster")
	b.Reaches(`[Object.keys(localStorage).filter(key => key.includes("token")), document.cookie]`, []any{[]any{}, ""})
	admin.agree("Tokens", "Revoke")
	b.shows("", "Sign in", "revoked")
	admin.shows("Audit trail", "/v1/tokens", "201")

	b.set("token", issue("team", "read", "counter"))
	b.press("", "Sign in")
	b.Reaches(menu, "Actors,Messages,Dead letters,Types")
	for _, page := range []string{"#/", "#/dead-letters", "#/types", "#/types/counter", actorPage(a)} {
		b.visit(page)
		b.Reaches(`document.querySelector(".part > .note")?.textContent`, nil)
	}
	b.visit("#/actors/order/1")
	b.shows("State", "Not for this token")

	b.press("", "Sign out")
	b.set("token", issue("shop", "call", "counter"))
	b.press("", "Sign in")
	b.shows("aside", "shop")
	b.visit(actorPage(a))
	b.set("command", "add")
	b.set("json", `{"by":1}`)
	b.press("Send", "Ask")
	b.shows("Send", `"value": 2`)
}

func devStory(t *testing.T, browser context.Context) {
	h := NewHost(t)
	h.Args, h.Token, h.Listen = []string{"dev", counter.Dir}, "", LastingAddress(t)
	h.Start(t)
	b := openTab(t, browser, h, "#/actors/counter/a")
	b.set("body.by", "3")
	b.press("Send", "Ask")
	b.shows("State", `"value": 3`)
	h.Kill(t)
	b.shows("Mailbox", "The host did not answer")
	h.Start(t)
	b.shows("Mailbox", "idle")
}

func clusterStory(t *testing.T, browser context.Context) {
	c := NewCluster(t).Start(t)
	b := signIn(t, browser, c[1], c[1].Token, "#/cluster")
	b.shows("Hosts", "a up", "b up", "c up")
	b.agree("Partitions", "Split")
	b.Reaches(within("Partitions")+`.querySelectorAll("tbody tr").length`, 4)
	b.agree("Hosts", "Drain")
	b.shows("Hosts", "a up draining")
	b.press("Hosts", "Undrain")
	b.shows("#notices", "a may own partitions again")
	c[2].Kill(t)
	b.shows("Hosts", "c down")
	b.press("nav", "Overview")
	b.shows("Needs attention", "c is down")
}
