package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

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
	Sink       string   `xor:"sink" placeholder:"JSON" help:"Any sink, or @FILE. With none, consumers pull."`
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
		definition["sink"] = map[string]any{"pull": struct{}{}}
	}
	return parent.reportDone(parent.client.Subscribe(ctx, c.Name, definition), "subscribed %s", c.Name)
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
