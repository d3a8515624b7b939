// Package gate bounds a port's connections.
//
// A connection is a stranger until it has shown a token. Strangers have room of
// their own, so they take none from the others; and the oldest makes way for a
// new one, so they cannot keep out a caller that has a token to show.
package gate

import (
	"container/list"
	"errors"
	"log/slog"
	"net"
	"sync"
	"syscall"
	"time"
)

const (
	// Grace is the usual [Limits.Grace]: enough for a handshake and a request from far away.
	Grace = time.Second
	// pause is the wait before looking again for room or a descriptor.
	pause     = 5 * time.Millisecond
	warnEvery = time.Minute
	// The last 1/reserved of a port is kept for holders of fewer than few connections, so that no one token can fill it.
	reserved, few = 16, 64
)

// Limits are a port's.
type Limits struct {
	Strangers, Admitted int
	// Grace is how long a stranger keeps its place. Meanwhile newer ones wait in the kernel's queue.
	Grace time.Duration
	// Peers says that the host needs these connections as it does its own files, so they may have the descriptors kept for those.
	Peers bool
}

// Gate accepts a listener's connections.
type Gate struct {
	Limits
	ln  net.Listener
	log *slog.Logger

	mu        sync.Mutex
	strangers list.List // Of *Pass, oldest first.
	admitted  int
	held      map[any]int
	warned    map[string]time.Time
}

// New leaves it to the caller to close the listener.
func New(ln net.Listener, limits Limits, log *slog.Logger) *Gate {
	return &Gate{Limits: limits, ln: ln, log: log, held: map[any]int{}, warned: map[string]time.Time{}}
}

// Pass is a connection's place.
type Pass struct {
	// Conn is as the listener gave it. Close the pass in its stead.
	Conn  net.Conn
	gate  *Gate
	since time.Time

	stranger *list.Element
	admitted bool
	holder   any
}

// Accept returns the next stranger. It is for one goroutine.
func (g *Gate) Accept() (*Pass, error) {
	conn, err := g.accept()
	for ; scarce(err); conn, err = g.accept() {
		g.warn("cannot accept connections; raise the limit on open files", "cause", err)
		g.evict(1)
		time.Sleep(pause)
	}
	if err != nil {
		return nil, err
	}
	for !g.evict(g.Strangers) {
		time.Sleep(pause)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	p := &Pass{Conn: conn, gate: g, since: time.Now()}
	p.stranger = g.strangers.PushBack(p)
	return p, nil
}

func (g *Gate) accept() (net.Conn, error) {
	conn, err := g.ln.Accept()
	if err == nil && !g.Peers && encroaches(conn, keptFiles()/2) {
		_ = conn.Close()
		return nil, syscall.EMFILE
	}
	return conn, err
}

func scarce(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOBUFS) || errors.Is(err, syscall.ENOMEM)
}

// evict reports whether there are fewer strangers than crowd, after closing the oldest if that takes it.
func (g *Gate) evict(crowd int) bool {
	g.mu.Lock()
	if g.strangers.Len() < crowd {
		g.mu.Unlock()
		return true
	}
	oldest := g.strangers.Front().Value.(*Pass)
	overdue := time.Since(oldest.since) >= g.Grace
	if overdue {
		oldest.leave()
	}
	g.mu.Unlock()
	if overdue {
		g.warn("too many connections have shown no token; closing the oldest", "limit", g.Strangers, "from", oldest.Conn.RemoteAddr().String())
		_ = oldest.Conn.Close()
	}
	return overdue
}

func (g *Gate) warn(text string, args ...any) {
	g.mu.Lock()
	due := time.Since(g.warned[text]) > warnEvery
	if due {
		g.warned[text] = time.Now()
	}
	g.mu.Unlock()
	if due {
		g.log.Warn(text, append(args, "address", g.ln.Addr().String())...)
	}
}

// Admit notes that the connection has shown a token, whose holder is nil if unknown. It reports false if there is no room for it.
func (p *Pass) Admit(holder any) bool {
	g, crowding := p.gate, encroaches(p.Conn, keptFiles())
	g.mu.Lock()
	full := crowding || g.admitted >= g.Admitted || holder != nil && g.held[holder] >= few && g.admitted >= g.Admitted-g.Admitted/reserved
	if !full && p.stranger != nil {
		g.strangers.Remove(p.stranger)
		p.stranger, p.admitted, p.holder = nil, true, holder
		g.held[holder]++
		g.admitted++
	}
	admitted := p.admitted
	g.mu.Unlock()
	if full && !admitted {
		g.warn("refusing connections, since the port has its most; raise the limit on open files, or add hosts", "limit", g.Admitted)
	}
	return admitted
}

// Leave frees the place, and leaves the connection open and uncounted. It may be repeated.
func (p *Pass) Leave() {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	p.leave()
}

// Close closes the connection and frees its place. It may be repeated.
func (p *Pass) Close() error {
	p.Leave()
	return p.Conn.Close()
}

func (p *Pass) leave() {
	if p.stranger != nil {
		p.gate.strangers.Remove(p.stranger)
	} else if p.admitted {
		p.gate.admitted--
		if p.gate.held[p.holder]--; p.gate.held[p.holder] == 0 {
			delete(p.gate.held, p.holder)
		}
	}
	p.stranger, p.admitted = nil, false
}
