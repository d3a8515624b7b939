package topology_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

func willing(n int) (hosts topology.Hosts) {
	for i := range n {
		hosts = append(hosts, &topology.Host{Name: fmt.Sprintf("h%02d", i), Settled: true})
	}
	return hosts
}

func spread(counts []int) int { return slices.Max(counts) - slices.Min(counts) }

// finish takes every split through to its end, as hosts that own each partition would.
func finish(m *topology.Map) {
	for range 3 {
		owner := &topology.Host{Name: "owner"}
		for _, p := range slices.Clone(m.Partitions) {
			m.Made(p.ID)
			owner.Copies = append(owner.Copies, topology.Copy{ID: p.ID, Epoch: 1, Checkpointed: true})
		}
		m.Advance(topology.Hosts{owner})
	}
}

func TestThePartitionsThatServeDivideTheSlotsAtEveryStep(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for founders := 1; founders <= 7; founders++ {
		m := topology.Found(founders)
		for step := range 200 {
			serving := m.Serving()
			slices.SortFunc(serving, func(a, b topology.Partition) int { return int(a.Range.Lo) - int(b.Range.Lo) })
			var next entry.Slot
			for _, p := range serving {
				if p.Range.Lo != next || p.Range.Width() < 1 {
					t.Fatalf("%d founders, step %d: %+v", founders, step, serving)
				}
				next = p.Range.Hi
			}
			if next != entry.Slots {
				t.Fatalf("%d founders, step %d: the slots end at %d", founders, step, next)
			}
			if p := serving[r.IntN(len(serving))]; r.IntN(3) == 0 {
				finish(m)
			} else if refusal := m.Split(p.ID); (refusal != nil) != (p.Range.Width() == 1) {
				t.Fatalf("splitting %+v: %v", p, refusal)
			}
		}
	}
}

func TestOnePartitionGrowsIntoAnEqualOneForEachHost(t *testing.T) {
	for _, n := range []int{3, 5, 10} {
		m := topology.Found(1)
		for range 2 * n {
			finish(m)
			m.Grow(willing(n))
		}
		var widths []int
		for _, p := range m.Serving() {
			widths = append(widths, p.Range.Width())
		}
		if len(widths) != n || spread(widths) > 2 {
			t.Errorf("%d hosts get %v", n, widths)
		}
	}
}

func TestAHalfIsSealedOnlyOnceItsParentIsGone(t *testing.T) {
	m := topology.Found(1)
	m.Made(0)
	host := &topology.Host{Name: "a"}
	hosts := topology.Hosts{host}
	split := func(id int) {
		if refusal := m.Split(id); refusal != nil {
			t.Fatal(refusal)
		}
		for _, half := range m.Halves(id) {
			if m.MaySeal(id, hosts) {
				t.Fatalf("%d may be sealed before %d is ready", id, half.ID)
			}
			m.Made(half.ID)
			host.Copies = append(host.Copies, topology.Copy{ID: half.ID, Leads: true, Ready: true})
		}
	}
	if split(0); !m.MaySeal(0, hosts) {
		t.Fatal("0 may not be sealed")
	}
	host.Copy(1).Epoch, host.Copy(2).Epoch = 1, 1
	m.Advance(hosts)
	split(1)
	host.Copy(1).Checkpointed = true
	if m.Advance(hosts); m.Gone(0) || m.MaySeal(1, hosts) {
		t.Fatal("0 has gone while 2 has no checkpoint")
	}
	host.Copy(2).Checkpointed = true
	if m.Advance(hosts); !m.Gone(0) || !m.MaySeal(1, hosts) {
		t.Fatal("0 is kept")
	}
}

func TestCopiesAndThenOwnersEvenOutFromAnyStart(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		hosts := willing(4 + r.IntN(9))
		m := &topology.Map{Wishes: map[string]topology.Wish{hosts[0].Name: topology.Remove}}
		placements := make([]topology.Placement, len(hosts)-1+r.IntN(20))
		for id := range placements {
			placements[id] = topology.Placement{Stream: topology.Stream(id), Actors: true, Settled: true}
			for _, i := range r.Perm(3 + r.IntN(len(hosts)-2))[:topology.Copies] {
				placements[id].Hosts = append(placements[id].Hosts, hosts[i].Name)
			}
		}
		for moves := 0; ; moves++ {
			move, needed := m.Rearrange(placements, hosts)
			if !needed {
				break
			} else if moves > topology.Copies*2*len(placements) {
				t.Fatalf("seed %d: copies move for ever", seed)
			}
			p := placements[slices.IndexFunc(placements, func(p topology.Placement) bool { return p.Stream == move.Stream })]
			if slices.Contains(p.Hosts, move.To) {
				t.Fatalf("seed %d: %+v, but %+v", seed, move, p)
			}
			p.Hosts[slices.Index(p.Hosts, move.From)] = move.To
		}
		for id, p := range placements {
			for i, name := range p.Hosts {
				h := hosts.Named(name)
				h.Copies = append(h.Copies, topology.Copy{ID: id, Held: true, Ready: true, Epoch: uint64(max(1-i, 0))})
			}
		}
		if len(hosts[0].Copies) > 0 {
			t.Fatalf("seed %d: the host that is to leave holds %v", seed, hosts[0].Copies)
		}
		evenOutOwners(t, seed, hosts[1:], len(placements))
	}
}

func evenOutOwners(t *testing.T, seed uint64, hosts topology.Hosts, partitions int) {
	t.Helper()
	for moves := 0; ; moves++ {
		move, needed := hosts.Rebalance()
		if !needed {
			break
		} else if moves > 3*partitions {
			t.Fatalf("seed %d: owners change for ever", seed)
		}
		hosts.Named(move.From).Copy(move.ID).Epoch, hosts.Named(move.To).Copy(move.ID).Epoch = 0, 1
	}
	var held, owned []int
	for _, h := range hosts {
		held = append(held, len(h.Copies))
		owned = append(owned, len(slices.DeleteFunc(slices.Clone(h.Copies), func(c topology.Copy) bool { return c.Epoch == 0 })))
	}
	if spread(held) > 1 || spread(owned) > 1 {
		t.Fatalf("seed %d: the hosts hold %v and own %v", seed, held, owned)
	}
}

func TestAHostThatOthersCannotReachIsGivenNothing(t *testing.T) {
	hosts := willing(3)
	for i, h := range hosts {
		h.Sees = []string{"h00"}
		for id := range 3 {
			h.Copies = append(h.Copies, topology.Copy{ID: id, Held: true, Ready: true, Epoch: uint64(max(1-i, 0))})
		}
	}
	hosts[0].Sees = []string{"h01", "h02"}
	if move, needed := hosts.Rebalance(); needed {
		t.Errorf("%+v", move)
	}
	hosts[2].Sees = []string{"h00", "h01"}
	if move, _ := hosts.Rebalance(); move.To != "h02" {
		t.Errorf("%+v", move)
	}
}

func TestAMoveNeedsEveryHostButTheOneThatLeaves(t *testing.T) {
	m := &topology.Map{Wishes: map[string]topology.Wish{"dead": topology.Remove}}
	for _, tc := range []struct {
		on   []string
		want topology.Move
	}{
		{[]string{"h00", "h01", "dead"}, topology.Move{Stream: "P0", From: "dead", To: "h02"}},
		{[]string{"h00", "down", "dead"}, topology.Move{}},
		{[]string{"h00", "h01", "dead", "h02"}, topology.Move{}},
		{[]string{"h00", "h01", "dead", "down"}, topology.Move{Stream: "P0", Cancel: true}},
	} {
		got, needed := m.Rearrange([]topology.Placement{{Stream: "P0", Hosts: tc.on, Actors: true}}, willing(3))
		if needed != (tc.want != topology.Move{}) || needed && got != tc.want {
			t.Errorf("on %q: got %+v, %t", tc.on, got, needed)
		}
	}
}

func TestTheLastHostThatCanOwnIsNotDrained(t *testing.T) {
	m, members := new(topology.Map), []string{"a", "b", "c"}
	for i, name := range members {
		if refusal := m.Want(name, topology.Drain, members); (refusal != nil) != (i == 2) {
			t.Errorf("draining %s: %v", name, refusal)
		}
	}
}
