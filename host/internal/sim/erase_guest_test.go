package sim

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
)

// The behaviour of a run about erasure. Each message has a mark of its own, such as #12#, which is all that it leaves behind.

// wish is the body of its one command.
type wish struct {
	Mark  string `json:"mark,omitempty"`
	Do    string `json:"do,omitempty"`
	Other string `json:"other,omitempty"`
	More  int    `json:"more,omitempty"` // Further events.
}

// diary is the state: a count that shows a missing event, and the marks.
type diary struct {
	Kind  string   `json:"kind"`
	Count uint64   `json:"count"`
	Marks []string `json:"marks"`
}

func asJSON(v any) []byte {
	text, err := json.Marshal(v)
	must(err)
	return text
}

func diarist(id string) abi.Address { return abi.Address{Type: "diary", ID: id} }

// diaryGuest writes snapshots that only its own version, or a migration from it, can load.
func diaryGuest(version int) func(*abi.Op) abi.Result {
	states, own := map[uint32]*diary{}, fmt.Sprint(version)
	return func(op *abi.Op) abi.Result {
		d, ok := states[op.Handle], abi.Result{Status: abi.StatusOK}
		switch op.Kind {
		case abi.OpDescribe:
			manifest := map[string]any{"type": "diary", "commands": map[string]any{"do": struct{}{}}, "events": map[string]any{"did": struct{}{}}, "snapshot_version": own}
			var earlier []string
			for v := 1; v < version; v++ {
				earlier = append(earlier, fmt.Sprint(v))
			}
			manifest["snapshot_migrations"] = earlier
			ok.Data = asJSON(manifest)
		case abi.OpLoad:
			if states[op.Handle] = (&diary{Kind: "diary"}); op.Data != nil {
				wrote, text, _ := strings.Cut(string(op.Data), " ")
				require(wrote == own && op.Name == "" || wrote != own && op.Name == wrote, "version %s loads a snapshot of %s by the migration %q", own, wrote, op.Name)
				states[op.Handle] = new(decode[diary]([]byte(text)))
			}
		case abi.OpApply:
			if d.Count++; len(op.Data) > 2 {
				d.Marks = append(d.Marks, decode[wish](op.Data).Mark)
			}
		case abi.OpState:
			ok.Data = asJSON(d)
		case abi.OpSnapshot:
			ok.Data = append([]byte(own+" "), asJSON(d)...)
		case abi.OpDecide:
			return grant(decode[wish](op.Data), d)
		}
		return ok
	}
}

func grant(w wish, d *diary) abi.Result {
	own := asJSON(wish{Mark: w.Mark})
	e := abi.Effect{To: diarist(w.Other), Name: "do", Data: own, Then: "do", ThenData: own}
	switch w.Do {
	case "reject":
		return abi.Result{Status: abi.StatusRejected, Code: "no", Detail: w.Mark}
	case "panic":
		return abi.Result{Status: abi.StatusPanicked, Detail: "boom"}
	case "stash":
		if d.Count%2 == 0 {
			return abi.Result{Status: abi.StatusStashed, Expiry: 3000}
		}
	case "tell":
		e.Kind, e.Data = abi.EffectTell, asJSON(wish{Mark: strings.Replace(w.Mark, "#", "#0", 1)})
	case "ask":
		e.Kind, e.Data, e.Delay = abi.EffectAsk, asJSON(wish{Mark: strings.Replace(w.Mark, "#", "#0", 1), Do: "defer"}), 4000
	case "timer":
		e.Kind, e.Key, e.Delay = abi.EffectStartTimer, w.Mark, 2000
	case "defer":
		e.Kind, e.Delay = abi.EffectDeferReply, 3000
	case "fetch":
		e.Kind, e.Key, e.Name, e.Delay = abi.EffectFetch, "shop", "POST /", 4000
	case "spawn":
		e.Kind, e.ThenData = abi.EffectSpawn, []byte("{}")
	case "escalate":
		e.Kind, e.Directive = abi.EffectDirect, abi.Escalate
	case "watch":
		e.Kind = abi.EffectWatch
	case "stop":
		e.Kind = abi.EffectStop
	}
	res := abi.Result{Status: abi.StatusOK, Data: own, Effects: []abi.Effect{{Kind: abi.EffectEmit, Name: "did", Data: own}}}
	for range w.More {
		res.Effects = append(res.Effects, abi.Effect{Kind: abi.EffectEmit, Name: "did", Data: []byte("{}")})
	}
	if e.Kind != 0 {
		res.Effects = append(res.Effects, e)
	}
	return res
}
