package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// Each crowd fills a host of its own, must then be served to the last member, and has no room for one more.
func TestAHostServesEachCrowdAtItsLimit(t *testing.T) {
	crowds := map[string]func(site){"NATS subscriptions": natsSubscriptions}
	if *costly {
		crowds["NATS connections"], crowds["connections"], crowds["watches"] = natsConnections, connections, watches
		crowds["pulls"], crowds["actor sinks"], crowds["webhooks"] = pulls, actorSinks, webhooks
	}
	for name, crowd := range crowds {
		t.Run(name, func(t *testing.T) {
			s := site{t, NewHost(t), "crowd"}
			if s.Args = append(s.Args, "--nats-listen", "127.0.0.1:0"); *costly {
				capped(t, s.Host, 4096)
			}
			s.Start(t)
			s.Deploy(t, probe.Name, probe.Wasm)
			crowd(s)
			s.logUse("in all")
			staysSmall(t, s.Host)
			s.Terminate(t)
		})
	}
}

func (s site) logUse(when string) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.Pid()))
	Check(s.T, err)
	fields := strings.Fields(string(stat))
	user, _ := strconv.Atoi(fields[13])
	system, _ := strconv.Atoi(fields[14])
	s.Logf("%v of CPU time %s", time.Duration(user+system)*10*time.Millisecond, when)
}

func (s site) each(n int, do func(i int) error) {
	var all errgroup.Group
	all.SetLimit(64)
	for i := range n {
		all.Go(func() error { return do(i) })
	}
	Check(s.T, all.Wait())
}

func (s site) announce() {
	s.Do(s.T, "POST", "/v1/topics/crowd?key=crowd", Value("news")).Has(`{}`)
}

const mostSubscriptions = 10_000

// subscribeAll also has a host take them all up at a start, and hand them on in a split.
func (s site) subscribeAll(sink func(i int) Object) {
	put := func(i int) Response {
		return s.Do(s.T, "PUT", fmt.Sprint("/v1/subscriptions/s", i), ToJSON(Object{"source": Object{"topic": "crowd"}, "sink": sink(i)}))
	}
	s.each(mostSubscriptions, func(i int) error { return put(i).Lacks(`{}`) })
	s.logUse("to make them")
	put(mostSubscriptions).Fails(409, "10000")
	staysSmall(s.T, s.Host)
	s.Crash(s.T)
	s.Split(s.T, 1)
	Equal(s.T, "subscriptions", len(List[struct{}](s.T, s.Host, "/v1/subscriptions", 1000)), mostSubscriptions)
	s.logUse("for a start and a split")
	s.announce()
}

func pulls(s site) {
	s.subscribeAll(func(int) Object { return Object{"pull": Object{}} })
	s.each(mostSubscriptions, func(i int) error {
		r := s.Do(s.T, "POST", fmt.Sprintf("/v1/subscriptions/s%d/pull", i), "")
		return Unless(strings.Contains(r.Body, "news"), "%s", r)
	})
}

func actorSinks(s site) {
	s.subscribeAll(func(int) Object { return Object{"actor": Object{"type": probe.Name, "command": "append"}} })
	s.probe().Reaches("/queries/count", Count(mostSubscriptions))
}

func webhooks(s site) {
	var mu sync.Mutex
	heard := map[string]bool{}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		heard[r.URL.Path] = true
	}))
	s.Cleanup(hook.Close)
	s.subscribeAll(func(i int) Object { return Object{"webhook": Object{"url": fmt.Sprint(hook.URL, "/", i)}} })
	Eventually(s.T, func() error {
		mu.Lock()
		defer mu.Unlock()
		return Unless(len(heard) == mostSubscriptions, "%d webhooks were called", len(heard))
	})
}

// share is a limit on connections, where the host has as many open files as this process.
func (s site) share(fraction float64, most int) int {
	var files unix.Rlimit
	Check(s.T, unix.Getrlimit(unix.RLIMIT_NOFILE, &files))
	n := min(int(fraction*float64(files.Max)), most)
	s.Logf("with %d open files the limit is %d, of %d at its full size", files.Max, n, most)
	return n
}

// getAll makes connections, each with one GET, until one is refused. It returns the others' answers, and that one's.
func (s site) getAll(path string, most int) (bodies []io.Reader, refusal string) {
	for len(bodies) <= most {
		// One address has too few ports.
		from := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(2+len(bodies)/2000))}}
		conn, err := from.Dial("tcp", strings.TrimPrefix(*s.URL.Load(), "http://"))
		Check(s.T, err)
		s.Cleanup(func() { _ = conn.Close() })
		Check(s.T, conn.SetDeadline(time.Now().Add(5*Patience)))
		fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: host\r\nAuthorization: Bearer %s\r\n\r\n", path, s.Token)
		res, err := http.ReadResponse(bufio.NewReaderSize(conn, 512), nil) //nolint:bodyclose // Its connection is closed.
		Check(s.T, err)
		if res.StatusCode != 200 {
			Equal(s.T, "the refusal's status", res.StatusCode, 429)
			body, _ := io.ReadAll(res.Body)
			return bodies, string(body)
		}
		bodies = append(bodies, res.Body)
	}
	return bodies, ""
}

// nearly allows for the sixteenth of a port that is kept from a token with many connections, and the host's own files.
func (s site) nearly(admitted, most int) {
	Check(s.T, Unless(admitted <= most && admitted >= most-most/16-64, "%d were let in, where the limit is %d", admitted, most))
	s.Logf("%d were let in", admitted)
}

func connections(s site) {
	most := s.share(3.0/4, 65_536)
	bodies, refusal := s.getAll("/v1/whoami", most)
	Mentions(s.T, refusal, "too_many_connections")
	s.nearly(len(bodies), most)
	s.probe().Append(1) // On the connection that it has had from the start.
}

func watches(s site) {
	most := s.share(3.0/4, 50_000)
	bodies, refusal := s.getAll("/v1/topics/crowd/watch", most)
	Mentions(s.T, refusal, "too_many_")
	s.nearly(len(bodies), most)
	s.logUse("to open them")
	s.announce()
	for _, body := range bodies {
		lines := bufio.NewScanner(body)
		for !strings.Contains(lines.Text(), "news") {
			Check(s.T, Unless(lines.Scan(), "a watch ended before the news: %v", lines.Err()))
		}
	}
}

func (s site) connectNATS(options ...nats.Option) (*nats.Conn, error) {
	url := regexp.MustCompile(`nats://\S+`).FindString(s.Output.String())
	conn, err := nats.Connect(url, append(options, nats.Token(s.Token), nats.NoReconnect(), nats.Timeout(Patience))...)
	s.Cleanup(conn.Close)
	return conn, err
}

func natsSubscriptions(s site) {
	const most = 10_000
	refusals, replies := make(chan error, 1), make(chan *nats.Msg, most)
	conn, err := s.connectNATS(nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	Check(s.T, err)
	subscribe := func(inbox string) {
		_, err := conn.ChanSubscribe(inbox, replies)
		Check(s.T, err)
	}
	inboxes := series(most, "_INBOX.%d")
	for _, inbox := range inboxes {
		subscribe(inbox)
	}
	Check(s.T, conn.FlushTimeout(Patience))
	Check(s.T, conn.LastError())
	subscribe("_INBOX.over")
	Eventually(s.T, func() error { return Unless(len(refusals) == 1, "one more is not refused") })
	Check(s.T, Unless(errors.Is(<-refusals, nats.ErrMaxSubscriptionsExceeded), "the refusal is %v", conn.LastError()))
	Check(s.T, conn.PublishRequest("ask.probe.echo.crowd", inboxes[most-1], []byte(Value(7))))
	Eventually(s.T, func() error { return Unless(len(replies) == 1, "the last one gets no reply") })
	Equal(s.T, "the reply", string((<-replies).Data), "7")
}

func natsConnections(s site) {
	conns := make([]*nats.Conn, s.share(1.0/4, 4096))
	s.each(len(conns), func(i int) (err error) {
		conns[i], err = s.connectNATS()
		return err
	})
	_, err := s.connectNATS()
	Mentions(s.T, fmt.Sprint(err), "maximum connections")
	s.each(len(conns), func(i int) error {
		reply, err := conns[i].Request("ask.probe.echo.crowd", []byte(Value(i)), Patience)
		return Unless(err == nil && string(reply.Data) == fmt.Sprint(i), "client %d got %v, %v", i, reply, err)
	})
}
