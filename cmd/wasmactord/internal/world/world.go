// Package world lends the host's rules to a test in any language, over a pair of pipes.
// The test runs its behaviours natively, and is sent their operations. docs/abi.md has the protocol.
package world

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/memhost"
)

type request struct {
	Do      string         `json:"do"`
	Guest   int            `json:"guest"`
	Type    string         `json:"type"`
	Actor   string         `json:"actor"`
	Name    string         `json:"name"`
	Body    jsontext.Value `json:"body"`
	Key     string         `json:"key"`
	Millis  int64          `json:"ms"`
	Message string         `json:"message_id"`
	Topic   string         `json:"topic"`
	Status  int            `json:"status"`
	Path    string         `json:"path"`
	Seq     *uint64        `json:"seq"`
}

type world struct {
	host      *memhost.Host
	in        *bufio.Reader
	out       io.Writer
	instances int
	sent      map[string]*memhost.Message
}

// hangUp is the panic of a world whose test has gone, or broken the protocol, in the middle of an operation.
type hangUp struct{ error }

// Serve answers requests until in ends.
func Serve(in io.Reader, out io.Writer) (err error) {
	w := &world{host: memhost.New(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), in: bufio.NewReader(in), out: out, sent: map[string]*memhost.Message{}}
	defer func() {
		if r := recover(); r != nil {
			cause, ok := r.(hangUp)
			if !ok {
				panic(r)
			}
			if !errors.Is(cause.error, io.EOF) {
				err = cause.error
			}
		}
	}()
	for {
		var r request
		var value any
		err := json.Unmarshal([]byte(w.readLine()), &r, json.RejectUnknownMembers(true))
		if err == nil {
			value, err = w.do(&r)
		}
		word := "ok"
		if err != nil {
			refusal := &memhost.Problem{Code: "world", Detail: err.Error()}
			errors.As(err, &refusal)
			word, value = "error", map[string]any{"status": refusal.Status, "code": refusal.Code, "detail": refusal.Detail}
		}
		text, err := json.Marshal(value, json.Deterministic(true), jsontext.PreserveRawStrings(true))
		if err != nil {
			return err
		}
		w.writeLine("%s %s", word, text)
	}
}

func (w *world) readLine() string {
	line, err := w.in.ReadString('\n')
	if err != nil {
		panic(hangUp{err})
	}
	return strings.TrimSpace(line)
}

func (w *world) writeLine(format string, args ...any) {
	if _, err := fmt.Fprintf(w.out, format+"\n", args...); err != nil {
		panic(hangUp{err})
	}
}

func (w *world) do(r *request) (any, error) {
	h, duration := w.host, time.Duration(r.Millis)*time.Millisecond
	var actor abi.Address
	actor.Type, actor.ID, _ = strings.Cut(r.Actor, "/")
	switch r.Do {
	case "deploy":
		return nil, h.Deploy(r.Type, func() memhost.Guest { return w.newInstance(r.Guest) })
	case "set":
		return nil, h.Configure(r.Type, r.Body)
	case "ask", "tell":
		m, err := h.Send(memhost.Command{To: actor, Name: r.Name, Body: r.Body, Key: r.Key, Tell: r.Do == "tell", Delay: duration})
		if m != nil {
			w.sent[m.MessageID] = m
		}
		return m, err
	case "message":
		if m := w.sent[r.Message]; m != nil {
			return m, nil
		}
		return nil, fmt.Errorf("no ask or tell of this test has the id %q", r.Message)
	case "import":
		file, err := os.Open(r.Path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		actor, err = h.Import(file)
		return map[string]any{"type": actor.Type, "id": actor.ID, "seq": h.Seq(actor)}, err
	case "read":
		if r.Seq != nil {
			state, err := h.ReadAt(actor, *r.Seq)
			return jsontext.Value(state), err
		}
		state, err := h.Read(actor, r.Name, r.Body)
		return jsontext.Value(state), err
	case "events":
		return h.Events(actor), nil
	case "mailbox":
		return h.Mailbox(actor), nil
	case "timers":
		return h.Timers(actor), nil
	case "dead_letters":
		return h.DeadLetters(), nil
	case "published":
		return h.Published(r.Topic), nil
	case "fetches":
		return h.Fetches(), nil
	case "respond":
		return nil, h.Respond(r.Message, r.Status, r.Body)
	case "resume":
		return nil, h.Resume(actor)
	case "skip":
		return nil, h.Skip(actor)
	case "redrive":
		return nil, h.Redrive(r.Message)
	case "advance":
		err := h.Advance(duration)
		return h.Now().UnixMilli(), err
	case "restart":
		err := h.Restart(duration)
		return h.Now().UnixMilli(), err
	}
	return nil, fmt.Errorf("a world cannot do %q; use a wasmactord that is as new as the SDK", r.Do)
}

func (w *world) newInstance(guest int) memhost.Guest {
	w.instances++
	instance := w.instances
	return func(op *abi.Op) abi.Result {
		w.writeLine("run %d %d %x", guest, instance, abi.AppendOp(nil, op))
		frame, err := hex.DecodeString(w.readLine())
		if err != nil {
			panic(hangUp{fmt.Errorf("a result must be a frame in hex: %w", err)})
		}
		result, _ := abi.ReadResult(frame) // One with no status is an instance that died.
		return result
	}
}
