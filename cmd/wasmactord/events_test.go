package main

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/wasmactor/wasmactor/host/client"
)

func (s *shell) pull(args ...string) []client.Entry {
	s.t.Helper()
	var pulled struct{ Items []client.Entry }
	must(s.t, json.Unmarshal([]byte(s.ok(slices.Concat([]string{"pull", "--json"}, args)...)), &pulled))
	return pulled.Items
}

func publishedFiles(_ *testing.T, sh *shell) {
	sh.write("saved.jsonl", "\ufeff{\"key\":\"é\",\"data\":1}\r\n\r\n{\"data\":2}")
	sh.write("wide.jsonl", "\xff\xfe"+strings.Join(strings.Split(`{"data":3}`, ""), "\x00")+"\x00")
	sh.write("broken.jsonl", "{\"data\":4}\n{\"data\":}\n")
	for range 2 {
		sh.prints(`{"count":2}`, "publish", "files", "--lines", "saved.jsonl", "--idempotency-key", "once", "--json")
	}
	sh.prints("published 1", "publish", "files", "--lines", "@wide.jsonl")
	sh.fails("line 2", "publish", "files", "--lines", "broken.jsonl")
	sh.prints("scheduled", "message", sh.ok("publish", "files", "5", "--delay", "1h"))
	sh.prints(`"messages":3,`, "topics", "show", "files", "--json")

	sh.ok("topics", "set", "files", "--max-bytes", "1MiB")
	sh.prints("1.0 MiB", "topics", "show", "files")
	sh.ok("topics", "set", "files", "--max-bytes", "none")
	sh.prints("none", "topics", "show", "files")
}

func exactEntries(t *testing.T, sh *shell) {
	const key, value = "a&b=\x1b[2J\u009b", `[9223372036854775807,"\u009b\u202e"]`
	sh.ok("publish", "exact", "0", "--key", "other")
	sh.ok("publish", "exact", "[9223372036854775807,\r\n\"\u009b\u202e\"]", "--key", key)
	sh.ok("subscriptions", "create", "exact", "--topic", "exact", "--filter", `{"key_prefix":"a&"}`)
	watch := []string{"watch", "--topic", "exact", "--key", key, "--after", "start", "--max", "1"}
	for _, out := range []string{sh.ok(watch...), sh.ok(append(watch, "--json")...), sh.ok("pull", "exact", "--wait", "1m", "--ack")} {
		if !strings.Contains(out, value) || strings.Contains(out, "other") || strings.ContainsAny(out, "\x1b\u009b\u202e") {
			t.Errorf("got %q, want %s alone, with no control characters", out, value)
		}
	}
	sh.soonPrints(`"lag":0`, "subscriptions", "show", "exact", "--json")
}

func receipts(t *testing.T, sh *shell) {
	sh.ok("subscriptions", "create", "work", "--topic", "work", "--retry-after", "1ms")
	sh.prints("No entries", "pull", "work")
	next := func() string {
		entries := sh.pull("work", "--wait", "1m", "--lease", "1h")
		if len(entries) != 1 {
			t.Fatalf("pulled %v, want one", entries)
		}
		return entries[0].Receipt
	}
	sh.ok("publish", "work", "1")
	sh.ok("subscriptions", "extend", "work", next(), "--lease", "1ms")
	sh.prints("acknowledged 1", "subscriptions", "ack", "work", next())
	sh.soonPrints(`"lag":0`, "subscriptions", "show", "work", "--json")

	sh.ok("publish", "work", "2")
	for range 2 {
		sh.ok("subscriptions", "nack", "work", next(), "--error", "no paper")
	}
	sh.soonPrints("no paper", "dead-letters", "--type", "subscription:work")
	sh.fails("there is: ", "pull", "works")
}

func foundByAnyValue(t *testing.T, sh *shell) {
	const value = "a=b,c&d é"
	sh.ok("ask", "probe/found", "append", `{"value":"`+value+`"}`)
	sh.fails("not_indexed", "actors", "probe", "--where", "colour=red")
	sh.ok("types", "set", "probe", "--indexes", "log")
	find := []string{"actors", "probe", "--where", "log=" + value}
	if !eventually(func() bool { _, _, status := sh.run(find...); return status == 0 }) {
		t.Error("the index is never filled")
	}
	sh.prints("probe/found", find...)
	sh.prints(`{"count":1}`, append(find, "--count", "--json")...)
}

func secretHeaders(t *testing.T, sh *shell) {
	sh.write("headers.txt", "\ufeffAuthorization: Bearer s3cret\r\n\r\nX-Key: s3cret:2\r\n")
	bank := httptest.NewServer(nil)
	defer bank.Close()
	set := []string{"endpoints", "set", "bank", bank.URL + "/?key=s3cret", "--header"}
	shown := sh.ok(append(set, "@headers.txt", "--header", "Accept: a, b")...) + sh.ok("endpoints") + sh.ok("endpoints", "--json")
	_, refusal, _ := sh.run(append(set, "Bearer s3cret:x")...)
	if !strings.Contains(shown, "Accept,Authorization,X-Key") || refusal == "" || strings.Contains(shown+refusal, "s3cret") {
		t.Errorf("got %s and %s; want the headers' names, a refusal, and no secret", shown, refusal)
	}
}

func failingSource(t *testing.T, sh *shell) {
	t.Parallel() // Each look at the source waits seconds for its broker.
	notKafka := httptest.NewServer(nil)
	defer notKafka.Close()
	broker := notKafka.Listener.Addr().String()
	sh.write("in.json", `{"kafka":{"brokers":["`+broker+`"],"topic":"in","sasl":{"mechanism":"PLAIN","username":"u","password":"s3cret"}},"type":"probe","command":"append"}`)
	sh.prints("set in, but it is failing, and keeps trying: cannot reach Kafka at "+broker, "sources", "set", "in", "@in.json")
	for _, out := range []string{sh.ok("sources"), sh.ok("sources", "show", "in")} {
		if !strings.Contains(out, "failing") || !strings.Contains(out, "append") || !strings.Contains(out, broker) || strings.Contains(out, "s3cret") {
			t.Errorf("got %s; want its settings and why it fails, and no secret", out)
		}
	}
	sh.prints("deleted in", "sources", "delete", "in")
	sh.fails("404", "sources", "show", "in")
}

func repeatedSubscriptions(_ *testing.T, sh *shell) {
	noTLS := httptest.NewServer(nil)
	defer noTLS.Close()
	create := func(name string, more ...string) []string {
		return append([]string{"subscriptions", "create", name, "--topic", "repeated"}, more...)
	}
	sh.soonPrints("subscribed hook, but it is failing", create("hook", "--webhook", strings.Replace(noTLS.URL, "http:", "https:", 1))...)
	sh.fails("has a webhook sink", create("hook")...)
	sh.prints(`"webhook":`, "subscriptions", "show", "hook", "--json")
	sh.ok(create("hook", "--sink", `{"pull":{}}`)...)

	for name, sink := range map[string]string{"leased": `{"pull":{"lease":"1h"}}`, "told": `{"actor":{"type":"probe","command":"append"}}`} {
		sh.ok(create(name, "--sink", sink)...)
		sh.ok(create(name, "--retry-after", "1s")...)
		sh.prints(sink, "subscriptions", "show", name, "--json")
	}
}

func TestWatchGoesOnAfterTheHostRestarts(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	host := sh.start("dev")
	sh = sh.with("WASMACTOR_SERVER=" + host.url)
	sh.ok("publish", "news", "1", "--key", "k")
	watch := sh.background("watch", "--topic", "news", "--after", "start", "--json")
	watch.await(regexp.MustCompile(`"data":1,`))
	sh.ok("publish", "news", "2", "--key", "k")
	host.stop(syscall.SIGTERM)
	watch.await(regexp.MustCompile("reconnecting"))

	sh.start("dev", "--listen", strings.TrimPrefix(host.url, "http://"))
	sh.ok("publish", "news", "3", "--key", "k")
	watch.await(regexp.MustCompile(`"data":3,`))
	watch.stop(syscall.SIGINT)
	if got := regexp.MustCompile(`"data":\d`).FindAllString(watch.printed(), -1); fmt.Sprint(got) != `["data":1 "data":2 "data":3]` {
		t.Errorf("it printed:\n%s", watch.printed())
	}
}
