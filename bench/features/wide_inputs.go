package main

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// wideLength is how long a case that is not a fixed amount of work keeps up its load.
func wideLength() time.Duration {
	return min(max(time.Duration(scaled(3000))*time.Millisecond, 300*time.Millisecond), 10*time.Second)
}

// wideText returns a body whose value is about so many bytes of text that does not compress.
func wideText(bytes int) string {
	random := make([]byte, bytes*3/4)
	for i := range random {
		random[i] = byte(rand.Uint32())
	}
	return `{"value":"` + base64.RawStdEncoding.EncodeToString(random) + `"}`
}

// asks sends n commands over that many connections, and returns n.
func (h *wideHost) asks(conns, n int, nth func(i int) (path, body string)) int {
	var next atomic.Int64
	together(conns, func(int) error {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			path, body := nth(i)
			h.must("POST", path, body)
		}
		return nil
	})
	return n
}

// withCounters deploys and loads the counter, and stores n that have the value 1.
func (h *wideHost) withCounters(n int) {
	h.deploy("counter")
	h.expectCounter(0, 0)
	h.batch(n, func(i int) string { return addLine(scatter(i)) })
}

func addTo(i int) (path, body string) {
	return fmt.Sprintf("/v1/actors/counter/%x/add", scatter(i)), `{"by":1}`
}

func (h *wideHost) loadProbe() { h.must("POST", "/v1/actors/probe/first/append", `{"value":1}`) }

func widePayloads(h *wideHost, kb int) {
	h.deploy("probe")
	h.loadProbe()
	bodies := make([]string, 200)
	for i := range bodies {
		bodies[i] = wideText(kb * 1000)
	}
	for _, c := range []struct{ command, what string }{{"echo", "KB sent and replied"}, {"append", "KB stored as an event"}} {
		h.timed(c.what, func() int {
			return kb * h.asks(8, len(bodies), func(i int) (string, string) { return fmt.Sprint("/v1/actors/probe/", i, "/", c.command), bodies[i] })
		})
	}
}

func wideStates(h *wideHost, kb int) {
	const large = "/v1/actors/probe/large"
	h.deploy("probe")
	h.batch(10*kb, func(int) string {
		return `{"type":"probe","id":"large","command":"append","body":` + wideText(98) + `}`
	})
	turns := func(n int) int {
		return h.asks(1, n, func(int) (string, string) { return large + "/append", `{"value":1}` })
	}
	h.timed("turn", func() int { return turns(2000) })
	h.timed("KB read", func() int { return len(h.must("GET", large, "")) / 1000 })
	h.restartUntil(syscall.SIGTERM, h.loadProbe)
	h.timed("KB woken after a restart", func() int { return kb * turns(1) })
}

func wideSkew(h *wideHost, actors int) {
	h.withCounters(actors)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, uint64(actors-1))
	keys := make([]int, scaled(150_000))
	for i := range keys {
		keys[i] = int(zipf.Uint64())
	}
	h.timed("ask, to ids by Zipf's law", func() int { return h.asks(64, len(keys), func(i int) (string, string) { return addTo(keys[i]) }) })
}

// wideCold empties the host's caches, though not the kernel's.
func wideCold(h *wideHost, actors int) {
	h.withCounters(actors)
	h.restartUntil(syscall.SIGTERM, func() { h.expectCounter(0, 1) })
	n := min(actors, scaled(100_000))
	h.timed("first ask after a restart", func() int { return h.asks(64, n, func(i int) (string, string) { return addTo(i * actors / n) }) })
}

// wideTypes deploys one module under every name.
func wideTypes(h *wideHost, types int) {
	wasm, err := os.ReadFile(filepath.Join(h.built, "counter.wasm"))
	check(err)
	h.withCounters(0)
	h.timed("deploy", func() int {
		for i := range types {
			h.must("PUT", fmt.Sprint("/v1/types/t", i, "/module"), string(wasm))
		}
		return types
	})
	ask := func(i int) (string, string) { return fmt.Sprintf("/v1/actors/t%d/%d/add", i%types, i), `{"by":1}` }
	h.timed("type's first ask", func() int { return h.asks(1, types, ask) })
	h.timed("ask, to each type in turn", func() int { return h.asks(64, scaled(50_000), ask) })
}

func wideConnections(h *wideHost, conns int) {
	h.deploy("order")
	h.storeOrders(1)
	length, cpu := wideLength(), h.cpu()
	load := driveAs(token, conns, length, h.server) // Its rate leaves out the time to connect.
	h.timings = append(h.timings, wideTiming{"keyed order command", 1e6 / load.Rate, (h.cpu() - cpu) / load.commands()})
}

func wideFanOut(h *wideHost, receivers int) {
	const sends = 20
	h.deploy("probe")
	h.loadProbe()
	h.withCounters(receivers)
	lines := make([]string, receivers)
	var last string // In the order of ids, which a backlog is worked off in.
	for i := range lines {
		lines[i], last = addLine(scatter(i)), max(last, fmt.Sprintf("%x", scatter(i)))
	}
	send := `{"to":[` + strings.Join(lines, ",") + `]}`
	for round, c := range []struct {
		what   string
		atOnce int
	}{{"message, one turn's at a time", 1}, {"message, 20 turns' at once", sends}} {
		h.timed(c.what, func() int {
			for range sends / c.atOnce {
				h.asks(1, c.atOnce, func(int) (string, string) { return "/v1/actors/probe/first/send", send })
				// This waits behind its mail. Listing them all costs the host too much to do it again and again.
				h.must("POST", "/v1/actors/counter/"+last+"/add", `{"by":0}`)
			}
			h.awaitEmptyMailboxes()
			return sends * receivers
		})
		h.expectCounter(scatter(receivers-1), 1+(round+1)*sends)
	}
}

// awaitEmptyMailboxes waits until no counter has mail. There may be a page of them at most.
func (h *wideHost) awaitEmptyMailboxes() {
	await("the counters' mail", func() bool {
		var page struct{ Items []struct{ Depth int } }
		h.get("/v1/actors/counter?limit=10000", &page)
		for _, actor := range page.Items {
			if actor.Depth > 0 {
				time.Sleep(20 * time.Millisecond)
				return false
			}
		}
		return true
	})
}
