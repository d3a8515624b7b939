package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// A kill cannot show that a write is on disk, since the kernel still holds it.
// So these tests have strace slow or fail the fsyncs of the journal's files.

// startTraced restarts the host with a fault injected, and returns the file that lists those fsyncs.
func startTraced(t *testing.T, h *host, files, fault string) string {
	t.Helper()
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("strace is not installed")
	}
	h.terminate(t)
	trace := filepath.Join(t.TempDir(), "trace")
	// With -D the host keeps the pid that was started, and strace ends when it does.
	h.wrapper = []string{"strace", "-D", "-f", "--seccomp-bpf", "-qq", "-o", trace,
		"-e", "signal=none", "-e", "trace=fsync,fdatasync", "-e", "inject=fsync,fdatasync:" + fault}
	folder, err := filepath.EvalSymlinks(filepath.Join(h.dir, "journal"))
	check(t, err)
	for _, path := range find(t, folder, files) {
		h.wrapper = append(h.wrapper, "-P", path)
	}
	h.start(t)
	h.wrapper = nil
	return trace
}

func TestNoAnswerLeavesBeforeItsFsyncReturns(t *testing.T) {
	parallel(t)
	const delay = 500 * time.Millisecond
	h := startHost(t, probe, order)
	probes, orders := h.typeOf(t, probe), h.typeOf(t, order)
	held, withdrawn := probes.fresh().tell("echo", value(1), prepare), probes.fresh().tell("echo", value(1), prepare)
	startTraced(t, h, "P0/msgs/*.blk", fmt.Sprint("delay_exit=", delay.Microseconds()))
	// Loading the modules takes time too, which must not pass for the delay.
	probes.fresh().logs()
	orders.fresh().get("/queries/status").is(200)
	waited := func(what string, since time.Time) {
		if took := time.Since(since); took < delay {
			t.Errorf("%s left after %s, and its fsync takes %s", what, took, delay)
		}
	}

	a := probes.fresh()
	for what, request := range map[string]func(){
		"a reply":           func() { a.ask("append", value(1)).is(200) },
		"a tell's receipt":  func() { a.tell("append", value(1), param("delay", "1h")) },
		"a keyed rejection": func() { a.ask("reject", `{}`, key("k")).is(422) },
		"a batch's answer":  func() { h.batch(t, lines(with(a.mail("append", value(1)), "tell", true)))[0].is(202) },
		"a commit":          func() { held.commit().is(204) },
		"a cancellation":    func() { withdrawn.cancel().is(204) },
		"a new setting":     func() { probes.set(`{"max_mailbox":77}`) },
	} {
		a.ask("echo", value("nothing else is in flight")).is(200)
		start := time.Now()
		request()
		waited(what, start)
	}

	// Others watch one order being created. Nothing may give it away before it is on disk.
	a.ask("echo", value("nothing else is in flight")).is(200)
	o, start := orders.fresh(), time.Now()
	created := o.askLater("create", anOrder, key("k"))
	var watchers sync.WaitGroup
	for what, seen := range map[string]func() bool{
		"the state":  func() bool { return o.get("").status == 200 },
		"the events": func() bool { return o.get("/events").status == 200 },
		"a query":    func() bool { return o.get("/queries/status").lacks(`{"status":"created"}`) == nil },
		"the timers": func() bool { return strings.Contains(o.get("/timers").body, "cancel") },
		"the key":    func() bool { return o.get("/keys/k").status == 200 },
		"the list":   func() bool { return strings.Contains(h.get(t, "/v1/actors/order").body, o.id) },
		"a repeat":   func() bool { return o.ask("create", anOrder, key("k")).status == 200 },
		"a rejection": func() bool {
			time.Sleep(delay / 10)
			return strings.Contains(o.ask("ship", `{"tracking":""}`).body, "order_created")
		},
	} {
		watchers.Go(func() {
			for !seen() {
				if time.Since(start) > patience {
					t.Errorf("%s never showed the order", what)
					return
				}
				time.Sleep(5 * time.Millisecond)
			}
			waited(what, start)
		})
	}
	watchers.Wait()
	created().replies(`{"status":"created"}`)
}

var refusedForTheDisk = regexp.MustCompile(`commands are refused.*(input/output error|no space left)`)

func TestAFailedFsyncIsNeverAcknowledged(t *testing.T) {
	parallel(t)
	// strace counts each thread's calls apart, so the first failure comes after the start, at no fixed command.
	for name, fault := range map[string]string{
		"now and then":      "error=EIO:when=8",
		"for good":          "error=EIO:when=8+",
		"for want of space": "error=ENOSPC:when=8+",
	} {
		t.Run(name, func(t *testing.T) {
			parallel(t)
			h := startHost(t, probe)
			// One actor for each command, so that none needs a snapshot, which is a commit too.
			nth := func(n int) actor { return h.typeOf(t, probe).actor(fmt.Sprint(n)) }
			send := func(n int) response { return nth(n).ask("append", value(n), key("k")) }
			trace := startTraced(t, h, "P0/msgs/*.blk", fault)
			failures := func() int {
				text, err := os.ReadFile(trace)
				check(t, err)
				return strings.Count(string(text), "(INJECTED)")
			}

			sent := 0
			for ; failures() == 0; sent++ {
				if sent == 2000 {
					t.Fatal("no fsync failed")
				}
				// The client is alone, so a failure during its request was that of its own commit.
				if r := send(sent); failures() == 0 {
					r.replies(count(1))
				} else if r.status != 0 {
					r.fails(504)
				}
			}
			eventually(t, func() error {
				return unless(refusedForTheDisk.MatchString(h.output.String()), "the host has not said that the disk is why it refuses commands")
			})
			if name == "now and then" {
				eventually(t, func() error {
					r := send(sent - 1)
					return unless(r.lacks(count(1)) == nil || h.hasExited(), "the host neither recovers nor exits: %s", r)
				})
			}
			if h.hasExited() {
				h.gaveUp(t)
			} else {
				h.kill(t)
			}

			h.start(t)
			send(sent - 1).replies(count(1))
			for n := range sent {
				nth(n).logs(n)
			}
		})
	}
}

func TestADeployWhoseFsyncFailsIsRefusedAndCanBeRepeated(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	startTraced(t, h, "OBJ_modules/msgs/*.blk", "error=EIO:when=1") // Once for each thread.
	h.do(t, "PUT", "/v1/types/counter/module", string(counter.wasm)).fails(503, "input/output error")
	h.insist(t, "GET", "/v1/types/counter", "").fails(404)
	h.insist(t, "PUT", "/v1/types/counter/module", string(counter.wasm)).is(201)
	h.crash(t)
	h.typeOf(t, counter).fresh().ask("add", `{"by":1}`).replies(value(1))
}
