package natsapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/connect/natssink"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/internal/days"
)

// request is an ask or a tell, with the message to reply to.
type request struct {
	intake.Command
	timeout time.Duration
	message *nats.Msg
	caller  *access.Caller
}

// weightOf is about what messages cost while they are held.
func weightOf(messages, bytes int) int64 { return int64(messages)<<12 + int64(bytes) }

func (r *request) weight() int64 { return weightOf(1, r.message.Size()) }

// unheard is the weight of a tell that has no reply subject, and otherwise zero.
func (r *request) unheard() int64 {
	if r.Tell && r.message.Reply == "" {
		return r.weight()
	}
	return 0
}

func parse(m *nats.Msg) (*request, *problem.Problem) {
	r := &request{message: m, timeout: engine.DefaultTimeout}
	parts := strings.SplitN(m.Subject, ".", 4) // So an id's dots need no escape.
	var err error
	for i := 0; i < len(parts) && err == nil; i++ {
		parts[i], err = url.PathUnescape(parts[i])
	}
	if len(parts) < 4 || err != nil {
		return nil, problem.New(problem.Invalid, "invalid_subject",
			"the subject %.200q must be ask.TYPE.COMMAND.ID or tell.TYPE.COMMAND.ID, with each part percent-encoded", m.Subject)
	}
	r.Tell, r.To.Type, r.Name, r.To.ID, r.Body = parts[0] == natssink.Tell, parts[1], parts[2], parts[3], m.Data
	if err := r.readHeaders(); err != nil {
		return nil, problem.New(problem.Invalid, "invalid_parameter", "%v", err)
	}
	return r, nil
}

// header ignores case, as HTTP does and NATS does not.
func (r *request) header(name string) string {
	for given, values := range r.message.Header {
		if strings.EqualFold(given, name) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// ambiguous reports whether a header has values that differ, of which [request.header] would pick one by chance.
func (r *request) ambiguous(name string) bool {
	one := r.header(name)
	for given, values := range r.message.Header {
		if strings.EqualFold(given, name) && slices.ContainsFunc(values, func(v string) bool { return v != one }) {
			return true
		}
	}
	return false
}

func (r *request) readHeaders() (err error) {
	for _, name := range [...]string{"Idempotency-Key", nats.MsgIdHdr, "Timeout", "Delay", "At"} {
		if r.ambiguous(name) {
			return fmt.Errorf("the header %s is given more than once; give it one value", name)
		}
	}
	r.Key = cmp.Or(r.header("Idempotency-Key"), r.header(nats.MsgIdHdr))
	r.Trace = trace.Parse(r.header(trace.Parent), r.header(trace.State))
	timeout, delay, at := r.header("Timeout"), r.header("Delay"), r.header("At")
	if !r.Tell && delay+at != "" {
		return errors.New("the headers Delay and At are for tells; send it to tell.TYPE.COMMAND.ID")
	}
	if timeout != "" {
		if r.timeout, err = schedule.ParseDuration(timeout); err != nil || r.timeout < time.Millisecond {
			return errors.Join(errors.New("the header Timeout must be a duration from 1ms, such as 1500ms or 2m"), days.Refuse(timeout))
		}
	}
	if delay != "" {
		if r.Delay, err = schedule.ParseDuration(delay); err != nil {
			return errors.Join(errors.New("the header Delay must be a duration, such as 1500ms or 30m"), days.Refuse(delay))
		}
	}
	if at != "" {
		if r.At, err = schedule.ParseTime(at); err != nil {
			return errors.New("the header At must be an RFC 3339 time with its zone, such as 2030-01-31T09:30:00.250Z")
		}
	}
	return nil
}

func replyTo(r *request, answer engine.Answer) *nats.Msg {
	id := answer.MessageID.String()
	if r.Tell {
		answer.Reply = []byte(`{"message_id":"` + id + `"}`)
	}
	return &nats.Msg{Header: nats.Header{"Message-Id": {id}}, Data: answer.Reply}
}

// refusal is a problem document, with the headers by which NATS's services mark an error.
func refusal(p *problem.Problem) *nats.Msg {
	title := http.StatusText(p.Status)
	// A behaviour's code is any text, so it stays out of the headers.
	return &nats.Msg{Header: nats.Header{micro.ErrorCodeHeader: {strconv.Itoa(p.Status)}, micro.ErrorHeader: {title}}, Data: p.Document(title)}
}
