package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/host/client"
)

type watchCmd struct {
	What  string `arg:"" optional:"" name:"type/id|type" help:"An actor, or all the actors of a type."`
	Topic string `placeholder:"TOPIC" help:"Watch this topic instead."`
	Key   string `placeholder:"KEY" help:"Only the topic's messages with this key."`
	After string `placeholder:"POSITION" help:"start, now, or a position that --json printed; an actor's is a seq. By default an actor's start, and otherwise now."`
	Max   *int   `placeholder:"N" help:"Exit after this many entries."`
	remote
}

func (watchCmd) Help() string {
	return "If the stream breaks it reconnects, and goes on with no gap or repeat. Ctrl-C ends it."
}

func (watchCmd) examples() string {
	return `wasmactord watch order/42
wasmactord watch order --json
wasmactord watch --topic prices --key tea --after start --max 10`
}

func (c *watchCmd) watching() (client.Watching, error) {
	w := client.Watching{Feed: client.Feed{Type: c.What, Topic: c.Topic}, Key: c.Key, After: c.After}
	switch {
	case (c.What == "") == (c.Topic == ""):
		return w, errors.New("say what to watch: either TYPE/ID, or TYPE, or --topic")
	case c.Key != "" && c.Topic == "":
		return w, errors.New("--key is for a topic; name one actor as TYPE/ID")
	case c.Max != nil && *c.Max < 1:
		return w, errors.New("--max must be at least 1")
	case strings.Contains(c.What, "/"):
		actor, err := client.ParseAddress(c.What)
		w.Type, w.Key = actor.Type, actor.ID
		return w, err
	}
	return w, nil
}

func (c *watchCmd) Run(ctx context.Context) error {
	w, err := c.watching()
	if err != nil {
		return err
	}
	w.Lost = func(err error) { fmt.Fprintln(os.Stderr, "reconnecting:", term.Line(err.Error())) }
	return untilSignal(ctx, func(ctx context.Context) error {
		table, printed := term.NewTable(os.Stdout, strings.Split(entryHeadings, ","), ""), 0
		for frame, err := range c.client.Watch(ctx, w) {
			if err := c.report(frame, err, func() error { return errors.Join(table.Add(entryRow(frame.Entry)...), table.Flush()) }); err != nil {
				return err
			}
			if printed++; c.Max != nil && printed == *c.Max {
				break
			}
		}
		return nil
	})
}
