package natsapi

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
)

func TestAHeaderWithTwoValuesIsRefused(t *testing.T) {
	for _, header := range []nats.Header{{"Delay": {"1s", "1h"}}, {"Idempotency-Key": {"a"}, "idempotency-key": {"b"}}} {
		if r, p := parse(&nats.Msg{Subject: "tell.a.b.c", Header: header}); p == nil || !strings.Contains(p.Detail, "more than once") {
			t.Errorf("%v gives %+v, %v", header, r, p)
		}
	}
	if r, p := parse(&nats.Msg{Subject: "tell.a.b.c", Header: nats.Header{"Idempotency-Key": {"a"}, "idempotency-key": {"a"}}}); p != nil || r.Key != "a" {
		t.Errorf("one key, given twice, gives %+v, %v", r, p)
	}
}

func FuzzASubjectNamesItsActor(f *testing.F) {
	f.Add("a.b", "%2E", ". *>%\r\n")
	f.Fuzz(func(t *testing.T, typ, command, id string) {
		token := func(text string) string { return strings.ReplaceAll(url.PathEscape(text), ".", "%2E") }
		r, p := parse(&nats.Msg{Subject: "ask." + token(typ) + "." + token(command) + "." + url.PathEscape(id)})
		if p != nil || r.Tell || r.To.Type != typ || r.Name != command || r.To.ID != id {
			t.Fatalf("%q, %q and %q give %+v, %v", typ, command, id, r, p)
		}
	})
}

// A client is under a deadline until its message's last byte, and not after, however the bytes arrive.
func FuzzFraming(f *testing.F) {
	f.Add([]byte("PUB a 5\r\n"), uint8(3))
	f.Add([]byte(nil), uint8(0))
	f.Fuzz(func(t *testing.T, payload []byte, step uint8) {
		var messages framing
		for _, text := range []string{
			fmt.Sprintf("PUB a _INBOX.1 %d\r\n%s\r\n", len(payload), payload), "PING\r\n", fmt.Sprintf("hpub\ta 0\t%d \r\n%s\r\n", len(payload), payload),
		} {
			for len(text) > 0 {
				part := text[:min(len(text), 1+int(step))]
				text = text[len(part):]
				if ended := messages.follow([]byte(part)); ended != (text == "") || messages.begun() == ended {
					t.Fatalf("with %q to come, the message has ended: %t", text, ended)
				}
			}
		}
	})
}
