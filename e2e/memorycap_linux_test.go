package e2e

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// capped gives a host a control group of its own, of either version, with a limit on memory and no swap.
func capped(t *testing.T, h *Host, mebibytes int) {
	t.Helper()
	bytes, parent := fmt.Sprint(mebibytes<<20), "/sys/fs/cgroup"
	limit, swap, noSwap := "memory.max", "memory.swap.max", "0"
	groups, _ := os.ReadFile("/proc/self/cgroup") // Without it, making the group fails.
	if own := regexp.MustCompile(`(?m)^\d+:memory:(.*)$`).FindSubmatch(groups); own != nil {
		parent = filepath.Join(parent, "memory", string(own[1]))
		limit, swap, noSwap = "memory.limit_in_bytes", "memory.memsw.limit_in_bytes", bytes
	}
	group := filepath.Join(parent, "wasmactor-e2e-"+rand.Text())
	if err := os.Mkdir(group, 0o700); err != nil {
		t.Skipf("no control group can be made, which takes root: %v", err)
	}
	t.Cleanup(func() {
		if h.Output != nil {
			h.End(syscall.SIGKILL) // Only an empty group can be removed.
		}
		Eventually(t, func() error { return os.Remove(group) })
	})
	if _, err := os.Stat(filepath.Join(group, limit)); err != nil {
		t.Skipf("the control group cannot limit memory: %v", err)
	}
	Check(t, os.WriteFile(filepath.Join(group, limit), []byte(bytes), 0o600))
	_ = os.WriteFile(filepath.Join(group, swap), []byte(noSwap), 0o600) // A kernel may not count swap.
	h.Wrapper = []string{"sh", "-c", `echo $$ > "$0/cgroup.procs" && exec "$@"`, group}
}

func TestAHostKeepsWithinACapOnMemory(t *testing.T) {
	Parallel(t)
	sizes, loads := []int{256}, map[string]func(*testing.T, *Host){"large bodies": largeBodies, "a greedy guest": greedyGuest}
	if *exhaustFor > 0 {
		sizes = append(sizes, 512)
		maps.Copy(loads, map[string]func(*testing.T, *Host){
			"small commands": smallCommands, "a backlog": deepBacklog, "many types": backlogForManyTypes, "compiling": compiling,
		})
	}
	for _, size := range sizes {
		for name, load := range loads {
			t.Run(fmt.Sprint(name, " in ", size), func(t *testing.T) {
				h := NewHost(t)
				capped(t, h, size)
				h.Start(t)
				h.Deploy(t, probe.Name, probe.Wasm)
				load(t, h)
				h.Terminate(t)
			})
		}
	}
}

func smallCommands(t *testing.T, h *Host) {
	tr := startTraffic(t, 64, 200, h.TypeOf(t, probe))
	rounds(t, func(int) { tr.gets(&tr.accepted, 2000, h) })
	tr.check(h)
}

func largeBodies(t *testing.T, h *Host) {
	const callers = 150
	body, probes := Value(noise(Random(t), 1000<<10)), h.TypeOf(t, probe)
	rounds(t, func(int) {
		answers := map[Actor]func() Response{}
		for range callers {
			a := probes.Fresh()
			answers[a] = a.AskLater("append", body, Key("k"))
		}
		counts := map[Actor]int{}
		for a, answer := range answers {
			r := answer()
			if counts[a] = 0; r.Status == 429 {
				continue
			}
			Eventually(t, func() error { // On a slow machine it may have run out of time.
				if h.HasExited() {
					t.Fatalf("the host has died: %s", r)
				} else if r.Status != 200 {
					r = a.Ask("append", body, Key("k"))
				}
				return Unless(r.Status == 200, "%s", r)
			})
			counts[a] = 1
		}
		accepted := 0
		for a, count := range counts {
			h.Insist(t, "GET", a.Path("/queries/count"), "").Replies(Count(count))
			accepted += count
		}
		t.Logf("%d of %d accepted", accepted, callers)
	})
	probes.Fresh().Insist("append", body).Replies(Count(1))
}

// deepBacklog has as much mail as the host has memory fall due together.
func deepBacklog(t *testing.T, h *Host) {
	a, r := h.TypeOf(t, probe).Fresh(), Random(t)
	a.Set(`{"max_mailbox":1000000}`)
	a.Tell("crash_until", Flaky(1<<30, 0))
	for n := range 128 {
		var batch []Object
		for line := range 256 {
			batch = append(batch, With(With(a.Mail("echo", Value(noise(r, 8<<10))), "tell", true), "idempotency_key", fmt.Sprint(n, "-", line)))
		}
		h.InsistOnBatch(t, batch)[255].Is(202)
	}
	h.Crash(t)
	Eventually(t, func() error {
		return Unless(a.Ask("mailbox/skip", "").Status == 204, "the head of the mailbox is not stuck")
	})
	a.Insist("append", Value(1), Key("last")).Replies(Count(1))
}

func compiling(t *testing.T, h *Host) {
	h.Terminate(t)
	h.Wrapper = append(h.Wrapper, ownCache(t.TempDir())...)
	h.Start(t)
	h.Deploy(t, order.Name, order.Wasm)
	h.TypeOf(t, probe).Fresh().Append(1)
}

// backlogForManyTypes has all of it fall due at a start, as after a host was killed for its memory.
func backlogForManyTypes(t *testing.T, h *Host) {
	const types, actors = 40, 4
	var all []Actor
	for range types {
		k := h.Type(t, Unique("probe"))
		k.Deploy(probe.Wasm)
		for range actors {
			all = append(all, k.Fresh())
		}
	}
	value, each := strings.Repeat("x", 2<<10), 0
	rounds(t, func(int) {
		var batch []Object
		for range 10 {
			for _, a := range all {
				batch = append(batch, With(With(a.Mail("echo", Value(value)), "tell", true), "idempotency_key", fmt.Sprint("echo", each, len(batch))))
			}
		}
		for _, a := range all {
			batch = append(batch, With(With(a.Mail("append", Value(each)), "tell", true), "idempotency_key", fmt.Sprint(each)))
		}
		for _, answer := range h.InsistOnBatch(t, batch) {
			answer.Is(202)
		}
		each++
	})
	h.Crash(t)
	for _, a := range all {
		a.Logs(Numbers(each)...)
	}
}

func greedyGuest(t *testing.T, h *Host) {
	h.TypeOf(t, probe).Fresh().Ask("hog", `{}`).Fails(500, "give the host more")
	h.TypeOf(t, probe).Fresh().Append(1)
}
