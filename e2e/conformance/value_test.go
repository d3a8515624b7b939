package conformance

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var awkwardValues = []string{
	`9223372036854775807`, `-9223372036854775808`, `9007199254740993`, `0`, `1.5`, `null`, `true`, `""`, `[]`, `{}`,
	`"é 漢字 🦀 e\u0301 \ud83e\udd80 \u2028"`, `"\u0000 \n \" \\ </script>"`, `{"ключ":[9223372036854775806,{"":null}]}`,
	`18446744073709551615`, `-123456789012345678901234567890`, `0.1234567890123456789012345`, `1.0`,
	`"9007199254740993"`, `{"__proto__":{"a":1},"constructor":2,"10":3,"9":4}`,
}

func valuesComeBackExactly(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	a, relayed := k.Fresh(), k.Fresh()
	var want []any
	for i, v := range awkwardValues {
		body := `{"value":` + v + `}`
		a.Ask("echo", body).Replies(v)
		a.Ask("append", body).Replies(Count(i + 1))
		a.Send(relayed.Mail("append", body))
		Equal(t, "the event", Parse(string(a.Events()[i].Data)), Parse(body))
		want = append(want, json.RawMessage(v))
	}
	a.Logs(want...)
	relayed.Logs(want...)
}

// Unlike a value, these pass through the language's own integers and strings.
func typedFieldsKeepEveryBitAndLetter(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	for _, hops := range []int64{math.MaxInt64, 1<<53 + 2} {
		sender, receiver := k.Actor(Unique(`é 漢字 🦀 "\`)), k.Actor(Unique("e\u0301 \u2028 𝄞"))
		receiver.Ask("stop", `{}`).Is(200) // So it keeps what it is sent.
		sender.Ask("relay", ToJSON(Object{"to": receiver.ID, "hops": hops})).Is(200)
		receiver.Reaches("/mailbox", ToJSON(Object{"head": Object{"body": Object{"to": sender.ID, "hops": hops - 1}}}))
	}

	a := k.Fresh()
	a.Ask("relay", `{"to":"nobody","hops":-9223372036854775808}`).Is(200)
	a.Ask("remind", `{"name":"\ud83e\udd80\u00e9\/","after_ms":3.6e6,"every_ms":1000.0,"value":1}`).Is(200)
	Equal(t, "the timer's name", a.Timers()[0].Name, "🦀é/")
}

func keyOrderMeansNothing(t *testing.T, m *Module) {
	k := shared.TypeOf(t, m)
	receiver, r := k.Fresh(), Random(t)
	fields := []string{`"type":"` + k.Name + `"`, `"\u0069d":"` + receiver.ID + `"`, `"command" : "append"`, `"delay_ms":0`,
		`"body":{"value":{"id":"inner","type":[]}}`}
	var want []any
	for range 20 {
		r.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		k.Fresh().Ask("send", "{\"to\":[\r\n\t{"+strings.Join(fields, " ,\n")+"} ] }").Is(200)
		want = append(want, Object{"type": []any{}, "id": "inner"})
	}
	receiver.Logs(want...)
}

func aBodyMustFitItsSchema(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Ask("append", `{}`).Fails(400, "value")
	a.Ask("append", `{"value":1,"extra":2}`).Fails(400, "extra")
	a.Ask("forget", `{"name":7}`).Fails(400, "name")
	a.Ask("remind", `{"name":"a","after_ms":9223372036854775808,"value":1}`).Fails(400, "after_ms")
	a.Get("").Fails(404)
}
