package admission

import (
	"bufio"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/internal/gate"
	"github.com/wasmactor/wasmactor/store/datadir"
)

// A greeting is shaped like a NATS route that fails to log in, so that it needs
// no port of its own: a CONNECT whose name is the caller's card, answered by an
// -ERR whose text is the other's. A waiting host listens by itself, and a
// running one answers from NATS's authentication hook.
const (
	greetingUser = "greeting"
	answerPrefix = "wasmactor "
	// MaxLine bounds a greeting and its answer, which list the cluster's hosts.
	MaxLine      = 256 << 10
	greetTimeout = 3 * time.Second
	// maxCallers bounds the connections that have yet to show the secret.
	maxCallers = 256
)

// PortLimits are the cluster port's, while the host waits and once it runs.
func PortLimits() gate.Limits {
	return gate.Limits{Strangers: gate.Share(1.0/16, maxCallers), Grace: gate.Grace, Peers: true}
}

// Card is what a host says of itself.
type Card struct {
	Name    string             `json:"name"`
	Nonce   string             `json:"nonce"` // New at each start.
	Started int64              `json:"started"`
	Cluster datadir.Membership `json:"cluster"`
	Imports bool               `json:"imports,omitzero"` // It holds a standalone host's data.
	// Sees are its own nonce and its peers', sorted, once they have all answered.
	Sees    []string `json:"sees,omitzero"`
	Running bool     `json:"running,omitzero"` // It has been admitted.
	Quorate bool     `json:"quorate,omitzero"` // It is part of a majority that has a leader.

	// The rest is about the caller.
	Namesake    Namesake `json:"namesake,omitzero"`
	WrongSecret bool     `json:"wrong_secret,omitzero"` // Then it says only whether it is quorate.
}

// Namesake is what a host knows of another with the caller's name.
type Namesake int

const (
	nobody Namesake = iota
	// Silent may be what is left of the caller's own last run.
	Silent
	// Alive has just answered.
	Alive
)

// senior says which of two rivals stays: the one that is running, or has been in the cluster, or came first.
func (c Card) senior(other Card) bool {
	switch {
	case c.Running != other.Running:
		return c.Running
	case (c.Cluster.ID == "") != (other.Cluster.ID == ""):
		return c.Cluster.ID != ""
	}
	return cmp.Or(cmp.Compare(c.Started, other.Started), cmp.Compare(c.Nonce, other.Nonce)) < 0
}

func (c Card) foreign(other Card) bool {
	return c.Cluster.ID != "" && other.Cluster.ID != "" && c.Cluster.ID != other.Cluster.ID
}

func (c Card) encode() string {
	text, _ := json.Marshal(c) // It holds nothing that can fail.
	return base64.StdEncoding.EncodeToString(text)
}

func decode(text string) (c Card, err error) {
	b, err := base64.StdEncoding.DecodeString(text)
	if err == nil {
		err = json.Unmarshal(b, &c)
	}
	return c, err
}

// password stands in for the secret, so that NATS reads nothing into its characters.
func password(secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("wasmactor route"))
	return hex.EncodeToString(mac.Sum(nil))
}

// Login is the part of a NATS CONNECT that matters here.
type Login struct {
	User     string `json:"user"`
	Password string `json:"pass"`
	Name     string `json:"name"`
}

func (h *Host) greet(ctx context.Context, address string, own Card) reply {
	ctx, cancel := context.WithTimeout(ctx, greetTimeout)
	defer cancel()
	card, err := h.exchange(ctx, address, own)
	r := reply{address: address, card: card, err: err}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case err == nil && card.WrongSecret:
		r.outcome = wrongSecret
	case err == nil && own.foreign(card):
		r.outcome = otherCluster
	case err == nil:
		r.outcome = answered
		h.meet(card)
	case badCertificate:
		r.outcome = untrustedThere
	case notTLS:
		r.outcome = plainThere
	case op != nil && op.Op == "remote error":
		r.outcome = untrustedHere
	case h.cfg.TLS == nil && (op == nil || op.Op != "dial") && speaksTLS(ctx, address):
		r.outcome = plainHere
	default:
		r.outcome = unreachable
		if op != nil {
			r.err = op.Err // Without the local port, so that it reads the same each time.
		}
	}
	return r
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

func (h *Host) exchange(ctx context.Context, address string, own Card) (Card, error) {
	conn, err := dial(ctx, address)
	if err != nil {
		return Card{}, err
	}
	if h.cfg.TLS != nil {
		cfg := h.cfg.TLS.Config().Clone()
		cfg.ServerName, _, _ = net.SplitHostPort(address)
		conn = tls.Client(conn, cfg)
	}
	login, _ := json.Marshal(Login{greetingUser, h.password, own.encode()})
	if _, err := fmt.Fprintf(conn, "CONNECT %s\r\n", login); err != nil {
		return Card{}, err
	}
	for in := bufio.NewReader(io.LimitReader(conn, 2*MaxLine)); ; {
		line, err := in.ReadString('\n')
		if ctx.Err() != nil || errors.Is(err, io.EOF) {
			return Card{}, errors.New("it does not answer as a wasmactord's cluster port does")
		}
		if err != nil {
			return Card{}, err
		}
		if text, ok := strings.CutPrefix(line, "-ERR '"+answerPrefix); ok {
			return decode(strings.TrimRight(text, "'\r\n"))
		}
	}
}

// speaksTLS starts a handshake that trusts nobody: being shown a certificate is the answer.
func speaksTLS(ctx context.Context, address string) bool {
	conn, err := dial(ctx, address)
	if err != nil {
		return false
	}
	err = tls.Client(conn, &tls.Config{ServerName: "wasmactor.invalid"}).HandshakeContext(ctx)
	_, shown := errors.AsType[*tls.CertificateVerificationError](err)
	return shown
}

// serve answers greetings while the host waits. It hangs up on routes, which will try again.
func (h *Host) serve(ctx context.Context, listener net.Listener, tasks *sync.WaitGroup) {
	callers := gate.New(listener, PortLimits(), h.cfg.Log)
	for ctx.Err() == nil {
		pass, err := callers.Accept()
		if err != nil {
			time.Sleep(time.Millisecond)
			continue
		}
		tasks.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, greetTimeout)
			defer cancel()
			context.AfterFunc(ctx, func() { _ = pass.Close() })
			h.receive(pass.Conn)
		})
	}
}

func (h *Host) receive(conn net.Conn) {
	if h.cfg.TLS != nil {
		conn = h.cfg.TLS.Server(conn)
	} else if _, err := io.WriteString(conn, "+OK\r\n"); err != nil { // It shows a caller with TLS that there is none here.
		return
	}
	line, err := bufio.NewReader(io.LimitReader(conn, MaxLine)).ReadString('\n')
	var login Login
	if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(line, "CONNECT ")), &login) != nil {
		_, _ = io.Copy(io.Discard, io.LimitReader(conn, MaxLine)) // Closing on unread bytes could overtake a TLS alert.
		return
	}
	if _, answer := h.Check(login, conn.RemoteAddr(), nil); answer != "" {
		_, _ = fmt.Fprintf(conn, "-ERR '%s'\r\n", answer)
	}
}
