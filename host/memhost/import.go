package memhost

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/state"
)

// maxTrimmed bounds the memory of an import, in which each trimmed event has a placeholder.
const maxTrimmed = 5_000_000

// Import gives an actor the history that `wasmactord export` wrote. Its type must be deployed, and it must have no events here.
func (h *Host) Import(file io.Reader) (actor abi.Address, _ error) {
	text, err := io.ReadAll(file)
	if err != nil {
		return actor, err
	}
	head, events, err := readExport(text)
	if err != nil {
		return actor, fmt.Errorf("this is not a whole file of `wasmactord export`: %w", err)
	}
	actor = abi.Address(head.Address)
	if _, refusal := intake.Actor(h.owner.Catalog(), actor); refusal != nil {
		return actor, refusal
	} else if h.Seq(actor) > 0 {
		return actor, fmt.Errorf("%s already has events; import its history first", actor)
	}
	h.owner.Import(actor, head.Snapshot, events)
	return actor, h.Advance(0)
}

// Seq counts an actor's events.
func (h *Host) Seq(actor abi.Address) uint64 { return h.owner.Seq(actor) }

func readExport(text []byte) (head view.Export, events []*state.Event, _ error) {
	if p := schema.NotUTF8(text); p != nil {
		return head, nil, errors.New("it looks like UTF-16; save it as UTF-8")
	}
	lines := jsontext.NewDecoder(bytes.NewBuffer(intake.TrimJSON(text)))
	if err := json.UnmarshalDecode(lines, &head); err != nil || head.Type == "" {
		return head, nil, errors.New(`its first line must be {"type","id","seq"}`)
	}
	if head.Snapshot.Seq > maxTrimmed {
		return head, nil, fmt.Errorf("its snapshot stands for %d events, and a test's host can number %d", head.Snapshot.Seq, maxTrimmed)
	}
	for seq := head.Snapshot.Seq + 1; ; seq++ {
		var e view.Event
		err := json.UnmarshalDecode(lines, &e)
		if errors.Is(err, io.EOF) && seq > head.Seq {
			return head, events, nil
		} else if errors.Is(err, io.EOF) {
			return head, nil, fmt.Errorf(`it ends before event %d of %d; to replay only a part, lower the first line's "seq"`, seq, head.Seq)
		} else if err != nil {
			return head, nil, fmt.Errorf("event %d: %s", seq, schema.Cause(err))
		}
		at, err := schedule.ParseTime(e.Time)
		if err != nil || e.Seq != seq || e.Name == "" || e.Data == nil {
			return head, nil, fmt.Errorf(`event %d must come next, with its "seq", "name", "data" and "time"`, seq)
		}
		events = append(events, &state.Event{Seq: seq, Time: at.UnixMilli(), Name: e.Name, Data: e.Data})
	}
}
