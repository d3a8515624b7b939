package httpapi

import (
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/machine"
)

const (
	// maxBuffered bounds the large bodies held at once, over all connections.
	maxBuffered = 512 << 20
	largeBody   = 64 << 10
	// smallBody is what fasthttp reads with the headers, and under their deadline.
	smallBody = 8 << 10
	// readStride is how much of a body must arrive within each [timeouts.body].
	readStride = 16 << 10
	// maxDiscard is how much of a refused body is read, so that its sender
	// sees the answer and not a reset connection.
	maxDiscard = 256 << 20
	// chunked is fasthttp's length for a body that does not state one.
	chunked = -1
)

var (
	errTooLarge = errors.New("the body is over its limit")
	errNoRoom   = errors.New("too many large bodies are held")
)

// body returns the request's body, in memory that the caller may keep.
func (c *call) body(what string, limit int) (body []byte, _ *problem.Problem) {
	stream, size := c.RequestBodyStream(), c.Request.Header.ContentLength()
	var err error
	switch {
	case len(c.Request.Header.ContentEncoding()) > 0 && !strings.EqualFold(string(c.Request.Header.ContentEncoding()), "identity"):
		return nil, problem.New(fasthttp.StatusUnsupportedMediaType, "unsupported_encoding", "the body has a Content-Encoding; send it uncompressed")
	case size > limit:
		err = errTooLarge
	case stream == nil:
	case size >= 0 && size <= smallBody:
		body = make([]byte, size)
		_, err = io.ReadFull(stream, body)
	default:
		body, err = c.receive(c.paced(stream), size, limit)
	}
	switch c.read = err == nil; {
	case c.read:
		return body, nil
	case errors.Is(err, errTooLarge):
		return nil, problem.New(problem.TooLarge, "too_large", "the body is over the limit of %d MiB for %s; send less at a time", limit>>20, what)
	case errors.Is(err, errNoRoom):
		return nil, problem.New(problem.Overloaded, "overloaded", "the host is receiving too many large bodies; nothing was accepted, so try again shortly")
	}
	c.read = true
	c.closeAfter(farewell)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, problem.New(fasthttp.StatusRequestTimeout, "request_timeout", "the body came too slowly; nothing was accepted; send at least %d KiB every %s, and all of it within %s",
			readStride>>10, c.timeouts.body, c.timeouts.whole)
	}
	return nil, problem.New(problem.Invalid, "incomplete_body", "the body did not arrive whole: %v; nothing was accepted", err)
}

// receive takes memory as the bytes come, so that announcing a large body holds none of the room that all share.
func (c *call) receive(from io.Reader, size, limit int) ([]byte, error) {
	const growth = 4
	most, room := size, min(size, largeBody)
	if size == chunked {
		most, room = limit+1, smallBody/2
	}
	body := make([]byte, 0, room)
	for len(body) < most {
		if len(body) == cap(body) {
			if room = min(growth*room, most); room > largeBody && !c.reserve(room) {
				return nil, errNoRoom
			}
			body = append(make([]byte, 0, room), body...)
		}
		n, err := from.Read(body[len(body):cap(body)])
		if body = body[:len(body)+n]; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	switch {
	case len(body) > limit:
		return nil, errTooLarge
	case len(body) < size:
		return nil, io.ErrUnexpectedEOF
	}
	return body, nil
}

// reserve makes the call's share of the room so much in all.
func (c *call) reserve(size int) bool {
	more := int64(size) - c.reserved
	c.reserved = int64(size)
	held := c.buffered.Add(more)
	return held <= machine.Scale[int64](maxBuffered) || held == c.reserved // However small the machine, one at a time fits.
}

// pacedBody fails when its sender falls too far behind.
type pacedBody struct {
	io.Reader
	conn *link
	last time.Time
	owed int // Before the deadline moves.
}

func (c *call) paced(stream io.Reader) io.Reader {
	return &pacedBody{Reader: stream, conn: c.link(), last: time.Now().Add(c.timeouts.whole)}
}

func (b *pacedBody) Read(into []byte) (int, error) {
	if b.owed <= 0 {
		b.owed = readStride
		_ = b.conn.SetReadDeadline(earlier(time.Now().Add(b.conn.timeouts.body), b.last)) // If it is closed, the read says so.
	}
	n, err := b.Reader.Read(into)
	b.owed -= n
	return n, err
}

// finish comes after the answer has been set, and deals with a body that was not read.
func (c *call) finish() {
	if c.reserved != 0 {
		c.buffered.Add(-c.reserved)
	}
	if c.read {
		return
	}
	stream, size := c.RequestBodyStream(), c.Request.Header.ContentLength()
	switch {
	case stream == nil || size != chunked && size <= smallBody:
	case !c.link().admitted:
		c.closeAfter(c.timeouts.header)
	case c.Response.StatusCode() >= fasthttp.StatusBadRequest: // The refusal does not wait for what may never end.
		c.closeAfter(c.timeouts.stall)
	default:
		if _, err := io.CopyN(io.Discard, c.paced(stream), maxDiscard); !errors.Is(err, io.EOF) {
			c.closeAfter(farewell)
		}
	}
}

// closeAfter makes this answer the connection's last, and gives the client some time to stop sending and read it.
func (c *call) closeAfter(linger time.Duration) {
	c.SetConnectionClose()
	c.link().linger.Store(int64(linger))
}
