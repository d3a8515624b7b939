package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fasthttp/websocket"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func socketOf(t *testing.T, a Actor) socket {
	return mustOpen(t, openSocket, shared, a.Path("/watch"), "").(socket)
}

// answer passes over the watch's messages.
func (s socket) answer(t *testing.T) message {
	t.Helper()
	for {
		m, err := s.next()
		if Check(t, err); m.Status != 0 {
			return m
		}
	}
}

func TestCommandsAreAnsweredInOrderBesideTheirEvents(t *testing.T) {
	Parallel(t)
	const commands = 1000 // More than a socket may have unanswered.
	a := shared.TypeOf(t, probe).Fresh()
	s := socketOf(t, a)
	sent := make(chan error, 1)
	go func() {
		var err error
		for n := 1; n <= commands && err == nil; n++ {
			err = s.WriteJSON(Object{"ref": n, "type": a.Name, "id": a.ID, "command": "append", "body": Object{"value": n}})
		}
		sent <- err
	}()
	for answers, entries := 0, 0; answers < commands || entries < commands; {
		m, err := s.next()
		switch Check(t, err); {
		case m.Entry != nil:
			entries++
			Equal(t, "the event", string(m.Entry.Data.Value), fmt.Sprint(entries))
		case m.Status != 0:
			answers++
			Equal(t, "the answer", fmt.Sprintf("%s %d %s", m.Ref, m.Status, m.Body), fmt.Sprintf("%d 200 %s", answers, Count(answers)))
		}
	}
	Check(t, <-sent)
}

func TestEveryMessageGetsAnAnswer(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	s := socketOf(t, a)
	to := fmt.Sprintf(`"type":"probe","id":%q,`, a.ID)
	appendOf := func(size int) string { return `"command":"append","body":` + Value(strings.Repeat(".", size)) }
	for _, c := range []struct {
		text, ref string
		status    int
		word      string
	}{
		{"\ufeff{" + to + appendOf(1) + `,"idempotency_key":"k"}` + "\r\n", "", 200, Count(1)},
		{`{` + to + appendOf(1) + `,"idempotency_key":"k","ref":9223372036854775807}`, "9223372036854775807", 200, Count(1)},
		{`{"ref":"large",` + to + appendOf(200<<10) + `}`, `"large"`, 200, Count(2)},
		{`{"ref":[1],` + to + `"command":"reject"}`, "[1]", 422, "probe_rejected"},
		{`{"ref":2,` + to + `"command":"reject","tell":true,"delay":"1h"}`, "2", 202, "message_id"},
		{`{"ref":3,` + to + `"command":"apend"}`, "3", 404, "append"},
		{`{"ref":4,` + to + `"command":"append"}`, "4", 400, "value"},
		{`{"ref":5,` + to + `"comand":"append"}`, "5", 400, "comand"},
		{`{"ref":6,` + to + appendOf(1<<20) + `}`, "6", 413, "too_large"},
		{`{"ref":7}`, "7", 400, "type"},
		{`{"ref":8,`, "", 400, "unexpected EOF"},
		{`{"ref":8,` + to + `"body":{"value":NaN}}`, "", 400, "invalid character 'N'"},
		{"[]", "", 400, "not a JSON object"},
		{"", "", 400, "malformed_json"},
		{"{\"id\":\"\xff\"}", "", 400, "UTF-8"},
		{"\xff\xfe{\x00}\x00", "", 400, "UTF-16"},
		{"\r\n{\r\n\t\"ref\": 9,\r\n\r\n\t" + to + appendOf(1) + "\r\n}", "9", 200, Count(3)},
	} {
		Check(t, s.WriteMessage(websocket.BinaryMessage, []byte(c.text)))
		if m := s.answer(t); string(m.Ref) != c.ref || m.Status != c.status || !strings.Contains(string(m.Body), c.word) {
			t.Errorf("%.100s: got %s %d %s, want %s %d with %s", c.text, m.Ref, m.Status, m.Body, c.ref, c.status, c.word)
		}
	}
}

func TestAnOversizedMessageClosesTheSocket(t *testing.T) {
	Parallel(t)
	s := socketOf(t, shared.TypeOf(t, probe).Fresh())
	go func() { _ = s.WriteMessage(websocket.TextMessage, make([]byte, 2<<20)) }() // It may be cut short.
	var err error
	for err == nil {
		_, err = s.next()
	}
	if !websocket.IsCloseError(err, websocket.CloseMessageTooBig) {
		t.Errorf("it ended with %v", err)
	}
}

func TestCommandsSentBeforeLeavingTakeEffect(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	s := socketOf(t, a)
	for _, n := range Numbers(50) {
		Check(t, s.WriteJSON(Object{"type": a.Name, "id": a.ID, "command": "append", "body": Object{"value": n}, "tell": true}))
	}
	Check(t, s.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")))
	a.Logs(Numbers(50)...)
}
