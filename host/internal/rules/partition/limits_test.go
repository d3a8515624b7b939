package partition_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// These cases need more mail, or larger, than the simulation sends. The test plays the guest.

const start = 1_000_000

var megabyte = []byte(`"` + strings.Repeat("x", 1<<20-2) + `"`)

type rig struct {
	*partition.Partition
	t     *testing.T
	state *state.State
	disk  state.Memory
}

func newRig(t *testing.T) *rig { return newRigFor(t, entry.Whole) }

func newRigFor(t *testing.T, span entry.Range) *rig {
	t.Helper()
	r := &rig{t: t, disk: state.Memory{}}
	var err error
	if r.state, _, err = state.Open(r.disk); err == nil {
		r.Partition, err = partition.New(r.state, partition.Config{Range: span, IDs: entry.NewMinter(uint32(span.Lo), 1), Rand: rand.New(rand.NewPCG(1, 1)), Retention: 1 << 40})
	}
	if err != nil {
		t.Fatal(err)
	}
	r.SetTime(start)
	r.configure(&entry.Deploy{Type: "t", Version: 1, Manifest: []byte(`{"commands":{"do":{}}}`)})
	return r
}

func (r *rig) configure(e entry.Entry) {
	if err := r.Configure(e); err != nil {
		r.t.Fatal(err)
	}
}

func actor(id any) abi.Address { return abi.Address{Type: "t", ID: fmt.Sprint(id)} }

func (r *rig) tell(id any, body []byte) *partition.Request {
	to := actor(id)
	return &partition.Request{
		Ticket:  partition.Ticket{Weight: int64(len(body))},
		Message: entry.Message{ID: r.IDs.Mint(to), To: to, Command: "do", Body: body},
	}
}

func (r *rig) ask(id any, body []byte) *partition.Request {
	request := r.tell(id, body)
	request.Message.Asked = true
	r.Submit(request)
	return request
}

// finish gives the one job that is out its outcome.
func (r *rig) finish(outcome turn.Outcome) {
	r.t.Helper()
	jobs := r.TakeJobs()
	if len(jobs) != 1 {
		r.t.Fatalf("%d jobs are out", len(jobs))
	}
	jobs[0].Outcome = outcome
	r.Finish(jobs[0])
}

func decided(effects ...abi.Effect) turn.Outcome {
	return turn.Outcome{Result: abi.Result{Status: abi.StatusOK, Data: []byte("{}"), Effects: effects}}
}

// save moves everything to the disk.
func (r *rig) save() {
	r.disk.Write(r.TakeCommit(partition.Commit{}, true).Generation, record.Mark{})
	r.state.Written()
}

func TestAnEventKeepsTheTimeThatItsApplierWasGiven(t *testing.T) {
	r := newRig(t)
	r.ask("a", nil)
	r.SetTime(start + 7)
	r.finish(decided(abi.Effect{Kind: abi.EffectEmit, Name: "did"}))
	if events := turn.ReadEvents(r.state, r.state.Actor(actor("a")).Incarnation, 1, 1); events[0].Time != start {
		t.Errorf("a turn given %d stored %d", start, events[0].Time)
	}
}

func TestEndpointsThatAGuestInventsAreNotRemembered(t *testing.T) {
	r := newRig(t)
	r.configure(catalog.EnableFeeds())
	var fetches []abi.Effect
	for n := range 100 {
		fetches = append(fetches, abi.Effect{Kind: abi.EffectFetch, Key: fmt.Sprint("invented", n), Name: "GET ", Then: "do"})
	}
	r.ask("a", nil)
	r.finish(decided(fetches...))
	started := r.TakeCommit(partition.Commit{}, false).Fetches
	for _, f := range started {
		r.Fetched(f, entry.Outcome{Status: problem.Rejected, Code: "unknown_endpoint"}, false)
	}
	if len(started) != len(fetches) || r.Loads() != 1 {
		t.Errorf("after %d fetches it keeps the loads of %d names; want %d, and the one type's", len(started), r.Loads(), len(fetches))
	}
}

func TestAFloodOfAsksLeavesRoomForTells(t *testing.T) {
	r := newRig(t)
	for id := range 5000 {
		r.ask(id, nil)
	}
	r.TakeJobs()
	r.Submit(r.tell("told", nil))
	r.finish(decided())
}

func TestAStuckActorsCallersCannotFillTheHost(t *testing.T) {
	r := newRig(t)
	r.Submit(r.tell("stuck", nil))
	r.finish(turn.Outcome{Problem: problem.New(problem.Failed, "panic", "boom")})
	first := r.ask("stuck", megabyte)
	for n := 2; n <= 65; n++ {
		if p := r.ask("stuck", megabyte).Problem; (p != nil) != (n == 65) || p != nil && p.Status != problem.Overloaded {
			t.Fatalf("ask %d gets %v", n, p)
		}
	}
	if p := r.ask("healthy", megabyte).Problem; p != nil {
		t.Errorf("another actor's ask gets %v", p)
	}
	if r.Abandon(first); r.ask("stuck", megabyte).Problem != nil {
		t.Error("a caller that left made no room")
	}
}

func TestAHangingEndpointCostsNobodyItsChecks(t *testing.T) {
	r := newRig(t)
	prepare := func(endpoint string, n int) {
		r.configure(catalog.SetEndpoint(endpoint, []byte(`{"url":"http://127.0.0.1:0"}`)))
		for range n {
			request := r.tell(endpoint, []byte("{}"))
			request.Message.Hold = &entry.Hold{Every: 10, Endpoint: endpoint}
			r.Submit(request)
		}
	}
	prepare("hanging", 300)
	prepare("healthy", 1)
	asked := map[string]int{}
	for now := int64(start); now <= start+140; now += 10 {
		r.SetTime(now)
		r.Tick()
		for _, check := range r.TakeCommit(partition.Commit{}, false).CheckBacks {
			if asked[check.Endpoint]++; check.Endpoint == "healthy" {
				r.Decide(check, nil)
			}
		}
	}
	if asked["hanging"] != 128 || asked["healthy"] != 14 {
		t.Errorf("the endpoints were asked %v", asked)
	}
}

func TestAStashIsBoundedInBytes(t *testing.T) {
	r := newRig(t)
	for n := 1; n <= 33; n++ {
		request := r.ask("a", megabyte)
		r.finish(turn.Outcome{Result: abi.Result{Status: abi.StatusStashed, Expiry: 1000}})
		if p := request.Problem; (p != nil) != (n == 33) || p != nil && p.Code != "stash_full" {
			t.Fatalf("message %d gets %v", n, p)
		}
	}
}

func TestATickReadsBoundedBytesAndLeavesTheRestForTheNext(t *testing.T) {
	const due = 30
	r := newRig(t)
	for range due {
		request := r.tell("a", megabyte)
		request.At = start + 5
		r.Submit(request)
	}
	r.save()
	r.SetTime(start + 5)
	if r.Tick(); r.Mailbox(actor("a")).Depth != 8 {
		t.Errorf("one tick queued %d", r.Mailbox(actor("a")).Depth)
	}
	for r.NextTick() <= start+5 {
		r.Tick()
	}
	if depth := r.Mailbox(actor("a")).Depth; depth != due {
		t.Errorf("in the end %d are queued", depth)
	}
}

func TestAReplyThatNeverCameDoesNotHoldUpABatch(t *testing.T) {
	r := newRig(t)
	request := r.ask("a", nil)
	r.finish(decided(abi.Effect{Kind: abi.EffectDeferReply, Delay: 5}))
	r.SetTime(start + 5)
	if r.Tick(); request.Problem == nil || request.Problem.Code != "no_reply" || request.Problem.Unsettled() {
		t.Errorf("got %#v", request.Problem)
	}
}

func TestAParentStopsThousandsOfWatchedChildren(t *testing.T) {
	const children = 4000
	r := newRig(t)
	var effects []abi.Effect
	for id := range children {
		effects = append(effects, abi.Effect{Kind: abi.EffectSpawn, To: actor(id)}, abi.Effect{Kind: abi.EffectWatch, To: actor(id), Then: "do"})
	}
	for _, outcome := range []turn.Outcome{decided(effects...), decided(abi.Effect{Kind: abi.EffectStop})} {
		r.ask("parent", nil)
		r.finish(outcome)
	}
	page := partition.Pager[view.Actor]{Limit: 2 * children}
	r.Actors("t", "", &page)
	for _, a := range page.Items {
		if a.Status != "stopped" {
			t.Fatalf("%s is %s", a.ID, a.Status)
		}
	}
	if len(page.Items) != children+1 {
		t.Errorf("there are %d actors", len(page.Items))
	}
}

func TestAJobThatComesBackUnrunConsumesNothing(t *testing.T) {
	r := newRig(t)
	request := r.ask("a", nil)
	if r.finish(turn.Outcome{}); r.Mailbox(actor("a")).Depth != 1 {
		t.Fatal("its message is gone")
	}
	if r.finish(decided()); string(request.Reply) != "{}" {
		t.Errorf("the second run gives %q, %v", request.Reply, request.Problem)
	}
}
