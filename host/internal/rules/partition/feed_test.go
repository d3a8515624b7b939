package partition_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// These cases take many steps over a feed, where the simulation's take one.

const allDurable = math.MaxUint64

func newFeedRig(t *testing.T) *rig {
	r := newRig(t)
	r.configure(catalog.EnableFeeds())
	return r
}

func (r *rig) set(setting *entry.Setting, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
	r.configure(setting)
}

func (r *rig) subscribe(definition string) {
	r.t.Helper()
	s, err := catalog.ReadDefinition([]byte(definition))
	if err != nil {
		r.t.Fatal(err)
	}
	r.set(r.Catalog().Subscribe("s", s, r.Now()))
}

// publish numbers its messages from zero.
func (r *rig) publish(topic string, count int, key func(n int) string) {
	items := make([]entry.Item, count)
	for n := range items {
		items[n] = entry.Item{ID: r.IDs.Mint(abi.Address{Type: entry.Topics + topic, ID: key(n)}), Key: key(n), Data: fmt.Append(nil, n)}
	}
	r.PublishBatch(topic, items[0].ID.String(), items)
}

// pass lets time go by, with a tick whenever the partition wants one.
func (r *rig) pass(millis int64) {
	for end := r.Now() + millis; r.NextTick() <= end; r.TakeCommit(partition.Commit{}, false) {
		r.SetTime(r.NextTick())
		r.Tick()
	}
}

func (r *rig) lag() uint64 {
	var lag partition.Lag
	for r.CountLag("s", &lag) {
	}
	return lag.Entries
}

// pull goes on for as long as the partition says that there may be more.
func (r *rig) pull(most int) (taken partition.Taken) {
	for len(taken.Entries) == 0 && taken.Due == 0 {
		taken, _ = r.Take(&partition.Taking{Name: "s", Max: most}, allDurable)
	}
	return taken
}

func TestAKeyWithALongBacklogHoldsUpNoOther(t *testing.T) {
	const backlog = 50_000
	r := newFeedRig(t)
	r.subscribe(`{"source":{"topic":"a"},"filter":{"keys":["slow","quick"]},"sink":{"pull":{}}}`)
	r.publish("a", 2*backlog, func(n int) string { return []string{"slow", "other"}[n%2] })
	r.publish("a", 1, func(int) string { return "quick" })
	r.save()
	if lag := r.lag(); lag != backlog+1 {
		t.Errorf("the lag is %d", lag)
	}
	r.pull(1)
	taken := r.pull(10)
	if len(taken.Entries) != 1 || taken.Entries[0].Key != "quick" {
		t.Fatalf("a second consumer gets %v", taken.Entries)
	}
	_, _ = r.Settle(&partition.Settling{Name: "s", Receipts: []feed.Receipt{taken.Receipt(0)}})
	if lag := r.lag(); lag != backlog {
		t.Errorf("after its ack the lag is %d", lag)
	}
}

func TestALeaseOfLargeEntriesEndsEarly(t *testing.T) {
	r := newFeedRig(t)
	r.subscribe(`{"source":{"topic":"a"},"sink":{"pull":{}}}`)
	r.PublishBatch("a", "large", slices.Repeat([]entry.Item{{Data: megabyte}}, 10))
	for _, want := range []int{4, 4, 2, 0} {
		if got := len(r.pull(100).Entries); got != want {
			t.Errorf("a lease has %d entries of a megabyte, not %d", got, want)
		}
	}
}

func TestRetentionReachesEveryTopicAndEveryBatchsName(t *testing.T) {
	const topics, week = 2500, 168 * 3_600_000
	r := newFeedRig(t)
	r.Retention = week
	for n := range topics {
		r.publish(fmt.Sprint("t", n), 1, strconv.Itoa)
	}
	r.publish("long", 40_000, strconv.Itoa)
	r.save()
	before := r.TopicBytes()
	r.SetTime(start + week - 5000)
	if r.pass(4999); r.TopicBytes() != before {
		t.Fatalf("%d of %d bytes are left before their time", r.TopicBytes(), before)
	}
	r.pass(10_000)
	for _, topic := range r.Topics("", 2*topics) {
		census := partition.Census{Topic: view.Topic{Topic: topic}}
		if r.Count(&census); census.Messages != 0 || census.Bytes != 0 {
			t.Fatalf("%v is left", census.Topic)
		}
	}
	r.state.ExpiringTallies(0, func(_ int64, name string) bool {
		t.Errorf("the tally %q is left", name)
		return false
	})
}

func TestAnActorSinkWaitsForItsActorsAndThenTellsThemAll(t *testing.T) {
	const actors, each = 3000, 3
	r := newFeedRig(t)
	r.publish("a", actors*each, func(n int) string { return strconv.Itoa(n % actors) })
	r.subscribe(`{"source":{"topic":"a"},"sink":{"actor":{"type":"t","command":"do"}}}`)
	var out []*turn.Job
	r.pass(100)
	if r.lag() < actors {
		t.Errorf("all but %d entries are in mailboxes, and no turn has ended", r.lag())
	}
	turns := 0
	for next := map[string]int{}; ; r.pass(1000) {
		if out = append(out[:0], r.TakeJobs()...); len(out) == 0 {
			break
		}
		for _, job := range out {
			id, _ := strconv.Atoi(job.Actor.ID)
			if want := fmt.Sprint(id + next[job.Actor.ID]*actors); string(job.Message.Body) != want {
				t.Fatalf("%s gets %s, and is owed %s", job.Actor, job.Message.Body, want)
			}
			next[job.Actor.ID]++
			turns++
			job.Outcome = decided()
			r.Finish(job)
		}
	}
	if turns != actors*each || r.lag() != 0 {
		t.Errorf("there were %d turns, and the lag is %d", turns, r.lag())
	}
}

func TestAnIdempotencyKeyOfATopicIsOneRequestsUntilItExpires(t *testing.T) {
	r := newFeedRig(t)
	r.Retention = 500
	for _, c := range []struct {
		at          int64
		fingerprint uint64
		refused     bool
	}{{0, 0, false}, {1, 0, false}, {499, 2, true}, {500, 2, false}, {999, 0, true}, {999, 2, false}, {1000, 0, false}} {
		r.SetTime(start + c.at)
		if refusal := r.Claim(&partition.Claim{Key: "k", Fingerprint: c.fingerprint}); (refusal != nil) != c.refused {
			t.Errorf("request %d after %d ms gives %v", c.fingerprint, c.at, refusal)
		}
	}
}

// indexed is a rig whose actors' states the test knows.
type indexed struct {
	*rig
	states map[string]string
}

func (r indexed) change(id, state string, events int) {
	r.states[id] = state
	r.ask(id, nil)
	r.finish(decided(slices.Repeat([]abi.Effect{{Kind: abi.EffectEmit, Name: "changed", Data: []byte("{}")}}, events)...))
}

func (r indexed) catchUp() {
	for r.round() {
	}
}

func (r indexed) round() (had bool) {
	round := r.PlanRound("t")
	if round != nil {
		for _, read := range round.Reads {
			read.Reply = []byte(r.states[read.Actor.ID])
		}
		round.Digest()
		r.FinishRound(round)
	}
	return round != nil
}

func (r indexed) search(where ...partition.Condition) (ids []string, ready bool) {
	if ready, refusal := r.Searchable("t", where, r.FeedEnd("t")); !ready || refusal != nil {
		return nil, false
	}
	for from, more := "", true; more; more = from != "" {
		from = r.Search("t", where, from, func(id string) bool {
			ids = append(ids, id)
			return true
		})
	}
	return ids, true
}

func TestASearchOfThousandsOfActorsEqualsAScan(t *testing.T) {
	const actors = 7000
	r, random := indexed{newFeedRig(t), map[string]string{}}, rand.New(rand.NewPCG(1, 0))
	var values [actors][2]int
	change := func(n int) {
		values[n] = [2]int{min(random.IntN(8), 1), min(random.IntN(3), 1)}
		// One query finds a string and a number, so that two terms' actors are merged.
		r.change(fmt.Sprintf("%04d", n), fmt.Sprintf([]string{`{"a":%d,"b":%d}`, `{"a":"%d","b":%d.0}`}[random.IntN(2)], values[n][0], values[n][1]), 1)
	}
	for n := range actors {
		change(n)
	}
	r.set(r.Catalog().Types["t"].Patch([]byte(`{"indexes":["a","b"]}`)))
	r.catchUp()
	r.save()
	for range actors / 4 {
		change(random.IntN(actors))
	}
	if _, ready := r.search(partition.Condition{Field: "a", Value: "1"}); ready {
		t.Error("an index that is behind is searched")
	}
	r.catchUp()
	for _, asked := range [][2]int{{1, -1}, {-1, 0}, {1, 1}, {0, 1}, {1, 0}, {1, 2}} {
		var where []partition.Condition
		var want []string
		for i, value := range asked {
			if value >= 0 {
				where = append(where, partition.Condition{Field: "ab"[i : i+1], Value: fmt.Sprint(value)})
			}
		}
		for n, has := range values {
			if (asked[0] < 0 || asked[0] == has[0]) && (asked[1] < 0 || asked[1] == has[1]) {
				want = append(want, fmt.Sprintf("%04d", n))
			}
		}
		if got, ready := r.search(where...); !ready || !slices.Equal(got, want) {
			t.Errorf("%v finds %d actors, and a scan %d; ready: %v", where, len(got), len(want), ready)
		}
	}
}

func TestASearchIsRightOrWaitsWhileTheFieldsChangeAmidAFilling(t *testing.T) {
	const actors = 1300 // Three rounds.
	r, random, searches := indexed{newFeedRig(t), map[string]string{}}, rand.New(rand.NewPCG(1, 0)), 0
	change := func(n int) {
		r.change(fmt.Sprintf("%04d", n), fmt.Sprintf(`{"a":%d,"b":%d}`, random.IntN(2), random.IntN(2)), 1)
	}
	for n := range actors {
		change(n)
	}
	for step := range 1200 {
		switch choice := random.IntN(8); {
		case choice == 0:
			r.set(r.Catalog().Types["t"].Patch([]byte(`{"indexes":` + []string{`[]`, `["a"]`, `["b"]`, `["a","b"]`, `["a","b"]`}[random.IntN(5)] + `}`)))
		case choice < 3:
			change(random.IntN(actors))
		default:
			r.round()
		}
		for _, field := range []string{"a", "b"} {
			if got, ready := r.search(partition.Condition{Field: field, Value: "1"}); ready {
				want := slices.DeleteFunc(slices.Sorted(maps.Keys(r.states)), func(id string) bool { return !strings.Contains(r.states[id], field+`":1`) })
				if searches++; !slices.Equal(got, want) {
					t.Fatalf("at step %d, %s finds %d actors, and a scan %d", step, field, len(got), len(want))
				}
			}
		}
	}
	if searches < 100 {
		t.Errorf("only %d searches were answered", searches)
	}
}

func TestASearchMissesNoTurnWhileOlderEventsAreFilledIn(t *testing.T) {
	r, blue := indexed{newRig(t), map[string]string{}}, partition.Condition{Field: "colour", Value: "blue"}
	r.change("a", `{}`, 5000)
	r.change("z", `{"colour":"red"}`, 1)
	r.configure(catalog.EnableFeeds())
	r.set(r.Catalog().Types["t"].Patch([]byte(`{"indexes":["colour"]}`)))
	r.catchUp()
	r.change("z", `{"colour":"blue"}`, 1)
	if ids, ready := r.search(blue); ready && len(ids) == 0 {
		t.Error("a search passes over the last turn")
	}
	r.pass(100)
	r.catchUp()
	if ids, _ := r.search(blue); !slices.Equal(ids, []string{"z"}) {
		t.Errorf("once the feed is filled, it finds %q", ids)
	}
}

func TestAReplacedSinkDoesNotSayHowItsSuccessorKeepsOrder(t *testing.T) {
	r := newFeedRig(t)
	slotOf := func(key string) entry.Slot { return entry.SlotOf(abi.Address{Type: entry.Topics + "t", ID: key}) }
	neighbour := 1
	for slotOf(strconv.Itoa(neighbour)) != slotOf("0") {
		neighbour++
	}
	r.subscribe(`{"source":{"topic":"t"},"sink":{"webhook":{}}}`)
	r.publish("t", 2, func(n int) string { return strconv.Itoa(n * neighbour) })
	settle := func(taken partition.Taken, verdict partition.Verdict) {
		if _, p := r.Settle(&partition.Settling{Name: "s", Verdict: verdict, Sink: true, Receipts: []feed.Receipt{taken.Receipt(0)}}); p != nil {
			t.Fatal(p)
		}
	}
	held, _ := r.Take(&partition.Taking{Name: "s", Max: 1, Sink: true}, allDurable)
	r.subscribe(`{"source":{"topic":"t"},"sink":{"postgres":{}}}`)
	settle(held, partition.Return)

	bySlot := &partition.Taking{Name: "s", Max: 1, Sink: true, BySlot: true}
	refused, _ := r.Take(bySlot, allDurable)
	settle(refused, partition.Nack)
	if next, _ := r.Take(bySlot, allDurable); len(next.Entries) > 0 {
		t.Errorf("the key %s overtook a refused entry of its slot", next.Entries[0].Key)
	}
}

func TestManyEndedLeasesBecomeDeadLettersInSteps(t *testing.T) {
	const leases = 100
	r := newFeedRig(t)
	r.subscribe(`{"source":{"topic":"t"},"retry_after":[],"sink":{"pull":{}}}`)
	r.publish("t", leases, strconv.Itoa)
	for range leases {
		r.pull(1)
	}
	r.SetTime(r.Now() + 60_000)
	if taken := r.pull(1); r.lag() < leases/2 || r.lag() == leases || taken.Due > r.Now() {
		t.Fatalf("one step left %d of %d, and the next is due at %d", r.lag(), leases, taken.Due)
	}
	for range leases {
		r.pull(1)
	}
	if r.lag() != 0 {
		t.Errorf("%d are left", r.lag())
	}
}
