package access

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestABadTokenRequestNamesItsCause(t *testing.T) {
	Parallel(t)
	for body, cause := range map[string]string{
		`{"role":"call"}`:                               "name",
		`{"name":"a\u001b[2J","role":"call"}`:           "control",
		`{"name":"a"}`:                                  "role",
		`{"name":"a","role":"root"}`:                    "admin, call or read",
		`{"name":"a","role":"call","types":[]}`:         "types",
		`{"name":"a","role":"call","types":"order"}`:    "types",
		`{"name":"a","role":"call","types":["*"]}`:      "type name",
		`{"name":"a","role":"call","type":["order"]}`:   "type",
		`{"name":"a","role":"call","ids":null}`:         "null",
		`{"name":"a","role":"call","ids":[""]}`:         "ids",
		`{"name":"a","role":"admin","types":["order"]}`: "call or read",
		`{"name":"a","role":"call","expires_in":"0s"}`:  "expires_in",
		`{"name":"a","role":"call","expires_in":"1"}`:   "expires_in",
		`{"name":"a","role":"call","expires_in":""}`:    "expires_in",
		`{"name":"a","role":"call","max_rate":-1}`:      "max_rate",
	} {
		shared.Do(t, "POST", "/v1/tokens", body).Fails(400, cause)
	}
	for range 2 {
		shared.Do(t, "POST", "/v1/tokens", "\ufeff{\r\n\"name\":\"twin\",\"role\":\"Read\"}\r\n").Is(201).Has(`{"role":"read"}`)
	}
	shared.Do(t, "DELETE", "/v1/tokens/twin", "").FailsAs(409, "ambiguous_token")
	shared.Do(t, "DELETE", "/v1/tokens/twins", "").Fails(404, "twin")
}

func TestATokenThatEndsTakesItsStreamsAndPollsAlong(t *testing.T) {
	Parallel(t)
	a, name := shared.TypeOf(t, counter).Fresh(), Unique("s")
	shared.Do(t, "PUT", "/v1/subscriptions/"+name, `{"source":{"topic":"quiet"},"sink":{"pull":{}}}`).Is(201)
	k := issue(t, shared, Object{"role": "call", "types": names("counter"), "subscriptions": names(name), "max_open": 2})
	socket, _ := dial(t, shared, a.Path("/watch?access_token="+k.Token), nil)
	polled := make(chan Response)
	go func() {
		r := Response{Status: 429}
		for r.Status == 429 { // It may meet the look below.
			r = shared.Try("POST", "/v1/subscriptions/"+name+"/pull?wait=5m", "", k.bearer())
		}
		polled <- r
	}()
	Eventually(t, func() error {
		return Unless(shared.Get(t, "/v1/whoami", k.bearer()).Status == 429, "the poll is not open yet")
	})
	k.revoke(t, shared)
	Equal(t, "the poll", (<-polled).Status, 401)
	Mentions(t, ToJSON(hear(t, socket, "problem")), "401", "revoked")
	a.Ask("add", `{"by":1}`, k.bearer()).Is(401)

	brief := issue(t, shared, Object{"role": "call", "expires_in": "2s"})
	if socket, status := dial(t, shared, a.Path("/watch?access_token="+brief.Token), nil); status != 401 { // A slow machine may take that long.
		Mentions(t, ToJSON(hear(t, socket, "problem")), "401", "expired")
	}
	a.Ask("add", `{"by":1}`, brief.bearer()).Is(401)
	for _, listed := range List[token](t, shared, "/v1/tokens", 3) {
		if listed.ID == k.ID || listed.ID == brief.ID || listed.Token != "" {
			t.Errorf("the list has %+v", listed)
		}
	}
}

func TestNoHostTakesARevokedTokenEvenIfItWasFrozen(t *testing.T) {
	Parallel(t)
	c := NewCluster(t).Start(t)
	k := issue(t, c[0], Object{"role": "read"})
	for _, h := range c {
		h.Insist(t, "GET", "/v1/whoami", "", k.bearer()).Has(ToJSON(Object{"name": k.Name}))
	}
	k.revoke(t, c[1])
	for _, h := range c {
		h.Insist(t, "GET", "/v1/whoami", "", k.bearer()).Is(401)
	}

	k = issue(t, c[0], Object{"role": "read"})
	c[2].Insist(t, "GET", "/v1/whoami", "", k.bearer()).Is(200)
	c[2].Signal(syscall.SIGSTOP)
	if r := c[0].Insist(t, "DELETE", "/v1/tokens/"+k.ID, ""); r.Status != 404 { // A first try may have done it.
		r.Is(204)
	}
	const waiting = 20
	statuses := make(chan int)
	for range waiting {
		go func() { statuses <- c[2].Try("GET", "/v1/whoami", "", k.bearer()).Status }()
	}
	c[0].Insist(t, "GET", "/v1/tokens", "").Is(200)
	c[2].Signal(syscall.SIGCONT)
	for range waiting {
		if status := <-statuses; status != 401 && !Unsettled(status) {
			t.Errorf("the thawed host answered %d", status)
		}
	}
	Equal(t, "who revoked first", trail(t, c[2], "DELETE")[0].Who, "admin@b")
}

type action struct {
	Who, Action, Path string
	Status            int
	Detail            Object
}

// trail returns the records whose action starts so, oldest first.
func trail(t *testing.T, h *Host, prefix string) (found []action) {
	h.Insist(t, "GET", "/v1/audit", "").Is(200)
	for _, a := range List[action](t, h, "/v1/audit", 2) {
		if strings.HasPrefix(a.Action, prefix) {
			found = append([]action{a}, found...)
		}
	}
	return found
}

func TestTokensAndTheAuditTrailLastAndHoldNoSecret(t *testing.T) {
	Parallel(t)
	h := StartHost(t, counter)
	ops, shop := issue(t, h, Object{"role": "admin"}), issue(t, h, Object{"role": "call", "types": names("counter")})
	const erased, password = "somebody-to-forget", "a-password-in-a-body"
	a := h.TypeOf(t, counter).Actor(erased)
	a.Ask("add", `{"by":1}`, shop.bearer()).Is(200)
	h.Do(t, "DELETE", a.Path(""), "", shop.bearer()).Is(403)
	h.Do(t, "DELETE", a.Path(""), "", ops.bearer()).Is(204)
	h.Do(t, "PATCH", "/v1/types/counter", `{"on_failure":"stop"}`, ops.bearer()).Is(200)
	h.Do(t, "PUT", "/v1/endpoints/bad", `{"password":"`+password+`"}`).Is(400)
	unknown := h.Do(t, "DELETE", "/v1/tokens/"+h.Token, "").Fails(404, "restarting")
	h.Do(t, "POST", "/v1/compact", "").Is(200)

	Eventually(t, func() error { return Unless(len(trail(t, h, "")) >= 9, "the trail is short") })
	before := trail(t, h, "")
	var told []string
	for _, a := range before {
		told = append(told, ToJSON([]any{a.Who, a.Action, a.Status}))
	}
	Equal(t, "the trail", told, []string{
		`["admin","PUT /v1/types/{type}/module",201]`, `["admin","POST /v1/tokens",201]`, `["admin","POST /v1/tokens",201]`,
		`["` + shop.Name + `","DELETE /v1/actors/{type}/{id}",403]`, `["` + ops.Name + `","DELETE /v1/actors/{type}/{id}",204]`,
		`["` + ops.Name + `","PATCH /v1/types/{type}",200]`, `["admin","PUT /v1/endpoints/{name}",400]`, `["admin","DELETE /v1/tokens/{id}",404]`,
		`["admin","POST /v1/compact",200]`,
	})
	Mentions(t, ToJSON(before), `"version":1`, shop.ID, `"types":["counter"]`, `"code":"unknown_token"`, "/v1/actors/counter/sha256:", `"on_failure":"stop"`)
	secrets := names(ops.Token, shop.Token, h.Token, erased, password)
	leaks := func(where string, text []byte) {
		for _, secret := range secrets {
			if bytes.Contains(text, []byte(secret)) {
				t.Errorf("%s holds %s", where, secret)
			}
		}
	}
	leaks("a refusal", []byte(unknown.Detail))
	leaks("the trail", []byte(ToJSON(before)))
	Mentions(t, h.Output.String(), "a caller was refused", "who="+shop.Name)
	leaks("the log", []byte(h.Output.String()))
	backup := filepath.Join(t.TempDir(), "backup")
	run := func(args ...string) {
		if out, err := Command(Binary, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	run("backup", backup, "--server", *h.URL.Load(), "--token", ops.Token)
	h.Kill(t)
	Check(t, filepath.WalkDir(h.Dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			var text []byte
			text, err = os.ReadFile(path)
			leaks(path, text)
		}
		return err
	}))

	h.LoseState(t)
	restored := NewHost(t)
	run("restore", backup, "--data", restored.Dir)
	for _, again := range []*Host{h, restored} {
		again.Start(t)
		again.Get(t, "/v1/whoami", shop.bearer()).Has(`{"role":"call"}`)
		Equal(t, "the trail", trail(t, again, "")[:len(before)], before)
	}
}

func TestTheAuditTrailSaysWhatWasDone(t *testing.T) {
	Parallel(t)
	name := Unique("s")
	shared.Do(t, "PUT", "/v1/subscriptions/"+name, `{"source":{"topic":"audited"},"sink":{"pull":{}}}`).Is(201)
	shared.Do(t, "POST", "/v1/subscriptions/"+name+"/rewind", `{"to":"now"}`).Is(204)
	shared.Do(t, "PUT", "/v1/endpoints/"+name, `{"url":"http://user:hidden@bank.invalid/v1"}`).Is(200)
	shared.Do(t, "POST", "/v1/dead-letters/drop?type="+name, "").Is(200)
	Eventually(t, func() error {
		var details []Object
		for _, a := range List[action](t, shared, "/v1/audit", 100) {
			if strings.Contains(a.Path+"/", name+"/") {
				details = append(details, a.Detail)
			}
		}
		if text := ToJSON(details); len(details) == 4 {
			Mentions(t, text, `"topic":"audited"`, `{"to":"now"}`, "bank.invalid/v1", `{"count":0}`)
			Equal(t, "whether it has the password", strings.Contains(text, "hidden"), false)
		}
		return Unless(len(details) == 4, "the trail has %v", details)
	})
}
