package live

import (
	"testing"
	"time"

	"github.com/fasthttp/websocket"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// Each group of commands has an ask that is held until the next group waits, so the socket is never idle.
func TestABusySocketRefusesOnlyWhatWaitedBehindARefusal(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{"max_mailbox":1,"retry_after":["1h"]}`)
	full := k.Fresh()
	full.Tell("crash_until", Flaky(1, "blocker")).Reaches(`{"attempts":1}`)
	s, pongs, statuses := socketOf(t, k.Fresh()), make(chan struct{}, 1), make(chan int, 16)
	s.SetPongHandler(func(string) error { pongs <- struct{}{}; return nil })
	go func() {
		defer close(pongs)
		defer close(statuses)
		for m, err := s.next(); err == nil; m, err = s.next() {
			if m.Status != 0 {
				statuses <- m.Status
			}
		}
	}()
	var holder Actor
	group := func(tells ...string) {
		for _, v := range tells {
			Check(t, s.WriteJSON(With(full.Mail("append", Value(v)), "tell", true)))
		}
		next := k.Fresh()
		Check(t, s.WriteJSON(next.Mail("hold", `{}`)))
		Check(t, s.WriteControl(websocket.PingMessage, nil, time.Now().Add(Patience)))
		if <-pongs; holder.ID != "" { // The host has read them.
			holder.Ask("release", Value(1)).Is(200)
		}
		holder = next
		holder.Reaches("", `{"seq":1}`)
	}
	group()
	group("too many")
	full.Resume()
	full.Logs("blocker")
	group("behind it")
	group()
	group("again")
	holder.Ask("release", Value(1)).Is(200)
	for i, want := range []int{200, 429, 200, 429, 200, 200, 202, 200} {
		if got := <-statuses; got != want {
			t.Fatalf("answer %d is %d, want %d", i+1, got, want)
		}
	}
	full.Logs("blocker", "again")
}
