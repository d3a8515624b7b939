package mesh

import (
	"log/slog"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/entry"
)

// FuzzMessage has a host take the same bytes as a report, as a reply and as a call.
func FuzzMessage(f *testing.F) {
	copies := []topology.Copy{{ID: 1, Range: entry.Whole, Held: true, Leads: true, Epoch: 2, Holders: "a b c"}}
	for _, message := range []any{
		&topology.Host{Name: "b", Sees: []string{"a"}, Copies: copies}, (*topology.Host)(nil),
		&reply{Number: 1, Problem: problem.OutcomeUnknown(), Answer: []byte{1}}, &call{Number: 1, From: "b", Op: "ask", Question: []byte{1}},
	} {
		data, err := encoding.Marshal(message)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, links := New("a", true, slog.New(slog.DiscardHandler)), map[string]uint64{"b": 1}
		m.pending[1] = make(chan *reply, 1)
		fuzz.InProportion(t, len(data), func() {
			m.hear(data, links)
			m.Update(&topology.Host{Name: "a", Copies: copies}, nil, links)
			m.replied(data)
			m.replied(data) // Nothing waits for a second.
			if c := new(call); m.decode(data, c) && m.session(c) != nil {
				t.Errorf("%+v finds a session on a host that has none", c)
			}
		})
		if hosts := m.Hosts(); hosts[0].Name != "a" || len(hosts) > 2 {
			t.Errorf("with a route to b alone, it is in touch with %v", hosts)
		}
	})
}
