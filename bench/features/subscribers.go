package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// webhook returns a sink on loopback that passes each delivery's body to got.
func webhook(got func(body []byte)) (sink string, stop func()) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	receiver := &fasthttp.Server{Handler: func(ctx *fasthttp.RequestCtx) { got(ctx.PostBody()) }}
	go func() { _ = receiver.Serve(ln) }() // It ends with the listener.
	return fmt.Sprintf(`{"webhook":{"url":"http://%s/"}}`, ln.Addr()), func() { _ = ln.Close() }
}

// watch opens a live view of an actor.
func (s *server) watch(actor string) (net.Conn, *bufio.Reader) {
	conn, err := net.Dial("tcp", s.client.Addr)
	check(err)
	_, err = fmt.Fprintf(conn, "GET /v1/actors/%s/watch HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", actor, token)
	check(err)
	lines := bufio.NewReaderSize(conn, 512)
	if status, _ := lines.ReadString('\n'); status != "HTTP/1.1 200 OK\r\n" {
		check(fmt.Errorf("a watch got %q", status))
	}
	return conn, lines
}

func nextEvent(lines *bufio.Reader) error {
	for {
		if line, err := lines.ReadSlice('\n'); err != nil || bytes.HasPrefix(line, []byte("data:")) {
			return err
		}
	}
}

// subscriberLatency counts from before a command is sent, so it includes the turn and the commit.
func subscriberLatency(s *server) {
	s.deploy("counter")
	heard := make(chan time.Time, 1)
	hear := func() { heard <- time.Now() }
	measure := func(what, id string) {
		var times []float64
		for range 2000 {
			began := time.Now()
			s.must("POST", "/v1/actors/counter/"+id+"/add", `{"by":1}`)
			times = append(times, (<-heard).Sub(began).Seconds()*1000)
			time.Sleep(2 * time.Millisecond)
		}
		report("from a command to "+what+": median, p99", fmt.Sprintf("%.1f, %.1f ms", quantile(times, .5), quantile(times, .99)), "p99 under 5 ms")
	}

	conn, lines := s.watch("counter/watched")
	go func() {
		for nextEvent(lines) == nil {
			hear()
		}
	}()
	measure("a watch", "watched")
	check(conn.Close())

	sink, stop := webhook(func([]byte) { hear() })
	defer stop()
	s.subscribe("hook", `{"type":"counter"}`, sink)
	measure("a webhook", "other")
	s.must("DELETE", "/v1/subscriptions/hook", "")

	s.subscribe("reader", `{"type":"counter"}`, `{"pull":{}}`)
	var done atomic.Bool
	together(2, func(side int) error {
		if side == 0 {
			defer done.Store(true)
			measure("a consumer's pull", "other")
		}
		for c := (&consumer{server: s, name: "reader"}); side == 1 && !done.Load(); {
			c.pull(hear)
		}
		return nil
	})
}

func manyWatches(s *server) {
	const n = 10_000
	s.deploy("counter")
	addToAll := func() {
		s.batch(n, func(i int) string {
			return fmt.Sprintf(`{"type":"counter","id":"%d","command":"add","body":{"by":1}}`, i)
		})
	}
	addToAll()
	time.Sleep(settleTime)
	before := s.memory("VmRSS")
	var views []*bufio.Reader
	for i := range n {
		conn, lines := s.watch(fmt.Sprint("counter/", i))
		defer conn.Close()
		check(nextEvent(lines))
		views = append(views, lines)
	}
	began := time.Now()
	addToAll()
	for _, lines := range views {
		check(nextEvent(lines))
	}
	took := time.Since(began)
	report("memory that 10,000 open watches add, each having had two events", megabytes(s.memory("VmRSS")-before), "under 300 MB")
	report("  a command to each of their actors, until all have heard", millis(took), "")
}

// tenSubscriptions has the receivers share the cores, and counts the time that they take to catch up.
func tenSubscriptions(built string) {
	const ten = 10
	var delivered atomic.Int64
	sink, stop := webhook(func(body []byte) { delivered.Add(int64(bytes.Count(body, []byte(`Z"}`)))) })
	defer stop()
	orders := func(sink string, consumers int) (rate float64) {
		onHost(func(s *server) {
			s.deploy("order")
			drive(time.Second, s).commands()
			subscriptions := 0
			for ; sink != "" && subscriptions < ten; subscriptions++ {
				s.subscribe(fmt.Sprint("s", subscriptions), `{"type":"order"}`, sink)
			}
			delivered.Store(0)
			var done atomic.Bool
			together(consumers+1, func(i int) error {
				for c := (&consumer{server: s, name: fmt.Sprint("s", i)}); i < consumers && !done.Load(); time.Sleep(pollPause) {
					delivered.Add(int64(c.pull(func() {})))
				}
				if i == consumers {
					defer done.Store(true)
					began := time.Now()
					commands := drive(5*time.Second, s).commands()
					await("the subscriptions", func() bool { return delivered.Load() >= int64(commands)*int64(subscriptions) })
					rate = commands / time.Since(began).Seconds()
				}
				return nil
			})
		})(built)
		return rate
	}
	var none, hooks, pulls []float64
	for range 5 {
		none = append(none, orders("", 0))
		hooks, pulls = append(hooks, orders(sink, 0)/none[len(none)-1]), append(pulls, orders(`{"pull":{}}`, ten)/none[len(none)-1])
	}
	report("keyed orders with no subscription", perSecond(quantile(none, .5)), "")
	report("  with ten webhooks that get every event, over that", fmt.Sprintf("%.2f×", quantile(hooks, .5)), "at least 0.8×")
	report("  with ten consumers that pull every event, over that", fmt.Sprintf("%.2f×", quantile(pulls, .5)), "at least 0.8×")
}

// pollPause is a consumer's rest between pulls, which stands for its own work.
const pollPause = 10 * time.Millisecond
