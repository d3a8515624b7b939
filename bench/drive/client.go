package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxReply = 1 << 20

// A request is one command for one actor.
type request struct {
	actorType, command string
	id, body           []byte
}

// A target is a parsed URL template.
type target struct {
	addr    string   // loopback ip:port
	path    []string // literal text and placeholders, in order
	headers string   // from the end of the path to the Content-Length value
}

// parseTarget accepts only loopback addresses, and never resolves a name.
func parseTarget(template string, headers []string) (*target, error) {
	rest, ok := strings.CutPrefix(template, "http://")
	if !ok || strings.ContainsAny(rest, " \r\n") {
		return nil, fmt.Errorf("url %q: want http://HOST:PORT/PATH", template)
	}
	authority, path, _ := strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		return nil, fmt.Errorf("url %q: %w", template, err)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	addr, err := netip.ParseAddrPort(net.JoinHostPort(host, port))
	if err != nil || !addr.Addr().IsLoopback() {
		return nil, fmt.Errorf("url %q: not a loopback address and port", template)
	}
	placeholders := []string{"{type}", "{id}", "{command}"}
	for _, p := range placeholders {
		if !strings.Contains(path, p) {
			return nil, fmt.Errorf("url %q: path lacks %s", template, p)
		}
		path = strings.ReplaceAll(path, p, " "+p+" ")
	}
	lines := append([]string{" HTTP/1.1", "Host: " + authority, "Content-Type: application/json"}, headers...)
	return &target{
		addr:    addr.String(),
		path:    strings.Fields("/" + path),
		headers: strings.Join(lines, "\r\n") + "\r\nContent-Length: ",
	}, nil
}

// A client is one keep-alive connection. It dials on first use and again
// after the connection ends, but never resends a request.
type client struct {
	target    *target
	deadline  time.Time
	keyPrefix string // if set, every request carries an Idempotency-Key

	conn     net.Conn
	in       *bufio.Reader
	sent     int64
	out, buf []byte
}

// post returns the body of a 200 reply, valid until the next call.
func (c *client) post(req request) ([]byte, error) {
	if c.conn == nil {
		conn, err := (&net.Dialer{Deadline: c.deadline}).Dial("tcp", c.target.addr)
		if err != nil {
			return nil, err
		}
		if err := conn.SetDeadline(c.deadline); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		c.conn, c.in = conn, bufio.NewReaderSize(conn, 8<<10)
	}
	if _, err := c.conn.Write(c.format(req)); err != nil {
		c.close()
		return nil, err
	}
	status, keepAlive, err := c.readReply()
	if err != nil || !keepAlive {
		c.close()
	}
	if err == nil && status != 200 {
		err = fmt.Errorf("status %d: %.200q", status, c.buf)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s/%s: %w", req.command, req.actorType, req.id, err)
	}
	return c.buf, nil
}

func (c *client) close() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

func (c *client) format(req request) []byte {
	b := append(c.out[:0], "POST "...)
	for _, part := range c.target.path {
		switch part {
		case "{type}":
			b = append(b, req.actorType...)
		case "{id}":
			b = append(b, req.id...)
		case "{command}":
			b = append(b, req.command...)
		default:
			b = append(b, part...)
		}
	}
	b = appendField(b, c.target.headers, int64(len(req.body)))
	if c.keyPrefix != "" {
		c.sent++
		b = append(b, "\r\nIdempotency-Key: "...)
		b = appendField(b, c.keyPrefix, c.sent)
	}
	b = append(b, "\r\n\r\n"...)
	c.out = append(b, req.body...)
	return c.out
}

// readReply reads one response and leaves its body in c.buf.
func (c *client) readReply() (status int, keepAlive bool, err error) {
	line, err := c.readLine()
	if err != nil {
		return 0, false, err
	}
	if len(line) < 12 || string(line[:9]) != "HTTP/1.1 " {
		return 0, false, fmt.Errorf("bad status line %.80q", line)
	}
	if status, err = strconv.Atoi(string(line[9:12])); err != nil {
		return 0, false, err
	}
	length, chunked, keepAlive := -1, false, true
	for {
		if line, err = c.readLine(); err != nil {
			return 0, false, err
		}
		if len(line) == 0 {
			break
		}
		if v, ok := headerValue(line, "content-length:"); ok {
			if length, err = strconv.Atoi(string(v)); err != nil {
				return 0, false, err
			}
		} else if v, ok := headerValue(line, "transfer-encoding:"); ok {
			chunked = bytes.EqualFold(v, []byte("chunked"))
		} else if v, ok := headerValue(line, "connection:"); ok {
			keepAlive = !bytes.EqualFold(v, []byte("close"))
		}
	}
	c.buf = c.buf[:0]
	switch {
	case chunked:
		err = c.readChunks()
	case length >= 0:
		err = c.readBody(length)
	default:
		err = fmt.Errorf("status %d with neither Content-Length nor chunked encoding", status)
	}
	return status, keepAlive, err
}

func (c *client) readChunks() error {
	for {
		line, err := c.readLine()
		if err != nil {
			return err
		}
		line, _, _ = bytes.Cut(line, []byte(";"))
		size, err := strconv.ParseUint(string(bytes.TrimSpace(line)), 16, 31)
		if err != nil {
			return fmt.Errorf("chunk size: %w", err)
		}
		if size == 0 {
			break
		}
		if err := c.readBody(int(size)); err != nil {
			return err
		}
		if line, err = c.readLine(); err != nil {
			return err
		}
		if len(line) != 0 {
			return errors.New("chunk is longer than its stated size")
		}
	}
	for { // skip trailers
		if line, err := c.readLine(); err != nil || len(line) == 0 {
			return err
		}
	}
}

// readBody appends the next n bytes to c.buf.
func (c *client) readBody(n int) error {
	start := len(c.buf)
	if n > maxReply-start {
		return errors.New("reply is too large")
	}
	c.buf = slices.Grow(c.buf, n)[:start+n]
	_, err := io.ReadFull(c.in, c.buf[start:])
	return err
}

func (c *client) readLine() ([]byte, error) {
	line, err := c.in.ReadSlice('\n')
	return bytes.TrimRight(line, "\r\n"), err
}

func headerValue(line []byte, prefix string) ([]byte, bool) {
	n := len(prefix)
	if len(line) < n || line[n-1] != ':' || !bytes.EqualFold(line[:n], []byte(prefix)) {
		return nil, false
	}
	return bytes.TrimSpace(line[n:]), true
}

// appendField appends text and then n in decimal.
func appendField(b []byte, text string, n int64) []byte {
	return strconv.AppendInt(append(b, text...), n, 10)
}
