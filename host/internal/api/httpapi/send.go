package httpapi

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

var commandRoutes = []route{
	{"POST", "/v1/actors/{type}/{id}/{command}", (*call).send, "timeout " + holding, actorSenders},
	{"POST", "/v1/batch", (*call).batch, "timeout", senders},
}

func (c *call) send() (p *problem.Problem) {
	command := intake.Command{To: c.actor(), Name: c.args[2], Tell: c.prefersAsync(), Trace: c.trace()}
	if command.Key, p = c.idempotencyKey(); p != nil {
		return p
	}
	timeout := engine.DefaultTimeout
	if len(c.URI().QueryString()) > 0 {
		if p := cmp.Or(c.duration("timeout", &timeout, time.Millisecond), c.holdBack(&command)); p != nil {
			return p
		}
	}
	if p := c.service.Admit(c.caller, &command); p != nil {
		return p
	}
	if command.Body, p = c.body("a command", catalog.MaxBody); p != nil {
		return p
	}
	answer := c.service.Send(c.requests, &command, timeout)
	switch {
	case answer.Problem != nil:
		return answer.Problem
	case command.Tell:
		c.Response.Header.Set("Preference-Applied", "respond-async")
		return c.accepted(answer.MessageID)
	}
	c.Response.Header.Set("Message-Id", answer.MessageID.String())
	return c.raw(problem.OK, answer.Reply)
}

// idempotencyKey refuses two that differ, since a repeat might come with only the other.
func (c *call) idempotencyKey() (key string, _ *problem.Problem) {
	for i, given := range c.Request.Header.PeekAll("Idempotency-Key") {
		if i == 0 {
			key = string(given)
		} else if key != string(given) {
			return "", problem.New(problem.Invalid, "invalid_key", "the header Idempotency-Key is given more than once; give it one value")
		}
	}
	return key, nil
}

func (c *call) accepted(id entry.ID) *problem.Problem {
	c.Response.Header.Set("Location", "/v1/messages/"+id.String())
	return c.raw(problem.Accepted, appendReceipt(nil, id))
}

func appendReceipt(b []byte, id entry.ID) []byte {
	return append(append(append(b, `{"message_id":"`...), id.String()...), `"}`...)
}

func (c *call) prefersAsync() bool {
	for _, header := range c.Request.Header.PeekAll("Prefer") {
		for preference := range bytes.FieldsFuncSeq(header, func(r rune) bool { return r == ',' || r == ';' || r == ' ' || r == '\t' }) {
			if bytes.EqualFold(preference, []byte("respond-async")) {
				return true
			}
		}
	}
	return false
}

// holdBack reads the parameters that schedule or prepare a tell.
func (c *call) holdBack(command *intake.Command) (p *problem.Problem) {
	if at, given := c.parameter("at"); given {
		if command.At, p = parseTime(at); p != nil {
			return p
		}
	}
	var prepare intake.Prepare
	p = cmp.Or(c.duration("delay", &command.Delay, 0), c.duration("check_after", &prepare.CheckAfter, time.Millisecond), c.checker(&prepare))
	if prepared, unclear := c.flag("prepare"); unclear != nil {
		return unclear
	} else if prepared {
		command.Prepare = &prepare
	}
	if command.Prepare == nil && prepare != (intake.Prepare{}) {
		return badParameter("check and check_after are for a prepared tell; add prepare=true")
	}
	return p
}

func (c *call) checker(prepare *intake.Prepare) *problem.Problem {
	text, given := c.parameter("check")
	kind, name, _ := strings.Cut(text, ":")
	first, last := strings.IndexByte(name, '/'), strings.LastIndexByte(name, '/')
	switch {
	case !given:
	case kind == "endpoint" && name != "":
		prepare.Endpoint = name
	case kind == "actor" && 0 < first && first < last:
		prepare.Actor, prepare.Command = abi.Address{Type: name[:first], ID: name[first+1 : last]}, name[last+1:]
	default:
		return badParameter("check is %.100q, and must be endpoint:NAME or actor:TYPE/ID/COMMAND", text)
	}
	return nil
}
