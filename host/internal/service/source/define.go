// Package source turns the records of a Kafka consumer group into actors' mail. Every host is a member of each group.
package source

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/connect/kafka"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

const (
	form = `{"kafka":{"brokers":["HOST:PORT"],"topic":"…"},"type":"…","command":"…"}`
	// maxSources bounds each host's connections, and the memory for fetches.
	maxSources = 256
)

// Definition is a source as its user gives it.
type Definition struct {
	Kafka   kafka.Source `json:"kafka"`
	Type    string       `json:"type"`
	Command string       `json:"command,omitzero"`
	// CommandHeader names the record header that holds the command. Command is then for records that lack it.
	CommandHeader string `json:"command_header,omitzero"`
}

// stored is what the catalog holds.
type stored struct {
	Definition
	Starts kafka.Starts `json:"starts,omitzero"`
	catalog.SourcePause
}

func load(setting []byte) (s stored, _ error) {
	if err := json.Unmarshal(setting, &s, json.RejectUnknownMembers(true)); err != nil {
		return s, errors.New("this host cannot read the source's settings; run the same release on all")
	}
	return s, nil
}

// Put makes a source, or replaces its settings. Its place stays with its group, in Kafka.
func Put(ctx context.Context, host service.Service, name string, text []byte) (_ View, made bool, _ *problem.Problem) {
	var s stored
	if err := catalog.CheckName("source", name); err != nil {
		return View{}, false, problem.New(problem.Invalid, "invalid_name", "%v", err)
	}
	if err := s.read(text); err != nil {
		return View{}, false, problem.New(problem.Invalid, "invalid_settings", "%v", err)
	}
	before, p := host.CurrentCatalog(ctx)
	if p == nil && s.Kafka.Group == "" {
		s.Kafka.Group, p = defaultGroup(ctx, host, name, before.Sources[name])
	}
	if p == nil {
		p = cmp.Or(s.checkCommand(before), s.checkOthers(before, name))
	}
	if p == nil {
		p = s.findStarts(ctx, before.Sources[name])
	}
	if p != nil {
		return View{}, false, p
	}
	s.SourcePause = catalog.PauseOfSource(before.Sources[name])
	setting, _ := json.Marshal(s, json.Deterministic(true)) // It was JSON a moment ago.
	if _, p = service.PutSource.Do(ctx, host, name, setting); p != nil {
		return View{}, false, p
	}
	return Describe(ctx, host, name, setting), before.Sources[name] == nil, nil
}

func (d *Definition) read(text []byte) error {
	if err := sink.Decode(text, d, form); err != nil {
		return err
	}
	if d.Type == "" || d.Command == "" && d.CommandHeader == "" {
		return errors.New(`a source needs a "type", and a "command" or a "command_header"; the settings are ` + form)
	}
	return d.Kafka.Check()
}

func (d *Definition) checkCommand(c *catalog.Catalog) *problem.Problem {
	t, missing := c.Type(d.Type)
	if missing != nil || d.Command == "" {
		return missing
	}
	command, missing := t.Command(d.Command)
	if missing == nil && command.Private {
		return problem.New(problem.Forbidden, "private_command", "%s %q is private: only actors can send it", d.Type, d.Command)
	}
	return missing
}

func (d *Definition) checkOthers(c *catalog.Catalog, name string) *problem.Problem {
	if c.Sources[name] == nil && len(c.Sources) >= maxSources {
		return problem.New(problem.Conflict, "too_many_sources", "there are %d sources, which is the limit; delete one, or give one several topics", maxSources)
	}
	for otherName, setting := range c.Sources {
		if other, err := load(setting); err == nil && otherName != name && d.Kafka.Competes(other.Kafka) {
			return problem.New(problem.Conflict, "group_taken",
				"the source %q reads the same topic as the group %q, so each would get only some of the records; choose another group", otherName, d.Kafka.Group)
		}
	}
	return nil
}

// findStarts keeps what "now" meant the first time, so that a repeated PUT skips nothing.
func (s *stored) findStarts(ctx context.Context, oldSetting []byte) *problem.Problem {
	old, err := load(oldSetting)
	if err != nil || old.Kafka.From != s.Kafka.From || old.Kafka.Group != s.Kafka.Group {
		old.Starts = nil
	}
	if s.Starts, err = s.Kafka.FindStarts(ctx, old.Starts); err != nil {
		return problem.New(problem.Invalid, "unreadable_source", "to start from %q the offsets must be read now, and: %v", s.Kafka.From, err)
	}
	return nil
}
