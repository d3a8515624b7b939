package tls

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/nats-io/nats.go"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/certificate/certtest"
)

var (
	counter = &Module{Name: "counter", Dir: "examples/counter"}
	plain   *Host
)

func TestMain(m *testing.M) { Main(m, Share(&plain, counter)) }

// secure is a running host with TLS on both its ports.
type secure struct {
	*Host
	ca, own       *certtest.Credential
	address, nats string
}

var natsLine = regexp.MustCompile(`NATS clients connect to tls://(\S+)`)

func startSecure(t *testing.T, modules ...*Module) secure {
	t.Helper()
	s := secure{Host: NewHost(t), ca: certtest.NewAuthority(t)}
	s.own = s.ca.Issue(t)
	s.Args = append(s.Args, "--tls-cert", s.own.CertFile, "--tls-key", s.own.KeyFile, "--nats-listen", "127.0.0.1:0")
	s.Client = &http.Client{Timeout: Patience, Transport: &http.Transport{TLSClientConfig: s.ca.Trusted(), ForceAttemptHTTP2: true}}
	s.Start(t)
	s.address, s.nats = strings.TrimPrefix(*s.URL.Load(), "https://"), natsLine.FindStringSubmatch(s.Output.String())[1]
	for _, m := range modules {
		s.Deploy(t, m.Name, m.Wasm)
	}
	return s
}

// connectNATS is not told to use TLS, and does so because the port's INFO asks for it.
func (s secure) connectNATS(t *testing.T) *nats.Conn {
	t.Helper()
	conn, err := nats.Connect("nats://"+s.nats, nats.Token(s.Token), nats.Timeout(Patience), nats.NoReconnect(), func(o *nats.Options) error {
		o.TLSConfig = s.ca.Trusted()
		return nil
	})
	Check(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// shows expects new connections to both ports to get this certificate.
func (s secure) shows(t *testing.T, want *certtest.Credential) {
	t.Helper()
	Eventually(t, func() error {
		web, err := tls.Dial("tcp", s.address, s.ca.Trusted())
		Check(t, err)
		defer web.Close()
		bus, err := s.connectNATS(t).TLSConnectionState()
		Check(t, err)
		return Unless(web.ConnectionState().PeerCertificates[0].Equal(want.Cert) && bus.PeerCertificates[0].Equal(want.Cert), "a port shows another certificate")
	})
}

func logs(t *testing.T, h *Host, text string) {
	t.Helper()
	Eventually(t, func() error { return Unless(strings.Contains(h.Output.String(), text), "the log lacks %q", text) })
}

func TestEveryWayInWorksAndOutlastsARenewal(t *testing.T) {
	Parallel(t)
	s := startSecure(t, counter)
	a := s.TypeOf(t, counter).Actor("a")
	a.Ask("add", `{"by":1}`).Replies(`{"value":1}`)
	a.Ask("add", `{"by":1}`+strings.Repeat(" ", 20<<20)).FailsAs(413, "too_large")
	a.Ask("add", strings.Repeat(" ", 20<<20), Anonymous).FailsAs(401, "unauthorized")

	watch := s.address + a.Path("/watch?after=1&access_token="+s.Token)
	res, err := s.Client.Get("https://" + watch)
	Check(t, err)
	defer res.Body.Close()
	socket, _, err := (&websocket.Dialer{TLSClientConfig: s.ca.Trusted()}).Dial("wss://"+watch, nil)
	Check(t, err)
	defer socket.Close()
	bus := s.connectNATS(t)

	next := s.ca.IssueFor(t, time.Now().Add(-time.Hour), time.Now().Add(48*time.Hour))
	certtest.Write(t, s.own.CertFile, next.CertPEM)
	s.shows(t, s.own)
	logs(t, s.Host, "does not match")
	certtest.Write(t, s.own.KeyFile, "\uFEFF"+strings.ReplaceAll(next.KeyPEM, "\n", "\r\n"))
	s.shows(t, next)
	logs(t, s.Host, "expires soon")

	reply, err := bus.Request("ask.counter.add.a", []byte(`{"by":5}`), Patience)
	Check(t, err)
	Equal(t, "the reply over NATS", string(reply.Data), `{"value":6}`)
	for events := bufio.NewScanner(res.Body); !strings.Contains(events.Text(), `{"by":5}`); {
		Check(t, Unless(events.Scan(), "the events ended: %v", events.Err()))
	}
	Check(t, socket.SetReadDeadline(time.Now().Add(Patience)))
	Check(t, socket.WriteMessage(websocket.TextMessage, []byte(`{"type":"counter","id":"a","command":"add","body":{"by":1}}`)))
	for said := ""; !strings.Contains(said, `{"by":5}`) || !strings.Contains(said, `{"value":7}`); {
		_, message, err := socket.ReadMessage()
		Check(t, err)
		said += string(message)
	}

	s.Terminate(t)
	for err = nil; err == nil; {
		_, _, err = socket.ReadMessage()
	}
	Check(t, Unless(websocket.IsCloseError(err, websocket.CloseGoingAway), "the socket ended with %v", err))
}

func TestAConsumerThatHangsUpGetsNoLease(t *testing.T) {
	Parallel(t)
	s := startSecure(t)
	s.Do(t, "PUT", "/v1/subscriptions/s", `{"source":{"topic":"t"},"sink":{"pull":{}}}`).Is(201)
	s.Do(t, "POST", "/v1/subscriptions/s/pull?wait=50ms", "").Replies(`{"items":[]}`) // The connection is used again after that wait.
	ctx, hangUp := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer hangUp()
	r := s.Do(t, "POST", "/v1/subscriptions/s/pull?wait=1m&lease=1h", "", Until(ctx))
	Check(t, Unless(errors.Is(r.Err, context.DeadlineExceeded), "%s\nwant no answer", r))
	published := Decode[Problem](s.Do(t, "POST", "/v1/topics/t?delay=1s", "1").Is(202))
	Eventually(t, func() error { return s.Get(t, "/v1/messages/"+published.MessageID).Lacks(`{"status":"done"}`) }) // By then the host has noticed.
	s.Do(t, "POST", "/v1/subscriptions/s/pull?wait=1m", "").Has(`{"items":[{"data":1}]}`)
}

func TestAClientWithTheWrongSchemeOrAuthorityIsToldWhatToDo(t *testing.T) {
	Parallel(t)
	s := startSecure(t)
	clear := &Host{}
	clear.URL.Store(new("http://" + s.address))
	clear.Do(t, "POST", "/v1/batch", strings.Repeat(" ", 1<<20)).FailsAs(400, "tls_required")

	_, port, _ := net.SplitHostPort(s.address)
	plainAddress := strings.TrimPrefix(*plain.URL.Load(), "http://")
	for want, flags := range map[string][]string{
		"use https://":         {"--server", s.address},
		"--ca FILE":            {"--server", "https://" + s.address},
		"Name the authority":   {"--server", s.address, "--ca", certtest.NewAuthority(t).CertFile},
		"Give --server a name": {"--server", "localhost:" + port, "--ca", s.ca.CertFile},
		"holds no certificate": {"--server", s.address, "--ca", s.own.KeyFile},
		"Use --server http://": {"--server", "https://" + plainAddress},
		"or leave out --ca":    {"--server", "http://" + plainAddress, "--ca", s.ca.CertFile},
	} {
		out, err := Command(Binary, append([]string{"publish", "t", "1", "--token", s.Token}, flags...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) || strings.Contains(string(out), "may still take effect") {
			t.Errorf("%q ended with %v and %q, want %q", flags, err, out, want)
		}
	}
	Check(t, Run(Binary, "publish", "t", "1", "--token", s.Token, "--server", s.address, "--ca", s.ca.CertFile))
}

func TestACertificateThatCannotBeUsedStopsTheStart(t *testing.T) {
	Parallel(t)
	ca, now := certtest.NewAuthority(t), time.Now()
	good, expired, early := ca.Issue(t), ca.IssueFor(t, now.Add(-2*time.Hour), now.Add(-time.Hour)), ca.IssueFor(t, now.Add(time.Hour), now.Add(2*time.Hour))
	for want, flags := range map[string][]string{
		expired.CertFile + " expired at": {"--tls-cert", expired.CertFile, "--tls-key", expired.KeyFile},
		"not yet valid":                  {"--tls-cert", early.CertFile, "--tls-key", early.KeyFile},
		"does not match":                 {"--tls-cert", good.CertFile, "--tls-key", early.KeyFile},
		"needs --tls-key":                {"--tls-cert", good.CertFile},
		"needs --tls-cert":               {"--tls-key", good.KeyFile},
	} {
		h := NewHost(t)
		h.Args = append(h.Args, flags...)
		h.RefusesToStart(t, want)
	}
	member := NewCluster(t)[0]
	member.Args = append(member.Args, "--cluster-cert", expired.CertFile, "--cluster-key", expired.KeyFile, "--cluster-ca", ca.CertFile)
	member.RefusesToStart(t, expired.CertFile+" expired at")
}
