package admission

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Running is what only a host's NATS server knows.
type Running interface {
	Quorate() bool
	// Routed reports whether there is a route to the host of that name.
	Routed(name string) bool
	// NonceOf asks the host of that name for its nonce, and returns "" if it does not answer at once.
	NonceOf(name string) string
	// Refresh brings the directory's list of removed hosts up to date.
	Refresh()
}

// Nonce tells this start of the host from any other of its name.
func (h *Host) Nonce() string { return h.nonce }

// Credentials are those of an admitted host's routes.
func (h *Host) Credentials() (user, password string) {
	m := h.cfg.Dir.Membership()
	return fmt.Sprintf("%s/%s/%d", m.ID, h.cfg.Dir.Name, m.Joined), h.password
}

// Check says whether a connection may become a route, and what to answer if it
// is a greeting. While the host waits, running is nil.
func (h *Host) Check(login Login, from net.Addr, running Running) (route bool, answer string) {
	if subtle.ConstantTimeCompare([]byte(login.Password), []byte(h.password)) != 1 {
		machine, _, _ := net.SplitHostPort(fmt.Sprint(from))
		h.warn("refused a connection from " + machine + " with another secret; if that is a host of this cluster, give both the same WASMACTOR_CLUSTER_SECRET")
		return false, answerPrefix + Card{WrongSecret: true, Quorate: running != nil && running.Quorate()}.encode()
	}
	if login.User != greetingUser {
		m, parts := h.cfg.Dir.Membership(), strings.Split(login.User, "/")
		joined, err := strconv.Atoi(parts[len(parts)-1])
		return err == nil && len(parts) == 3 && parts[0] == m.ID && !removed(m, parts[1], joined), ""
	}
	caller, err := decode(login.Name)
	if err != nil {
		return false, ""
	}
	return false, answerPrefix + h.answer(caller, running).encode()
}

func (h *Host) answer(caller Card, running Running) Card {
	if running != nil && !caller.Running {
		running.Refresh() // A removed host must be told, and a new one not take an old removal of its name for its own.
	}
	own := h.cardOf(running)
	if own.foreign(caller) {
		return own
	}
	h.meet(caller)
	for _, other := range h.acquaintances() {
		if other.Name == caller.Name && other.Nonce != caller.Nonce && other.senior(caller) {
			own.Namesake = Silent
		}
	}
	if running != nil && running.Routed(caller.Name) {
		switch running.NonceOf(caller.Name) {
		case caller.Nonce:
			own.Namesake = nobody
		case "":
			own.Namesake = Silent
		default:
			own.Namesake = Alive
		}
	}
	return own
}

func (h *Host) cardOf(running Running) Card {
	own := h.card()
	own.Running, own.Quorate = running != nil, running != nil && running.Quorate()
	return own
}

// Watch greets each peer to which there is no route, and warns of what is in
// the way. It returns when ctx ends, or with an [ErrRefused].
func (h *Host) Watch(ctx context.Context, peers []string, running Running) error {
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	var tasks sync.WaitGroup
	for _, address := range peers {
		tasks.Go(func() { refuse(h.watch(ctx, address, running)) })
	}
	tasks.Wait()
	return context.Cause(ctx)
}

func (h *Host) watch(ctx context.Context, address string, running Running) error {
	var last Card
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(recent):
		}
		if last.Nonce == h.nonce || running.Routed(last.Name) {
			continue
		}
		r := h.greet(ctx, address, h.cardOf(running))
		switch {
		case ctx.Err() != nil:
		case r.outcome != answered:
			h.warn(r.trouble(h.cfg.Dir.Path))
		case r.card.Namesake == Alive:
			h.warn(duplicate(h.cfg.Dir.Name, address))
		default:
			last = r.card
			if err := h.Learn(r.card.Cluster); errors.Is(err, ErrRefused) {
				return err
			}
		}
	}
}
