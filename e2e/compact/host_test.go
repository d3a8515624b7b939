package compact

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestWhatIsErasedGoesAndTheRestStays(t *testing.T) {
	Parallel(t)
	h, erased, kept := StartHost(t, probe, counter), newMarker(), newMarker()
	erased.store(t, h)
	kept.store(t, h)
	erased.reaches(t, h)
	erased.erase(t, h)
	erased.reaches(t, h)

	busy := startLoad(t, h)
	other := make(chan Response, 1)
	go func() { other <- compact(t, h) }()
	compact(t, h).Replies(`{"hosts":["standalone"],"partitions":1}`)
	erased.isGone(t, h)
	(<-other).Is(200)
	kept.reaches(t, h)
	busy.isWhole(t, h)
	h.Get(t, "/v1/cluster").Has(`{"partitions":[{"epoch":1}]}`) // Its owner never let go.

	h.Kill(t)
	h.LoseState(t)
	h.Start(t)
	busy.isWhole(t, h)
	kept.reaches(t, h)
	erased.isGone(t, h)
}

func TestWhatHasExpiredGoes(t *testing.T) {
	Parallel(t)
	const retention = 4 * time.Second
	h, reply, message := NewHost(t), newMarker(), newMarker()
	h.Args = append(h.Args, "--key-retention", retention.String())
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	a := h.TypeOf(t, probe).Fresh()
	a.Ask("echo", Value(reply), Key("k")).Is(200)
	expires := time.Now().Add(retention)
	h.Do(t, "POST", "/v1/topics/news/batch", Lines(Object{"key": "k", "data": message}, Object{"key": "k", "data": 1})).Is(202)
	reply.reaches(t, h)
	message.reaches(t, h)

	// Each has a neighbour in its row that stays.
	time.Sleep(time.Until(expires))
	a.Ask("echo", Value(1), Key("later")).Is(200)
	h.Do(t, "PATCH", "/v1/topics/news", `{"max_bytes":10}`).Is(200)
	compact(t, h).Is(200)
	reply.isGone(t, h)
	message.isGone(t, h)
	h.Get(t, "/v1/topics/news").Has(`{"messages":1}`)
}

func TestASplitLeavesNothingOfItsParent(t *testing.T) {
	Parallel(t)
	h, m := StartHost(t, probe, counter), newMarker()
	m.store(t, h)
	m.reaches(t, h)
	busy := startLoad(t, h)
	h.Split(t, 1)
	m.erase(t, h)
	answer := compactUntil(h, filepath.Join(h.Dir, "state", "*-next"))
	h.Split(t, 2)
	if r := <-answer; r.Status != 200 {
		t.Fatal(r)
	}
	m.isGone(t, h)
	busy.isWhole(t, h)
}

func TestAKillDuringACompactionLosesNothing(t *testing.T) {
	Parallel(t)
	h, m, random := StartHost(t, probe, counter), newMarker(), Random(t)
	m.store(t, h)
	m.reaches(t, h)
	m.erase(t, h)
	busy := startLoad(t, h)
	for _, folder := range []string{"P0-view", "P0-next", "P0-old", "CONTROL-next"} {
		answer := compactUntil(h, filepath.Join(h.Dir, "state", folder))
		time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		h.Crash(t)
		<-answer
	}
	// As after a kill between the two renames.
	h.Kill(t)
	state := filepath.Join(h.Dir, "state", "P0")
	Check(t, os.RemoveAll(state+"-old"))
	if err := os.Rename(state, state+"-old"); !os.IsNotExist(err) { // The last kill may have come just then.
		Check(t, err)
	}
	h.Start(t)
	compact(t, h).Is(200)
	m.isGone(t, h)
	busy.isWhole(t, h)
}

func TestTheCommandShowsProgress(t *testing.T) {
	Parallel(t)
	h := StartHost(t)
	h.Do(t, "POST", "/v1/compact", "", Anonymous).Is(401)
	h.Do(t, "POST", "/v1/compact?type=order", "").Fails(400, "type")
	out, err := Command(Binary, "compact", "--server", *h.URL.Load(), "--token", h.Token).CombinedOutput()
	Mentions(t, fmt.Sprint(string(out), err), "compacting: ", "compacted: ", "<nil>")
}
