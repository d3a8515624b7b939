package journal_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

func TestThreeHostsShareOneFencedLog(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	a, b := hosts[0], hosts[1]
	if members, err := b.Members(t.Context()); err != nil || !slices.Equal(members, []string{"a", "b", "c"}) || b.Founders() != 3 {
		t.Fatalf("members %q, %v; %d founders", members, err, b.Founders())
	}
	eventually(t, "b has a route to both others", func() bool { return len(b.Routes()) == 2 })
	old, _ := a.own()
	marks := appendAll(t, old, "one", "two")
	l, got := b.own()
	if !slices.Equal(got, []string{"one", "two"}) {
		t.Fatalf("the new owner read %q", got)
	}
	if _, err := old.Barrier(t.Context()); !errors.Is(err, journal.ErrBehind) {
		t.Errorf("the deposed owner's barrier gives %v", err)
	}
	if _, err := old.Append(t.Context(), []byte("stale")); err == nil {
		t.Error("the deposed owner appended")
	}
	_, err := l.Barrier(t.Context())
	check(t, err)
	_, err = l.AppendCheckpoint(t.Context(), []byte("checkpoint"))
	check(t, errors.Join(err, b.Stream("P0").Trim(t.Context(), marks[1].Seq), a.Stream("P0").Trim(t.Context(), marks[0].Seq)))
	for _, h := range hosts {
		h.holds(marks[0], "two", "checkpoint")
		eventually(t, "the copy is trimmed", func() bool { _, err := replay(t, h.Server, record.Mark{}); return errors.Is(err, journal.ErrTrimmed) })
		if got, err := h.Stream("P0").LastCheckpoint(t.Context()); string(got) != "checkpoint" {
			t.Errorf("%s finds the checkpoint %q, %v", h.name, got, err)
		}
	}

	foreign, ahead := l.Mark(), l.Mark()
	foreign.Hash++
	ahead.Seq++
	if _, err := replay(t, a.Server, foreign); !errors.Is(err, record.ErrDamaged) {
		t.Errorf("a mark from another journal gives %v", err)
	}
	if _, err := follow(t, a.Server, ahead).Claim(t.Context()); !errors.Is(err, journal.ErrBehind) {
		t.Errorf("a claim past the copy's end gives %v", err)
	}
	for _, h := range hosts {
		if said := h.log.String(); strings.Contains(said, "level=ERROR") {
			t.Errorf("%s logged an error when nothing was wrong", h.name)
		}
	}
}

func TestEachCommitIsStoredOnceThroughHandovers(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	l, _ := hosts[0].own()
	ctx, done := context.WithCancel(t.Context())
	var want []string
	failure := make(chan error, 1)
	go func() {
		var err error
		for err == nil && ctx.Err() == nil {
			want = append(want, fmt.Sprint(len(want)))
			_, err = l.Append(t.Context(), []byte(want[len(want)-1]))
		}
		failure <- err
	}()
	for range 6 {
		old, rest := leader(hosts...)
		term := old.Stream("P0").Role().Term
		time.Sleep(50 * time.Millisecond)
		began := time.Now()
		check(t, old.Stream("P0").StepDown(rest[0].name))
		eventually(t, "P0 has a new leader", func() bool { h, _ := leader(hosts...); return h.Stream("P0").Role().Term > term })
		h, _ := leader(hosts...)
		t.Log("a handover to", rest[0].name, "went to", h.name, "in", time.Since(began))
	}
	done()
	check(t, <-failure)
	hosts[2].holds(record.Mark{}, want...)
}

func TestALostLeaderIsReplacedBeforeRaftWouldNotice(t *testing.T) {
	t.Parallel()
	hosts, wasm := newCluster(t), bytes.Repeat([]byte("wasm"), 1<<19)
	check(t, hosts[0].PutModule(t.Context(), wasm))
	var want []string
	for round := range 3 {
		old, rest := leader(hosts...)
		l, got := old.own()
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		want = append(want, fmt.Sprint(round))
		appendAll(t, l, want[round])
		route := rest[0].Routes()[old.name]
		old.crash()
		began := time.Now()
		if got, err := rest[0].Module(t.Context(), journal.ModuleHash(wasm)); !bytes.Equal(got, wasm) {
			t.Errorf("read %d bytes of the module, %v", len(got), err)
		}
		leader(rest...)
		took := time.Since(began)
		if t.Log("the election took", took); took > 3*time.Second {
			t.Error("that is no sooner than Raft's own time-out")
		}
		began = time.Now()
		startAll(old)
		t.Log("the restart took", time.Since(began))
		settled(rest[0])
		if again := rest[0].Routes()[old.name]; again == route {
			t.Error("the new route has the old one's number")
		}
	}
}

func TestAbdicationLeavesNothingToElect(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	old, rest := leader(hosts...)
	old.Abdicate(t.Context())
	leader(rest...)
	settled(rest[0])
	if old.LeadsAny() {
		t.Error("it still leads a group")
	}
	terms := rest[0].Terms()
	old.stop()
	startAll(old)
	time.Sleep(3 * time.Second) // Longer than a new host waits to hear of a leader.
	if rest[0].Terms() != terms {
		t.Error("restarting a follower caused an election")
	}
}

func TestAMajorityComesUpAfterAllWereDown(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	l, _ := hosts[0].own()
	appendAll(t, l, "kept")
	hosts[1].crash()
	hosts[2].crash()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := l.Barrier(ctx); err == nil {
		t.Error("a host that is alone passed a barrier")
	}
	hosts[0].crash()
	startAll(hosts[1:]...)
	if _, got := hosts[1].own(); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("got %q", got)
	}
	if members, _ := hosts[1].Members(t.Context()); !slices.Equal(members, []string{"a", "b", "c"}) {
		t.Errorf("the members are %q", members)
	}
	hosts[1].says(hosts[0].cluster.Listen + " is unreachable")
}

// The record is on two hosts. One is wiped and the other down, so the third could win with the wiped one's vote.
func TestAWipedHostHelpsNobodyToLoseARecord(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	keeper, rest := leader(hosts...)
	wiped, behind := rest[0], rest[1]
	behind.crash()
	l, _ := keeper.own()
	appendAll(t, l, "acknowledged")
	wiped.crash()
	keeper.crash()
	check(t, os.RemoveAll(filepath.Join(wiped.path, "journal")))
	back := wiped.begin()
	startAll(behind)
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if behind.LeadsAny() {
			t.Fatal("a host was elected by an empty one")
		}
	}
	startAll(keeper)
	check(t, <-back)
	settled(wiped)
	for _, h := range hosts {
		h.holds(record.Mark{}, "acknowledged")
	}
}

// Here the cluster has a leader, so the wiped host is given the stream, while the record is out of reach.
func TestAWipedHostThatIsGivenAStreamDoesNotVoteInIt(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	// With no election of a cluster leader, P0's assignment stays the last entry of that log, which NATS fails to protect.
	keeper, rest := leader(hosts...)
	eventually(t, "one host leads both P0 and the cluster", func() bool {
		keeper, rest = leader(hosts...)
		i := slices.IndexFunc(rest, func(h *host) bool { return h.LeadsCluster() })
		if i >= 0 {
			_ = keeper.Stream("P0").StepDown(rest[i].name)
		}
		return keeper.LeadsCluster()
	})
	wiped, behind := rest[0], rest[1]
	behind.SilenceStream("P0")
	l, _ := keeper.own()
	appendAll(t, l, "acknowledged")
	keeper.SilenceStream("P0")
	wiped.crash()
	wiped.path = t.TempDir()
	behind.stop()
	startAll(behind, wiped)
	eventually(t, "the wiped host has a copy", func() bool { return wiped.Stream("P0").Role().Held })
	term := behind.Stream("P0").Role().Term
	eventually(t, "there were elections", func() bool {
		if behind.Stream("P0").Role().Leads || wiped.Stream("P0").Role().Leads {
			t.Fatal("a host without the record was elected")
		}
		return behind.Stream("P0").Role().Term > term+2
	})
	keeper.stop()
	startAll(keeper)
	for _, h := range hosts {
		h.holds(record.Mark{}, "acknowledged")
	}
}

func TestOneHostRefillsTwoThatWereWiped(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	keeper, rest := leader(hosts...)
	l, _ := keeper.own()
	marks := appendAll(t, l, "trimmed", "kept")
	check(t, keeper.Stream("P0").Trim(t.Context(), marks[1].Seq))
	for _, h := range hosts {
		h.crash()
	}
	rest[0].path, rest[1].path = t.TempDir(), t.TempDir()
	startAll(hosts...)
	for _, h := range hosts {
		eventually(t, "it has a copy", func() bool { _, last, _ := h.Stream("P0").Extent(); return last == marks[1].Seq })
		h.holds(marks[0], "kept")
	}
}

func TestALargeMessagePassesBetweenHosts(t *testing.T) {
	t.Parallel()
	hosts := newCluster(t)
	sub, err := hosts[1].Conn().SubscribeSync("host.b")
	check(t, errors.Join(err, sub.SetPendingLimits(-1, -1)))
	eventually(t, "the subscription is known", func() bool {
		check(t, hosts[0].Conn().Publish("host.b", nil))
		_, err := sub.NextMsg(100 * time.Millisecond)
		return err == nil
	})
	check(t, hosts[0].Conn().Publish("host.b", make([]byte, 70<<20))) // More than NATS's default limits.
	eventually(t, "it arrives", func() bool { m, err := sub.NextMsg(time.Second); return err == nil && len(m.Data) == 70<<20 })
	if most := hosts[0].Conn().MaxPayload(); most <= 256<<20 {
		t.Errorf("a message may have %d bytes", most)
	}
}
