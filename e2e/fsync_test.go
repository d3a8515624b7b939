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

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// A kill cannot show that a write is on disk, since the kernel still holds it.
// So these tests have strace slow or fail the fsyncs of the journal's files.

// startTraced restarts the host with a fault injected, and returns the file that lists those fsyncs.
func startTraced(t *testing.T, h *Host, files, fault string) string {
	t.Helper()
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("strace is not installed")
	}
	h.Terminate(t)
	trace := filepath.Join(t.TempDir(), "trace")
	// With -D the host keeps the pid that was started, and strace ends when it does.
	h.Wrapper = []string{"strace", "-D", "-f", "--seccomp-bpf", "-qq", "-o", trace,
		"-e", "signal=none", "-e", "trace=fsync,fdatasync", "-e", "inject=fsync,fdatasync:" + fault}
	folder, err := filepath.EvalSymlinks(filepath.Join(h.Dir, "journal"))
	Check(t, err)
	for _, path := range Find(t, folder, files) {
		h.Wrapper = append(h.Wrapper, "-P", path)
	}
	h.Start(t)
	h.Wrapper = nil
	return trace
}

// quiet returns when no fsync is under way, which would pass for the next request's own. A host that answers
// early is still syncing after a command, so reads follow it: each waits for the commit before, and needs no fsync.
func quiet(a Actor) {
	a.Ask("echo", Value(1)).Is(200)
	for range 3 {
		a.Get("/mailbox").Is(200)
	}
}

func TestNoAnswerLeavesBeforeItsFsyncReturns(t *testing.T) {
	Parallel(t)
	const delay = 500 * time.Millisecond
	h := StartHost(t, probe, order)
	probes, orders := h.TypeOf(t, probe), h.TypeOf(t, order)
	held, withdrawn := probes.Fresh().Tell("echo", Value(1), Prepare), probes.Fresh().Tell("echo", Value(1), Prepare)
	startTraced(t, h, "P0/msgs/*.blk", fmt.Sprint("delay_exit=", delay.Microseconds()))
	// Loading the modules takes time too, which must not pass for the delay.
	probes.Fresh().Logs()
	orders.Fresh().Get("/queries/status").Is(200)
	waited := func(what string, since time.Time) {
		if took := time.Since(since); took < delay {
			t.Errorf("%s left after %s, and its fsync takes %s", what, took, delay)
		}
	}

	a := probes.Fresh()
	for what, request := range map[string]func(){
		"a reply":           func() { a.Ask("append", Value(1)).Is(200) },
		"a tell's receipt":  func() { a.Tell("append", Value(1), Param("delay", "1h")) },
		"a keyed rejection": func() { a.Ask("reject", `{}`, Key("k")).Is(422) },
		"a batch's answer":  func() { h.Batch(t, Lines(With(a.Mail("append", Value(1)), "tell", true)))[0].Is(202) },
		"a commit":          func() { held.Commit().Is(204) },
		"a cancellation":    func() { withdrawn.Cancel().Is(204) },
		"a new setting":     func() { probes.Set(`{"max_mailbox":77}`) },
	} {
		quiet(a)
		start := time.Now()
		request()
		waited(what, start)
	}

	// Others watch one order being created. Nothing may give it away before it is on disk.
	quiet(a)
	o, start := orders.Fresh(), time.Now()
	created := o.AskLater("create", anOrder, Key("k"))
	var watchers sync.WaitGroup
	for what, seen := range map[string]func() bool{
		"the state":  func() bool { return o.Get("").Status == 200 },
		"the events": func() bool { return o.Get("/events").Status == 200 },
		"a query":    func() bool { return o.Get("/queries/status").Lacks(`{"status":"created"}`) == nil },
		"the timers": func() bool { return strings.Contains(o.Get("/timers").Body, "cancel") },
		"the key":    func() bool { return o.Get("/keys/k").Status == 200 },
		"the list":   func() bool { return strings.Contains(h.Get(t, "/v1/actors/order").Body, o.ID) },
		"a repeat":   func() bool { return o.Ask("create", anOrder, Key("k")).Status == 200 },
		"a rejection": func() bool {
			time.Sleep(delay / 10)
			return strings.Contains(o.Ask("ship", `{"tracking":""}`).Body, "order_created")
		},
	} {
		watchers.Go(func() {
			for !seen() {
				if time.Since(start) > Patience {
					t.Errorf("%s never showed the order", what)
					return
				}
				time.Sleep(5 * time.Millisecond)
			}
			waited(what, start)
		})
	}
	watchers.Wait()
	created().Replies(`{"status":"created"}`)
}

var refusedForTheDisk = regexp.MustCompile(`commands are refused.*(input/output error|no space left)`)

func TestAFailedFsyncIsNeverAcknowledged(t *testing.T) {
	Parallel(t)
	// strace counts each thread's calls apart, so the first failure comes after the start, at no fixed command.
	for name, fault := range map[string]string{
		"now and then":      "error=EIO:when=8",
		"for good":          "error=EIO:when=8+",
		"for want of space": "error=ENOSPC:when=8+",
	} {
		t.Run(name, func(t *testing.T) {
			Parallel(t)
			h := StartHost(t, probe)
			// One actor for each command, so that none needs a snapshot, which is a commit too.
			nth := func(n int) Actor { return h.TypeOf(t, probe).Actor(fmt.Sprint(n)) }
			send := func(n int) Response { return nth(n).Ask("append", Value(n), Key("k")) }
			trace := startTraced(t, h, "P0/msgs/*.blk", fault)
			failures := func() int {
				text, err := os.ReadFile(trace)
				Check(t, err)
				return strings.Count(string(text), "(INJECTED)")
			}

			sent := 0
			for ; failures() == 0; sent++ {
				if sent == 2000 {
					t.Fatal("no fsync failed")
				}
				// The client is alone, so a failure during its request was that of its own commit.
				if r := send(sent); failures() == 0 {
					r.Replies(Count(1))
				} else if r.Status != 0 {
					r.Fails(504)
				}
			}
			Eventually(t, func() error {
				return Unless(refusedForTheDisk.MatchString(h.Output.String()), "the host has not said that the disk is why it refuses commands")
			})
			if name == "now and then" {
				Eventually(t, func() error {
					r := send(sent - 1)
					return Unless(r.Lacks(Count(1)) == nil || h.HasExited(), "the host neither recovers nor exits: %s", r)
				})
			}
			if h.HasExited() {
				h.GaveUp(t)
			} else {
				h.Kill(t)
			}

			h.Start(t)
			send(sent - 1).Replies(Count(1))
			for n := range sent {
				nth(n).Logs(n)
			}
		})
	}
}
