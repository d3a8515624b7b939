package mesh

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T) *nats.Conn {
	s, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true})
	check(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	conn, err := nats.Connect("", nats.InProcessServer(s), nats.Timeout(time.Minute))
	check(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// Each owner here is lost with the work in hand. A first try that is still on its way
// would be accepted behind its repeat, unless a later owner's fence has settled it.
func TestWorkInDoubtGoesOnlyToALaterOwner(t *testing.T) {
	type owner struct {
		partition int
		epoch     uint64
		called    bool
	}
	conn := connect(t)
	for story, owners := range map[string][]owner{
		"a failover":                      {{0, 5, true}, {0, 6, true}},
		"one of the control journal":      {{topology.Control, 5, true}, {topology.Control, 6, true}},
		"a split":                         {{0, 5, true}, {3, 1, true}},
		"a report of an earlier term":     {{0, 5, true}, {0, 4, false}},
		"a report of the sealed parent":   {{3, 1, true}, {0, 5, false}, {3, 1, false}},
		"the same, and then a later term": {{3, 1, true}, {0, 5, false}, {3, 2, true}},
	} {
		t.Run(story, func(t *testing.T) {
			m := New("here", true, slog.New(slog.DiscardHandler))
			m.conn.Store(conn)
			inbox, err := conn.SubscribeSync(callSubject(story))
			check(t, err)
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			outcome := make(chan *problem.Problem)
			var got, want []string
			take := func(wait time.Duration) {
				if msg, err := inbox.NextMsg(wait); err == nil {
					var c call
					check(t, decoding.Unmarshal(msg.Data, &c))
					got = append(got, fmt.Sprint(c.Partition, "@", c.Epoch))
					m.claimReply(c.Number) <- &reply{Fate: lost}
				}
			}
			for i, o := range owners {
				m.install(&table{routes: Routes{{ID: o.partition, Range: entry.Whole, Owner: story, Epoch: o.epoch}}, links: map[string]uint64{story: 0}})
				if i == 0 {
					go func() {
						_, p := (&Op[int, int]{Repeat: Resend, Timeout: time.Minute}).At(ctx, m, 0, 1)
						outcome <- p
					}()
				}
				if o.called {
					want = append(want, fmt.Sprint(o.partition, "@", o.epoch))
					take(time.Minute)
				} else {
					take(50 * time.Millisecond)
				}
			}
			giveUp()
			if p := <-outcome; p == nil || p.Status != problem.Unknown || !slices.Equal(got, want) {
				t.Errorf("it called %s and gave %+v; want %s and 504", got, p, want)
			}
		})
	}
}

func TestEachLostOwnerGetsTimeForAFailoverWithinTheTimeOut(t *testing.T) {
	conn := connect(t)
	synctest.Test(t, func(t *testing.T) {
		m := New("here", true, slog.New(slog.DiscardHandler))
		m.conn.Store(conn)
		began, ended := time.Now(), make(chan time.Duration, 1)
		for epoch := uint64(1); len(ended) == 0 && epoch < 20; epoch++ { // Each owner is lost at once, and the next comes in 11 s.
			m.install(&table{routes: Routes{{Range: entry.Whole, Owner: "there", Epoch: epoch}}, links: map[string]uint64{"there": 0}})
			if epoch == 1 {
				go func() {
					_, _ = (&Op[int, int]{Repeat: Resend, Timeout: time.Minute}).At(t.Context(), m, 0, 1)
					ended <- time.Since(began)
				}()
			}
			synctest.Wait()
			m.claimReply(m.calls.Load()) <- &reply{Fate: lost}
			time.Sleep(11 * time.Second)
		}
		if took := <-ended; took != time.Minute {
			t.Errorf("it gave up after %v; want its time-out of a minute", took)
		}
	})
}
