package conformance

import (
	"encoding/json"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestProbesCallEachOther(t *testing.T) {
	for _, from := range probes {
		for _, to := range probes {
			t.Run(from.Language+" calls "+to.Language, func(t *testing.T) {
				deploy(t, from)
				deploy(t, to)
				caller, callee := shared.TypeOf(t, from).Fresh(), shared.TypeOf(t, to).Fresh()
				var want []any
				call := func(command, body string, outcome Object) {
					t.Helper()
					caller.Ask("call", ToJSON(callee.Mail(command, body))).Is(200)
					want = append(want, outcome)
					caller.Logs(want...)
				}
				for _, v := range awkwardValues {
					call("echo", `{"value":`+v+`}`, Object{"reply": json.RawMessage(v)})
				}
				call("reject", `{}`, Object{"error": "probe_rejected"})
				call("crash", `{}`, Object{"error": "panic"})
				caller.Ask("watch", ToJSON(Object{"type": callee.Name, "id": callee.ID})).Is(200)
				caller.Send(callee.Mail("stop", `{}`))
				caller.Logs(append(want, Object{"ended": callee.ID})...)
			})
		}
	}
}
