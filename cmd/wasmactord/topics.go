package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/host/client"
)

type topicsCmd struct {
	List topicsListCmd `cmd:"" default:"1" help:"List the topics (the default)."`
	Show topicsShowCmd `cmd:"" help:"Show what a topic holds, and how much it keeps."`
	Set  topicsSetCmd  `cmd:"" help:"Change how much a topic keeps."`
	remote
}

func (topicsCmd) examples() string {
	return `wasmactord topics
wasmactord topics show prices
wasmactord topics set prices --max-age 24h --max-bytes 1GiB`
}

type topicsListCmd struct{}

func (topicsListCmd) Run(ctx context.Context, parent *topicsCmd) error {
	return reportList(&parent.remote, parent.client.Topics(ctx), "No topics. Start one with `wasmactord publish`.",
		"TOPIC,MESSAGES,SIZE", func(t client.Topic) []any { return []any{t.Topic, t.Messages, humanize.IBytes(uint64(t.Bytes))} })
}

type topicsShowCmd struct {
	Topic string `arg:"" help:"The topic."`
}

func (c *topicsShowCmd) Run(ctx context.Context, parent *topicsCmd) error {
	t, err := parent.client.Topic(ctx, c.Topic)
	return parent.report(t, err, func() error {
		limit := "none"
		if t.MaxBytes > 0 {
			limit = humanize.IBytes(uint64(t.MaxBytes))
		}
		return term.Fields(os.Stdout, "topic", t.Topic, "messages", t.Messages, "size", humanize.IBytes(uint64(t.Bytes)), "max age", t.MaxAge, "max bytes", limit)
	})
}

type topicsSetCmd struct {
	Topic    string `arg:"" help:"The topic."`
	MaxAge   string `placeholder:"DURATION" help:"Drop messages older than this, such as 24h."`
	MaxBytes string `placeholder:"SIZE" help:"Drop the oldest messages beyond this in each partition, such as 1GiB; or none."`
}

func (c *topicsSetCmd) Run(ctx context.Context, parent *topicsCmd) error {
	settings := map[string]any{}
	if c.MaxAge != "" {
		settings["max_age"] = c.MaxAge
	}
	switch c.MaxBytes {
	case "":
	case "none":
		settings["max_bytes"] = nil
	default:
		var size byteSize
		if err := size.UnmarshalText([]byte(c.MaxBytes)); err != nil {
			return fmt.Errorf("--max-bytes: %w, or none", err)
		}
		settings["max_bytes"] = size
	}
	if len(settings) == 0 {
		return errors.New("nothing to set; give --max-age or --max-bytes")
	}
	return parent.reportDone(parent.client.ConfigureTopic(ctx, c.Topic, settings), "changed the settings of %s", c.Topic)
}
