package sim

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	steps    = 3000 // In one run, before it drains.
	start    = 1_893_456_000_000
	endpoint = "till"
)

// All run the same behaviour. The last gets mail before it is deployed.
var typeNames = []string{"agent", "peer", "late"}

// tally counts the things that have happened, by name.
type tally map[string]int

// sim is one run.
type sim struct {
	rand   *rand.Rand
	seen   tally
	trace  func(format string, args ...any)
	oracle *oracle

	temper    *temper
	behaviour *actor.Behaviour
	// One time in so many; zero for never.
	appendOdds, deathOdds, sealOdds int
	healthy                         bool

	mostParts int // Besides the control journal.

	wall     int64
	ids      *entry.Minter
	parts    []*part // The control journal, then those that have not been divided.
	allParts []*part
	hosts    []*host // Oldest first; all but a partition's last are deposed, and may not know.
	frozen   []*host
	catalogs []*catalog.Catalog // The control journal's, as acknowledged.

	parcels, receipts []*parcel
	orphans           [][]*call // Batches whose owner was lost.
	keyed             []*order

	feedUsers
}

// simulate returns the journals of a seed's run, and the promise that it broke, if any.
func simulate(seed uint64, seen tally, trace func(string, ...any)) (inmem.Log, error) {
	s := newSim(seed, seen, trace)
	r := s.rand
	cast := []actor.Address{"late/0"}
	for i := range min(s.mostParts, 3) + r.IntN(6) {
		cast = append(cast, actor.At(typeNames[i%2], fmt.Sprint(i/2)))
	}
	s.temper = newTemper(r, cast)
	s.behaviour = s.temper.behaviour()

	return s.play(func(step *int) {
		s.setUp()
		// These are dear, so a run has one of each at most.
		crowdAt, heavyAt := r.IntN(12*steps), r.IntN(3*steps)
		for actions := s.actions(); *step < steps; *step++ {
			switch to := s.anyActor(); *step {
			case crowdAt:
				s.sendCrowd(s.owner(to))
			case heavyAt:
				s.sendHeavy(s.owner(to), to)
			default:
				actions.pick(r)()
			}
		}
		s.drain()
	})
}

func newSim(seed uint64, seen tally, trace func(string, ...any)) *sim {
	r := rand.New(rand.NewPCG(seed, 0))
	return &sim{
		rand: r, seen: seen, trace: trace, oracle: newOracle(pick(r, []int64{30, 2000, 3_600_000}), seen, trace),
		appendOdds: 60 * some(r, 5), deathOdds: 20 * some(r, 5), sealOdds: pick(r, []int{2, 10, 100}),
		wall: start, ids: entry.NewMinter(1, 0), mostParts: pick(r, []int{1, 3, 4, 6}),
	}
}

// catch, when deferred, turns a broken promise into an error that names its step.
func catch(step *int, err *error) {
	switch failure := recover().(type) {
	case nil:
	case violation:
		*err = fmt.Errorf("step %d: %s", *step, failure)
	default:
		*err = fmt.Errorf("step %d: panic: %v\n%s", *step, failure, debug.Stack())
	}
}

func (s *sim) play(run func(step *int)) (journals inmem.Log, err error) {
	step := 0
	defer catch(&step, &err)
	run(&step)
	for _, p := range s.allParts {
		journals = append(journals, p.log...)
	}
	return journals, nil
}

func (s *sim) setUp() {
	s.addPart(newLedger(control), state.Memory{})
	rest := entry.Whole
	for n := s.rand.IntN(min(s.mostParts, 3)); n > 0 && rest.Width() > 1; n-- {
		at := s.cut(rest)
		s.addPart(newLedger(entry.Range{Lo: rest.Lo, Hi: at}), state.Memory{})
		rest.Lo = at
	}
	s.addPart(newLedger(rest), state.Memory{})
	s.rest()
	s.deploy("agent")
	s.deploy("peer")
	s.configure(func(h *host) error {
		return h.Configure(catalog.SetEndpoint(endpoint, []byte(`{"url":"http://till.invalid"}`)))
	})
	s.changeSettings()
	s.rest()
}

// anyHost favours those that have the most actors.
func (s *sim) anyHost() *host {
	if s.rand.IntN(6) == 0 && len(s.hosts) > 0 {
		if h := pick(s.rand, s.hosts); !h.sealing {
			return h
		}
	}
	return s.owner(s.anyActor())
}

func (s *sim) onHost(action func(*host)) func() { return func() { action(s.anyHost()) } }

func (s *sim) onActor(action func(*host, abi.Address)) func() {
	return func() {
		actor := s.anyActor()
		action(s.owner(actor), actor)
	}
}

// progress weighs what the hosts do by themselves.
func (s *sim) progress() (c choices[func()]) {
	r, onHost := s.rand, s.onHost
	for _, progress := range []func(*host){s.runJobs, s.finishJobs, s.commit, s.tick} {
		c.add(30+r.IntN(150), onHost(progress))
	}
	c.add(20+r.IntN(40), func() { s.wall += r.Int64N(pick(r, []int64{3, 30, 200})) })
	c.add(some(r, 20), onHost(s.writeDisk))
	c.add(some(r, 8), onHost(s.answerCheckBack))
	c.add(some(r, 6), onHost(s.follow))
	c.add(some(r, 2), onHost(s.tail))
	if s.mostParts > 1 {
		c.add(10+r.IntN(50), onHost(s.dispatch))
		c.add(10+r.IntN(50), s.arrive)
		c.add(10+r.IntN(30), s.acknowledge)
		c.add(1+r.IntN(6), onHost(s.seal))
		c.add(some(r, 2), onHost(s.shed))
	}
	return c
}

// actions weighs what can happen next, differently in each run.
func (s *sim) actions() choices[func()] {
	r, onActor, c := s.rand, s.onActor, s.progress()
	c.add(10+r.IntN(30), onActor(s.sendOne))
	c.add(some(r, 8), onActor(s.sendBatch))
	c.add(some(r, 15), s.sendAgain)
	c.add(5+r.IntN(20), s.resendAny)
	c.add(some(r, 15), onActor(func(h *host, actor abi.Address) { s.read(h, actor) }))
	c.add(some(r, 4), onActor(s.abandon))

	// The next message to an actor would hide that an operator's action failed to wake it.
	restOdds := pick(r, []int{2, 50, 500})
	operator := func(weight int, action func()) {
		c.add(weight, func() {
			if action(); r.IntN(restOdds) == 0 {
				s.rest()
			}
		})
	}
	operator(4+r.IntN(12), onActor(s.resume))
	operator(some(r, 3), onActor(s.skip))
	operator(some(r, 15), s.handleMessage)
	operator(some(r, 1), onActor(s.disposeAll))
	operator(some(r, 2), func() { s.deploy(s.anyActor().Type) })
	operator(some(r, 3), s.changeSettings)
	return append(c, s.faults()...)
}

func (s *sim) faults() (c choices[func()]) {
	r, onHost, onActor := s.rand, s.onHost, s.onActor
	c.add(some(r, 10), onHost(s.forgetStates))
	c.add(some(r, 2), s.jumpClock)
	c.add(some(r, 2), onActor(s.loseAnswers))
	c.add(some(r, 1), s.freeze)
	c.add(2, func() {
		if len(s.frozen) > 0 {
			s.thaw()
		}
	})
	c.add(some(r, 2), func() { s.landLate(pick(r, s.allParts)) })
	c.add(some(r, 2), func() {
		if len(s.hosts) > 0 && s.breaks(1, "crash") {
			s.crash(pick(r, s.hosts))
		}
	})
	c.add(some(r, 2), func() {
		if s.breaks(1, "rival owner") {
			s.claim(pick(r, s.parts))
		}
	})
	c.add(some(r, 1), func() {
		if owners := s.rest(); r.IntN(8) == 0 {
			s.checkDisk(pick(r, owners))
		}
	})
	return c
}

func (s *sim) everyone() []abi.Address {
	return slices.SortedFunc(maps.Keys(s.oracle.actors), func(a, b abi.Address) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
	})
}
