package cluster

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/netns"
)

var duration = flag.Duration("for", 0, "draw faults at random for this long, instead of causing each once")

// ordeal is a cluster in namespaces, under the load of hasty clients.
type ordeal struct {
	*cluster
	load *load
	r    *rand.Rand
}

// A fault harms a host that owns something, makes sure that this was felt, and ends the harm.
type fault struct {
	name  string
	cause func(o *ordeal, victim *member, before view)
}

var (
	processFaults = []fault{
		{"kill", kill}, {"freeze", freeze}, {"wake up deposed", wakeUpDeposed},
		{"kill all", killAll}, {"kill in a split", killInASplit},
	}
	networkFaults = []fault{
		{"isolate", isolate}, {"cut one link", cutOneLink}, {"deafen", deafen}, {"mute", mute},
		{"delay", delay}, {"lose", lose}, {"flap", flap},
	}
	clockFaults = []fault{
		{"clock ahead", skew(time.Minute)}, {"clock behind", skew(-time.Minute)}, {"start two days ahead", startDaysAhead},
	}
)

func TestPromisesHoldThroughFaults(t *testing.T) {
	Parallel(t)
	t.Logf("repeat with -seed %d", *Seed)
	if *duration == 0 {
		for name, faults := range map[string][]fault{"processes": processFaults, "network": networkFaults, "clocks": clockFaults} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				newOrdeal(t, Random(t), 3, name == "clocks").endure(faults)
			})
		}
		return
	}
	// Each round has a new cluster, which bounds its histories.
	const faultsPerRound = 20
	all := slices.Concat(processFaults, networkFaults, clockFaults)
	for round, end := uint64(1), time.Now().Add(*duration); time.Now().Before(end) && !t.Failed(); round++ {
		r := rand.New(rand.NewPCG(*Seed, round))
		var faults []fault
		for range faultsPerRound {
			faults = append(faults, all[r.IntN(len(all))])
		}
		var skipped bool
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			defer func() { skipped = t.Skipped() }()
			newOrdeal(t, r, 3+2*int(1-round%2), true).endure(faults)
		})
		if skipped {
			t.SkipNow()
		}
	}
}

func newOrdeal(t *testing.T, r *rand.Rand, size int, withClocks bool) *ordeal {
	t.Helper()
	c := newCluster(t).inNamespaces(r)
	if withClocks {
		var err error
		c.program, err = skewable()
		Check(t, err)
	}
	return c.underLoad(r, size)
}

func (c *cluster) underLoad(r *rand.Rand, size int) *ordeal {
	c.t.Helper()
	c.form(size, workload...)
	return &ordeal{c, c.startLoad(r, hasty), r}
}

func (o *ordeal) endure(faults []fault) {
	for _, f := range faults {
		o.step(f.name, func(*testing.T) {
			victim, before := o.choose()
			f.cause(o, victim, before)
			o.recovered()
			o.load.progresses()
		})
	}
	o.settle()
	o.load.finish()
}

// choose draws a victim. Once ownership is even, every host owns something.
func (o *ordeal) choose() (*member, view) {
	o.t.Helper()
	return o.members[o.r.IntN(len(o.members))], o.settle()
}

// between draws a duration.
func (o *ordeal) between(least, most time.Duration) time.Duration {
	return least + time.Duration(o.r.Int64N(int64(most-least)))
}

// failsOver waits until the others serve what the victim owned.
func (o *ordeal) failsOver(victim *member, before view) {
	o.t.Helper()
	o.recovered(fenced(before.ownedBy(victim)), ownsNothing(victim))
	o.load.progresses()
}

func kill(o *ordeal, victim *member, before view) {
	o.kill(victim)
	o.failsOver(victim, before)
	o.start(victim)
}

func freeze(o *ordeal, victim *member, before view) {
	o.freeze(victim)
	o.failsOver(victim, before)
	time.Sleep(longestWait) // Now the requests that await it are newer than what it knows.
	o.thaw(victim)
}

// wakeUpDeposed thaws an owner where no news reaches it, and leaves its clients with it for a while.
func wakeUpDeposed(o *ordeal, victim *member, before view) {
	o.freeze(victim)
	o.isolate(victim)
	o.failsOver(victim, before)
	time.Sleep(longestWait)
	o.thaw(victim)
	time.Sleep(longestWait)
	o.heal()
}

func killAll(o *ordeal, _ *member, before view) {
	o.kill(o.members...)
	for _, i := range o.r.Perm(len(o.members)) {
		time.Sleep(o.between(0, 500*time.Millisecond))
		o.start(o.members[i])
	}
	o.recovered(fenced(before.Partitions))
}

// killInASplit slows the network, to make a split long enough to aim at.
func killInASplit(o *ordeal, victim *member, before view) {
	const tries = 6
	for try := range tries {
		p := before.ownedBy(victim)[0]
		o.spoil(o.members, o.members, netns.Fault{Delay: 20 * time.Millisecond})
		o.split(victim, p)
		splitting := func() (now, listed bool) {
			v, err := victim.view()
			Check(o.t, err)
			shown, listed := v.partition(p.ID)
			return shown.Splitting, listed
		}
		Eventually(o.t, func() error {
			now, listed := splitting()
			return Unless(now || !listed, "partition %d has not begun to split", p.ID)
		})
		time.Sleep(o.between(0, 400*time.Millisecond) >> (2 * try))
		hit, _ := splitting()
		if hit {
			o.kill(victim)
		}
		o.heal()
		o.recovered(halved(before, p))
		if hit {
			o.load.progresses()
			o.start(victim)
			return
		}
		before = o.settle()
	}
	o.t.Fatalf("%d splits were over before the kill", tries)
}

func isolate(o *ordeal, victim *member, before view) {
	o.isolate(victim)
	o.failsOver(victim, before)
	o.heal()
}

// cutOneLink leaves hosts that can each reach a majority, but not each other. It lasts long enough for an election.
func cutOneLink(o *ordeal, victim *member, _ view) {
	others := except(o.members, victim)
	o.cut(victim, others[o.r.IntN(len(others))])
	o.drops(5)
	time.Sleep(o.between(6*time.Second, 10*time.Second))
	o.heal()
}

func deafen(o *ordeal, victim *member, before view) {
	o.spoil(except(o.members, victim), []*member{victim}, blackHole)
	victim.state = absent
	o.failsOver(victim, before)
	o.heal()
}

func mute(o *ordeal, victim *member, before view) {
	o.spoil([]*member{victim}, except(o.members, victim), blackHole)
	victim.state = absent
	o.failsOver(victim, before)
	o.heal()
}

func delay(o *ordeal, _ *member, _ view) {
	by := o.between(20*time.Millisecond, 50*time.Millisecond)
	o.spoil(o.members, o.members, netns.Fault{Delay: by, Jitter: by})
	since := time.Now()
	o.load.progresses()
	if took := o.load.quickestAdd(since); took < 2*by {
		o.t.Fatalf("an add took %s, too little to hear from another host %s away", took, by)
	}
	o.heal()
}

func lose(o *ordeal, _ *member, _ view) {
	o.spoil(o.members, o.members, netns.Fault{Loss: 0.02 + 0.04*o.r.Float64()})
	o.drops(100)
	o.load.progresses()
	o.heal()
}

// flap cuts a host off for spells that may or may not be long enough to be noticed.
func flap(o *ordeal, victim *member, _ view) {
	for range 5 {
		o.isolate(victim)
		o.drops(1)
		time.Sleep(o.between(100*time.Millisecond, 3*time.Second))
		o.heal()
		time.Sleep(o.between(100*time.Millisecond, time.Second))
	}
}

func skew(by time.Duration) func(*ordeal, *member, view) {
	return func(o *ordeal, victim *member, before view) {
		o.skew(victim, by)
		o.failsOver(victim, before)
		o.skew(victim, 0)
	}
}

// startDaysAhead brings a host back with a clock by which every key has expired.
func startDaysAhead(o *ordeal, victim *member, before view) {
	e := everywhere{o.t, except(o.members, victim), counter.Name}
	var actors []Actor
	for i := range spread {
		actors = append(actors, e.via(i).Fresh())
		actors[i].Insist("add", `{"by":1}`, Key("k")).Replies(Value(1))
	}
	type token struct {
		Token   string
		Expires time.Time
	}
	issue := func(via *member) token {
		return Decode[token](via.Insist(o.t, "POST", "/v1/tokens", ToJSON(Object{"name": Unique("brief"), "role": "call", "expires_in": "1h"})).Is(201))
	}
	older := issue(except(o.members, victim)[0])
	o.kill(victim)
	o.skew(victim, 48*time.Hour)
	o.start(victim)
	// Its clock must neither stretch a new token's life, nor end another's.
	if left := time.Until(issue(victim).Expires); left > 2*time.Hour || left < 0 {
		o.t.Fatalf("a token for an hour has %s left", left)
	}
	victim.Insist(o.t, "GET", "/v1/whoami", "", Header("Authorization", "Bearer "+older.Token)).Is(200)
	o.failsOver(victim, before)
	o.skew(victim, 0)
	o.settle()
	for _, a := range actors {
		a.Insist("add", `{"by":1}`, Key("k")).Replies(Value(1))
	}
}
