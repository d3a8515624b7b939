package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

const (
	// keyRetention outlasts any client's retries, and is short enough for old keys not to look like growth.
	keyRetention = 3 * time.Minute
	// soakLeisure leaves most of two cores free.
	soakLeisure    = 160 * time.Millisecond
	faultsInARound = 2
	leastRounds    = 4 // Fewer could not show growth.
	compactEvery   = 4 // Rounds.
	// mostFailedRounds lets a long run go on after a failure, and tell of more.
	mostFailedRounds = 4
)

// soak is one cluster for a whole run. Each round puts it under load and faults,
// checks the histories, and erases its data, so whatever remains has leaked.
type soak struct {
	*ordeal
	*outside
	long     bool
	steady   *member  // It is not restarted before the last round, since that would hide its leaks.
	probes   []string // The probe's type in each language.
	outlets  []*outlet
	paid     int64 // Into the purse that lasts.
	samples  []sample
	restless bool // A backlog has failed to end.
	counts   tally
}

// A plan is what one round does besides the load.
type plan struct {
	faults   []fault
	compacts bool
}

func TestSoak(t *testing.T) {
	Parallel(t)
	began := time.Now()
	if deadline, limited := t.Deadline(); limited && *duration > 0 && time.Until(deadline) < *duration+5*time.Minute {
		t.Fatalf("go test would end a soak of %s too soon; add -timeout 0", *duration)
	}
	s := newSoak(t, Random(t))
	defer func() { t.Logf("in %s:\n%s", time.Since(began).Round(time.Second), &s.counts) }()
	if !s.long {
		s.round("one round", plan{[]fault{{"split", split}, s.sparing(fault{"kill", kill})}, true})
		return
	}
	if s.rounds() {
		s.round("last round", plan{[]fault{{"kill in a split", killInASplit}, {"kill all", killAll}}, true})
	}
}

// rounds reports whether they all kept the promises, whatever has grown.
func (s *soak) rounds() bool {
	defer s.judgeGrowth() // Even if the cluster cannot be mended.
	failed := 0
	for n, start := 0, time.Now(); (n < leastRounds || time.Since(start) < *duration) && failed < mostFailedRounds; n++ {
		if !s.round(fmt.Sprint("round ", n+1), s.plan(n, time.Since(start))) {
			failed++
			s.mend()
		}
		s.measure(time.Since(start))
	}
	return failed == 0
}

func newSoak(t *testing.T, r *rand.Rand) *soak {
	c := newCluster(t).inNamespaces(r)
	s := &soak{ordeal: &ordeal{cluster: c, r: r}, long: *duration > 0, probes: []string{probe.Name}}
	modules := slices.Clone(workload)
	if c.leisure = soakLeisure; s.long {
		var err error
		c.program, err = skewable()
		Check(t, err)
		modules = append(modules, s.buildGuests()...)
	}
	hosts := c.plan(3)
	s.steady, s.outside = hosts[0], startOutside(t, hosts, s.long)
	for _, m := range hosts {
		m.flags = []string{"--key-retention", keyRetention.String(), "--nats-listen", natsPort, "--otlp-endpoint", s.web.URL, "--trace-sample", "0.1"}
	}
	c.start(hosts...)
	c.settle()
	for _, m := range modules {
		s.must("PUT", "/v1/types/"+m.Name+"/module", string(m.Wasm))
	}
	s.setUpFlows()
	s.setUpOutlets()
	return s
}

// buildGuests builds the purse, and the probe in each other language whose tools are there. A lone host compiles them for all.
func (s *soak) buildGuests() []*Module {
	Check(s.t, purse.Build(scratch))
	modules := []*Module{purse}
	for _, language := range Languages[1:] {
		s.t.Run("build in "+language, func(t *testing.T) {
			Needs(t, language)
			m := &Module{Name: "probe-" + language, Dir: "guest-sdk/conformance/" + language}
			Check(t, m.Build(scratch))
			modules, s.probes = append(modules, m), append(s.probes, m.Name)
		})
	}
	StartHost(s.t, modules...).Terminate(s.t)
	return modules
}

// must is a request that the test makes while no fault is under way.
func (s *soak) must(method, path, body string, options ...Option) Response {
	s.t.Helper()
	r := s.steady.Insist(s.t, method, path, body, options...)
	Check(s.t, Unless(r.Status/100 == 2, "%s", r))
	return r
}

// plan splits only at first, so that early and late samples are of the same partitions.
// It ends calmly, since a change of owner would hide what an owner leaks.
func (s *soak) plan(round int, elapsed time.Duration) plan {
	p := plan{compacts: round%compactEvery == 0}
	from := slices.Concat(networkFaults, s.restarts(), []fault{
		{"freeze", freeze}, {"wake up deposed", wakeUpDeposed}, {"drain", drain}, {"outage", s.outage},
		{"clock ahead", skew(time.Minute)}, {"clock behind", skew(-time.Minute)},
	})
	switch {
	case round == 0:
		p.faults = []fault{{"split", split}, s.sparing(fault{"kill in a split", killInASplit})}
		return p
	case elapsed > *duration*7/8:
		from = []fault{{"delay", delay}, {"outage", s.outage}}
	}
	for len(p.faults) < faultsInARound {
		f := from[s.r.IntN(len(from))]
		// Only at rest does it show that a new disk has caught up, and until then no other host may be lost.
		if p.faults = append(p.faults, f); f.name == "lose a disk" {
			break
		}
	}
	return p
}

func (s *soak) restarts() []fault {
	faults := []fault{
		{"kill", kill}, {"terminate", terminate}, {"start two days ahead", startDaysAhead},
		{"lose state", losing("state")}, {"lose a disk", losing("")}, {"kill two", s.killTwo},
	}
	for i, f := range faults {
		faults[i] = s.sparing(f)
	}
	return faults
}

// sparing aims a fault at any host but the steady one.
func (s *soak) sparing(f fault) fault {
	return fault{f.name, func(o *ordeal, _ *member, before view) {
		others := except(o.members, s.steady)
		f.cause(o, others[o.r.IntN(len(others))], before)
	}}
}

func split(o *ordeal, victim *member, before view) {
	p := before.ownedBy(victim)[0]
	o.split(victim, p)
	o.recovered(halved(before, p))
}

func terminate(o *ordeal, victim *member, before view) {
	o.terminate(victim)
	o.failsOver(victim, before)
	o.start(victim)
}

func losing(folder string) func(*ordeal, *member, view) {
	return func(o *ordeal, victim *member, before view) {
		o.kill(victim)
		o.wipe(victim, folder)
		o.failsOver(victim, before)
		o.start(victim)
	}
}

func drain(o *ordeal, victim *member, _ view) {
	o.note("drain %s", victim)
	path := "/v1/cluster/hosts/" + victim.name + "/drain"
	victim.Insist(o.t, "POST", path, "").Is(202)
	o.recovered(ownsNothing(victim))
	victim.Insist(o.t, "DELETE", path, "").Is(204)
	o.recovered(func(v view) error { return Unless(len(v.ownedBy(victim)) > 0, "%s owns nothing yet", victim) })
}

func (s *soak) killTwo(o *ordeal, _ *member, _ view) {
	others := except(o.members, s.steady)
	o.kill(others...)
	time.Sleep(o.between(time.Second, 6*time.Second))
	o.start(others...)
}

func (s *soak) outage(o *ordeal, _ *member, _ view) {
	o.note("cut off the servers outside")
	s.setReachable(false)
	time.Sleep(o.between(time.Second, 6*time.Second))
	s.setReachable(true)
}

// round reports whether it passed.
func (s *soak) round(name string, p plan) bool {
	from := len(s.timeline)
	return s.run(name, func(t *testing.T) {
		defer func() {
			if t.Failed() && s.long {
				t.Logf("the round's timeline:\n%s", oneALine(s.timeline[from:]))
				s.load.record(func() {
					t.Logf("wrong answers:\n%.8000sthe last refusals:\n%s", oneALine(s.load.surprises), oneALine(s.load.refusals[max(0, len(s.load.refusals)-5):]))
				})
				s.keepEvidence(strings.ReplaceAll(name, " ", "-"))
			}
		}()
		s.load = new(load) // In case none starts.
		s.load = s.startLoad(s.r, hasty)
		f := s.startFeatures(p.compacts)
		for _, fault := range p.faults {
			s.note("-- %s", fault.name)
			victim, before := s.choose()
			fault.cause(s.ordeal, victim, before)
			s.counts.add("changes of owner, by fault", fault.name, claims(before, s.recovered()))
			s.load.progresses()
			s.counts.add("faults", fault.name, 1)
		}
		s.settle()
		f.progresses()
		s.load.finish()
		f.verify()
		s.countLoad()
		s.clearUp()
		if p.compacts {
			f.verifyCompaction()
		}
		s.settle(caughtUp)
		s.counts.add("rounds", "passed", 1)
	})
}

// claims counts how often partitions were taken over between two views.
func claims(before, after view) (n int) {
	for _, p := range after.Partitions {
		old, _ := before.partition(p.ID)
		n += int(p.Epoch - old.Epoch)
	}
	return n
}

func (s *soak) countLoad() {
	for _, ops := range s.load.ops {
		s.counts.add("operations checked", "adds and reads", len(ops))
	}
	for _, senders := range s.load.sent {
		for _, fates := range senders {
			s.counts.add("operations checked", "ordered messages", len(fates))
		}
	}
	s.counts.add("operations checked", "transfers", len(s.load.transfers))
}

// clearUp erases every actor but the purse, and lets the topic's messages expire.
func (s *soak) clearUp() {
	s.t.Helper()
	s.must("PATCH", "/v1/topics/"+topic, `{"max_age":"1s"}`)
	for _, name := range slices.Concat(s.probes, []string{counter.Name, account.Name, listener, fragile, fleeting, gauge}) {
		s.eventually("the actors of "+name+" to be erased", func() error {
			left := Decode[struct{ Items []struct{ ID string } }](s.must("GET", "/v1/actors/"+name+"?limit=1000", "")).Items
			for _, a := range left {
				s.must("DELETE", "/v1/actors/"+name+"/"+Escape(a.ID), "")
			}
			s.counts.add("chores", "erasures", len(left))
			return Unless(len(left) == 0, "%v were still there", left)
		})
	}
	s.reaches("/v1/topics/"+topic, `{"messages":0,"bytes":0}`)
	s.must("PATCH", "/v1/topics/"+topic, `{"max_age":"1h"}`)
}

func (s *soak) reaches(path, fields string) {
	s.t.Helper()
	s.eventually(path+" to have "+fields, func() error { return s.steady.Try("GET", path, "").Lacks(fields) })
}

// keepEvidence saves what the next round would destroy.
func (s *soak) keepEvidence(round string) {
	for _, m := range s.members {
		if m.URL.Load() == nil {
			continue
		}
		s.keep(round+"-"+m.name+"-goroutine.pprof", m.peek("/v1/profiles/goroutine").Body)
		s.keep(round+"-"+m.name+"-metrics.txt", m.peek("/metrics").Body)
		s.t.Logf("at %s, %s", m, m.peek("/v1/cluster"))
	}
	for _, path := range []string{"/v1/subscriptions", "/v1/sources", "/v1/dead-letters"} {
		s.t.Logf("%s: %.6000s", path, s.steady.peek(path).Body)
	}
	s.keep(round+".backup", s.steady.Try("POST", "/v1/backup", "").Body)
}

// mend ends whatever fault a failed round was in.
func (s *soak) mend() {
	s.t.Helper()
	s.setReachable(true)
	for _, m := range s.members {
		if m.state != stopped && m.HasExited() {
			s.t.Errorf("%s exited by itself, with status %d:\n%s", m, m.Wait(), m.Output.Tail())
		}
		if s.skew(m, 0); m.HasExited() {
			s.start(m)
		}
		s.thaw(m)
	}
	s.heal()
	s.recovered()
	for _, m := range s.members {
		s.steady.Try("DELETE", "/v1/cluster/hosts/"+m.name+"/drain", "")
	}
	s.steady.Try("DELETE", "/v1/subscriptions/"+s.load.id("passing"), "")
	// Nobody would take what the failed round has left there.
	s.must("POST", "/v1/subscriptions/pull/rewind", `{"to":"now"}`)
	s.must("POST", "/v1/dead-letters/drop", "")
	s.clearUp()
	s.settle(caughtUp)
	if r := s.steady.Insist(s.t, "GET", thePurse, ""); r.Status == 200 { // The last payment may or may not have been made.
		s.paid = Decode[struct{ Seq int64 }](r).Seq
	}
}
