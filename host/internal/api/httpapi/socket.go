package httpapi

import (
	"sync"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// socket is a watch as a WebSocket.
type socket struct {
	*server
	conn      *websocket.Conn
	handshake *heldHandshake
	writing   sync.Mutex
	// answering is full from sending a group of commands until it has been answered.
	answering chan struct{}
	caller    *access.Caller
}

func (s *socket) begin() error { return s.handshake.release() }

func (s *socket) send(frames []service.Frame) error {
	var b []byte
	for _, f := range frames {
		b = append(appendPosition(b[:0], f.ID), `,"entry":`...)
		if err := s.write(append(appendLine(b, f.JSON), '}')); err != nil {
			return err
		}
	}
	return nil
}

// mark is a message and not a ping, which a page could not see.
func (s *socket) mark(position string, _ bool) error {
	return s.write(append(appendPosition(nil, position), '}'))
}

func appendPosition(b []byte, position string) []byte {
	b, _ = jsontext.AppendQuote(append(b, `{"position":`...), position) // It is ASCII.
	return b
}

func (s *socket) end(p *problem.Problem) {
	select {
	case s.answering <- struct{}{}:
		defer func() { <-s.answering }()
	case <-time.After(farewell / 2):
	}
	code, reason := websocket.CloseGoingAway, ""
	if p != nil {
		if code, reason = websocket.ClosePolicyViolation, p.Code; p.Unsettled() {
			code = websocket.CloseTryAgainLater
		}
		_ = s.write(append(append([]byte(`{"problem":`), documentOf(p)...), '}'))
	}
	// The connection closes next, whatever happens.
	_ = s.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(farewell))
}

func (s *socket) write(message []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.conn.SetWriteDeadline(time.Now().Add(s.streams.stall)); err != nil {
		return err
	}
	return s.conn.WriteMessage(websocket.TextMessage, message)
}
