package state_test

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

var censusTypes = []string{"order", "payment"}

// countedDisk counts the rows that are scanned.
type countedDisk struct {
	state.Memory
	rows int
}

func (d *countedDisk) Scan(from, to []byte, visit func(key, value []byte) bool) error {
	return d.Memory.Scan(from, to, func(key, value []byte) bool {
		d.rows++
		return visit(key, value)
	})
}

func save(s *state.State, disk state.Memory, withCensus bool) {
	g := s.Seal()
	if disk.Write(g, mark); withCensus {
		g.CensusWrites(func(key, value []byte) {
			if _ = disk.Put(key, value); value == nil {
				_ = disk.Remove(key)
			}
		})
	}
	s.Written()
}

func countByHand(s *state.State) map[string]state.Backlog {
	all := map[string]state.Backlog{}
	for _, typ := range censusTypes {
		s.Actors(typ, "", func(_ string, a *state.Actor) bool {
			b := state.Backlog{Waiting: int64(a.Mailbox.Count), Stashed: int64(a.Stash.Count)}
			if a.Life != entry.Running && a.Mailbox.Count > 0 {
				b.Stuck = 1
			}
			all[typ] = all[typ].Plus(b)
			return true
		})
	}
	s.DeadLetters("", func(_ string, m *state.Message) bool {
		all[m.To.Type] = all[m.To.Type].Plus(state.Backlog{Dead: 1})
		return true
	})
	s.Messages(entry.ID{}, func(m *state.Message) bool {
		if m.Place == entry.Queued && m.Attempts > 0 && m.Due != 0 {
			all[m.To.Type] = all[m.To.Type].Plus(state.Backlog{Retrying: 1})
		}
		return true
	})
	maps.DeleteFunc(all, func(_ string, b state.Backlog) bool { return b == state.Backlog{} })
	return all
}

func TestTheCensusIsTrueThroughRestartsSplitsAndOlderReleases(t *testing.T) {
	places := []entry.Place{entry.Queued, entry.Queued, entry.Stashed, entry.Dead, entry.Scheduled}
	for seed := range uint64(10) {
		random, disk := rand.New(rand.NewPCG(seed, 0)), state.Memory{}
		s, _ := open(t, disk)
		ids := []entry.ID{{}}
		for step := range 600 {
			s.Apply(&entry.Clock{Time: int64(step + 1)})
			actor := abi.Address{Type: censusTypes[random.IntN(2)], ID: strconv.Itoa(random.IntN(8))}
			id, progress := ids[random.IntN(len(ids))], entry.Progress{Place: places[random.IntN(len(places))]}
			progress.Attempts, progress.Due = random.Uint32N(2), random.Int64N(3)
			switch choice := random.IntN(20); {
			case step == 400:
				s.Apply(&entry.Assign{Range: entry.Range{Hi: entry.Slots / 2}})
			case !s.Range().Holds(actor) || !s.Range().Has(id.Slot()):
			case choice < 7:
				ids = append(ids, entry.KeyedID(actor, strconv.Itoa(step)))
				s.Apply(entry.Accept{Message: &entry.Message{ID: ids[len(ids)-1], To: actor, Progress: progress}})
			case choice < 11 && s.Message(id) != nil:
				s.Apply(&entry.Move{ID: id, Progress: progress})
			case choice < 14 && (s.Message(id) != nil || s.Buried(id) != nil):
				s.Apply(&entry.Forget{ID: id})
			case choice == 14:
				s.Apply(&entry.Status{Actor: actor, Life: []entry.Life{entry.Running, entry.Stopped}[random.IntN(2)]})
			case choice == 15 && s.Actor(actor) != nil:
				s.Apply(&entry.Erase{Actor: actor})
			case choice == 16:
				save(s, disk, true)
			case choice == 17:
				save(s, disk, random.IntN(3) > 0)
				s, _ = open(t, disk)
			}
			if step%7 != 0 {
				continue
			}
			if got, want := s.Backlogs(), countByHand(s); !maps.Equal(got, want) {
				t.Fatalf("seed %d, step %d: the census has %v, and the tables %v", seed, step, got, want)
			}
		}
	}
}

func TestAStartReadsTheCensusAndNotTheMail(t *testing.T) {
	disk := &countedDisk{Memory: state.Memory{}}
	s, _ := open(t, disk.Memory)
	for i := range 500 {
		s.Apply(accept(strconv.Itoa(i), "", []entry.Place{entry.Queued, entry.Dead}[i%2], 0))
	}
	save(s, disk.Memory, true)
	s, _, err := state.Open(disk)
	if err != nil {
		t.Fatal(err)
	}
	if got := s.Backlogs()["order"]; got != (state.Backlog{Waiting: 250, Dead: 250}) || disk.rows > 2 {
		t.Errorf("found %+v by scanning %d rows", got, disk.rows)
	}
}

func TestAnEndpointsCallIsNoRetryingActor(t *testing.T) {
	s, _ := open(t, state.Memory{})
	for typ, want := range map[string]int64{"order": 1, entry.Endpoints + "shop": 0} {
		to := abi.Address{Type: typ, ID: "a"}
		s.Apply(entry.Accept{Message: &entry.Message{ID: entry.KeyedID(to, "k"), To: to, Progress: entry.Progress{Place: entry.Queued, Attempts: 1, Due: 1}}})
		if got := s.Backlogs()[typ].Retrying; got != want {
			t.Errorf("%s has %d retrying, want %d", typ, got, want)
		}
	}
}

func TestTypesThatAGuestInventsAreCountedTogether(t *testing.T) {
	const invented = 20_000
	s, _ := open(t, state.Memory{})
	s.Apply(&entry.Deploy{Type: "order"})
	bury := func(typ string) entry.ID {
		to := abi.Address{Type: typ, ID: "a"}
		s.Apply(entry.Accept{Message: &entry.Message{ID: entry.KeyedID(to, "k"), To: to, Progress: entry.Progress{Place: entry.Dead}}})
		return entry.KeyedID(to, "k")
	}
	var ids []entry.ID
	for n := range invented {
		ids = append(ids, bury("t"+strconv.Itoa(n)))
	}
	ids = append(ids, bury("order"), bury(entry.Subscriptions+"news"))
	all, total := s.Backlogs(), state.Backlog{}
	for _, b := range all {
		total = total.Plus(b)
	}
	if len(all) >= invented || total.Dead != int64(len(ids)) || all["order"].Dead != 1 || all[entry.Subscriptions+"news"].Dead != 1 {
		t.Errorf("it keeps %d names with %+v in all, %+v of them the deployed type's", len(all), total, all["order"])
	}
	s.Apply(&entry.Deploy{Type: "t" + strconv.Itoa(invented-1)})
	for _, id := range ids {
		s.Apply(&entry.Forget{ID: id})
	}
	if left := s.Backlogs(); len(left) > 0 {
		t.Errorf("with no mail it still counts %v", left)
	}
}
