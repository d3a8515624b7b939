package natsapi

import (
	"bytes"
	"net"
	"time"
)

const (
	// After each stride of bytes a client waits for a crowd to clear, but only for maxPause, so that its pings still pass.
	stride   = 16 << 10
	maxPause = time.Second
)

// paced holds a client back through TCP, since NATS has no way to. It also cuts
// off one that trickles a message, which NATS would take for a sign of life.
type paced struct {
	conn    net.Conn
	crowded func() bool
	read    int // Since it last looked.

	within   time.Duration
	messages framing
	due      time.Time // Of the message that has begun.
	deadline time.Time // As the connection has it.
}

func (r *paced) Read(b []byte) (int, error) {
	if r.read >= stride {
		r.read = 0
		start := time.Now()
		for r.crowded() && time.Since(start) < maxPause {
			time.Sleep(2 * time.Millisecond)
		}
		if !r.due.IsZero() {
			r.due = r.due.Add(time.Since(start)) // That wait was not the client's fault.
		}
	}
	if !r.due.Equal(r.deadline) {
		r.deadline = r.due
		_ = r.conn.SetReadDeadline(r.due) // If it is closed, the read says so.
	}
	n, err := r.conn.Read(b[:min(len(b), stride)])
	r.read += n
	if ended := r.messages.follow(b[:n]); !r.messages.begun() {
		r.due = time.Time{}
	} else if ended || r.due.IsZero() {
		r.due = time.Now().Add(r.within)
	}
	return n, err
}

// framing finds where a client's messages end. The server checks them, and hangs up on a line or payload that is too long.
type framing struct {
	line    []byte // So far.
	payload int    // What is still to come.
}

func (f *framing) begun() bool { return len(f.line) > 0 || f.payload > 0 }

// follow reports whether a message ended within these bytes.
func (f *framing) follow(b []byte) (ended bool) {
	for len(b) > 0 {
		if f.payload > 0 {
			n := min(f.payload, len(b))
			f.payload, b = f.payload-n, b[n:]
		} else if line, rest, whole := bytes.Cut(b, []byte{'\n'}); whole {
			line = append(f.line, line...)
			f.payload, f.line, b = payloadAfter(line), line[:0], rest
		} else {
			f.line, b = append(f.line, b...), nil
		}
		ended = ended || !f.begun()
	}
	return ended
}

// payloadAfter counts the line break that ends it, too.
func payloadAfter(line []byte) (size int) {
	if !startsWith(line, "PUB") && !startsWith(line, "HPUB") {
		return 0
	}
	line = bytes.TrimSpace(line)
	for _, digit := range line[bytes.LastIndexAny(line, " \t")+1:] {
		size = min(10*size+int(digit-'0'), maxPayload)
	}
	return size + len("\r\n")
}

func startsWith(line []byte, verb string) bool {
	return bytes.EqualFold(line[:min(len(line), len(verb))], []byte(verb))
}
