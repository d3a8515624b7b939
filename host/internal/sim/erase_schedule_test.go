package sim

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// A run about erasure and retention has partitions of its own, since the other models forget nothing.
// They crash and split, each with a standby, while jobs, fetches, leases and deliveries are under way.

func TestThePromisesOfErasureHold(t *testing.T) {
	kind{simulateErasure, 16, []string{
		"crash", "split", "scrub", "history trimmed", "actor expired", "grave that keeps mail", "items blanked", "feed trimmed",
		"entry set aside", "erasure of subscription", "erasure of endpoint", "caller of an erased actor", "read of a trimmed actor", "key used afresh",
	}}.test(t)
}

const erasureSteps = 1200

type graveyard struct {
	annals
	rand  *rand.Rand
	trace func(string, ...any)
	now   int64
	ids   []string
	homes map[[8]byte]abi.Address // By hash.
	plots []*plot
	marks int
	mint  *entry.Minter
	sent  []entry.ID
}

// plot is a partition.
type plot struct {
	*inmem.Owner
	span        entry.Range
	log         inmem.Log
	standby     *state.State
	standbyDisk state.Memory
	time        int64 // Of its journal.

	durable, sentOut uint64
	pools            map[uint32]*inmem.Pool
	jobs, ran        []*turn.Job
	fetches          []partition.Fetch
	leased           []feed.Receipt
	round            *partition.Round
	unread, waiting  int
}

func simulateErasure(seed uint64, seen tally, trace func(string, ...any)) (_ inmem.Log, err error) {
	r := rand.New(rand.NewPCG(seed, 7))
	g := &graveyard{rand: r, trace: trace, now: 1e12, mint: entry.NewMinter(1, 1), homes: map[[8]byte]abi.Address{}, annals: annals{
		seen: seen, lives: map[abi.Address]*lifeSoFar{}, owned: map[string]bool{}, erased: map[string]int{}, asked: map[abi.Address]int{}, untaken: map[entry.ID]bool{},
	}}
	step := 0
	defer catch(&step, &err)
	for n := range 2*transients + r.IntN(6) {
		id := fmt.Sprint("who-", n)
		home := entry.KeyedID(diarist(id), "")
		g.ids, g.homes[[8]byte(home[:8])] = append(g.ids, id), diarist(id)
	}
	g.found()
	floodAt := r.IntN(4 * erasureSteps)
	for actions := g.actions(); step < erasureSteps; step++ {
		if step == floodAt {
			g.flood()
		}
		actions.pick(r)()
	}
	g.conclude()
	return g.plots[0].log, nil
}

func (g *graveyard) actions() (c choices[func()]) {
	on := func(act func(*plot)) func() { return func() { act(pick(g.rand, g.plots)) } }
	c.add(60, func() { g.request(g.resident(), g.anyWish()) })
	c.add(5, g.visit)
	c.add(4, func() {
		actor := diarist(pick(g.rand, g.ids))
		p := g.home(entry.SlotOf(actor))
		g.do(p, func() { p.Resume(actor) })
	})
	c.add(60, on(g.work))
	c.add(60, on(g.commit))
	c.add(30, on(g.deliver))
	c.add(30, on(g.tick))
	c.add(10, func() { g.now += g.rand.Int64N(500) })
	c.add(20, on(g.consume))
	c.add(10, on(func(p *plot) { g.index(p) }))
	c.add(8, on(g.respond))
	c.add(15, g.look)
	c.add(2+g.rand.IntN(5), func() { g.erase(pick(g.rand, g.ids)) })
	c.add(2, on(g.redrive))
	c.add(2, on(g.crash))
	c.add(g.rand.IntN(2), g.deploy)
	c.add(1, on(g.split))
	c.add(1, g.scrub)
	return c
}

func (g *graveyard) found() {
	p := &plot{span: entry.Whole}
	g.plots = []*plot{p}
	g.open(p, state.Memory{}, state.Memory{})
	must(p.ConfigureAll(p.Catalog().Upgrade(datadir.Format)))
	must(p.Configure(&entry.Setting{Name: "endpoint/shop", Value: []byte(`{"url":"http://shop.invalid"}`)}))
	g.deploy()
	must(p.Patch("diary", fmt.Appendf(nil, `{"keep_events":%d,"expire_after":"%dms","indexes":["kind"],"retry_after":["100ms"],"on_failure":%q}`,
		keptEvents, expiryMillis, pick(g.rand, []string{"restart", "resume", "escalate"}))))
	sub, err := catalog.ReadDefinition([]byte(`{"source":{"type":"diary"},"retry_after":["300ms"],"sink":{"pull":{}}}`))
	must(err)
	setting, err := p.Catalog().Subscribe("s", sub, g.now)
	must(err)
	must(p.Configure(setting))
	g.commit(p)
}

func (g *graveyard) open(p *plot, disk, standbyDisk state.Memory) {
	*p = plot{span: p.span, log: p.log, time: p.time, standbyDisk: standbyDisk, pools: map[uint32]*inmem.Pool{}}
	var err error
	p.standby, _, err = p.log.Replay(standbyDisk, p.span)
	must(err)
	p.Owner, err = inmem.Claim(&p.log, p.log.Append, disk, partition.Config{Range: p.span, IDs: g.mint, Rand: g.rand, Retention: 20_000, Tracer: newTracer()})
	must(err)
	p.SetTime(g.now)
	g.commit(p)
}

func (g *graveyard) home(slot entry.Slot) *plot {
	return g.plots[slices.IndexFunc(g.plots, func(p *plot) bool { return p.span.Has(slot) })]
}

func (g *graveyard) do(p *plot, work func()) {
	p.SetTime(g.now)
	work()
	p.jobs = append(p.jobs, p.TakeJobs()...)
}

func (g *graveyard) commit(p *plot) { g.store(p, g.rand.IntN(8) == 0) }

func (g *graveyard) store(p *plot, seal bool) {
	p.jobs = append(p.jobs, p.TakeJobs()...)
	c := p.TakeCommit(partition.Commit{}, seal)
	if len(c.Entries) > 0 {
		must(entry.Read(c.Entries, func(position uint64, e entry.Entry) error {
			if clock, ok := e.(*entry.Clock); ok {
				p.time = clock.Time
			}
			g.trace("%v %d: %T %.200s", p.span, position, e, asJSON(e))
			g.read(e, p.time, func(id entry.ID) abi.Address { return g.homes[[8]byte(id[:8])] })
			return nil
		}))
		must(p.standby.Replay(c.Entries))
	}
	must(p.Store(&c))
	p.durable, p.sentOut, p.fetches = c.Position, c.Sent, append(p.fetches, c.Fetches...)
	if g.rand.IntN(10) == 0 {
		p.WriteDisk()
	}
	if g.rand.IntN(20) == 0 {
		p.saveStandby()
	}
}

func (p *plot) saveStandby() {
	_, mark, err := p.log.Replay(p.standbyDisk, p.span)
	must(err)
	p.standbyDisk.Write(p.standby.Seal(), mark)
	p.standby.Written()
}

// save brings both disks up to date, and compares them.
func (g *graveyard) save(p *plot) {
	for g.store(p, true); p.WriteDisk(); {
	}
	p.saveStandby()
	must(state.Shed(p.Disk, p.span, p.Disk))
	must(state.Shed(p.standbyDisk, p.span, p.standbyDisk))
	sameRows(p.Disk, p.standbyDisk)
}

// crash loses what is not committed, and may let the standby take over.
func (g *graveyard) crash(p *plot) {
	g.trace("crash %v", p.span)
	g.seen["crash"]++
	maps.DeleteFunc(g.asked, func(actor abi.Address, _ int) bool { return p.span.Holds(actor) })
	if g.rand.IntN(2) == 0 {
		g.open(p, p.standbyDisk, p.Disk)
	} else {
		g.open(p, p.Disk, p.standbyDisk)
	}
}

func (g *graveyard) split(p *plot) {
	if len(g.plots) == 4 {
		return
	}
	g.seen["split"]++
	p.Note(new(entry.Seal))
	g.save(p)
	middle, disk, standbyDisk := (p.span.Lo+p.span.Hi)/2, p.Disk, p.standbyDisk
	other := &plot{span: entry.Range{Lo: middle, Hi: p.span.Hi}, time: p.time}
	p.span.Hi, p.log, g.plots = middle, nil, append(g.plots, other)
	for _, half := range []*plot{p, other} {
		g.open(half, maps.Clone(disk), maps.Clone(standbyDisk))
	}
}

func (g *graveyard) deploy() {
	for _, p := range g.plots {
		version := 1
		if t := p.Catalog().Types["diary"]; t != nil {
			version += int(t.Version)
		}
		g.do(p, func() {
			_, err := p.Deploy("", diaryGuest(version))
			must(err)
		})
		g.commit(p)
	}
}

// The first few actors get little mail, so that they can finish.
const transients = 2

func (g *graveyard) resident() string { return pick(g.rand, g.ids[transients:]) }

func (g *graveyard) visit() {
	if id := pick(g.rand, g.ids[:transients]); !g.home(entry.SlotOf(diarist(id))).Knows(diarist(id)) {
		g.request(id, g.anyWish())
		g.request(id, wish{Do: "stop"})
	}
}

func (g *graveyard) anyWish() wish {
	deeds := []string{"", "", "", "", "reject", "panic", "stash", "tell", "ask", "timer", "defer", "fetch", "spawn", "escalate", "watch", "stop"}
	return wish{Do: pick(g.rand, deeds), Other: g.resident(), More: g.rand.IntN(3)}
}

func (g *graveyard) request(id string, w wish) {
	g.marks++
	w.Mark = fmt.Sprintf("#%d#", g.marks)
	to := diarist(id)
	if w.Other == id {
		w.Do = ""
	}
	r := &partition.Request{Message: entry.Message{ID: g.mint.Mint(to), To: to, Command: "do", Body: asJSON(w)}}
	m, p, erasures := &r.Message, g.home(entry.SlotOf(to)), g.erasures
	// A trace's state must go with its actor too, unless the turn hands it to another.
	if m.Trace = traceOf(w.Do); slices.Contains([]string{"", "reject", "stash", "timer", "defer"}, w.Do) {
		m.Trace = traceOf(w.Mark)
	}
	if g.rand.IntN(3) == 0 { // The next incarnation uses the same keys.
		m.Key, m.Fingerprint = fmt.Sprint("key ", g.rand.IntN(200)), uint64(g.marks)
		m.ID = entry.KeyedID(to, m.Key)
		if p.State.Buried(m.ID) != nil {
			g.seen["key used afresh"]++
		}
	}
	switch g.rand.IntN(8) {
	case 0:
		r.Delay = 2000
	case 1:
		m.Hold = &entry.Hold{Every: 1000}
	case 2, 3, 4:
		m.Asked = true
	}
	p.waiting++
	r.Release = func() {
		p.waiting--
		g.shows(erasures, "an answer", asJSON([]any{string(r.Reply), r.Problem}))
		if r.Problem != nil && r.Problem.Code == "erased" {
			g.seen["caller of an erased actor"]++
		}
	}
	g.sent = append(g.sent, m.ID)
	g.do(p, func() { p.Submit(r) })
}

// flood erases an actor that has more than one step can sweep, twice over, and uses its id meanwhile.
func (g *graveyard) flood() {
	id := pick(g.rand, g.ids)
	g.erase(id)
	for range 2 {
		for range 3 {
			g.request(id, wish{More: 2500})
		}
		for range 6 {
			g.work(g.home(entry.SlotOf(diarist(id))))
		}
		for range 1500 {
			g.request(id, wish{})
		}
		g.erase(id)
	}
	for range 20 {
		g.request(id, g.anyWish())
	}
}

func (g *graveyard) erase(id string) {
	actor := diarist(id)
	p := g.home(entry.SlotOf(actor))
	g.trace("erase %s", id)
	g.commit(p) // So that the model tells it from an expiry.
	if p.Knows(actor) {
		g.asked[actor]++
	}
	g.do(p, func() { p.Erase(actor) })
}

// work gives jobs their outcomes, and takes back those that got theirs earlier.
func (g *graveyard) work(p *plot) {
	ran, jobs := p.ran, p.jobs
	p.ran, p.jobs = nil, nil
	for _, job := range jobs {
		if g.rand.IntN(4) == 0 {
			p.jobs = append(p.jobs, job)
			continue
		}
		version := job.Type.Version
		if p.pools[version] == nil || g.rand.IntN(10) == 0 {
			p.pools[version] = p.NewPool(func() inmem.Guest { return diaryGuest(int(version)) })
		}
		p.pools[version].Run([]*turn.Job{job})
		require(job.Problem == nil || job.Problem.Code != turn.CodeTrimmed, "%v", job.Problem)
		p.ran = append(p.ran, job)
	}
	for _, job := range ran {
		g.do(p, func() { p.Finish(job) })
	}
}

func (g *graveyard) tick(p *plot) { g.do(p, p.Tick) }

func (g *graveyard) deliver(p *plot) {
	for _, to := range g.plots {
		if d := p.Outgoing(to.span, p.sentOut); d != nil {
			g.do(to, func() { to.Receive(d) })
			g.commit(to)
			g.do(p, func() { p.Delivered(d) })
		}
	}
}

func (g *graveyard) respond(p *plot) {
	if len(p.fetches) > 0 {
		f := p.fetches[0]
		p.fetches = p.fetches[1:]
		g.do(p, func() { p.Fetched(f, entry.Outcome{Status: 200, Reply: f.Body}, g.rand.IntN(3) == 0) })
	}
}

// consume settles the last lease, or leaves it to end, and takes the next.
func (g *graveyard) consume(p *plot) {
	g.take(p, pick(g.rand, []partition.Verdict{partition.Ack, partition.Ack, partition.Nack, partition.Extend}), 1+g.rand.IntN(40))
}

func (g *graveyard) take(p *plot, verdict partition.Verdict, most int) (busy bool) {
	g.do(p, func() {
		_, refusal := p.Settle(&partition.Settling{Name: "s", Verdict: verdict, Receipts: p.leased, Lease: 200})
		must(refusal.Err())
		taken, refusal := p.Take(&partition.Taking{Name: "s", Max: most, Lease: 1000}, p.durable)
		must(refusal.Err())
		p.leased, busy = nil, len(taken.Entries) > 0 || taken.Due == 0
		for i, e := range taken.Entries {
			g.shows(g.erasures, "a lease", e.Data)
			delete(g.untaken, e.ID)
			p.leased = append(p.leased, taken.Receipt(i))
		}
	})
	return busy
}

func (g *graveyard) redrive(p *plot) {
	g.do(p, func() {
		p.DisposeSome(partition.Filter{Type: entry.Subscriptions + "s"}, partition.Redrive, "", p.End())
	})
}

func (g *graveyard) index(p *plot) (busy bool) {
	g.do(p, func() {
		if p.round == nil {
			if p.round = p.PlanRound("diary"); p.round != nil {
				p.unread = len(p.round.Reads)
				for _, read := range p.round.Reads {
					read.Release = func() { p.unread-- }
					p.Read(read)
				}
			}
		} else if p.unread == 0 {
			p.round.Digest()
			p.FinishRound(p.round)
			p.round, busy = nil, true
		}
	})
	return busy || p.round != nil
}

// look reads all that there is to see of an actor.
func (g *graveyard) look() {
	actor := diarist(pick(g.rand, g.ids))
	p, erasures := g.home(entry.SlotOf(actor)), g.erasures
	r, trimmed := &partition.Read{Actor: actor}, p.FirstKept(actor) > 1
	p.waiting++
	r.Release = func() {
		if p.waiting--; r.Problem != nil {
			require(r.Problem.Code == "unknown_actor", "%v", r.Problem)
			return
		}
		g.shows(erasures, "a state", r.Reply)
		require(r.Seq > 0 && decode[diary](r.Reply).Count == r.Seq, "after %d events the state is %s", r.Seq, r.Reply)
		if trimmed {
			g.seen["read of a trimmed actor"]++
		}
	}
	g.do(p, func() { p.Read(r) })

	events, timers, letters := partition.Pager[view.Event]{Limit: 50}, partition.Pager[view.Timer]{Limit: 50}, partition.Pager[view.Message]{Limit: 50}
	if p.Events(actor, 0, &events) == nil {
		require(events.Items[0].Seq == p.FirstKept(actor), "the events of %s start at %d", actor, events.Items[0].Seq)
	}
	p.Timers(actor, "", &timers)
	p.DeadLetters(partition.Filter{Type: "diary"}, "", p.End(), &letters)
	tail, _, _ := p.Tail(&partition.Tail{Feed: "diary", From: entry.Watermarks{}.Raised(entry.Whole, g.rand.Uint64N(p.FeedEnd("diary")+1))}, p.durable)
	all := []any{events.Items, timers.Items, letters.Items, p.Mailbox(actor)}
	for _, e := range tail {
		all = append(all, string(e.Data))
	}
	for _, id := range g.sent[max(len(g.sent)-30, 0):] {
		m, _ := g.home(id.Slot()).Message(id)
		all = append(all, m)
	}
	g.shows(erasures, "a look-up", asJSON(all))
	p.Search("diary", []partition.Condition{{Field: "kind", Value: "diary"}}, "", func(id string) bool {
		require(p.Seq(diarist(id)) > 0, "the index finds the erased %s", id)
		return true
	})
}

// scrub does as a compaction does, while turns go on. Then no disk may hold anything that was erased before.
func (g *graveyard) scrub() {
	g.trace("scrub")
	g.seen["scrub"]++
	erasures := g.erasures
	for range 2 {
		for _, p := range g.plots {
			for s, more := new(partition.Scrubbing), true; more; {
				g.do(p, func() { more = p.Scrub(s) })
				if g.commit(p); s.Waiting {
					g.deliver(p)
				} else if g.rand.IntN(4) == 0 {
					g.work(p)
				}
			}
		}
	}
	for _, p := range g.plots {
		g.save(p)
		for key, value := range p.Disk {
			g.shows(erasures, fmt.Sprintf("table %d", key[0]), append([]byte(key), value...))
		}
	}
}

// rest does all that can be done without more time passing.
func (g *graveyard) rest() {
	for quiet := 0; quiet < 3; quiet++ {
		for _, p := range g.plots {
			position := p.State.Position()
			g.tick(p)
			g.work(p)
			g.respond(p)
			g.deliver(p)
			busy := g.index(p)
			busy = g.take(p, partition.Ack, 1000) || busy
			if g.commit(p); busy || position != p.State.Position() || len(p.jobs)+len(p.ran)+len(p.fetches) > 0 {
				quiet = 0
			}
		}
	}
}

// conclude lets everything end. Then it erases every actor, which must leave not even an id.
func (g *graveyard) conclude() {
	for range 6 {
		g.now += 5000
		g.rest()
	}
	require(len(g.untaken) == 0, "%d events were never delivered", len(g.untaken))
	for _, id := range g.ids {
		g.checkKin(diarist(id))
	}
	for known := true; known; g.rest() {
		known = false
		for _, id := range g.ids {
			known = g.home(entry.SlotOf(diarist(id))).Knows(diarist(id)) || known
			g.erase(id)
		}
	}
	g.scrub()
	for _, p := range g.plots {
		var lag partition.Lag
		for p.CountLag("s", &lag) {
		}
		require(p.waiting == 0 && lag.Entries == 0 && p.State.ActorCount() == 0, "%d callers, %d entries and %d actors are left", p.waiting, lag.Entries, p.State.ActorCount())
		checkGroups(p.Partition)
		for key, value := range p.Disk {
			require(!bytes.Contains(append([]byte(key), value...), []byte("who-")), "the row %q is left: %q", key, value)
			const actors, deadLetters, graves, kept = 1, 10, 24, 25
			require(key[0] < actors || key[0] > deadLetters && key[0] != graves && key[0] != kept, "the row %q is left", key)
		}
	}
}

// checkKin requires that an actor and those that it has to do with agree, and that its history is short.
func (g *graveyard) checkKin(actor abi.Address) {
	at := func(actor abi.Address) (*state.State, *state.Actor) {
		s := g.home(entry.SlotOf(actor)).State
		return s, s.Actor(actor)
	}
	s, a := at(actor)
	if a == nil {
		return
	}
	if a.Parent != nil {
		theirs, parent := at(a.Parent.Actor)
		_, linked := theirs.Linked(parent, entry.Child, actor)
		require(linked, "%s has the parent %s, which does not know it", actor, a.Parent.Actor)
	}
	s.Links(a, entry.Child, func(other abi.Address, _ entry.ID) {
		_, child := at(other)
		require(child != nil && child.Parent != nil && child.Parent.Actor == actor, "%s has the child %s, which does not know it", actor, other)
	})
	s.Links(a, entry.Watcher, func(other abi.Address, notice entry.ID) {
		theirs, _ := at(other)
		require(theirs.Message(notice) != nil, "%s has the watcher %s, which does not know it", actor, other)
	})
	s.Names(a, "w", "", func(m *state.Message) bool {
		theirs, watched := at(m.Sender)
		_, linked := theirs.Linked(watched, entry.Watcher, actor)
		require(linked || m.Place != entry.Awaiting, "%s watches %s, which does not know it", actor, m.Sender)
		return true
	})
	l := g.life(actor)
	require(a.Seq-a.Snapshot.Seq < 2*keptEvents || a.Weight-a.Snapshot.Weight < a.Snapshot.Size, "%s has %d events since its snapshot", actor, a.Seq-a.Snapshot.Seq)
	require(l.ended == 0 || len(l.waiting) > 0 || l.ended+10_000 > g.now, "%s has not expired", actor)
}
