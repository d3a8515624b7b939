package natsapi

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/connect/natssink"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/internal/machine"
)

// door admits the tokens that HTTP does, each to a room of its own.
type door struct {
	verifier *service.Verifier
	lanes    *lanes
	server   *server.Server
	log      *slog.Logger
	secret   string   // Of the bridges.
	named    sync.Map // The accounts by name, for the bridges: they come in while mu is held.

	mu    sync.Mutex
	rooms map[*access.Caller]*room
	spare []*server.Account // A server cannot forget an account.

	// Only for [door.follow].
	hosts *nats.Conn
	relay *nats.Subscription
}

func newDoor(verifier *service.Verifier, lanes *lanes, log *slog.Logger) *door {
	return &door{verifier: verifier, lanes: lanes, log: log, secret: rand.Text(), rooms: map[*access.Caller]*room{}}
}

// Check implements [server.Authentication]. A client that has no setting for a token may give it as its password.
func (d *door) Check(c server.ClientAuthentication) bool {
	// One that was read from a file ends with a line break, which HTTP would drop too.
	token := bytes.TrimSpace([]byte(cmp.Or(c.GetOpts().Token, c.GetOpts().Password)))
	if account, ok := d.named.Load(c.GetOpts().Name); ok && subtle.ConstantTimeCompare(token, []byte(d.secret)) == 1 {
		c.RegisterUser(&server.User{Account: account.(*server.Account)})
		return true
	}
	caller, refusal := d.verifier.Identify(d.lanes.requests, token)
	if refusal.Unsettled() {
		return d.turnAway(c)
	} else if refusal != nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	r, err := d.roomOf(caller)
	if err != nil {
		d.log.Warn("a NATS client could not be let in", "cause", err)
		return d.turnAway(c)
	} else if caller.Role != access.Admin && len(r.clients) >= usualLimits().Admitted/2 { // So that no one token can fill the port.
		return d.turnAway(c)
	}
	// So only the host can publish on a sink's subject or an inbox, and only it hears requests.
	requests := []string{natssink.Ask + ".>", natssink.Tell + ".>"}
	c.RegisterUser(&server.User{Account: r.account, Permissions: &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: requests},
		Subscribe: &server.SubjectPermission{Deny: append([]string{"$SYS.>", "$JS.>"}, requests...)},
	}})
	r.clients[c.GetID()] = true
	return true
}

// turnAway hangs up without blaming the token, which would make a client give up for good.
func (d *door) turnAway(c server.ClientAuthentication) (admitted bool) {
	_ = d.server.DisconnectClientByID(c.GetID()) // It may have left.
	return false
}

// roomOf needs mu.
func (d *door) roomOf(caller *access.Caller) (r *room, err error) {
	if r := d.rooms[caller]; r != nil {
		return r, nil
	}
	if len(d.spare) == 0 {
		account, err := d.server.RegisterAccount("room" + strconv.Itoa(len(d.rooms))) // With none spare, each account is a room's.
		if err != nil {
			return nil, err
		}
		d.named.Store(account.Name, account)
		d.spare = append(d.spare, account)
	}
	if r, err = d.newRoom(caller, d.spare[0]); err == nil {
		d.rooms[caller], d.spare = r, d.spare[1:]
	}
	return r, err
}

func (d *door) all() []*room {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Values(d.rooms))
}

// sweep cuts off the clients whose token no longer holds, and closes the rooms that are empty.
func (d *door) sweep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for caller, r := range d.rooms {
		if caller.Ended() != nil {
			for id := range r.clients {
				_ = d.server.DisconnectClientByID(id) // It may have left.
			}
		}
		maps.DeleteFunc(r.clients, func(id uint64, _ bool) bool { return d.server.GetClient(id) == nil })
		if len(r.clients) == 0 && r.drained() {
			r.close()
			delete(d.rooms, caller)
			d.spare = append(d.spare, r.account)
		}
	}
}

// follow relays the sinks' publications over the journal's present connection, to those who may read everything.
func (d *door) follow(hosts *nats.Conn) {
	if hosts == nil || hosts == d.hosts {
		return
	}
	next, err := natssink.Relay(hosts, func() (bridges []*nats.Conn) {
		for _, r := range d.all() {
			if r.caller.SeesAll() && d.lanes.service.Holds(d.lanes.requests, r.caller) == nil {
				bridges = append(bridges, r.bridge)
			}
		}
		return bridges
	})
	if err == nil {
		_ = d.relay.Unsubscribe() // It may be nil, or its connection closed.
		d.hosts, d.relay = hosts, next
	}
}

// crowded reports whether clients should wait, counting the messages that have yet to be taken.
func (d *door) crowded() bool {
	weight := d.lanes.unheard.Load()
	for _, r := range d.all() {
		weight += r.untaken()
	}
	return weight > machine.Scale[int64](maxUnheard)
}

// flush sends clients the answers that they have yet to get.
func (d *door) flush() {
	for _, r := range d.all() {
		_ = r.bridge.FlushTimeout(drainTime) // They ask again.
	}
}

func (d *door) close() {
	_ = d.relay.Unsubscribe()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.rooms {
		r.close()
	}
	clear(d.rooms)
}
