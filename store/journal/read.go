package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/store/record"
)

// Messages are pulled one at a time: consumers skip what they cannot read, and
// need a leader to be created. Any copy may be behind, but holds only what was
// committed.

// directTimeout is short because the copy that was picked may be on a frozen host.
const directTimeout = 500 * time.Millisecond

// errAbsent means that the copy which was asked has no such message, or not yet.
var errAbsent = errors.New("no such message")

type message struct {
	subject string
	seq     uint64
	data    []byte
}

// query asks for the first message of a subject at or after from, or for its last if from is 0.
type query struct {
	subject string
	from    uint64
}

// store is this host's copy, or nil.
func (st *Stream) store() server.StreamStore {
	if r, held := st.server.replica(st.name); held {
		return r.store()
	}
	return nil
}

// record reads one record, from this host's copy if it has one.
func (st *Stream) record(ctx context.Context, seq uint64) (message, error) {
	store := st.store()
	if store == nil {
		m, err := st.findRemote(ctx, query{"journal.>", seq})
		if err == nil && m.seq != seq {
			return message{}, st.trimmed(seq)
		}
		return m, err
	}
	var state server.StreamState
	if store.FastState(&state); seq > state.LastSeq {
		return message{}, errAbsent
	}
	stored, err := store.LoadMsg(seq, nil)
	if err == nil {
		m := opened(stored)
		if _, err = record.MarkOf(seq, m.data); !errors.Is(err, record.ErrDamaged) {
			return m, nil
		}
	}
	switch store.FastState(&state); {
	case st.server.broken.Err() != nil: // JetStream may count a record that it failed to write.
		return message{}, context.Cause(st.server.broken)
	case seq < state.FirstSeq:
		return message{}, st.trimmed(seq)
	case errors.Is(err, server.ErrStoreClosed):
		return message{}, err
	case st.server.cluster == nil:
		return message{}, fmt.Errorf("%w: record %d of %s cannot be read: %w", record.ErrDamaged, seq, st.name, err)
	}
	st.server.cluster.hastenScrub()
	if m, err := st.findRemote(ctx, query{"journal.>", seq}); err == nil && m.seq == seq {
		return m, nil
	}
	return message{}, fmt.Errorf("this host's copy of %s has lost record %d (%s), and has yet to get it from another", st.name, seq, err.Error())
}

func (st *Stream) trimmed(seq uint64) error {
	return fmt.Errorf("record %d of %s: %w", seq, st.name, ErrTrimmed)
}

// find asks this host's copy, or any other if it has none.
func (st *Stream) find(ctx context.Context, q query) (message, error) {
	store := st.store()
	if store == nil {
		return st.findRemote(ctx, q)
	}
	var stored *server.StoreMsg
	var err error
	if q.from == 0 {
		stored, err = store.LoadLastMsg(q.subject, nil)
	} else {
		stored, _, err = store.LoadNextMsg(q.subject, strings.HasSuffix(q.subject, ">"), q.from, nil)
	}
	switch {
	case err == nil:
		return opened(stored), nil
	case errors.Is(err, server.ErrStoreMsgNotFound), errors.Is(err, server.ErrStoreEOF):
		return message{}, errAbsent
	case st.server.cluster == nil && !errors.Is(err, server.ErrStoreClosed):
		return message{}, fmt.Errorf("%w: %w", record.ErrDamaged, err)
	}
	return message{}, err
}

// findRemote asks whichever copy NATS picks, which needs no leader.
func (st *Stream) findRemote(ctx context.Context, q query) (message, error) {
	if st.server.cluster == nil {
		return message{}, errAbsent
	}
	request := server.JSApiMsgGetRequest{Seq: q.from, NextFor: q.subject}
	if q.from == 0 {
		request = server.JSApiMsgGetRequest{LastFor: q.subject}
	}
	body, err := json.Marshal(request)
	if err != nil {
		return message{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, directTimeout)
	defer cancel()
	reply, err := st.server.js.Conn().RequestWithContext(ctx, fmt.Sprintf(server.JSDirectMsgGetT, st.name), body)
	if err != nil {
		return message{}, fmt.Errorf("no copy of %s answers: %w", st.name, err)
	}
	switch status := reply.Header.Get("Status"); status {
	case "":
		seq, err := strconv.ParseUint(reply.Header.Get(nats.JSSequence), 10, 64)
		return message{reply.Header.Get(nats.JSSubject), seq, reply.Data}, err
	case "404":
		return message{}, errAbsent
	default:
		return message{}, fmt.Errorf("a copy of %s answers %s %s", st.name, status, reply.Header.Get("Description"))
	}
}

// call makes one request of JetStream's API. A refusal is a [*server.ApiError].
func call(ctx context.Context, conn *nats.Conn, subject string, request, response any) (err error) {
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return err
		}
	}
	reply, err := conn.RequestWithContext(ctx, subject, body)
	if err != nil {
		return err
	}
	var outcome server.ApiResponse
	if err := json.Unmarshal(reply.Data, &outcome); err != nil {
		return err
	}
	if outcome.Error != nil {
		return outcome.Error
	}
	if response == nil {
		return nil
	}
	return json.Unmarshal(reply.Data, response)
}
