package natsapi

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/internal/certificate"
	"github.com/wasmactor/wasmactor/internal/gate"
)

// Connections with and without a token, if the process may open enough files. Each has buffers.
const (
	maxClients   = 4096
	maxStrangers = 1024
)

func usualLimits() gate.Limits {
	return gate.Limits{Strangers: gate.Share(1.0/16, maxStrangers), Admitted: gate.Share(1.0/4, maxClients), Grace: gate.Grace}
}

// timeouts cut off a slow client.
type timeouts struct {
	login   time.Duration // For the handshake and the token.
	message time.Duration // For all of one that has begun.
}

var usualTimeouts = timeouts{login: 10 * time.Second, message: time.Minute}

// clients joins a listener's connections to the server, which cannot take a listener itself.
type clients struct {
	server      *server.Server
	log         *slog.Logger
	certificate *certificate.Files // Nil without TLS.
	timeouts    timeouts
	crowded     func() bool
	accepting   sync.Once
}

func (c *clients) accept(ln net.Listener, limits gate.Limits) {
	for entry := gate.New(ln, limits, c.log); ; {
		pass, err := entry.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			c.log.Warn("the port for NATS clients cannot accept", "cause", err)
			time.Sleep(time.Second)
		default:
			go c.join(pass)
		}
	}
}

func (c *clients) join(pass *gate.Pass) {
	defer pass.Close()
	inner, err := c.server.InProcessConn()
	if err != nil { // It is shutting down.
		return
	}
	defer inner.Close()
	said := bufio.NewReaderSize(inner, 32<<10)
	outer, err := c.greet(pass.Conn, said)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(inner, &paced{conn: outer, crowded: c.crowded, within: c.timeouts.message}) // However it ends, the client is gone.
		_ = inner.Close()
	}()
	// Until it has accepted a token, the server says nothing more but why it hangs up.
	if next, err := said.Peek(1); err == nil && next[0] != '-' && !pass.Admit(nil) {
		refuse(outer, "maximum connections exceeded")
	} else if _, err := io.Copy(impatient{outer}, said); err != nil {
		return
	}
	_ = outer.Close()
}

// greet passes on the server's INFO and then, as NATS has it, starts TLS.
func (c *clients) greet(conn net.Conn, said *bufio.Reader) (net.Conn, error) {
	info, err := said.ReadBytes('\n')
	if err == nil && c.certificate != nil {
		info, err = requiringTLS(info)
	}
	if err == nil {
		_, err = impatient{conn}.Write(info)
	}
	if err != nil || c.certificate == nil {
		return conn, err
	}
	secure := c.certificate.Server(conn)
	_ = conn.SetDeadline(time.Now().Add(c.timeouts.login)) // If it is closed, the handshake says so.
	if err := secure.Handshake(); err != nil {
		if certificate.InTheClear(err) {
			refuse(conn, "Secure Connection - TLS Required")
		}
		return nil, err
	}
	return secure, conn.SetDeadline(time.Time{})
}

func requiringTLS(line []byte) ([]byte, error) {
	var info server.Info
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("INFO ")), &info); err != nil {
		return nil, err
	}
	info.TLSRequired = true
	text, err := json.Marshal(info)
	return fmt.Appendf(nil, "INFO %s\r\n", text), err
}

// refuse uses the words that NATS clients know.
func refuse(conn net.Conn, why string) {
	_, _ = fmt.Fprintf(impatient{conn}, "-ERR '%s'\r\n", why) // The connection closes next, whatever happens.
}

// impatient gives up on a client that does not read.
type impatient struct{ conn net.Conn }

func (w impatient) Write(b []byte) (int, error) {
	_ = w.conn.SetWriteDeadline(time.Now().Add(writeDeadline)) // If it is closed, the write says so.
	return w.conn.Write(b)
}
