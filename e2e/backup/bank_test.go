package backup

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

const (
	accounts = 12
	opening  = 1 << 40
	// flush is more than all the random transfers together, so no lost or doubled one can make up for one of these that is on its way.
	flush = 1 << 30
)

// bank keeps up random transfers until it is stopped.
type bank struct {
	rounds atomic.Int64
	stop   func()
}

func transfer(from, to, amount int) Object {
	return Object{"type": account.Name, "id": fmt.Sprint(from), "command": "transfer", "body": Object{"to": fmt.Sprint(to), "amount": amount}}
}

func openBank(t *testing.T, hosts ...*Host) *bank {
	for i := range accounts {
		hosts[0].TypeOf(t, account).Actor(fmt.Sprint(i)).Insist("deposit", ToJSON(Object{"amount": opening}), Key("opening")).Is(200)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var tellers sync.WaitGroup
	b, seeds := &bank{stop: func() { cancel(); tellers.Wait() }}, Random(t)
	t.Cleanup(b.stop)
	for range 4 {
		random := Fork(seeds)
		tellers.Go(func() {
			for ctx.Err() == nil {
				var batch []Object
				for range 4 {
					batch = append(batch, transfer(random.IntN(accounts), random.IntN(accounts), 1+random.IntN(9)))
				}
				if hosts[random.IntN(len(hosts))].Try("POST", "/v1/batch", Lines(batch...), Until(ctx)).Status == 200 {
					b.rounds.Add(1)
				}
				time.Sleep(2 * time.Millisecond)
			}
		})
	}
	return b
}

// sample is a chain, and the id of an account that was opened just before its last backup.
type sample struct {
	chain
	latest string
}

// sample goes on from a chain, or with none makes a full backup.
func (b *bank) sample(t *testing.T, h *Host, after chain) sample {
	t.Helper()
	from := b.rounds.Load()
	Eventually(t, func() error { return Unless(b.rounds.Load() > from+10, "the transfers have stopped") })
	id := Unique("latest")
	h.TypeOf(t, account).Actor(id).Insist("deposit", `{"amount":7}`, Key("once")).Is(200)
	return sample{after.next(t, h), id}
}

// audit first has every account pay every other. Mail keeps its order, so once that has arrived, all has.
func (s sample) audit(t *testing.T, h *Host) {
	t.Helper()
	var batch []Object
	for i := range accounts * accounts {
		batch = append(batch, With(transfer(i/accounts, i%accounts, flush), "idempotency_key", Unique("flush")))
	}
	Equal(t, "the flush", slices.Compact(Statuses(h.InsistOnBatch(t, batch))), []int{200})
	k := h.TypeOf(t, account)
	Eventually(t, func() error {
		total := 0
		for i := range accounts {
			total += Decode[struct{ State struct{ Balance int } }](h.Insist(t, "GET", k.Actor(fmt.Sprint(i)).Path(""), "").Is(200)).State.Balance
		}
		return Unless(total == accounts*opening, "the total is out by %d", total-accounts*opening)
	})
	k.Actor(s.latest).Get("").Has(`{"seq":1}`)
	k.Actor(s.latest).Insist("deposit", `{"amount":7}`, Key("once")).Replies(`{"balance":7}`)
}

func auditAll(t *testing.T, samples []sample) {
	for i, s := range samples {
		t.Run(fmt.Sprint("backup ", i), func(t *testing.T) { s.audit(t, s.start(t)) })
	}
}

func TestBackupsOfASplitHostKeepTheTotal(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Args = append(h.Args, "--checkpoint-after", "64KiB")
	h.Start(t)
	h.Deploy(t, account.Name, account.Wasm)
	h.Split(t, 1)
	b := openBank(t, h)
	var samples []sample
	var c chain
	add := func() {
		samples = append(samples, b.sample(t, h, c))
		c = samples[len(samples)-1].chain
	}
	// Of two increments with a checkpoint between them, the later holds that journal anew.
	for continued, anew := false, false; !continued || !anew; {
		add()
		m, _ := manifestOf(t, c.last())
		for _, s := range m.Streams[1:] {
			continued, anew = continued || s.Continues, anew || !s.Continues && len(c) > 1
		}
		Equal(t, "whether it holds the module", len(m.Modules) == 1, len(c) == 1)
		time.Sleep(time.Duration(len(c)) * 100 * time.Millisecond)
	}
	h.Do(t, "POST", "/v1/cluster/partitions/1/split", "").Is(202)
	add()
	h.Partitions(t, 3)
	add()
	h.Crash(t)
	add()
	b.stop()
	auditAll(t, append(samples[:2], samples[len(samples)-4:]...))
}

func TestBackupsOfAClusterKeepTheTotalAtAnySize(t *testing.T) {
	Parallel(t)
	c := NewCluster(t).Start(t, account)
	b := openBank(t, c...)
	var samples []sample
	var increments chain
	add := func(through *Host) {
		samples = append(samples, b.sample(t, through, increments))
		increments = samples[len(samples)-1].chain
	}
	for _, h := range c {
		add(h)
	}
	c[0].Insist(t, "POST", "/v1/cluster/partitions/0/split", "").Is(202)
	add(c[1])
	c[0].Partitions(t, 4)
	c[0].Insist(t, "POST", "/v1/cluster/hosts/a/drain", "").Is(202)
	c[2].Kill(t)
	add(c[1])
	b.stop()
	c[1].Kill(t)
	Eventually(t, func() error {
		r := c[0].Do(t, "POST", "/v1/backup", "")
		return Unless(r.Status == 503 && strings.Contains(r.Body, "quorum"), "%s\nwant a refusal for want of a quorum", r)
	})
	c[0].Kill(t)
	auditAll(t, samples)

	last := samples[len(samples)-1]
	names := []string{"a", "v", "w", "x"}
	larger := restoreCluster(t, last.chain, names...)
	last.audit(t, larger[3])
	Mentions(t, larger[0].Get(t, "/v1/cluster").Body, `{"name":"a","up":true,"draining":false}`)
	for _, old := range c {
		larger[1].Get(t, "/v1/types", Header("Authorization", "Bearer "+old.Token)).Is(401)
	}
	// Some host has no copy of some journal, and so must ask its owner.
	var partial int
	Eventually(t, func() error {
		r := larger[0].Get(t, "/v1/cluster")
		partial = slices.IndexFunc(names, func(name string) bool { return strings.Count(r.Body, `"host":"`+name+`"`) < 4 })
		return Unless(partial >= 0, "%s\nwant a host with fewer than four copies", r)
	})
	last.audit(t, backUp(t, larger[partial]).start(t))
}

// restoreCluster gives the data to the first host.
func restoreCluster(t *testing.T, from chain, names ...string) (hosts []*Host) {
	var peers []string
	for range names {
		peers = append(peers, LastingAddress(t))
	}
	secret := rand.Text()
	for i, name := range names {
		h := NewHost(t)
		h.Args = append(h.Args, "--name", name, "--cluster-listen", peers[i], "--peers", strings.Join(peers, ","))
		h.Env, hosts = []string{"WASMACTOR_CLUSTER_SECRET=" + secret}, append(hosts, h)
	}
	succeeds(t, from.restore(hosts[0].Dir))
	for _, h := range hosts {
		h.Start(t)
	}
	for _, h := range hosts {
		h.Insist(t, "GET", "/readyz", "").Is(200)
	}
	return hosts
}
