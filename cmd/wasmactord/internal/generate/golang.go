package generate

import (
	"fmt"
	"go/format"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
)

var golang = Language{
	names: []string{"go", "golang"}, comment: "//", source: "host/client", library: "client",
	importPath: goImport,
	file:       goFile,
}

var moduleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

func goImport(dir string) (string, error) {
	at, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for inside := "client"; ; at, inside = filepath.Dir(at), path.Join(filepath.Base(at), inside) {
		text, _ := input.File(filepath.Join(at, "go.mod")) // Most folders have none.
		if module := moduleLine.FindSubmatch(text); module != nil {
			return path.Join(string(module[1]), inside), nil
		} else if at == filepath.Dir(at) {
			return "", fmt.Errorf("%s is in no Go module, so its packages have no import path; run `go mod init NAME` first, or name another folder with -o", dir)
		}
	}
}

// goReserved are the folders and packages that mean something else.
const goReserved = `client init internal main testdata vendor`

// goWriter writes one behaviour's package.
type goWriter struct {
	code
	names   scope
	imports scope
}

func goFile(b *Behaviour, library string) (string, []byte, error) {
	name := lettered(strings.ToLower(pascal(b.Type)), "x")
	if token.IsKeyword(name) || newScope(goReserved)[name] {
		name += "actor"
	}
	w := goWriter{names: maps.Clone(b.names), imports: newScope("context iter")}
	w.actor(b)
	w.events(b)
	for _, s := range b.declared {
		w.declare(s)
	}
	var file code
	file.line("// Package %s calls the actors of the type %q.\npackage %[1]s\n\nimport (", name, b.Type)
	for _, imported := range slices.Sorted(maps.Keys(w.imports)) {
		file.line("%q", imported)
	}
	file.line("\n%q\n)\n\n%s", library, w.Bytes())
	text, err := format.Source(file.Bytes())
	return path.Join(name, name+".go"), text, err
}

func (w *goWriter) actor(b *Behaviour) {
	w.line(`// ActorType is the name that the module is deployed under.
const ActorType = %q

// Actor calls one actor.
type Actor struct{ ref client.Ref }

// New returns the actor with this id.
func New(c *client.Client, id string) Actor {
	return Actor{client.Ref{Client: c, To: client.Address{Type: ActorType, ID: id}}}
}

// WithKey returns the actor for one command with this idempotency key. Otherwise the client makes one.
func (a Actor) WithKey(key string) Actor {
	a.ref.Key = key
	return a
}

// State returns the actor's state, and how many events made it.
func (a Actor) State(ctx context.Context) (state %s, seq uint64, err error) {
	seq, err = a.ref.State(ctx, &state)
	return state, seq, err
}

// Events yields the actor's history, oldest first.
func (a Actor) Events(ctx context.Context) iter.Seq2[Event, error] {
	return client.Convert(a.ref.Client.Events(ctx, a.ref.To), ParseEvent)
}

// Watch yields the actor's events after a seq, as they commit.
func (a Actor) Watch(ctx context.Context, after uint64) iter.Seq2[Event, error] {
	return client.Convert(a.ref.Watch(ctx, after), ParseEvent)
}`, b.Type, b.state.name)

	names := scope{}
	for _, h := range b.commands {
		parameter, body := goParameter("body", h.input)
		w.line(`
// Ask%[1]s sends %[2]q, and returns the reply.
func (a Actor) Ask%[1]s(ctx context.Context, %[3]s) (reply %[5]s, err error) {
	err = a.ref.Ask(ctx, %[2]q, %[4]s, &reply)
	return reply, err
}

// Tell%[1]s returns the message's id once %[2]q is durable.
func (a Actor) Tell%[1]s(ctx context.Context, %[3]s hold client.Hold) (string, error) {
	return a.ref.Tell(ctx, %[2]q, %[4]s, hold)
}

// Line%[1]s returns %[2]q for a batch.
func (a Actor) Line%[1]s(%[3]s) client.Line { return a.ref.Line(%[2]q, %[4]s) }`,
			strings.TrimPrefix(names.claim("Ask"+pascal(h.name)), "Ask"), h.name, parameter, body, h.output.name)
	}
	for _, h := range b.queries {
		parameter, args := goParameter("args", h.input)
		w.line(`
// %[1]s runs the query %[2]q.
func (a Actor) %[1]s(ctx context.Context, %[3]s) (result %[5]s, err error) {
	err = a.ref.Query(ctx, %[2]q, %[4]s, &result)
	return result, err
}`, names.claim("Query"+pascal(h.name)), h.name, parameter, args, h.output.name)
	}
}

func goParameter(name string, s *shape) (parameter, argument string) {
	if s.isEmpty() {
		return "", s.name + "{}"
	}
	return name + " " + s.name + ",", name
}

func (w *goWriter) events(b *Behaviour) {
	names := newScope("Event Seq Name Data Time")
	fields := each(b.events, func(h handler) string { return names.claim(goName(h.name)) })
	w.line("\n// Event has the field of its name set, unless an earlier module stored it and its data no longer fits.\ntype Event struct {\nclient.Event")
	for i, h := range b.events {
		w.line("%s *%s", fields[i], h.input.name)
	}
	w.line("}\n\n// ParseEvent decodes an event's data.\nfunc ParseEvent(stored client.Event) Event {\ne := Event{Event: stored}\nswitch e.Name {")
	for i, h := range b.events {
		w.line("case %q:\ne.%s = client.DataAs[%s](stored)", h.name, fields[i], h.input.name)
	}
	w.line("}\nreturn e\n}")
}
