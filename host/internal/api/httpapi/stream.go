package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

const (
	maxWatches = 50_000
	// maxStall is how long a client may take nothing of what is sent to it.
	maxStall = 30 * time.Second
	// sendBuffer bounds what the kernel holds for a slow client, which could be megabytes.
	sendBuffer = 256 << 10
	// farewell is how long an ending stream has to say why, and to answer the commands under way.
	farewell = time.Second
)

// streams is the open watches, whose connections fasthttp no longer knows.
type streams struct {
	most  int64
	stall time.Duration
	slots *semaphore.Weighted
	count atomic.Int64
	ctx   context.Context
	end   context.CancelFunc
}

func newStreams(ctx context.Context, most int64, stall time.Duration) *streams {
	all := &streams{most: most, stall: stall, slots: semaphore.NewWeighted(most)}
	all.ctx, all.end = context.WithCancel(ctx)
	return all
}

// await returns once none is open.
func (all *streams) await(ctx context.Context) error { return all.slots.Acquire(ctx, all.most) }

// stream is one watch.
type stream struct {
	all     *streams
	watcher *service.Watcher
	conn    *link
	out     outlet
	told    string // The position that the client has.
	host    service.Service
	caller  *access.Caller
	leave   func() // Frees its place among the caller's open requests.
}

// outlet is a protocol.
type outlet interface {
	// begin answers the request.
	begin() error
	send([]service.Frame) error
	// mark says that nothing is missing up to a position, which the client may already know.
	mark(position string, known bool) error
	// listen reads from the client until it has gone, or its connection is closed.
	listen()
	// end says that the stream is over, and why if there is a problem.
	end(*problem.Problem)
}

// open returns a stream to run or release.
func (all *streams) open(ctx context.Context, host service.Service, what service.Watching, conn net.Conn) (*stream, *problem.Problem) {
	if !all.slots.TryAcquire(1) {
		return nil, problem.New(problem.Overloaded, "too_many_watches",
			"this host has %d watches open, which is the limit; use another host, or watch a type or topic in place of many actors", all.most)
	}
	watcher, p := host.Watch(ctx, what)
	if p != nil {
		all.slots.Release(1)
		return nil, p
	}
	all.count.Add(1)
	return &stream{all: all, watcher: watcher, conn: conn.(*link), host: host}, nil
}

func (s *stream) release() {
	s.watcher.Close()
	s.leave()
	s.all.count.Add(-1)
	s.all.slots.Release(1)
}

// takeOver runs a goroutine that has the connection to itself, without the 20 KB of buffers that fasthttp keeps for one.
func (c *call) takeOver(run func()) {
	// If the connection fails first, fasthttp closes it and never calls back.
	orphaned := time.AfterFunc(farewell, run)
	c.HijackSetNoResponse(true)
	c.Hijack(func(net.Conn) {
		if orphaned.Stop() {
			go run()
		}
	})
}

func (s *stream) run() {
	defer s.release()
	defer s.conn.Close()
	if tcp, ok := s.conn.tcp(); ok { // Tuning is best effort.
		_ = tcp.SetWriteBuffer(sendBuffer)
		dropIfUnacknowledged(tcp, s.all.stall)
	}
	if s.out.begin() != nil || s.watcher.Position() != s.told && s.mark() != nil {
		return
	}
	ctx, stop := context.WithCancel(s.all.ctx)
	// The client is left to close first, or a reset could lose the last words. This also ends a read or a write that is under way.
	context.AfterFunc(ctx, func() { time.AfterFunc(farewell, func() { s.conn.Close() }) })
	defer s.caller.AfterEnd(stop)()
	pumped := make(chan struct{})
	go s.pump(ctx, func() {
		stop()
		close(pumped)
	})
	s.out.listen()
	stop()
	<-pumped
}

// pump sends page after page, and asks for one only when the last has left. Reading one grows a goroutine's
// stack severalfold, which would be most of what a waiting watch costs, so each page has a new goroutine.
func (s *stream) pump(ctx context.Context, done func()) {
	if s.sendPage(ctx) {
		go s.pump(ctx, done)
	} else {
		done()
	}
}

func (s *stream) sendPage(ctx context.Context) (more bool) {
	var err error
	frames, p := s.watcher.Next(ctx)
	switch p = cmp.Or(s.host.Holds(ctx, s.caller), p); {
	case ctx.Err() != nil:
		s.out.end(s.caller.Ended())
		return false
	case p != nil:
		s.out.end(p)
		return false
	case len(frames) == 0:
		err = s.mark()
	default:
		s.told = frames[len(frames)-1].ID
		err = s.out.send(frames)
	}
	return err == nil
}

func (s *stream) mark() error {
	before := s.told
	s.told = s.watcher.Position()
	return s.out.mark(s.told, s.told == before)
}

// appendLine appends a guest's JSON as one line of UTF-8, without which a browser would drop the connection.
func appendLine(b, json []byte) []byte {
	if !utf8.Valid(json) {
		json = bytes.ToValidUTF8(json, []byte("\uFFFD"))
	}
	for { // JSON has line breaks only between its tokens.
		end := bytes.IndexAny(json, "\r\n")
		if end < 0 {
			return append(b, json...)
		}
		b, json = append(b, json[:end]...), json[end+1:]
	}
}
