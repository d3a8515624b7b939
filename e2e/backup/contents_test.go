package backup

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

type pulled struct {
	Items []struct {
		Receipt string
		Data    struct{ Value string }
	}
}

// drain acknowledges so many entries, and returns their values.
func drain(t *testing.T, h *Host, subscription string, count int) (values []string) {
	t.Helper()
	path := "/v1/subscriptions/" + subscription
	Eventually(t, func() error {
		for _, item := range Decode[pulled](h.Do(t, "POST", path+"/pull?max=1", "").Is(200)).Items {
			values = append(values, item.Data.Value)
			h.Do(t, "POST", path+"/ack", ToJSON(Object{"receipts": []string{item.Receipt}})).Is(204)
		}
		return Unless(len(values) == count, "pulled %q, want %d", values, count)
	})
	return values
}

func subscribe(t *testing.T, h *Host, name, kind string, sink Object) {
	t.Helper()
	h.Do(t, "PUT", "/v1/subscriptions/"+name, ToJSON(Object{"source": Object{"type": probe.Name}, "sink": Object{kind: sink}})).Is(201)
}

func TestARestoreKeepsTimersKeysCursorsSettingsAndVersions(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	k.Set(`{"max_mailbox":77}`)
	subscribe(t, h, "reader", "pull", Object{})
	a := k.Actor("a")
	a.Ask("append", Value("one"), Key("k")).Replies(Count(1))
	full := backUp(t, h)

	k.Deploy(probe.Rebuilt)
	a.Append("two")
	drain(t, h, "reader", 1)
	a.Remind("later", time.Hour, "never")
	prepared := a.Tell("append", Value("three"), Prepare)
	k.Actor("b").Remind("soon", time.Second, "rang")
	both := full.next(t, h)
	a.Append("too late")
	info, err := os.Stat(both.last())
	Check(t, err)
	Equal(t, "the file's mode", info.Mode().Perm(), 0o600)
	Mentions(t, succeeds(t, both.verify()), "whole", "2 modules")

	full.start(t).TypeOf(t, probe).Actor("a").Logs("one")
	r := both.start(t)
	k = r.TypeOf(t, probe)
	a = k.Actor("a")
	r.Get(t, "/v1/types", Header("Authorization", "Bearer "+h.Token)).Is(401)
	r.Get(t, "/v1/types/probe").Has(`{"version":2,"max_mailbox":77}`)
	a.Ask("append", Value("one"), Key("k")).Replies(Count(1))
	Equal(t, "timers", len(a.Timers()), 1)
	Equal(t, "what the cursor had not passed", drain(t, r, "reader", 1), []string{"two"})
	k.Actor("b").AwaitEntries(1)
	r.Do(t, "POST", "/v1/types/probe/rollback", "").Has(`{"version":1}`)
	k.Message(prepared.ID).Commit().Is(204)
	a.AwaitEntries(3)
	r.Crash(t)
	a.Logs("one", "two", "three")

	// The two have parted, so an increment of the copy cannot build on the original's records.
	both.next(t, h).next(t, r).start(t).TypeOf(t, probe).Actor("a").Logs("one", "two", "three")
}

// hook refuses everything until it is opened, and keeps what it is sent after that.
type hook struct {
	mu    sync.Mutex
	open  bool
	heard string
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open {
		h.heard += r.URL.Path + " " + string(body) + "\n"
	} else {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

// listen opens it, and returns what it has heard.
func (h *hook) listen() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.open = true
	return h.heard
}

func TestARestoredHostStartsWithItsSinksPausedAndSaysSo(t *testing.T) {
	Parallel(t)
	var outside hook
	server := httptest.NewServer(&outside)
	defer server.Close()
	h := StartHost(t, probe)
	h.Split(t, 1)
	subscribe(t, h, "first", "webhook", Object{"url": server.URL + "/first"})
	subscribe(t, h, "second", "webhook", Object{"url": server.URL + "/second"})
	subscribe(t, h, "resting", "webhook", Object{"url": server.URL + "/resting"})
	subscribe(t, h, "reader", "pull", Object{})
	h.Do(t, "POST", "/v1/subscriptions/resting/pause", "").Is(204)
	h.Do(t, "PUT", "/v1/endpoints/shop", ToJSON(Object{"url": server.URL})).Has("{}")
	ids := strings.Split("abcdefgh", "")
	for _, id := range ids {
		h.TypeOf(t, probe).Actor(id).Append("of " + id)
	}
	c := backUp(t, h)
	h.Kill(t)
	server.Config.SetKeepAlivesEnabled(false)

	r := NewHost(t)
	said := succeeds(t, c.restore(r.Dir))
	Mentions(t, said, "start paused", "subscriptions resume first", "subscriptions resume second", "shop")
	Equal(t, "whether it would have the resting one resumed", strings.Contains(said, "resting"), false)
	outside.listen()
	r.Start(t)
	Eventually(t, func() error {
		return Unless(strings.Contains(r.Output.String(), `subscriptions="[first second]"`), "the log says nothing of the pause:\n%s", r.Output)
	})
	r.Get(t, "/v1/subscriptions/second").Has(`{"status":"paused","paused":true,"paused_by":"restore","lag":8}`)
	r.Get(t, "/v1/subscriptions/reader").Has(`{"status":"running"}`)
	r.Get(t, "/v1/endpoints").Has(`{"items":[{"name":"shop"}]}`)
	r.Crash(t)
	r.Do(t, "POST", "/v1/subscriptions/first/resume", "").Is(204)
	Eventually(t, func() error { return r.Get(t, "/v1/subscriptions/first").Lacks(`{"status":"running","lag":0}`) })
	Equal(t, "whether it is still marked", strings.Contains(r.Get(t, "/v1/subscriptions/first").Body, "paused_by"), false)
	for _, id := range ids {
		Mentions(t, outside.listen(), "of "+id)
	}
	Equal(t, "calls to the others", strings.Count(outside.listen(), "\n")-strings.Count(outside.listen(), "/first "), 0)

	c.start(t, "--without-endpoints").Get(t, "/v1/endpoints").Has(`{"items":[]}`)
}

// The fixtures are of a host with the Rust probe that has had a split. They are never made anew.
func TestABackupOfTheFirstFormatRestoresWhole(t *testing.T) {
	Parallel(t)
	var c chain
	for _, name := range []string{"full", "increment"} {
		packed, err := os.Open("testdata/format1-" + name + ".gz")
		Check(t, err)
		defer packed.Close()
		in, err := gzip.NewReader(packed)
		Check(t, err)
		content, err := io.ReadAll(in)
		Check(t, err)
		c = append(c, fileOf(t, content))
	}
	h := NewHost(t)
	h.Args = append(h.Args, "--key-retention", "876000h")
	Mentions(t, succeeds(t, c.restore(h.Dir)), "2 partitions", "subscriptions resume hook")
	h.Start(t)
	h.Get(t, "/v1/types/probe").Has(`{"version":1,"max_mailbox":77}`)
	h.Get(t, "/v1/subscriptions/hook").Has(`{"paused":true}`)
	h.Get(t, "/v1/subscriptions/reader").Has(`{"lag":15}`)
	k := h.TypeOf(t, probe)
	for id := range strings.SplitSeq("abcdefgh", "") {
		k.Actor(id).Ask("append", Value(id+"1"), Key("k1")).Replies(Count(1))
		k.Actor(id).Append("newer")
		k.Actor(id).Logs(id+"1", id+"2", "newer")
	}
	Equal(t, "timers", len(k.Actor("a").Timers()), 1)
}
