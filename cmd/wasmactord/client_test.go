package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

// The client commands' usual paths are the sessions in docs/cli.md.
func TestClientCommands(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	url := sh.start("dev", filepath.Join(repo, "guest-sdk/conformance/go")).url
	for name, test := range map[string]func(*testing.T, *shell){
		"any id names its own actor":       anyID,
		"values come back exact and safe":  exactValues,
		"events follow every page":         everyPage,
		"a problem suits people and code":  problems,
		"tells wait for their time":        scheduledTells,
		"dead letters singly":              deadLettersSingly,
		"files are published as saved":     publishedFiles,
		"entries come back exact and safe": exactEntries,
		"receipts settle entries":          receipts,
		"actors are found by any value":    foundByAnyValue,
		"headers stay secret":              secretHeaders,
		"a source says why it fails":       failingSource,
		"a repeat keeps its sink":          repeatedSubscriptions,
		"a batch answers by line":          batchFiles,
		"a host that is down is passed":    severalServers,
		"a retrying actor is seen":         retryingActor,
		"a printed id can be typed":        printedIDs,
		"slips are pointed out":            slips,
		"rows stay in their columns":       alignedRows,
		"bench reports failures":           benchFailures,
	} {
		t.Run(name, func(t *testing.T) { test(t, newShell(t).with("WASMACTOR_SERVER="+url)) })
	}
}

func anyID(_ *testing.T, sh *shell) {
	for _, id := range []string{".", "..", "a/b", "a%2Fb", "/", "* > é?#", "events", "-x"} {
		sh.prints(`{"count":1}`, "ask", "probe/"+id, "append", `{"value":0}`, "--json", "--key="+id)
		sh.prints(`"id":"`+id+`"`, "state", "probe/"+id, "--json")
		sh.prints(`"status":"done"`, "message", "probe/"+id, "--key="+id, "--json")
	}
}

func exactValues(t *testing.T, sh *shell) {
	const actor, value = "probe/\x1b[2J\u009b", `[9223372036854775807,"\u001b[2J\u009b\u202e"]`
	cmd := sh.command(program, "ask", actor, "append", "-")
	cmd.Stdin = strings.NewReader("\ufeff{\"value\":[9223372036854775807,\r\n\"\\u001b[2J\u009b\u202e\"]}\r\n")
	must(t, cmd.Run())
	sh.prints(value, "events", actor)
	sh.prints(value, "state", actor, "--json")
	sh.prints(value, "export", actor, "-o", "-")

	_, notFound, _ := sh.run("state", actor+"none")
	for _, out := range []string{sh.ok("state", actor), sh.ok("actors", "probe"), sh.ok("why", actor), notFound} {
		if strings.ContainsAny(out, "\x1b\u009b\u202e") {
			t.Errorf("control characters in %q", out)
		}
	}
}

func everyPage(t *testing.T, sh *shell) {
	const events = 1100 // more than a page, and than a block of the table
	send := `{"type":"probe","id":"long","command":"append","body":{"value":0}}`
	for range events / 100 {
		sh.ok("ask", "probe/sender", "send", `{"to":[`+strings.Repeat(send+",", 99)+send+`]}`)
	}
	sh.ok("ask", "probe/long", "append", `{"value":0}`)
	sh.soonPrints(fmt.Sprintf(`"seq":%d,`, events+1), "state", "probe/long", "--json")

	var list struct{ Items []client.Event }
	must(t, json.Unmarshal([]byte(sh.ok("events", "probe/long", "--json")), &list))
	rows := strings.Count(sh.ok("events", "probe/long"), "\n")
	if len(list.Items) != events+1 || list.Items[events].Seq != events+1 || rows != events+1 {
		t.Errorf("got %d items and %d rows, want %d", len(list.Items), rows, events+1)
	}
}

func problems(t *testing.T, sh *shell) {
	sh.fails("append", "ask", "probe/p", "apend")
	sh.fails("value", "ask", "probe/p", "append")
	sh.fails("404", "actors", "nothing")
	sh.write("junk.wasm", "junk")
	sh.fails("400", "deploy", "junk.wasm")

	stdout, stderr, status := sh.run("ask", "probe/p", "reject", "--json")
	var p client.Problem
	must(t, json.Unmarshal([]byte(stdout), &p))
	if status != 1 || p.Status != 422 || p.Code != "probe_rejected" || !strings.Contains(stderr, p.Detail) {
		t.Errorf("exited %d with %s and %s", status, stdout, stderr)
	}

	sh.ok("tell", "probe/stuck", "crash")
	sh.fails("wasmactord message show", "ask", "probe/stuck", "append", `{"value":0}`, "--timeout", "200ms")
}

func scheduledTells(_ *testing.T, sh *shell) {
	at := time.Now().Add(time.Hour).In(time.FixedZone("", 2*60*60)).Truncate(time.Second)
	id := sh.ok("tell", "probe/later", "append", `{"value":0}`, "--at", at.Format(time.RFC3339))
	sh.prints(at.UTC().Format("2006-01-02T15:04:05"), "message", id)

	id = sh.ok("tell", "probe/later", "append", `{"value":0}`, "--prepare")
	sh.prints("prepared", "message", id)
	sh.ok("message", "commit", id)
	sh.soonPrints("done", "message", id)

	sh.fails("cannot take a check-back", "tell", "probe/later", "reject", "--prepare", "--check", "actor:probe/a/b/append")

	sh.ok("ask", "probe/later", "remind", `{"name":"tick","after_ms":3600000,"every_ms":3600000,"value":0}`)
	sh.prints("every 1h", "timers", "probe/later")
}

func deadLettersSingly(_ *testing.T, sh *shell) {
	id := sh.ok("tell", "probe/dead", "reject")
	sh.soonPrints(id, "dead-letters", "--id", "dead", "--code", "probe_rejected")
	sh.prints("No dead letters", "dead-letters", "--id", "dead", "--code", "panic")
	sh.prints(`{"count":1}`, "dead-letters", "redrive", id, "--json")
	sh.soonPrints(id, "dead-letters", "--id", "dead")
	sh.fails("--id is empty", "dead-letters", "drop", "--type", "probe", "--id", "")
	sh.prints("dropped 1", "dead-letters", "drop", id)
	sh.prints("no message to skip", "skip", "probe/dead")
	sh.prints("No dead letters", "dead-letters", "--id", "dead")
}

func severalServers(_ *testing.T, sh *shell) {
	both := "127.0.0.1:0, " + strings.TrimPrefix(sh.env[len(sh.env)-1], "WASMACTOR_SERVER=")
	sh.prints(`{"count":1}`, "ask", "probe/several", "append", `{"value":0}`, "--json", "--server", both)
	sh.prints("erased", "erase", "probe/several", "--server", both)
	sh.fails(noHost, "health", "--timeout", "100ms", "--server", "127.0.0.1:0,127.0.0.1:0")
}

func benchFailures(_ *testing.T, sh *shell) {
	sh.fails("probe_rejected", "bench", "probe", "reject", "--duration", "1m")
}

func retryingActor(t *testing.T, sh *shell) {
	sh.ok("deploy", filepath.Join(repo, "guest-sdk/conformance/go"), "--as", "night")
	sh.ok("types", "set", "night", "--retry-after", "1h")
	sh.ok("ask", "night/well", "append", `{"value":0}`)
	sh.ok("tell", "night/r", "crash")
	sh.soonPrints("night/r", "actors", "night", "--status", "stopped,retrying")
	sh.prints("No actors", "actors", "night", "--status", "stopped")
	sh.fails("retrying, stopped", "actors", "night", "--status", "stuck")
	sh.fails("--count", "actors", "night", "--status", "stopped", "--count")
	counts := func(want string) {
		var got string
		row := regexp.MustCompile(`(?m)^night .* ` + want + `$`)
		if !eventually(func() bool { got = sh.ok("status", "--interval", "10ms"); return row.MatchString(got) }) {
			t.Errorf("no %s in\n%s", row, got)
		}
	}
	counts("1 +0 +1 +0")
	if logs := sh.ok("logs", "night/r"); strings.Contains(logs, `\u00`) {
		t.Errorf("escapes in\n%s", logs)
	}
	sh.ok("erase", "night/r")
	counts("0 +0 +0 +0")

	sh.ok("types", "set", "night", "--max-rate", "2")
	sh.prints(`"max_rate":2`, "types", "show", "night", "--json")
	sh.ok("types", "set", "night", "--max-rate", "0")
	if shown := sh.ok("types", "show", "night", "--json"); strings.Contains(shown, `"max_rate":2`) {
		t.Errorf("the limit stays in %s", shown)
	}
}

func printedIDs(t *testing.T, sh *shell) {
	for id, printed := range map[string]string{"id\x1b": `id\u001b`, `id\u001b`: `id\u005cu001b`, "id ": `id\u0020`} {
		sh.ok("ask", "probe/"+id, "append", `{"value":0}`)
		sh.prints("probe/"+printed+" ", "actors", "probe", "--prefix", id)
		out, err := sh.command("bash", "-c", "wasmactord state --json $'probe/"+printed+"'").Output()
		must(t, err)
		var got struct{ ID string }
		if must(t, json.Unmarshal(out, &got)); got.ID != id {
			t.Errorf("%s addressed %q, want %q", printed, got.ID, id)
		}
	}
}

func slips(t *testing.T, sh *shell) {
	sh.fails("write 720h", "tokens", "create", "x", "--role", "call", "--expires-in", "30d")
	sh.fails("write 48h", "tell", "probe/a", "crash", "--delay", "2d")
	sh.fails("write 24h", "types", "set", "probe", "--retry-after", "1d")
	sh.fails("standard input is empty", "subscriptions", "create", "unfiltered", "--type", "probe", "--filter", "-")
	_, stderr, status := sh.run("tokens", "create", "x", "--role", "call", "--types", "probe,prob", "--expires-in", "720h")
	if status != 0 || !strings.Contains(stderr, `no type "prob" is deployed`) || strings.Contains(stderr, `"probe"`) {
		t.Errorf("exited %d with %s", status, stderr)
	}
}

func alignedRows(t *testing.T, sh *shell) {
	sh.ok("ask", "probe/w", "append", `{"value":0}`)
	sh.ok("ask", "probe/w", "append", `{"value":0}`)
	rows := strings.Split(sh.ok("watch", "probe/w", "--max", "2"), "\n")
	if column := strings.Index(rows[0], "DATA"); strings.Index(rows[1], "{") != column || strings.Index(rows[2], "{") != column {
		t.Errorf("out of line: %q", rows)
	}
	sh.ok("ask", "probe/w", "log", `{"text":"failed\n\tat main"}`)
	logs := sh.ok("logs", "probe/w")
	if want := "failed\n" + strings.Repeat(" ", strings.Index(logs, "TEXT")+4) + "at main"; !strings.HasSuffix(logs, want) {
		t.Errorf("got\n%s", logs)
	}
}
