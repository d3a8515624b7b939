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
	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/inmem"
	"github.com/wasmactor/wasmactor/host/internal/problem"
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

	wall  int64
	ids   *entry.Minter
	log   inmem.Log
	late  []lateRecord
	disk  state.Memory // For the next host.
	hosts []*host      // Oldest first; all but the last are deposed, and may not know.
	keyed []*order
}

// simulate returns the journal of a seed's run, and the promise that it broke, if any.
func simulate(seed uint64, seen tally, trace func(string, ...any)) (_ inmem.Log, err error) {
	r := rand.New(rand.NewPCG(seed, 0))
	s := &sim{
		rand: r, seen: seen, trace: trace, oracle: newOracle(pick(r, []int64{30, 2000, 3_600_000}), seen, trace),
		appendOdds: 60 * some(r, 5), deathOdds: 20 * some(r, 5), sealOdds: pick(r, []int{2, 10, 100}),
		wall: start, ids: entry.NewMinter(1, 0), disk: state.Memory{},
	}
	cast := []actor.Address{"late/0"}
	for i := range 1 + r.IntN(7) {
		cast = append(cast, actor.At(typeNames[i%2], fmt.Sprint(i/2)))
	}
	s.temper = newTemper(r, cast)
	s.behaviour = s.temper.behaviour()

	step := 0
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case violation:
			err = fmt.Errorf("step %d: %s", step, failure)
		default:
			err = fmt.Errorf("step %d: panic: %v\n%s", step, failure, debug.Stack())
		}
	}()
	s.setUp()
	// These are dear, so a run has one of each at most.
	crowdAt, heavyAt := r.IntN(12*steps), r.IntN(3*steps)
	for actions := s.actions(); step < steps; step++ {
		for len(s.hosts) == 0 {
			s.claim()
		}
		switch h := pick(r, s.hosts); step {
		case crowdAt:
			s.sendCrowd(h)
		case heavyAt:
			s.sendHeavy(h)
		default:
			actions.pick(r)(h)
		}
	}
	s.drain()
	return s.log, nil
}

func (s *sim) setUp() {
	h := s.rest()
	s.deploy(h, "agent")
	s.deploy(h, "peer")
	s.operate(h, func() *problem.Problem {
		must(h.Configure(catalog.SetEndpoint(endpoint, []byte(`{"url":"http://till.invalid"}`))))
		return nil
	}, nil)
	s.changeSettings(h)
	s.rest()
}

// actions weighs what can happen next, differently in each run.
func (s *sim) actions() (c choices[func(*host)]) {
	r := s.rand
	for _, progress := range []func(*host){s.runJobs, s.finishJobs, s.commit, s.tick} {
		c.add(30+r.IntN(150), progress)
	}
	c.add(20+r.IntN(40), func(*host) { s.wall += r.Int64N(pick(r, []int64{3, 30, 200})) })
	c.add(some(r, 20), s.writeDisk)
	c.add(some(r, 8), s.answerCheckBack)

	c.add(10+r.IntN(30), s.sendOne)
	c.add(some(r, 8), s.sendBatch)
	c.add(some(r, 15), s.sendAgain)
	c.add(some(r, 15), func(h *host) { s.read(h, s.anyActor()) })
	c.add(some(r, 4), s.abandon)

	// The next message to an actor would hide that an operator's action failed to wake it.
	restOdds := pick(r, []int{2, 50})
	operator := func(weight int, action func(*host)) {
		c.add(weight, func(h *host) {
			if action(h); r.IntN(restOdds) == 0 {
				s.rest()
			}
		})
	}
	operator(4+r.IntN(12), func(h *host) { s.resume(h, s.anyActor()) })
	operator(some(r, 3), s.skip)
	operator(some(r, 15), s.handleMessage)
	operator(some(r, 1), s.disposeAll)
	operator(some(r, 2), func(h *host) { s.deploy(h, s.anyActor().Type) })
	operator(some(r, 3), s.changeSettings)

	c.add(some(r, 10), s.forgetStates)
	c.add(some(r, 2), func(*host) { s.jumpClock() })
	c.add(some(r, 2), func(*host) { s.landLate() })
	c.add(some(r, 2), func(h *host) {
		if s.breaks(1, "crash") {
			s.crash(h)
		}
	})
	c.add(some(r, 1), func(*host) {
		if s.breaks(1, "rival owner") {
			s.claim()
		}
	})
	c.add(1+r.IntN(4), func(*host) {
		if h := s.rest(); r.IntN(8) == 0 {
			s.checkRebuild(h)
		}
	})
	return c
}

func (s *sim) everyone() []abi.Address {
	return slices.SortedFunc(maps.Keys(s.oracle.actors), func(a, b abi.Address) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
	})
}
