package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/token"
	"github.com/wasmactor/wasmactor/host/client"
)

// requestTimeout keeps a script from waiting for ever on a frozen host. It
// leaves room to upload and compile the largest module.
const requestTimeout = 5 * time.Minute

// remote holds the flags of every command that calls a host, and prints the
// answers as they ask.
type remote struct {
	Server string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The host; by default ${default}."`
	Token  string `placeholder:"TOKEN" help:"The host's token; a dev host needs none."`
	JSON   bool   `help:"Print one line of JSON, for scripts."`

	client *client.Client
}

// AfterApply is called by the parser once the flags are set.
func (r *remote) AfterApply() (err error) {
	server := r.Server
	if !strings.Contains(server, "://") {
		server = "http://" + server // as --listen spells it
	}
	if r.client, err = client.New(server, token.Clean(r.Token)); err != nil {
		return err
	}
	r.client.HTTP.Timeout = requestTimeout
	return nil
}

// report prints the outcome of a call: answer under --json, else text. A script
// gets a problem as JSON too, so that it can branch on the code.
func (r *remote) report(answer any, err error, text func() error) error {
	switch {
	case err != nil:
		if p, ok := errors.AsType[*client.Problem](err); ok && r.JSON {
			return errors.Join(err, term.JSON(os.Stdout, p, false))
		}
		return err
	case r.JSON:
		return term.JSON(os.Stdout, answer, false)
	}
	return text()
}

// reportJSON reports an answer that people read as JSON too.
func (r *remote) reportJSON(answer any, err error) error {
	return r.report(answer, err, func() error { return term.JSON(os.Stdout, answer, true) })
}

// reportDone reports a call that has no answer of its own.
func (r *remote) reportDone(err error, format string, args ...any) error {
	return r.report(map[string]bool{"ok": true}, err, func() error { return say(format, args...) })
}

// reportSet reports settings that the host has taken, with the cause if they do not work yet. That is no error, since the host keeps trying.
func (r *remote) reportSet(err error, done, cause string) error {
	if cause == "" {
		return r.reportDone(err, "%s", done)
	}
	return r.report(map[string]any{"ok": true, "error": cause}, err, func() error { return say("%s, but it is failing, and keeps trying: %s", done, cause) })
}

// reportID reports a message that has been accepted.
func (r *remote) reportID(id string, err error) error {
	return r.report(map[string]string{"message_id": id}, err, func() error { return say("%s", id) })
}

// reportCount reports how many; the format has a %d for that.
func (r *remote) reportCount(count int, err error, format string) error {
	return r.report(map[string]int{"count": count}, err, func() error { return say(format, count) })
}

// reportList prints items as they arrive, as a table or as {"items":[...]}.
// The headings are separated by commas.
func reportList[T any](r *remote, items iter.Seq2[T, error], none, headings string, row func(T) []any) error {
	out := term.NewTable(os.Stdout, strings.Split(headings, ","), none)
	add := func(item T) error { return out.Add(row(item)...) }
	end := out.Close
	if r.JSON {
		list := term.NewList(os.Stdout)
		add, end = func(item T) error { return list.Add(item) }, list.Close
	}
	first := true
	for item, err := range items {
		if err != nil && first {
			return r.report(nil, err, nil)
		} else if err != nil {
			// The JSON is left open, so that a part cannot pass for the whole.
			return errors.Join(err, out.Flush())
		}
		first = false
		if err := add(item); err != nil {
			return err
		}
	}
	return end()
}

// say prints one line, which may hold users' text.
func say(format string, args ...any) error {
	_, err := fmt.Println(term.Line(fmt.Sprintf(format, args...)))
	return err
}

// actorArg is a TYPE/ID argument.
type actorArg struct{ client.Address }

// Decode is called by the parser.
func (a *actorArg) Decode(ctx *kong.DecodeContext) (err error) {
	var text string
	if err := ctx.Scan.PopValueInto("actor", &text); err != nil {
		return err
	}
	a.Address, err = client.ParseAddress(text)
	return err
}
