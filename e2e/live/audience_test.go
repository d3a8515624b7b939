package live

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// The keys are enough to fall into every partition.
const keys = 12

// audience keeps counting up on some actors and keys of a topic, and watches that in every way, from any host.
// Each viewer also hangs up now and then. It must see each key's numbers once, in order.
type audience struct {
	t       *testing.T
	hosts   []*Host
	written [2][keys]atomic.Int64 // To the actors, and to the topic.
	viewers []*viewer
}

type viewer struct {
	name, path string
	connect    protocol
	written    []atomic.Int64
	only       int // The one key that it watches, or -1.

	mu   sync.Mutex
	seen [keys]int64
	last error
}

func newAudience(t *testing.T, hosts ...*Host) *audience {
	a, random := &audience{t: t, hosts: hosts}, Random(t)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for name, connect := range protocols {
		a.viewers = append(a.viewers,
			&viewer{name: name, connect: connect, written: a.written[0][:], only: 3, path: "/v1/actors/probe/3/watch?after=0"},
			&viewer{name: name, connect: connect, written: a.written[0][:], only: -1, path: "/v1/types/probe/watch"},
			&viewer{name: name, connect: connect, written: a.written[1][:], only: 5, path: "/v1/topics/numbers/watch?key=5&after=start"},
			&viewer{name: name, connect: connect, written: a.written[1][:], only: -1, path: "/v1/topics/numbers/watch?after=now"})
	}
	for _, v := range a.viewers {
		// It hangs up before anything is written, so it has only the position that it was told.
		f := mustOpen(t, v.connect, hosts[0], v.path, "")
		var first message
		if v.only < 0 {
			var err error
			first, err = f.next()
			Check(t, err)
		}
		Check(t, f.Close())
		random := Fork(random)
		running.Go(func() { v.watch(t, hosts, first.Position, random) })
	}
	for key := range keys {
		running.Go(func() { a.write(&a.written[0][key], fmt.Sprintf("/v1/actors/probe/%d/append", key)) })
		running.Go(func() { a.write(&a.written[1][key], fmt.Sprintf("/v1/topics/numbers?key=%d", key)) })
	}
	return a
}

func (a *audience) write(written *atomic.Int64, path string) {
	for try := 0; a.t.Context().Err() == nil; try++ {
		n := written.Load() + 1
		switch r := a.hosts[try%len(a.hosts)].Try("POST", path, Value(n), Key(fmt.Sprint(path, "#", n)), Until(a.t.Context())); {
		case r.Status/100 == 2:
			written.Store(n)
		case !Unsettled(r.Status):
			a.t.Error(r)
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (v *viewer) watch(t *testing.T, hosts []*Host, position string, random *rand.Rand) {
	for t.Context().Err() == nil && !t.Failed() {
		ctx, hangUp := context.WithCancel(t.Context())
		f, err := v.connect(ctx, hosts[random.IntN(len(hosts))], v.path, position)
		// Some connections are short, and others last through whatever happens.
		for left := []int{1, 7, 30, 3000}[random.IntN(4)]; err == nil && left > 0; left-- {
			var m message
			if m, err = f.next(); err == nil && m.Position != "" {
				position = m.Position
				v.see(t, m)
			}
		}
		hangUp()
		v.mu.Lock()
		v.last = err
		v.mu.Unlock()
		time.Sleep(10 * time.Millisecond)
	}
}

func (v *viewer) see(t *testing.T, m message) {
	if m.Entry == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	key, err := strconv.Atoi(m.Entry.Key)
	if err != nil { // An actor's own events do not name it.
		key = v.only
	}
	if v.seen[key]++; string(m.Entry.Data.Value) != fmt.Sprint(v.seen[key]) || v.only >= 0 && key != v.only {
		t.Errorf("%s %s: key %d has %s at %s, want %d", v.name, v.path, key, m.Entry.Data.Value, m.Position, v.seen[key])
	}
}

// keepsUp waits until every viewer has seen some numbers that are not yet written.
func (a *audience) keepsUp() {
	a.t.Helper()
	wants := map[*viewer]*[keys]int64{}
	for _, v := range a.viewers {
		wants[v] = new([keys]int64)
		for key := range keys {
			if v.only < 0 || v.only == key {
				wants[v][key] = v.written[key].Load() + 15
			}
		}
	}
	for v, want := range wants {
		Eventually(a.t, func() error {
			v.mu.Lock()
			defer v.mu.Unlock()
			for key := range keys {
				if v.seen[key] < want[key] && !a.t.Failed() {
					return fmt.Errorf("%s %s has seen %v, want %v; its last connection ended with %w", v.name, v.path, v.seen, *want, v.last)
				}
			}
			return nil
		})
	}
	if a.t.Failed() {
		a.t.FailNow()
	}
}
