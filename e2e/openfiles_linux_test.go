package e2e

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func hostWithFiles(t *testing.T, limit int) *Host {
	h := NewHost(t)
	h.Wrapper = []string{"sh", "-c", `ulimit -n "$0" && exec "$@"`, fmt.Sprint(limit)}
	return h
}

// limitFiles changes the limit of a running host, and returns the way back.
func limitFiles(t *testing.T, h *Host, to uint64) (restore func()) {
	var before unix.Rlimit
	Check(t, unix.Prlimit(h.Pid(), unix.RLIMIT_NOFILE, nil, &before))
	Check(t, unix.Prlimit(h.Pid(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: to, Max: before.Max}, nil))
	return func() { Check(t, unix.Prlimit(h.Pid(), unix.RLIMIT_NOFILE, &before, nil)) }
}

func TestAHostWithTooFewFilesSaysSoAndDoesNotStart(t *testing.T) {
	Parallel(t)
	hostWithFiles(t, 40).RefusesToStart(t, "open files is 40", "ulimit -n")
}

func TestConnectionsAndCallsLeaveTheHostItsOwnFiles(t *testing.T) {
	Parallel(t)
	const limit, calls = 200, 300
	h := hostWithFiles(t, limit)
	h.Args = append(h.Args, "--checkpoint-after", "64KiB")
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	probes := h.TypeOf(t, probe)
	own := &http.Client{Transport: new(http.Transport)} // One connection, which it has before the crowd comes.
	h.Client = own

	var waiting atomic.Int64
	answer := make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		waiting.Add(1)
		select {
		case <-answer:
		case <-t.Context().Done():
		}
		fmt.Fprint(w, 1)
	}))
	t.Cleanup(slow.Close)
	caller := probes.Fresh()
	var fetches []Object
	for n := range calls {
		name := fmt.Sprint("slow", n%3)
		if n < 3 {
			h.Do(t, "PUT", "/v1/endpoints/"+name, ToJSON(Object{"url": slow.URL})).Has(`{}`)
		}
		fetch := ToJSON(Object{"endpoint": name, "method": "GET", "path": "/", "timeout_ms": time.Hour.Milliseconds()})
		fetches = append(fetches, With(caller.Mail("fetch", fetch), "tell", true))
	}
	for _, answer := range h.Batch(t, Lines(fetches...)) {
		answer.Is(202)
	}
	Eventually(t, func() error { return Unless(waiting.Load() >= limit/4, "%d calls are open", waiting.Load()) })

	var crowd []net.Conn
	for status := 200; status == 200; {
		conn, err := net.Dial("tcp", strings.TrimPrefix(*h.URL.Load(), "http://"))
		Check(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		fmt.Fprintf(conn, "GET /v1/whoami HTTP/1.1\r\nHost: host\r\nAuthorization: Bearer %s\r\n\r\n", h.Token)
		said := bufio.NewReader(conn)
		Eventually(t, func() error {
			if strings.Contains(h.Output.String(), "too many open files") {
				t.Fatalf("with %d connections the host has too many open files", len(crowd))
			}
			Check(t, conn.SetReadDeadline(time.Now().Add(time.Second)))
			_, err := said.Peek(1)
			return err
		})
		Check(t, conn.SetReadDeadline(time.Now().Add(Patience)))
		res, err := http.ReadResponse(said, nil)
		Check(t, err)
		Check(t, res.Body.Close())
		if status, crowd = res.StatusCode, append(crowd, conn); status != 200 {
			Equal(t, "the status of one connection too many", status, 429)
		}
	}
	// All of these open files.
	h.Deploy(t, counter.Name, counter.Wasm)
	h.TypeOf(t, counter).Fresh().Ask("add", `{"by":1}`).Is(200)
	h.Do(t, "POST", "/v1/compact", "").Is(200)

	close(answer)
	caller.AwaitEntries(calls)
	if log := caller.Get("").Body + h.Output.String(); strings.Contains(log, `"error"`) || strings.Contains(log, "too many open files") {
		t.Fatalf("beside %d connections, something failed: %.3000s", len(crowd), log)
	}
}

func TestAHostIsNotSplitIntoMorePartitionsThanItHasFilesFor(t *testing.T) {
	Parallel(t)
	h := hostWithFiles(t, 128)
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	tr := startTraffic(t, 1, 16, h.TypeOf(t, probe))
	tr.gets(&tr.accepted, 50, h)
	tr.stop()
	for count := 1; ; count++ {
		var r Response
		Eventually(t, func() error {
			r = h.Do(t, "POST", fmt.Sprintf("/v1/cluster/partitions/%d/split", h.Partitions(t, count)[0].ID), "")
			return Unless(r.Status == 202 || strings.Contains(r.Body, "open files"), "%s", r)
		})
		if r.Status != 202 {
			r.Fails(503, "too many open files", "ulimit -n")
			t.Log(count, "partitions")
			break
		}
	}
	h.Crash(t)
	h.TypeOf(t, probe).Fresh().Insist("append", Value(1)).Is(200)
	tr.check(h)
}

func TestAHostOutlivesALimitOnFilesThatIsLoweredUnderIt(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Args = append(h.Args, "--checkpoint-after", "64KiB")
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	tr, r := startTraffic(t, 4, 16<<10, h.TypeOf(t, probe)), Random(t)
	rounds(t, func(n int) {
		tr.gets(&tr.accepted, 20+r.Int64N(100), h)
		restore := limitFiles(t, h, uint64(3+n%8*5))
		tr.gets(&tr.refused, 100, h) // At the latest when the journal needs its next file.
		restore()
		tr.gets(&tr.accepted, 20, h)
	})
	tr.check(h)
	log := h.Output.String()
	if Mentions(t, log, "too many open files"); strings.Contains(log, "rebuilt from the journal") {
		t.Fatal("the host took a lack of files for a damaged state folder")
	}
	h.Crash(t)
	tr.check(h)
}
