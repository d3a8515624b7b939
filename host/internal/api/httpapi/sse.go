package httpapi

import (
	"bytes"
	"net"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

const eventStreamType = "text/event-stream"

// chunkBytes is how much of a page is copied and written at a time.
const chunkBytes = 32 << 10

// eventStream writes Server-Sent Events.
type eventStream struct {
	conn    *link
	stall   time.Duration
	head    []byte
	chunked bool // HTTP/1.0, which some proxies speak, has no chunks.
}

func (c *call) describeEvents() {
	c.SetContentType(eventStreamType)
	c.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
	c.Response.Header.Set("X-Accel-Buffering", "no") // For nginx.
}

func (c *call) events(s *stream) outlet {
	c.describeEvents()
	return c.longAnswer(s.conn)
}

// longAnswer is for a body of unknown length, written after a [call.takeOver] with the headers as they are now.
func (c *call) longAnswer(conn net.Conn) *eventStream {
	const untilClosed = -2
	e := &eventStream{conn: conn.(*link), stall: c.streams.stall, chunked: c.Request.Header.IsHTTP11()}
	c.SetConnectionClose()
	if c.Response.Header.SetContentLength(untilClosed); e.chunked {
		c.Response.Header.SetContentLength(chunked)
	}
	e.head = bytes.Clone(c.Response.Header.Header())
	return e
}

// endEvents answers with a stream that is over at once.
func (c *call) endEvents(p *problem.Problem) {
	c.describeEvents()
	c.Response.SetBodyRaw(problemEvent(p))
}

func problemEvent(p *problem.Problem) []byte {
	return append(append([]byte("event: problem\ndata: "), documentOf(p)...), "\n\n"...)
}

func (e *eventStream) begin() error {
	head := e.head
	e.head = nil
	return e.write(net.Buffers{head})
}

func (e *eventStream) send(frames []service.Frame) error {
	var b []byte
	for i, f := range frames {
		b = append(append(append(b, "id: "...), f.ID...), "\ndata: "...)
		if b = append(appendLine(b, f.JSON), "\n\n"...); len(b) >= chunkBytes || i == len(frames)-1 {
			if err := e.chunk(b); err != nil {
				return err
			}
			b = b[:0]
		}
	}
	return nil
}

// mark sends an id with no data, which a browser keeps for reconnecting and does not show to its page.
func (e *eventStream) mark(position string, known bool) error {
	if known {
		return e.chunk([]byte(":\n\n"))
	}
	return e.chunk([]byte("id: " + position + "\n\n"))
}

func (e *eventStream) listen() {
	for ignored := make([]byte, 64); ; {
		if _, err := e.conn.Read(ignored); err != nil {
			return
		}
	}
}

func (e *eventStream) end(p *problem.Problem) {
	if p == nil || e.chunk(problemEvent(p)) == nil {
		_ = e.chunk(nil) // The connection closes next, whatever happens.
	}
}

// chunk sends a part of the body. An empty one is its end.
func (e *eventStream) chunk(b []byte) error {
	if !e.chunked {
		return e.write(net.Buffers{b})
	}
	size := append(strconv.AppendInt(nil, int64(len(b)), 16), "\r\n"...)
	return e.write(net.Buffers{size, b, size[len(size)-2:]})
}

func (e *eventStream) write(parts net.Buffers) error { return e.conn.writeParts(parts, e.stall) }
