package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	// errorPause keeps the driver from spinning on a dead server.
	errorPause = 10 * time.Millisecond
	// sendsPerPass keeps a driver that is behind its schedule reading replies.
	sendsPerPass = 128
	// The rate has settled once a settleStep is no more than settleGain times as fast as the one before.
	settleStep = 10 * time.Second
	settleGain = 1.03
)

// A conn plays one workload. It dials again after its connection ends, but never resends a request.
type conn struct {
	tag       int
	target    *target
	load      workload
	socket    socket
	busy      bool
	due, sent time.Duration // of the request in flight
	out, in   []byte        // what is yet to be sent, and the reply so far
}

// A tally is what happened in one stretch of a run.
type tally struct {
	good    histogram // from when each was due
	refused histogram // from when each was sent
	late    histogram // from due until sent
	starved bool      // a request was due, and every connection busy
}

// A loop drives all the connections from one thread. Times count from began.
type loop struct {
	poller  poller
	parser  parser
	conns   []*conn
	idle    []*conn // a stack, so that a light load keeps to a few connections
	resting []*conn // after an error, until their due
	busy    int
	rate    float64 // 0 in a closed loop
	began   time.Time
	started int // requests
	out, in []byte

	tally        *tally
	acknowledged int
	errors       int64
}

func newLoop(conns []*conn, rate float64) (*loop, error) {
	fd, err := syscall.EpollCreate1(syscall.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return &loop{poller: poller{fd: fd}, conns: conns, rate: rate, began: time.Now(), in: make([]byte, 64<<10)}, nil
}

// connect opens the connections with one request each, and then starts the clock. It takes a few at a
// time, since a server bounds both its backlog and the connections that have yet to show a token.
func (l *loop) connect(grace time.Duration) error {
	for group := range slices.Chunk(l.conns, sendsPerPass) {
		l.tally = new(tally)
		for _, c := range group {
			l.start(c, l.now())
		}
		if err := l.finish(grace); err != nil {
			return err
		}
		if l.busy > 0 {
			return fmt.Errorf("a connection's first request had no reply in %s", grace)
		}
	}
	l.idle, l.resting, l.began = slices.Clone(l.conns), nil, time.Now()
	return nil
}

func (l *loop) close() {
	for _, c := range l.conns {
		c.hangUp()
	}
	_ = syscall.Close(l.poller.fd) // Nothing is lost.
}

func (c *conn) hangUp() {
	if c.socket != noSocket {
		_ = syscall.Close(int(c.socket)) // Nothing is lost.
		c.socket = noSocket
	}
}

func (l *loop) now() time.Duration { return time.Since(l.began) }

// count counts an error, and prints the first few.
func (l *loop) count(err error) {
	if l.errors++; l.errors <= 5 {
		fmt.Fprintln(os.Stderr, "drive:", err)
	}
}

// warm keeps up the load for least, and then for at most settle while the rate still rises.
func (l *loop) warm(least, settle time.Duration) error {
	if settle == 0 {
		_, err := l.run(least)
		return err
	}
	for before := 0; l.now() < least+settle; {
		t, err := l.run(settleStep)
		if err != nil || l.now() >= least && float64(t.good.count) <= float64(before)*settleGain {
			return err
		}
		before = t.good.count
	}
	return nil
}

// run keeps up the load for length.
func (l *loop) run(length time.Duration) (*tally, error) {
	l.tally = new(tally)
	for until := l.now() + length; l.now() < until; {
		if err := l.poll(min(l.startDue(), until)); err != nil {
			return nil, err
		}
	}
	return l.tally, nil
}

// finish waits for the last replies.
func (l *loop) finish(grace time.Duration) error {
	l.tally = new(tally)
	for until := l.now() + grace; l.busy > 0; {
		if l.now() >= until {
			l.count(fmt.Errorf("%d requests were still unanswered after %s", l.busy, grace))
			break
		}
		if err := l.poll(until); err != nil {
			return err
		}
	}
	return nil
}

// startDue starts the requests that are due, and returns when to look again.
func (l *loop) startDue() time.Duration {
	now := l.now()
	for len(l.resting) > 0 && l.resting[0].due <= now {
		l.idle, l.resting = append(l.idle, l.resting[0]), l.resting[1:]
	}
	for range sendsPerPass {
		due := now
		if l.rate > 0 {
			if due = time.Duration(float64(l.started) / l.rate * float64(time.Second)); due > now {
				return due
			}
		}
		if len(l.idle) == 0 {
			l.tally.starved = true
			return now + errorPause
		}
		c := l.idle[len(l.idle)-1]
		l.idle = l.idle[:len(l.idle)-1]
		l.started++
		l.start(c, due)
		now = l.now()
	}
	return now
}

func (l *loop) start(c *conn, due time.Duration) {
	c.busy, c.due, c.sent = true, due, l.now()
	l.busy++
	l.tally.late.add(c.sent - due)
	if err := l.send(c); err != nil {
		l.fail(c, err)
	}
}

func (l *loop) send(c *conn) (err error) {
	if c.socket == noSocket {
		if c.socket, err = l.poller.dial(c.target.addr, c.tag); err != nil {
			return err
		}
	}
	l.out = c.target.appendRequest(l.out[:0], c.load.next())
	n, err := c.socket.send(l.out)
	c.out, c.in = append(c.out[:0], l.out[n:]...), c.in[:0]
	return err
}

func (l *loop) poll(until time.Duration) error {
	events, err := l.poller.wait(until - l.now())
	for _, e := range events {
		c, ended := l.conns[e.Fd], e.Events&hungUp != 0
		if c.busy {
			if err := l.advance(c, e.Events); err != nil {
				l.fail(c, err)
			}
		}
		if ended {
			c.hangUp()
		}
	}
	return err
}

// advance sends the rest of a request, and reads what there is of its reply.
func (l *loop) advance(c *conn, events uint32) error {
	if len(c.out) > 0 {
		n, err := c.socket.send(c.out)
		if err != nil {
			return err
		}
		c.out = c.out[n:]
	}
	for more := events&(syscall.EPOLLIN|hungUp) != 0; more; {
		n, err := c.socket.receive(l.in)
		if n == 0 {
			return err
		}
		in := l.in[:n]
		if len(c.in) > 0 {
			c.in = append(c.in, in...)
			in = c.in
		}
		r, err := l.parser.parse(in)
		if err == nil {
			return l.judge(c, r)
		}
		if !errors.Is(err, errIncomplete) {
			return err
		}
		if len(c.in) == 0 {
			c.in = append(c.in, in...)
		}
		more = n == len(l.in) || events&hungUp != 0
	}
	return nil
}

func (l *loop) judge(c *conn, r reply) error {
	var err error
	switch r.status {
	case 200:
		err = c.load.check(r.body)
	case 429:
		if err = errRefused; l.rate == 0 {
			err = fmt.Errorf("%w: %.200q", err, r.body)
		}
	default:
		err = fmt.Errorf("status %d: %.200q", r.status, r.body)
	}
	switch {
	case l.rate > 0 && errors.Is(err, errRefused):
		l.tally.refused.add(l.now() - c.sent)
	case err != nil:
		return err
	default:
		l.acknowledged++
		l.tally.good.add(l.now() - c.due)
	}
	if !r.keepAlive || len(c.out) > 0 {
		c.hangUp()
	}
	c.busy = false
	l.busy--
	l.idle = append(l.idle, c)
	return nil
}

func (l *loop) fail(c *conn, err error) {
	l.count(err)
	c.load.abandon()
	c.hangUp()
	c.busy, c.due = false, l.now()+errorPause
	l.busy--
	l.resting = append(l.resting, c)
}
