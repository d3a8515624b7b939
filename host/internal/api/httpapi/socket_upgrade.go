package httpapi

import (
	"bufio"
	"net"
	"net/http"
	"sync"

	"github.com/fasthttp/websocket"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

var socketWriteBuffers sync.Pool

// upgrade answers a WebSocket handshake. It uses the library's net/http side, because
// its fasthttp side would read through fasthttp's 16 KB buffer for as long as the socket is open.
func (c *call) upgrade(s *stream) (_ outlet, p *problem.Problem) {
	upgrader := websocket.Upgrader{
		HandshakeTimeout: s.all.stall, ReadBufferSize: 512, WriteBufferPool: &socketWriteBuffers,
		CheckOrigin: func(*http.Request) bool { return true }, // The token, or else checkOrigin, has decided.
		Error: func(_ http.ResponseWriter, _ *http.Request, _ int, cause error) {
			c.Response.Header.Set("Sec-WebSocket-Version", "13")
			p = problem.New(problem.Invalid, "invalid_handshake", "%v", cause)
		},
	}
	request := &http.Request{Method: http.MethodGet, Header: http.Header{}}
	for name, value := range c.Request.Header.All() {
		request.Header.Add(string(name), string(value))
	}
	held := &heldHandshake{Conn: s.conn}
	conn, err := upgrader.Upgrade(hijackable{conn: held}, request, nil)
	switch {
	case p != nil:
		return nil, p
	case err != nil:
		return nil, problem.From(err)
	}
	conn.SetReadLimit(maxMessage)
	return &socket{server: c.server, conn: conn, handshake: held, answering: make(chan struct{}, 1), caller: s.caller}, nil
}

// heldHandshake keeps the upgrade's answer back, since fasthttp may have yet to send those to earlier requests.
type heldHandshake struct {
	net.Conn
	answer   []byte
	released bool
}

func (h *heldHandshake) Write(b []byte) (int, error) {
	if h.released {
		return h.Conn.Write(b)
	}
	h.answer = append(h.answer, b...)
	return len(b), nil
}

func (h *heldHandshake) release() error {
	_, err := h.Conn.Write(h.answer)
	h.answer, h.released = nil, true
	return err
}

// hijackable is all of a response that an upgrade uses.
type hijackable struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	const unused = 16
	return h.conn, bufio.NewReadWriter(bufio.NewReaderSize(h.conn, unused), bufio.NewWriterSize(h.conn, unused)), nil
}
