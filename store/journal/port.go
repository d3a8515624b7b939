package journal

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/wasmactor/wasmactor/internal/gate"
	"github.com/wasmactor/wasmactor/store/journal/internal/admission"
)

// NATS accepts any number of connections, so those who lack the secret could use up the host's open files. It cannot be
// given a listener, and tells the other hosts the address of its own. So it opens one, which the host then replaces.

func (m *member) takePort(ctx context.Context) error {
	own := m.server.routeListener()
	for ; own == nil; own = m.server.routeListener() {
		if !sleep(ctx, time.Millisecond) {
			return context.Cause(ctx)
		}
	}
	_ = own.Close() // If it stays open, listening says so.
	ln, err := net.Listen("tcp", own.Addr().String())
	if err != nil {
		return fmt.Errorf("listening for the other hosts: %w", err)
	}
	m.tasks.Go(func() {
		<-m.life.Done()
		_ = ln.Close()
	})
	m.tasks.Go(func() {
		for callers := gate.New(ln, admission.PortLimits(), m.server.log); ; {
			switch pass, err := callers.Accept(); {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(time.Millisecond)
			default:
				m.tasks.Go(func() { m.receive(pass) })
			}
		}
	})
	return nil
}

// receive counts a connection until it has shown a secret, or NATS has hung up for want of a handshake and one.
func (m *member) receive(pass *gate.Pass) {
	defer pass.Leave()
	waiting, end := context.WithTimeout(m.life, 2*routeWrites)
	defer end()
	m.strangers.Store(pass.Conn.RemoteAddr(), end)
	defer m.strangers.Delete(pass.Conn.RemoteAddr())
	defer context.AfterFunc(m.life, func() { _ = pass.Close() })()
	m.server.acceptRoute(pass.Conn)
	<-waiting.Done()
}

// identified is told of a connection that is now a route, or is about to be closed.
func (m *member) identified(remote net.Addr) {
	if end, ok := m.strangers.Load(remote); ok {
		end.(context.CancelFunc)()
	}
}

// idleAcceptLoop is called where NATS complains of its closed listener, which it would try without a pause until it stops.
func (m *member) idleAcceptLoop() {
	<-m.life.Done()
	time.Sleep(time.Millisecond)
}
