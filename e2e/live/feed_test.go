package live

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fasthttp/websocket"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// message is what either protocol delivers: a position, with an entry or without, or an answer.
type message struct {
	Position string
	Entry    *entry
	Ref      json.RawMessage
	Status   int
	Body     json.RawMessage
}

type entry struct {
	Key, Name string
	Seq       int
	Data      struct{ Value json.RawMessage }
}

// feed is one connection to a watch.
type feed interface {
	next() (message, error)
	Close() error
}

// A protocol connects to a path, and resumes after a position unless that is empty.
type protocol func(ctx context.Context, h *Host, path, position string) (feed, error)

var protocols = map[string]protocol{"SSE": openEvents, "WebSocket": openSocket}

func eachProtocol(t *testing.T, test func(*testing.T, protocol)) {
	Parallel(t)
	for name, connect := range protocols {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, connect) })
	}
}

// mustOpen returns a feed that ends with the test, or its patience.
func mustOpen(t *testing.T, connect protocol, h *Host, path, position string) feed {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	f, err := connect(ctx, h, path, position)
	Check(t, err)
	return f
}

// nextEntry passes over heartbeats.
func nextEntry(t *testing.T, f feed) message {
	t.Helper()
	for {
		m, err := f.next()
		if Check(t, err); m.Entry != nil {
			return m
		}
	}
}

var errDown = errors.New("the host is down")

type events struct {
	io.Closer
	lines *bufio.Reader
}

// openEvents resumes as a browser does: with the same URL, and a header.
func openEvents(ctx context.Context, h *Host, path, position string) (feed, error) {
	base := h.URL.Load()
	if base == nil {
		return nil, errDown
	}
	request, err := http.NewRequestWithContext(ctx, "GET", *base+path, nil)
	if err != nil {
		return nil, err
	}
	if request.Header.Set("Authorization", "Bearer "+h.Token); position != "" {
		request.Header.Set("Last-Event-ID", position)
	}
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != 200 || response.Header.Get("Content-Type") != "text/event-stream" {
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s: %s", response.Status, body)
	}
	return events{response.Body, bufio.NewReader(response.Body)}, nil
}

func (e events) next() (m message, _ error) {
	for {
		line, err := e.lines.ReadString('\n')
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case err != nil:
			return m, err
		case field == "id":
			m.Position = value
		case field == "data" && m.Entry == nil && !strings.Contains(value, "\r"):
			if err := json.Unmarshal([]byte(value), &m.Entry); err != nil {
				return m, err
			}
		case field == "":
			return m, nil
		case field != ":":
			return m, fmt.Errorf("the stream has the line %q", line)
		}
	}
}

type socket struct{ *websocket.Conn }

func openSocket(ctx context.Context, h *Host, path, position string) (feed, error) {
	base := h.URL.Load()
	if base == nil {
		return nil, errDown
	}
	request, err := http.NewRequest("GET", "ws"+strings.TrimPrefix(*base, "http")+path, nil)
	if err != nil {
		return nil, err
	}
	if Param("access_token", h.Token)(request); position != "" {
		Param("after", position)(request)
	}
	conn, _, err := (&websocket.Dialer{HandshakeTimeout: Patience}).DialContext(ctx, request.URL.String(), nil)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	return socket{conn}, nil
}

func (s socket) next() (m message, _ error) {
	err := s.ReadJSON(&m)
	return m, err
}
