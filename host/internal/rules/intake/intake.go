// Package intake checks what callers outside send, whichever way it came, and
// turns it into the partition's requests.
package intake

import (
	"bytes"
	"cmp"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/store/entry"
)

// defaultCheckAfter is the time between the check-backs of a prepared message.
const defaultCheckAfter = time.Minute

// Command is an ask or a tell.
type Command struct {
	To   abi.Address
	Name string
	Body []byte
	Key  string
	// ID, for a command with no key, is set by the host that received it, so that it can be sent again.
	ID entry.ID
	// Resent is as in [partition.Request].
	Resent bool
	// Trace is no part of what an idempotency key stands for.
	Trace *entry.Trace `cbor:",omitempty"`

	Tell bool
	// Topic marks a message for a topic, so that no caller can reach one by naming it as a type.
	Topic bool
	// The rest is for tells.
	Delay   time.Duration
	At      time.Time
	Prepare *Prepare
}

// Identify gives c an id, unless it has one or its key does.
func (c *Command) Identify(ids *entry.Minter) *Command {
	if c.Key == "" && c.ID.IsZero() {
		c.ID = ids.Mint(c.To)
	}
	return c
}

// MessageID is the id that an identified command is stored under.
func (c *Command) MessageID() entry.ID {
	if c.Key == "" {
		return c.ID
	}
	return entry.KeyedID(c.To, c.Key)
}

// Prepare holds a tell until it is committed. While undecided, it is checked
// back with the endpoint or the actor, if one is given.
type Prepare struct {
	CheckAfter time.Duration
	Endpoint   string
	Actor      abi.Address
	Command    string
}

var emptyObject = []byte("{}")

// TrimJSON takes off what editors put around JSON: a byte-order mark and blank space.
func TrimJSON(text []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(text, []byte("\uFEFF")), " \t\r\n")
}

// Body is [TrimJSON], and makes nothing {}.
func Body(text []byte) []byte {
	if text = TrimJSON(text); len(text) == 0 {
		return emptyObject
	}
	return text
}

func invalid(code string, err error) *problem.Problem {
	return problem.New(problem.Invalid, code, "%v", err)
}

// Actor checks an address, and returns the version of its type that runs it.
func Actor(types *catalog.Catalog, a abi.Address) (*catalog.Type, *problem.Problem) {
	t, missing := types.Type(a.Type)
	if missing != nil {
		return nil, missing
	}
	if err := catalog.CheckID("actor id", a.ID); err != nil {
		return nil, invalid("invalid_id", err)
	}
	return t.For(a), nil
}

// Request checks an identified command. The request shares its body.
func Request(types *catalog.Catalog, c *Command) (*partition.Request, *problem.Problem) {
	var t *catalog.Type
	var refusal *problem.Problem
	if c.Topic {
		refusal = checkTopic(types, c)
	} else {
		t, refusal = Actor(types, c.To)
	}
	if refusal = cmp.Or(refusal, checkSize(c.Body), Key(c.Key)); refusal != nil {
		return nil, refusal
	}
	r := &partition.Request{Resent: c.Resent, Message: entry.Message{ID: c.MessageID(), To: c.To, Command: c.Name, Body: Body(c.Body), Key: c.Key, Trace: c.Trace}}
	m := &r.Message
	if m.Asked = !c.Tell; c.Topic {
		m.Fingerprint, r.Refusal = catalog.AnyBody.Check(m.Body)
	} else {
		m.To.Type, m.CheckedBy, r.Refusal = t.Name, t.Version, checkBody(t, m)
	}
	if r.Refusal != nil && (c.Key == "" && !c.Resent || m.Fingerprint == 0) {
		return nil, r.Refusal
	}
	if c.Delay != 0 || !c.At.IsZero() || c.Prepare != nil {
		if refusal := holdBack(types, r, c); refusal != nil {
			return nil, refusal
		}
	}
	if c.Topic && c.Key != "" {
		r.Claim = claim(m)
	}
	return r, nil
}

func checkSize(body []byte) *problem.Problem {
	if len(body) > catalog.MaxBody {
		return problem.New(problem.TooLarge, "too_large", "the body has %d bytes, and a command may have %d; send less at a time", len(body), catalog.MaxBody)
	}
	return nil
}

// Key checks an idempotency key, if there is one.
func Key(key string) *problem.Problem {
	if key == "" {
		return nil
	} else if err := catalog.CheckID("idempotency key", key); err != nil {
		return invalid("invalid_key", err)
	}
	return nil
}

// checkBody leaves m's fingerprint zero only if its body is not JSON.
func checkBody(t *catalog.Type, m *entry.Message) (refusal *problem.Problem) {
	command, refusal := t.Command(m.Command)
	if refusal == nil && command.Private {
		refusal = problem.New(problem.Forbidden, "private_command", "%s %q is private: only actors can send it", t.Name, m.Command)
	}
	if refusal != nil {
		m.Fingerprint, _ = catalog.AnyBody.Check(m.Body)
		return refusal
	}
	m.Fingerprint, refusal = command.Check(m.Body)
	return refusal
}

func holdBack(types *catalog.Catalog, r *partition.Request, c *Command) *problem.Problem {
	switch {
	case !c.Tell:
		return problem.New(problem.Invalid, "invalid_parameter", "delay, at and prepare are for tells; add the header Prefer: respond-async")
	case c.Delay != 0 && !c.At.IsZero():
		return problem.New(problem.Invalid, "invalid_parameter", "give delay or at, not both")
	case c.Delay < 0 || c.Delay > schedule.MaxDelay || time.Until(c.At) > schedule.MaxDelay: //nolint:forbidigo // Any clock will do for a century.
		return problem.New(problem.Invalid, "invalid_parameter", "a tell may be scheduled up to a century ahead")
	}
	if r.Delay = schedule.Millis(c.Delay); !c.At.IsZero() {
		r.At = c.At.Add(time.Millisecond - 1).UnixMilli()
	}
	m, prepare := &r.Message, c.Prepare
	m.Fingerprint += uint64(r.Delay)<<1 - uint64(r.At)<<2 // Under one key, another time is another request.
	if prepare == nil {
		return nil
	}
	m.Fingerprint = ^m.Fingerprint
	m.Hold = &entry.Hold{
		Every:    schedule.Millis(cmp.Or(prepare.CheckAfter, defaultCheckAfter)),
		Endpoint: prepare.Endpoint, Actor: prepare.Actor, Command: prepare.Command,
	}
	if r.Refusal == nil {
		r.Refusal = checkChecker(types, m)
	}
	return nil
}

func checkChecker(types *catalog.Catalog, m *entry.Message) (refusal *problem.Problem) {
	if m.Hold.Endpoint != "" {
		_, refusal = types.Endpoint(m.Hold.Endpoint)
	}
	if m.Hold.Actor.IsZero() {
		return refusal
	}
	t, refusal := Actor(types, m.Hold.Actor)
	if refusal != nil {
		return refusal
	}
	command, refusal := t.Command(m.Hold.Command)
	if refusal != nil {
		return refusal
	}
	if misfit := command.Takes(partition.CheckBackBody(m)); misfit != nil {
		return problem.New(problem.Invalid, "invalid_parameter", "%s %q cannot take a check-back: %s", t.Name, m.Hold.Command, misfit.Detail)
	}
	return nil
}
