package catalog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
)

// Upcaster reads an event as an earlier version stored it.
type Upcaster struct {
	Event  string         `json:"event"`
	As     string         `json:"as"` // What the guest is told to apply.
	Schema jsontext.Value `json:"schema,omitzero"`
}

// A reader is one way in which a module can take a stored event.
type reader struct {
	op string
	*Handler
}

// listReaders puts each name's current event before its upcasters.
func (m *Manifest) listReaders() {
	m.readers = map[string][]reader{}
	for name, h := range m.Events {
		m.readers[name] = []reader{{name, h}}
	}
	for _, u := range m.Upcasters {
		m.readers[u.Event] = append(m.readers[u.Event], reader{u.As, (&Handler{Schema: u.Schema}).lazily()})
	}
}

func (m *Manifest) checkUpcasters() error {
	taken := map[string]bool{}
	for _, u := range m.Upcasters {
		if u.As == "" || taken[u.As] || m.Events[u.As] != nil {
			return fmt.Errorf(`an upcaster of %.200q needs an "as" of its own`, u.Event)
		}
		taken[u.As] = true
	}
	for name, readers := range m.readers {
		for _, r := range readers {
			if _, err := r.lenient(); err != nil {
				return fmt.Errorf("a schema of the event %.200q is not valid: %w", name, err)
			}
		}
	}
	return nil
}

// Op returns what to apply for an event that other code stored.
func (m *Manifest) Op(name string, data []byte) string {
	switch readers := m.readers[name]; len(readers) {
	case 0:
		return name
	case 1:
		return readers[0].op
	}
	op, _ := m.Read(name, data)
	return op
}

// Read chooses the first reader that fits an event exactly, or else leniently. With none, it says why.
func (m *Manifest) Read(name string, data []byte) (op, misfit string) {
	readers := m.readers[name]
	if readers == nil {
		return name, "the module has no event of that name"
	}
	for _, r := range readers {
		if len(readers) > 1 && checkEvent(r.compiled, data) == nil {
			return r.op, ""
		}
	}
	for _, r := range readers {
		p := checkEvent(r.lenient, data)
		if p == nil || p.Code == "malformed_json" { // A guest may store what a caller could not send.
			return r.op, ""
		} else if misfit == "" {
			misfit = Misfit(p)
		}
	}
	return readers[0].op, misfit
}

// checkEvent also judges an event with numbers that are longer than a caller could send.
func checkEvent(compile func() (*schema.Schema, error), data []byte) *problem.Problem {
	p := checkStored(compile, data)
	if p != nil && p.Code == "malformed_json" {
		p = checkStored(compile, schema.ShortenNumbers(data))
	}
	return p
}

// Vetter is [Manifest.Read] for a deploy over an earlier module, which also shows a field that is renamed to an optional one.
func (m *Manifest) Vetter(earlier *Manifest) func(name string, data []byte) (misfit string) {
	wary := map[string]func() (*schema.Schema, error){}
	for name, h := range m.Events {
		if before := earlier.Events[name]; before != nil {
			wary[name] = sync.OnceValues(func() (*schema.Schema, error) { return schema.CompileLenient(h.Schema, before.Schema) })
		}
	}
	return func(name string, data []byte) string {
		op, misfit := m.Read(name, data)
		if misfit == "" && op == name && wary[name] != nil {
			if p := checkEvent(wary[name], data); p != nil && p.Code == "invalid_body" {
				return Misfit(p)
			}
		}
		return misfit
	}
}

// Misfit is the fields and faults in a schema's refusal.
func Misfit(p *problem.Problem) string {
	return strings.TrimPrefix(p.Detail, "the body does not fit the schema: ")
}

// Doubts returns the events, commands and snapshot versions that a type's running code takes, and that next may not.
func (t *Type) Doubts(next *Type) (events, commands, snapshots []string) {
	for _, running := range t.Running() {
		for name, had := range running.Manifest.readers {
			if !slices.EqualFunc(had, next.Manifest.readers[name], func(a, b reader) bool { return bytes.Equal(a.Schema, b.Schema) }) {
				events = append(events, name)
			}
		}
		for name := range running.Manifest.Commands {
			if h := next.Manifest.Commands[name]; h == nil || !bytes.Equal(h.Schema, running.Manifest.Commands[name].Schema) {
				commands = append(commands, name)
			}
		}
		for _, version := range append([]string{running.Manifest.SnapshotVersion}, running.Manifest.SnapshotMigrations...) {
			if _, loads := next.Loads(declaredFormat(version)); version != "" && !loads {
				snapshots = append(snapshots, version)
			}
		}
	}
	return events, commands, snapshots
}
