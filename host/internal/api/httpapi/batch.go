package httpapi

import (
	"bufio"
	"bytes"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	maxBatch = 64 << 20
	// A batch enters in groups of this size, so that it shares the host with other callers.
	groupLines = 1024
	groupBytes = 4 << 20
)

type batchLine struct {
	Type    string         `json:"type"`
	ID      string         `json:"id"`
	Command string         `json:"command"`
	Body    jsontext.Value `json:"body"`
	Key     string         `json:"idempotency_key"`
	Tell    bool           `json:"tell"`
	Delay   string         `json:"delay"`
	At      string         `json:"at"`
	Parent  string         `json:"traceparent"`
	State   string         `json:"tracestate"`
}

// batchRun is what is left of a batch.
type batchRun struct {
	*server
	batch *service.Batch
	rest  []byte
	line  int
	trace *entry.Trace // Of the lines that have none.
	// The lines that have been sent, and whose answers have yet to be written.
	commands []*intake.Command
	answers  []engine.Answer
}

func (r *batchRun) finished() bool { return len(r.rest) == 0 && len(r.answers) == 0 }

func (c *call) batch() *problem.Problem {
	timeout := engine.DefaultTimeout
	if p := c.duration("timeout", &timeout, time.Millisecond); p != nil {
		return p
	}
	// All of it is read first, so one that is too large or cut short changes nothing.
	body, p := c.body("a batch", maxBatch)
	if p != nil {
		return p
	}
	if p := schema.NotUTF8(body); p != nil {
		return p
	}
	run := &batchRun{server: c.server, batch: c.service.NewBatch(c.caller, timeout), rest: body, trace: c.trace()}
	answers := run.next(nil)
	if run.finished() {
		write(c.RequestCtx, problem.OK, jsonLines, answers)
		return nil
	}
	write(c.RequestCtx, problem.OK, jsonLines, nil)
	reserved, leave := c.reserved, c.stay()
	c.reserved = 0
	c.SetBodyStreamWriter(func(w *bufio.Writer) {
		defer run.buffered.Add(-reserved)
		defer leave()
		for run.pass(w, answers) == nil && !run.finished() {
			answers = run.next(answers[:0])
		}
	})
	return nil
}

// pass writes some answers, and meanwhile counts them as unread, with the replies that wait behind them.
func (r *batchRun) pass(w *bufio.Writer, answers []byte) error {
	held := int64(len(answers)) + replyBytes(r.answers)
	r.unread.Add(held)
	defer r.unread.Add(-held)
	for part := range slices.Chunk(answers, writeStride) { // fasthttp queues copies of several writes.
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return w.Flush()
}

func replyBytes(answers []engine.Answer) (size int64) {
	for i := range answers {
		size += int64(len(answers[i].Reply))
	}
	return size
}

// next appends some answers. Large replies go a few at a time, so that a group's are never all held.
func (r *batchRun) next(out []byte) []byte {
	if len(r.answers) == 0 {
		r.sendGroup()
	}
	for ; len(r.answers) > 0 && len(out) < groupBytes; r.commands, r.answers = r.commands[1:], r.answers[1:] {
		r.batch.Claim(r.requests, r.answers)
		out, r.answers[0] = appendAnswer(out, &r.answers[0], r.commands[0]), engine.Answer{}
	}
	return out
}

func (r *batchRun) sendGroup() {
	var commands []*intake.Command
	var unreadable []*problem.Problem
	for size := 0; len(r.rest) > 0 && len(commands) < groupLines && size < groupBytes; {
		var line []byte
		line, r.rest, _ = bytes.Cut(r.rest, []byte{'\n'})
		r.line++
		if line = intake.TrimJSON(line); len(line) == 0 {
			continue
		}
		command, p := parseLine(line)
		if p != nil {
			p.Detail = "line " + strconv.Itoa(r.line) + ": " + p.Detail
		} else if command.Trace == nil {
			command.Trace = r.trace
		}
		commands, unreadable, size = append(commands, command), append(unreadable, p), size+len(line)
	}
	r.commands, r.answers = commands, r.batch.Send(r.requests, commands)
	for i, command := range commands {
		if command == nil {
			r.answers[i].Problem = unreadable[i]
		}
	}
}

const lineForm = `each line is one object, {"type":"…","id":"…","command":"…","body":{…}}, with "idempotency_key", "tell", "delay", "at" or "traceparent" if wanted`

func malformedLine(err error) *problem.Problem {
	return problem.New(problem.Invalid, "malformed_json", "%s; %s", schema.Cause(err), lineForm)
}

func parseLine(text []byte) (_ *intake.Command, p *problem.Problem) {
	var line batchLine
	if err := json.Unmarshal(text, &line, json.RejectUnknownMembers(true)); err != nil {
		return nil, malformedLine(err)
	}
	for _, field := range [...]struct{ name, value string }{{"type", line.Type}, {"id", line.ID}, {"command", line.Command}} {
		if field.value == "" {
			return nil, problem.New(problem.Invalid, "invalid_body", "%q is missing; %s", field.name, lineForm)
		}
	}
	command := &intake.Command{To: abi.Address{Type: line.Type, ID: line.ID}, Name: line.Command, Key: line.Key, Tell: line.Tell, Trace: trace.Parse(line.Parent, line.State)}
	if line.Body.Kind() != 'n' {
		command.Body = line.Body
	}
	if line.Delay != "" {
		var err error
		if command.Delay, err = schedule.ParseDuration(line.Delay); err != nil {
			return nil, badParameter("delay: %v", err)
		}
	}
	if line.At != "" {
		if command.At, p = parseTime(line.At); p != nil {
			return nil, p
		}
	}
	return command, nil
}

func appendAnswer(out []byte, answer *engine.Answer, command *intake.Command) []byte {
	status, body := problem.OK, answer.Reply
	switch {
	case answer.Problem != nil:
		status = answer.Problem.Status
		body = documentOf(answer.Problem)
	case command.Tell:
		status, body = problem.Accepted, appendReceipt(nil, answer.MessageID)
	case bytes.ContainsAny(body, "\r\n"):
		body, _ = jsontext.AppendFormat(nil, body, asWritten) // It was checked when the guest gave it.
	}
	out = strconv.AppendInt(append(out, `{"status":`...), int64(status), 10)
	return append(append(append(out, `,"body":`...), body...), "}\n"...)
}
