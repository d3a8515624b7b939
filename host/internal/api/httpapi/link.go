package httpapi

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/certificate"
	"github.com/wasmactor/wasmactor/internal/gate"
	"github.com/wasmactor/wasmactor/internal/machine"
)

const (
	// writeStride is how much of an answer must leave within each stall.
	writeStride = 128 << 10
	// While clients have more than maxUnread bytes of answers to take, each must take its own so many times as fast.
	// That frees the memory of those who do not read, and refuses nobody else.
	maxUnread, haste = 256 << 20, 15
	// tlsHandshake is the first byte that a client with TLS sends.
	tlsHandshake = 0x16
)

var errNoTLS = errors.New("this port has no TLS")

// port makes a link of each connection that its gate lets in.
type port struct {
	net.Listener
	gate   *gate.Gate
	server *server
}

func (p port) Accept() (net.Conn, error) {
	pass, err := p.gate.Accept()
	if err != nil {
		return nil, err
	}
	l := &link{Conn: pass.Conn, pass: pass, timeouts: &p.server.timeouts, unread: &p.server.unread}
	if files := p.server.certificate; files != nil {
		l.Conn = files.Server(pass.Conn) // The handshake is part of the first read, and under its deadline.
	}
	return l, nil
}

// link is a client's connection, with or without TLS. One goroutine at a time reads it.
type link struct {
	net.Conn
	pass     *gate.Pass
	timeouts *timeouts
	unread   *atomic.Int64 // The server's.

	begun    bool
	admitted bool
	ahead    []byte       // Read while waiting for a hang-up.
	linger   atomic.Int64 // How long the client may go on sending after the last answer.
}

func (c *call) link() *link { return c.Conn().(*link) }

// seat gives the connection a lasting place, once its request has shown a valid token or needs none.
func (c *call) seat() *problem.Problem {
	l := c.link()
	if l.admitted = l.admitted || l.pass.Admit(c.caller.Usage); l.admitted {
		return nil
	}
	c.SetConnectionClose()
	return problem.New(problem.Overloaded, "too_many_connections",
		"this host is at its limit of %d connections or of open files, or too near it for a token that has many; nothing was accepted, so use fewer, or another host", c.connections.Admitted)
}

func (l *link) Read(b []byte) (int, error) {
	if len(l.ahead) > 0 {
		n := copy(b, l.ahead)
		l.ahead = l.ahead[n:]
		return n, nil
	}
	n, err := l.Conn.Read(b)
	if l.begun {
		return n, err
	}
	switch l.begun = true; {
	case certificate.InTheClear(err):
		l.requireTLS()
		return 0, io.EOF
	case n > 0 && b[0] == tlsHandshake: // It would wait for headers that never come.
		return 0, errNoTLS
	}
	return n, err
}

// requireTLS answers in the clear, as the client asked.
func (l *link) requireTLS() {
	var answer fasthttp.RequestCtx
	writeProblem(&answer, problem.New(problem.Invalid, "tls_required", "this port speaks only TLS; use https:// in place of http://"))
	answer.SetConnectionClose()
	_, _ = answer.Response.WriteTo(l.pass.Conn) // It fits any socket's buffer, and the connection closes next.
	l.linger.Store(int64(farewell))
}

// Write gives a long answer the time that it needs, for as long as the client keeps taking it.
func (l *link) Write(b []byte) (sent int, err error) {
	if len(b) > largeBody {
		l.unread.Add(int64(len(b)))
		defer l.unread.Add(-int64(len(b)))
	}
	now := time.Now()
	for last := now.Add(l.timeouts.whole); ; now = time.Now() {
		part := b[sent:min(len(b), sent+writeStride)]
		_ = l.SetWriteDeadline(earlier(now.Add(l.stall()), last)) // If it is closed, the write says so.
		n, err := l.Conn.Write(part)
		if sent += n; err != nil || sent == len(b) {
			return sent, l.wrote(err)
		}
	}
}

// stall is the time for the next stride of an answer.
func (l *link) stall() time.Duration {
	if l.unread.Load() > machine.Scale[int64](maxUnread) {
		return l.timeouts.stall / haste
	}
	return l.timeouts.stall
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// writeParts sends them as one, within a time.
func (l *link) writeParts(parts net.Buffers, within time.Duration) error {
	if _, secure := l.Conn.(*tls.Conn); secure { // Each would be a record and a system call.
		parts = net.Buffers{bytes.Join(parts, nil)}
	}
	_ = l.SetWriteDeadline(time.Now().Add(within)) // If it is closed, the write says so.
	_, err := parts.WriteTo(l.Conn)
	return l.wrote(err)
}

// wrote drops the connection after a failed write, or the kernel would go on holding what was not taken.
func (l *link) wrote(err error) error {
	if err == nil {
		return nil
	}
	if tcp, ok := l.tcp(); ok {
		_ = tcp.SetLinger(0)
	}
	_ = l.pass.Close()
	return err
}

func (l *link) tcp() (*net.TCPConn, bool) {
	conn := l.Conn
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	tcp, ok := conn.(*net.TCPConn)
	return tcp, ok
}

func (l *link) Close() error {
	if l.linger.Load() > 0 {
		go l.closeLater()
		return nil
	}
	defer l.pass.Close()
	return l.Conn.Close()
}

// closeLater drops what the client still sends. Closing on that would reset the connection, and could lose the answer.
func (l *link) closeLater() {
	defer l.pass.Close()
	if half, ok := l.Conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
	if tcp, ok := l.tcp(); ok {
		_ = tcp.CloseWrite() // TLS has only said so.
	}
	_ = l.pass.Conn.SetReadDeadline(time.Now().Add(time.Duration(l.linger.Load())))
	_, _ = io.CopyN(io.Discard, l.pass.Conn, maxDiscard)
}
