package natsapi

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	// maxClients bounds the connections, each of which has buffers.
	maxClients = 4096
	// After each stride of bytes a client waits for a crowd to clear, but only for maxPause, so that its pings still pass.
	stride   = 16 << 10
	maxPause = time.Second
)

// clients joins a listener's connections to the server, which cannot take a listener itself.
type clients struct {
	server    *server.Server
	log       *slog.Logger
	crowded   func() bool
	accepting sync.Once
	open      atomic.Int64
}

func (c *clients) accept(ln net.Listener) {
	for {
		conn, err := ln.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // Such as too many open files.
			c.log.Warn("the port for NATS clients cannot accept", "cause", err)
			time.Sleep(time.Second)
		default:
			go c.join(conn)
		}
	}
}

func (c *clients) join(outer net.Conn) {
	defer outer.Close()
	defer c.open.Add(-1)
	if c.open.Add(1) > maxClients {
		_, _ = io.WriteString(impatient{outer}, "-ERR 'maximum connections exceeded'\r\n")
		return
	}
	inner, err := c.server.InProcessConn()
	if err != nil { // It is shutting down.
		return
	}
	defer inner.Close()
	go func() {
		_, _ = io.Copy(inner, &paced{conn: outer, crowded: c.crowded}) // However it ends, the client is gone.
		_ = inner.Close()
	}()
	_, _ = io.Copy(impatient{outer}, inner)
}

// impatient gives up on a client that does not read.
type impatient struct{ conn net.Conn }

func (w impatient) Write(b []byte) (int, error) {
	_ = w.conn.SetWriteDeadline(time.Now().Add(writeDeadline)) // If it is closed, the write says so.
	return w.conn.Write(b)
}

// paced holds a client back through TCP, since NATS has no way to.
type paced struct {
	conn    net.Conn
	crowded func() bool
	read    int // Since it last looked.
}

func (r *paced) Read(b []byte) (int, error) {
	if r.read >= stride {
		r.read = 0
		for start := time.Now(); r.crowded() && time.Since(start) < maxPause; {
			time.Sleep(2 * time.Millisecond)
		}
	}
	n, err := r.conn.Read(b[:min(len(b), stride)])
	r.read += n
	return n, err
}
