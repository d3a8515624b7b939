package natsapi

import (
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/access"
)

// room is a NATS account for the clients of one token. No subject leads out of it, so they cannot
// hear another token's replies, and whatever comes over its bridge is known to be theirs.
type room struct {
	caller  *access.Caller
	account *server.Account
	clients map[uint64]bool
	bridge  *nats.Conn
	source  *nats.Subscription
	unwatch func()
	stirred atomic.Bool // A request has come since [room.untaken] last looked.
}

func (d *door) newRoom(caller *access.Caller, account *server.Account) (r *room, err error) {
	r = &room{caller: caller, account: account, clients: map[uint64]bool{}}
	r.bridge, err = nats.Connect("", nats.InProcessServer(d.server), nats.Name(account.Name), nats.Token(d.secret), nats.NoEcho(),
		nats.Timeout(time.Minute), nats.MaxReconnects(-1), nats.ReconnectWait(beat),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			d.log.Warn("the port for NATS clients", "says", err)
		}))
	if err != nil {
		return nil, err
	}
	r.unwatch = caller.AfterEnd(d.sweep)
	// One subscription keeps asks and tells in one order. Clients can publish nothing else.
	r.source, err = r.bridge.Subscribe(">", func(m *nats.Msg) {
		r.stirred.Store(true)
		d.lanes.take(caller, m)
	})
	if err == nil {
		err = r.bridge.FlushTimeout(time.Minute)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// untaken weighs the requests that have yet to reach the lanes.
func (r *room) untaken() int64 {
	if r.stirred.Swap(false) {
		_ = r.bridge.FlushTimeout(maxPause) // What the server still holds for the bridge must count too.
	}
	messages, bytes, _ := r.source.Pending() // None, once it is closed.
	return weightOf(messages, bytes)
}

// drained reports whether the last requests of clients that have left have all been taken.
func (r *room) drained() bool {
	r.stirred.Store(true)
	return r.untaken() == 0
}

func (r *room) close() {
	r.unwatch()
	r.bridge.Close()
}
