package admission

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/datadir"
)

// caller is a connection that has said all that it will.
type caller struct {
	net.Conn
	says  io.Reader
	heard strings.Builder
}

func (c *caller) Read(b []byte) (int, error)  { return c.says.Read(b) }
func (c *caller) Write(b []byte) (int, error) { return c.heard.Write(b) }
func (c *caller) RemoteAddr() net.Addr        { return &net.TCPAddr{} }

// FuzzGreeting has a waiting host read a line from a stranger, and a card from one who knows the secret.
func FuzzGreeting(f *testing.F) {
	dir, err := datadir.Open(f.TempDir(), "a")
	if err != nil {
		f.Fatal(err)
	}
	defer dir.Close()
	cfg := Config{Dir: dir, Secret: "secret", Log: slog.New(slog.DiscardHandler)}
	greeting := func(password string, c Card) string {
		login, _ := json.Marshal(Login{greetingUser, password, c.encode()})
		return fmt.Sprintf("CONNECT %s\r\n", login)
	}
	card, _ := json.Marshal(New(cfg).card())
	f.Add(greeting(password("another"), New(cfg).card()), card)
	f.Fuzz(func(t *testing.T, line string, card []byte) {
		h := New(cfg)
		answer := func(line string) (Card, error) {
			c := &caller{says: strings.NewReader(line)}
			fuzz.InProportion(t, len(line), func() { h.receive(c) })
			_, text, _ := strings.Cut(c.heard.String(), answerPrefix)
			return decode(strings.TrimRight(text, "'\r\n"))
		}
		if own, _ := answer(line); own.Name != "" || own.Nonce != "" || len(h.met) > 0 {
			t.Errorf("a stranger was told %+v, and the host has met %v", own, h.met)
		}
		var c Card
		if json.Unmarshal(card, &c) == nil && len(card) < MaxLine/16 {
			if own, err := answer(greeting(h.password, c)); err != nil || own.Nonce != h.nonce {
				t.Errorf("%+v was answered with %+v, %v", c, own, err)
			}
		}
	})
}
