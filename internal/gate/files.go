package gate

import (
	"context"
	"fmt"
	"net"
	"sync"
	"syscall"

	"github.com/wasmactor/wasmactor/internal/machine"
)

// Share returns a fraction of the files that the process may have open, up to most.
func Share(fraction float64, most int) int {
	return int(max(1, min(fraction*float64(machine.Files()), float64(most))))
}

// The system hands out the lowest descriptor that is free. So connections that keep below some number, whatever
// their port and however the limit has changed, leave the rest to the host's own files. Of keptFiles, the lower
// half is for strangers and outbound calls, so that callers can still be told why they are refused.
func keptFiles() int { return max(64, Share(1.0/4, 8192)) }

// encroaches reports whether a connection has one of the last so many descriptors.
func encroaches(conn net.Conn, last int) (among bool) {
	if socket, ok := conn.(syscall.Conn); ok && machine.Files() < 1<<30 { // Without a limit they are not numbered so.
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { among = int(fd) >= machine.Files()-last }) // One that is closed has none.
		}
	}
	return among
}

// dialled has a place for each outbound connection of the process.
var dialled = sync.OnceValue(func() chan struct{} { return make(chan struct{}, Share(1.0/4, 1<<16)) })

// Dialer makes outbound connections, which together take at most a quarter of the open files. Its Timeout must be set.
type Dialer struct{ net.Dialer }

// DialContext waits for a place first.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	waiting, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	select {
	case dialled() <- struct{}{}:
	case <-waiting.Done():
		return nil, fmt.Errorf("the host has %d calls open, which is all that its limit on open files allows", cap(dialled()))
	}
	leave := sync.OnceFunc(func() { <-dialled() })
	conn, err := d.Dialer.DialContext(ctx, network, address)
	if err == nil && encroaches(conn, keptFiles()/2) {
		_ = conn.Close()
		err = fmt.Errorf("the host is too near its limit of %d open files", machine.Files())
	}
	if err != nil {
		leave()
		return nil, err
	}
	return outbound{conn, leave}, nil
}

type outbound struct {
	net.Conn
	leave func()
}

func (c outbound) Close() error {
	defer c.leave()
	return c.Conn.Close()
}
