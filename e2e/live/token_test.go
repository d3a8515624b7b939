package live

import (
	"testing"

	"github.com/fasthttp/websocket"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestStreamsFollowTheClustersTokens(t *testing.T) {
	Parallel(t)
	hosts := NewCluster(t)
	h, other := hosts[0], hosts[2]
	const watch = "/v1/topics/news/watch"

	h.Start(t)
	early := []Option{Anonymous, Param("access_token", other.Token)}
	h.Get(t, watch, early...).Fails(503, "has not joined")
	r := h.Get(t, watch, append(early, Header("Accept", "text/event-stream"))...).Is(200)
	Mentions(t, r.Body, "event: problem\n", "has not joined")
	Equal(t, "the headers", []string{r.Header.Get("Content-Type"), r.Header.Get("Access-Control-Allow-Origin")}, []string{"text/event-stream", "*"})

	hosts[1].Start(t)
	other.Start(t)
	h.Partitions(t, 3)
	h.Insist(t, "PUT", "/v1/types/probe/module", string(probe.Wasm)).Has(`{"type":"probe"}`)
	other.Insist(t, "GET", "/readyz", "").Is(200) // Then the others know its token.
	borrowed := &Host{Token: other.Token}
	borrowed.URL.Store(h.URL.Load())
	Eventually(t, func() error {
		return Unless(borrowed.Do(t, "HEAD", watch, "").Status == 200, "there are no watches yet")
	})
	own := mustOpen(t, openEvents, h, watch, "")
	events, watching := mustOpen(t, openEvents, borrowed, watch, ""), mustOpen(t, openSocket, borrowed, watch, "")
	sending := mustOpen(t, openSocket, borrowed, "/v1/topics/idle/watch", "").(socket)

	other.Token += "-new"
	other.Crash(t)
	Eventually(t, func() error {
		return Unless(borrowed.Get(t, "/v1/types").Status == 401, "a replaced token still holds")
	})
	_ = sending.WriteJSON(Object{"type": "probe", "id": "late", "command": "append", "body": Object{"value": 1}}) // A heartbeat may have ended it.
	h.Insist(t, "POST", "/v1/topics/news", Value(1)).Is(202)
	nextEntry(t, own)
	end := func(f feed) error {
		for {
			m, err := f.next()
			if err != nil {
				return err
			}
			Check(t, Unless(m.Entry == nil && m.Status != 200, "a replaced token got %+v", m))
		}
	}
	Mentions(t, end(events).Error(), "event: problem")
	for _, f := range []feed{watching, sending} {
		err := end(f)
		Check(t, Unless(websocket.IsCloseError(err, websocket.ClosePolicyViolation), "the socket ended with %v", err))
	}
	h.Insist(t, "GET", "/v1/actors/probe/late", "").Fails(404)
}
