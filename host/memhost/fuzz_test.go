package memhost

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

var first, second = abi.Address{Type: "any", ID: "1"}, abi.Address{Type: "any", ID: "2"}

// answering returns a host that has been sent a command for each decision. Any further one is accepted, and does nothing.
func answering(t testing.TB, decisions ...abi.Result) *Host {
	t.Helper()
	const manifest = `{"type":"any","commands":{"do":{"schema":{}}},"events":{"did":{"schema":{}}},"queries":{},"state":{}}`
	h, sent := New(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), len(decisions)
	h.MaxWork = 2000
	guest := func(op *abi.Op) abi.Result {
		res := abi.Result{Status: abi.StatusOK, Data: []byte(`{"n":1}`)}
		if op.Kind == abi.OpDescribe {
			res.Data = []byte(manifest)
		} else if op.Kind == abi.OpDecide && len(decisions) > 0 {
			res, decisions = decisions[0], decisions[1:]
		}
		return res
	}
	err := h.Deploy("", func() Guest { return guest })
	for n := 0; n < sent && err == nil; n++ {
		if _, err = h.Send(Command{To: []abi.Address{first, second}[n%2], Name: "do", Body: []byte("{}")}); errors.As(err, new(*Problem)) {
			err = nil // The actor may have stopped.
		}
	}
	if errors.Is(err, ErrEndless) {
		return nil
	} else if err != nil {
		t.Fatal(err)
	}
	return h
}

func everyEffect() (effects []abi.Effect) {
	for kind := abi.EffectEmit; kind <= abi.EffectFetch; kind++ {
		e := abi.Effect{Kind: kind, To: second, Key: "key", Name: "do", Data: []byte("{}"), Then: "do", Delay: 500, Directive: abi.Resume}
		switch kind {
		case abi.EffectEmit:
			e.Name = "did"
		case abi.EffectReply:
			e.Key = entry.NewMinter(0, 0).Mint(first).String()
		case abi.EffectFetch:
			e.Name = "GET /"
		}
		effects = append(effects, e)
	}
	return effects
}

// FuzzDecisions has a guest give answers that are well-formed, and need not make sense.
// Whatever the host makes of them must be JSON, and be there again after a restart.
func FuzzDecisions(f *testing.F) {
	frame := func(effects ...abi.Effect) []byte {
		return abi.AppendResult(nil, &abi.Result{Status: abi.StatusOK, Effects: effects})
	}
	all := everyEffect()
	for i, e := range all {
		back := all[len(all)-1-i]
		back.To, back.Delay = first, math.MinInt64
		f.Add(frame(all[0], e), frame(back), frame(e, e, all[(i+1)%len(all)]))
	}
	f.Add(frame(abi.Effect{Kind: abi.EffectEmit, Name: "did", Data: []byte("{")}), frame(), frame())
	f.Add(frame(all[:11]...), abi.AppendResult(nil, &abi.Result{Status: abi.StatusStashed, Expiry: 5}), abi.AppendResult(nil, &abi.Result{Status: abi.StatusRejected, Code: "no"}))
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		var decisions []abi.Result
		for _, frame := range [][]byte{a, b, c} {
			if res, err := abi.ReadResult(frame); err == nil {
				decisions = append(decisions, res)
			}
		}
		h := answering(t, decisions...)
		if h == nil {
			return
		}
		look := func() []any {
			return []any{h.Events(first), h.Events(second), h.Timers(first), h.Timers(second), h.Mailbox(first), h.Mailbox(second), h.DeadLetters(), h.Published("do")}
		}
		for _, wait := range []time.Duration{time.Second, 25 * time.Hour} {
			if err := h.Advance(wait); errors.Is(err, ErrEndless) {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			before := look()
			if _, err := json.Marshal(before); err != nil {
				t.Fatal(err)
			}
			if err := h.Restart(0); err != nil || !reflect.DeepEqual(look(), before) {
				t.Fatalf("a restart gave %v, and\n%+v; before it:\n%+v", err, look(), before)
			}
		}
	})
}

// FuzzCursors starts each list from any cursor. It may leave items out, but must add none.
func FuzzCursors(f *testing.F) {
	all := everyEffect()
	emit, timer, publish, lost := all[0], all[abi.EffectStartTimer-1], all[abi.EffectPublish-1], all[abi.EffectTell-1]
	publish.Delay, lost.Delay, lost.Name = 0, 0, "unknown"
	h := answering(f, abi.Result{Status: abi.StatusOK, Effects: []abi.Effect{emit, emit, timer, publish, lost, lost}}, abi.Result{Status: abi.StatusOK, Effects: all[:1]})
	lists := func(cursor string, n uint64) (counts [6]int, cursors []string) {
		p := h.owner
		events, timers, dead := partition.Pager[view.Event]{Limit: 9}, partition.Pager[view.Timer]{Limit: 9}, partition.Pager[view.Message]{Limit: 9}
		actors := partition.Pager[view.Actor]{Limit: 9}
		_ = p.Events(first, n, &events) // A refusal is an empty page.
		p.Timers(first, cursor, &timers)
		p.Actors(first.Type, cursor, &actors)
		if cursor < p.End() {
			p.DeadLetters(partition.Filter{}, cursor, p.End(), &dead)
		}
		posts, _, _ := p.Tail(&partition.Tail{Feed: entry.Topics + "do", From: entry.Watermarks{}.Raised(entry.Whole, n)}, math.MaxUint64)
		return [...]int{len(events.Items), len(timers.Items), len(actors.Items), len(dead.Items), len(posts), len(p.Topics(cursor, 9))},
			slices.Concat(timers.Cursors, actors.Cursors, dead.Cursors)
	}
	most, cursors := lists("", 0)
	if slices.Contains(most[:], 0) {
		f.Fatalf("a list is empty: %v", most)
	}
	for n, cursor := range cursors {
		f.Add(cursor, []uint64{1, math.MaxInt64, math.MaxUint64}[n%3])
	}
	f.Fuzz(func(t *testing.T, cursor string, n uint64) {
		got, _ := lists(cursor, n)
		for i := range got {
			if got[i] > most[i] || n > 100 && got[0]+got[4] > 0 {
				t.Fatalf("the lists have %v items, and %v from the start", got, most)
			}
		}
	})
}
