package journal_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

// evacuate moves every copy off a host, and waits until that is done.
func evacuate(by *host, from, to string) {
	t := by.t
	t.Helper()
	placements, err := by.Placements(t.Context())
	check(t, err)
	for _, p := range placements {
		check(t, by.Move(t.Context(), p.Stream, from, to))
		check(t, by.Move(t.Context(), p.Stream, from, to))
	}
	for _, p := range settled(by) {
		if slices.Contains(p.Hosts, from) || !slices.Contains(p.Hosts, to) {
			t.Fatalf("after the move, %s is on %q", p.Stream, p.Hosts)
		}
	}
}

func (h *host) counts(want ...string) {
	h.t.Helper()
	eventually(h.t, fmt.Sprintf("%s counts %q", h.name, want), func() bool {
		members, _ := h.Members(h.t.Context())
		return slices.Equal(members, want)
	})
}

func TestAHostIsReplacedWhileCommitsGoOn(t *testing.T) {
	t.Parallel()
	hosts, wasm := newCluster(t), bytes.Repeat([]byte("wasm"), 1<<18)
	a, c := hosts[0], hosts[2]
	check(t, a.PutModule(t.Context(), wasm))
	l, _ := a.own()
	want := []string{"first"}
	_, err := l.AppendCheckpoint(t.Context(), []byte(want[0]))
	check(t, err)

	d, e := newHost(t, "d", a), newHost(t, "e", a)
	startAll(d, e)
	a.counts("a", "b", "c", "d", "e")
	d.holds(record.Mark{}, want...)
	checkpoint, _ := d.Stream("P0").LastCheckpoint(t.Context())
	if got, err := d.Module(t.Context(), journal.ModuleHash(wasm)); !bytes.Equal(got, wasm) || string(checkpoint) != "first" || d.Stream("P0").Role().Held {
		t.Errorf("a host with no copy reads the checkpoint %q and %d bytes of the module, %v", checkpoint, len(got), err)
	}
	if err := a.RemoveHost(t.Context(), "c"); err == nil {
		t.Fatal("a host with copies was removed")
	}

	ctx, done := context.WithCancel(t.Context())
	defer done()
	failure := make(chan error, 1)
	go func() {
		var err error
		for ; err == nil && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			want = append(want, fmt.Sprint(len(want)))
			_, err = l.Append(t.Context(), []byte(want[len(want)-1]))
		}
		failure <- err
	}()
	evacuate(a, "c", "e")
	done()
	check(t, <-failure)
	e.holds(record.Mark{}, want...)
	c.holds(record.Mark{}, want...)

	check(t, c.RemoveHost(t.Context(), "c"))
	a.counts("a", "b", "d", "e")
	check(t, a.RemoveHost(t.Context(), "c"))
	eventually(t, "the removed host ends", func() bool { return c.Broken().Err() != nil })
	wantRefusal(t, context.Cause(c.Broken()), "was removed", "empty directory")
	c.stop()
	wantRefusal(t, <-c.begin(), "was removed")
}

func TestADeadHostIsReplacedAndItsNameUsedAgain(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	a, b, c := hosts[0], hosts[1], hosts[2]
	l, _ := a.own()
	marks := appendAll(t, l, "trimmed", "kept")
	check(t, a.Stream("P0").Trim(t.Context(), marks[1].Seq))
	// After this no NATS server has met c.
	for _, h := range hosts {
		h.stop()
	}
	d := newHost(t, "d", a, b)
	startAll(a, b, d)
	d.counts("a", "b", "c", "d")
	evacuate(d, "c", "d")
	d.holds(marks[0], "kept")
	check(t, d.RemoveHost(t.Context(), "c"))
	a.counts("a", "b", "d")

	wantRefusal(t, <-c.begin(), "was removed")
	c.path = t.TempDir()
	startAll(c)
	a.counts("a", "b", "c", "d")
	c.holds(marks[0], "kept")
	c.stop()
	startAll(c)
	time.Sleep(time.Second)
	check(t, context.Cause(c.Broken()))
}

func TestAMoveWhoseTargetHasDiedCanBeCancelled(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	a := hosts[0]
	l, _ := a.own()
	appendAll(t, l, "kept")
	d, e := newHost(t, "d", a), newHost(t, "e", a)
	startAll(d, e)
	a.counts("a", "b", "c", "d", "e")
	hosts[2].stop()
	check(t, a.Move(t.Context(), "P0", "c", "d"))
	d.stop()
	on := func(want ...[]string) {
		eventually(t, fmt.Sprintf("P0 is on one of %q", want), func() bool {
			placements, _ := a.Placements(t.Context())
			return slices.ContainsFunc(placements, func(p journal.Placement) bool {
				return p.Stream == "P0" && slices.ContainsFunc(want, func(hosts []string) bool { return slices.Equal(p.Hosts, hosts) })
			})
		})
	}
	check(t, a.CancelMove(t.Context(), "P0"))
	check(t, a.CancelMove(t.Context(), "P0"))
	on([]string{"a", "b", "c"}, []string{"a", "b", "d"}) // The second if the move was quicker than the stop.
	for _, dead := range []string{"c", "d"} {
		if a.Move(t.Context(), "P0", dead, "e") == nil {
			break
		}
	}
	on([]string{"a", "b", "e"})
	e.holds(record.Mark{}, "kept")
}
