package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

type subscriptionsCreateCmd struct {
	subscriptionArg
	Definition string `arg:"" optional:"" help:"Any settings, as an object: JSON, @FILE, or - for standard input."`

	Type       string   `xor:"source" placeholder:"TYPE" help:"Deliver this type's events."`
	Topic      string   `xor:"source" placeholder:"TOPIC" help:"Deliver this topic's messages."`
	From       string   `placeholder:"WHEN" help:"start (the default), now or an RFC 3339 time."`
	Event      []string `xor:"filter" placeholder:"NAME" help:"Only the events with these names."`
	Filter     string   `xor:"filter" placeholder:"JSON" help:"Only the entries that match this, or @FILE."`
	RetryAfter []string `placeholder:"DURATION" help:"The waits before each retry."`
	Actor      string   `xor:"sink" placeholder:"TYPE/COMMAND" help:"Tell each entry to the actor that its key names."`
	Webhook    string   `xor:"sink" placeholder:"URL" help:"Post the entries to this URL."`
	Sink       string   `xor:"sink" placeholder:"JSON" help:"Any sink, or @FILE. With none, consumers of a new subscription pull."`
}

func (subscriptionsCreateCmd) Help() string {
	return "A flag replaces its part of the object."
}

func (c *subscriptionsCreateCmd) Run(ctx context.Context, parent *subscriptionsCmd) error {
	definition, err := readObject(c.Definition)
	if err != nil {
		return err
	}
	if err := c.applyFlags(definition); err != nil {
		return err
	}
	if definition["source"] == nil {
		return errors.New(`say what to deliver: --type, --topic, or an object with a "source"`)
	}
	// A file that has lost its sink must not turn a working subscription into one that waits for pulls.
	if definition["sink"] == nil && c.Definition == "" {
		if definition["sink"], err = c.unnamedSink(ctx, parent.client); err != nil {
			return parent.report(nil, err, nil)
		}
	}
	s, err := parent.client.Subscribe(ctx, c.Name, definition)
	return parent.reportSet(err, "subscribed "+c.Name, firstFailure(ctx, parent.client, s))
}

// unnamedSink is a pull for a new subscription, and otherwise the sink that it has.
func (c *subscriptionsCreateCmd) unnamedSink(ctx context.Context, host *client.Client) (any, error) {
	old, err := host.Subscription(ctx, c.Name)
	if p, ok := errors.AsType[*client.Problem](err); ok && p.Status == http.StatusNotFound {
		return map[string]any{"pull": struct{}{}}, nil
	}
	if kind := outsideSink(old); kind != "" {
		return nil, fmt.Errorf(`%s has a %s sink, whose secrets cannot be read back; give that sink again, or --sink '{"pull":{}}' to have consumers pull`, c.Name, kind)
	}
	return old.Sink, err
}

// outsideSink returns the kind of a sink that is another system.
func outsideSink(s client.Subscription) string {
	for kind := range s.Sink {
		if kind != "pull" && kind != "actor" {
			return kind
		}
	}
	return ""
}

// firstFailure looks again for a moment, since the host connects to a sink only after it has answered.
func firstFailure(ctx context.Context, host *client.Client, s client.Subscription) string {
	for looks := 0; looks < 5 && s.Error == "" && outsideSink(s) != ""; looks++ {
		time.Sleep(100 * time.Millisecond)
		s, _ = host.Subscription(ctx, s.Name) // It has been made, whatever this says.
	}
	return s.Error
}

func (c *subscriptionsCreateCmd) applyFlags(definition map[string]any) (err error) {
	if source := (client.Feed{Type: c.Type, Topic: c.Topic}); source != (client.Feed{}) {
		definition["source"] = source
	}
	if c.From != "" {
		definition["from"] = c.From
	}
	if c.RetryAfter != nil {
		definition["retry_after"] = c.RetryAfter
	}
	if c.Event != nil {
		definition["filter"] = map[string]any{"names": c.Event}
	}
	if c.Filter != "" {
		if definition["filter"], err = readObject(c.Filter); err != nil {
			return fmt.Errorf("--filter: %w", err)
		}
	}
	switch {
	case c.Actor != "":
		typeName, command, _ := strings.Cut(c.Actor, "/")
		if typeName == "" || command == "" {
			return fmt.Errorf("--actor %q is not TYPE/COMMAND, such as counter/add", c.Actor)
		}
		definition["sink"] = map[string]any{"actor": map[string]string{"type": typeName, "command": command}}
	case c.Webhook != "":
		definition["sink"] = map[string]any{"webhook": map[string]string{"url": c.Webhook}}
	case c.Sink != "":
		if definition["sink"], err = readObject(c.Sink); err != nil {
			return fmt.Errorf("--sink: %w", err)
		}
	}
	return nil
}
