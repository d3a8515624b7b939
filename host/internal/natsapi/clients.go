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

// maxClients bounds the connections, each of which has buffers.
const maxClients = 4096

// clients joins a listener's connections to the server, which cannot take a listener itself.
type clients struct {
	server    *server.Server
	log       *slog.Logger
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
		_, _ = io.Copy(inner, outer) // However it ends, the client is gone.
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
