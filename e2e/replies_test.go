package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/fasthttp/websocket"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// largeAsks are for so many actors. The reply to each has a mebibyte, less its number.
func largeAsks(t *testing.T, h *Host, count, actors int) (lines []Object) {
	var all []Actor
	for i := range count {
		if i < actors {
			all = append(all, h.TypeOf(t, inflater).Fresh())
		}
		lines = append(lines, all[i%actors].Mail("reply", ToJSON(Object{"bytes": mebibyte - i})))
	}
	return lines
}

func TestLargeRepliesComeWholeAndInOrderWithoutBeingAllHeld(t *testing.T) {
	Check(t, shared.Install(inflater))
	Parallel(t)
	batch := func(h *Host, count, actors int) {
		answers := h.Batch(t, Lines(largeAsks(t, h, count, actors)...), Param("timeout", "2m"))
		Equal(t, "the number of answers", len(answers), count)
		for i, r := range answers {
			Equal(t, "a reply's size", len(r.Is(200).Body), mebibyte-i)
		}
	}

	url := strings.Replace(*shared.URL.Load(), "http", "ws", 1) + shared.TypeOf(t, inflater).Fresh().Path("/watch")
	conn, _, err := websocket.DefaultDialer.DialContext(t.Context(), url, http.Header{"Authorization": {"Bearer " + shared.Token}})
	Check(t, err)
	defer conn.Close()
	Check(t, conn.SetReadDeadline(time.Now().Add(Patience)))
	lines := largeAsks(t, shared, 8, 8)
	for _, line := range lines {
		Check(t, conn.WriteJSON(line))
	}
	for i := range lines {
		var answer struct{ Body json.RawMessage }
		for answer.Body == nil { // The watch has messages of its own.
			Check(t, conn.ReadJSON(&answer))
		}
		Equal(t, "a reply's size on a socket", len(answer.Body), mebibyte-i)
	}

	if *costly {
		h := StartHost(t, inflater)
		batch(h, 512, 512)
		staysSmall(t, h)
		h.Kill(t)
		c := NewCluster(t).Start(t, inflater)
		batch(c[0], 40, 40)
		batch(c[0], 270, 1) // More than a message between hosts can hold.
		for _, h := range c {
			staysSmall(t, h)
		}
	}
}
