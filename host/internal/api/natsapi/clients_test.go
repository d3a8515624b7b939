package natsapi

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/internal/certificate"
	"github.com/wasmactor/wasmactor/internal/certificate/certtest"
	"github.com/wasmactor/wasmactor/internal/gate"
)

// patience bounds every wait. Only a failing test spends it.
const patience = 90 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// joining returns the address of a port with TLS whose token is "t", and how to call it.
func joining(t *testing.T, login time.Duration, limits gate.Limits) (string, nats.Option) {
	log, ca := slog.New(slog.DiscardHandler), certtest.NewAuthority(t)
	own := ca.Issue(t)
	files, err := certificate.Load(certificate.Paths{Cert: own.CertFile, Key: own.KeyFile}, log)
	must(t, err)
	srv, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true, Authorization: "t", AuthTimeout: 2 * patience.Seconds()})
	must(t, err)
	srv.Start()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { ln.Close(); srv.Shutdown() })
	c := &clients{server: srv, log: log, certificate: files, timeouts: timeouts{login: login, message: patience}, crowded: func() bool { return false }}
	go c.accept(ln, limits)
	return ln.Addr().String(), func(o *nats.Options) error {
		o.TLSConfig, o.Timeout, o.AllowReconnect = ca.Trusted(), patience, false
		return nil
	}
}

func dial(t *testing.T, address string) net.Conn {
	conn, err := net.Dial("tcp", address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

func lastWords(t *testing.T, conn net.Conn) string {
	t.Helper()
	said, err := io.ReadAll(conn)
	must(t, err)
	return string(said)
}

func TestAStalledHandshakeIsCutOff(t *testing.T) {
	address, _ := joining(t, 50*time.Millisecond, usualLimits())
	if said := lastWords(t, dial(t, address)); !strings.Contains(said, `"tls_required":true`) {
		t.Errorf("got %q, want an INFO that asks for TLS", said)
	}
}

func TestAClientInTheClearIsToldToUseTLS(t *testing.T) {
	address, _ := joining(t, patience, usualLimits())
	conn := dial(t, address)
	_, err := io.WriteString(conn, `CONNECT {"auth_token":"t"}`+"\r\nPING\r\n")
	must(t, err)
	if said := lastWords(t, conn); !strings.HasSuffix(said, "-ERR 'Secure Connection - TLS Required'\r\n") {
		t.Errorf("got %q", said)
	}
}

func TestOnlyClientsWithATokenKeepAPlace(t *testing.T) {
	address, trusting := joining(t, 2*patience, gate.Limits{Strangers: 1, Admitted: 1})
	if _, err := nats.Connect(address, trusting, nats.Token("wrong")); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("a wrong token got %v", err)
	}
	silent := dial(t, address)
	known, err := nats.Connect(address, trusting, nats.Token("t"))
	must(t, err)
	defer known.Close()
	lastWords(t, silent)
	if _, err := nats.Connect(address, trusting, nats.Token("t")); err == nil || !strings.Contains(err.Error(), "maximum connections") {
		t.Errorf("a client past the limit got %v", err)
	}
	must(t, known.FlushTimeout(patience))
}

func TestOnlyAMessageThatHasBegunMustEndInTime(t *testing.T) {
	const gap = 40 * time.Second // Two of them are too long.
	for name, c := range map[string]struct {
		parts []string
		cut   bool
	}{
		"silence between messages":  {[]string{"PING\r\n", "", "", "PUB a 0\r\n\r\n", "", "", "hpub a b 3 4\r\nPUB \r\n", "", ""}, false},
		"each read ends inside one": {[]string{"PUB a 2\r\n1", "2\r\nPUB a", " 1\r\n3\r\nPI", "NG\r\n"}, false},
		"a trickled line":           {[]string{"SU", "B a", " 1\r\n"}, true},
		"a trickled payload":        {[]string{"PUB\ta\t18\r\n", "PING\r\n", "PING\r\n", "PING\r\n\r\n"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, port := net.Pipe()
				sent := make(chan struct{})
				go func() {
					defer close(sent)
					defer client.Close()
					for _, part := range c.parts {
						_, _ = io.WriteString(client, part) // It fails once it is cut off.
						time.Sleep(gap)
					}
				}()
				_, err := io.ReadAll(&paced{conn: port, within: usualTimeouts.message})
				if port.Close(); errors.Is(err, os.ErrDeadlineExceeded) != c.cut {
					t.Errorf("it ended with %v", err)
				}
				<-sent
			})
		})
	}
}
