package compact

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestEveryHostIsCleanedOrNamed(t *testing.T) {
	Parallel(t)
	c, m := NewCluster(t).Start(t, probe, counter), newMarker()
	m.store(t, c[0])
	m.reaches(t, c...)
	Mentions(t, strings.Join(m.in(c[2]), " "), "_js_") // Raft's log.

	c[2].Kill(t)
	m.erase(t, c[0])
	other := make(chan Response, 1)
	go func() { other <- compact(t, c[1]) }()
	c[0].Split(t, 3)
	(<-other).Fails(503, "the host c is down")

	// It comes back behind, and to a parent that has ended meanwhile.
	c[2].Start(t)
	busy := startLoad(t, c...)
	go func() { other <- compact(t, c[1]) }()
	compact(t, c[0]).Replies(`{"hosts":["a","b","c"],"partitions":4}`)
	m.isGone(t, c...)
	(<-other).Is(200)
	busy.isWhole(t, c[2])
}

func TestKillsAndASplitDuringACompaction(t *testing.T) {
	Parallel(t)
	// The marker comes with a standalone host's journal, and goes through the splits that make three partitions of one.
	alone, c, m := StartHost(t, probe, counter), NewCluster(t), newMarker()
	m.store(t, alone)
	alone.Terminate(t)
	c[0].Dir = alone.Dir
	Check(t, Command(Binary, "cluster", "convert", "--data", alone.Dir, "--name", "a").Run())
	m.reaches(t, c.Start(t)...)
	m.erase(t, c[0])
	busy := startLoad(t, c...)

	// The host that directs it dies, and then another: as an owner writes its checkpoint, and as it rewrites its state.
	answer := compactUntil(c[0], filepath.Join(c[0].Dir, "state", "*-view"))
	c[0].Crash(t)
	<-answer
	first := c[0].Partitions(t, 3)[0]
	answer = compactUntil(c[0], filepath.Join(c[1].Dir, "state", "P*-next"))
	c[0].Insist(t, "POST", fmt.Sprintf("/v1/cluster/partitions/%d/split", first.ID), "").Is(202)
	c[1].Crash(t)
	if r := <-answer; r.Status != 200 {
		t.Log(r) // On a slow machine the host can be away for too long.
		c[0].Insist(t, "POST", "/v1/compact", "").Is(200)
	}
	m.isGone(t, c...)
	busy.isWhole(t, c[1])

	// What is left of the journals is enough by itself.
	for _, h := range c {
		h.Kill(t)
		h.LoseState(t)
	}
	for _, h := range c {
		h.Start(t)
	}
	busy.isWhole(t, c[2])
	m.isGone(t, c...)
}
