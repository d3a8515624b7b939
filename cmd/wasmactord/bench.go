package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/load"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
)

type benchCmd struct {
	Type     string        `arg:"" optional:"" help:"A type deployed on --server."`
	Command  string        `arg:"" optional:"" help:"The command to ask, again and again."`
	Body     string        `arg:"" optional:"" help:"Its body: JSON, @FILE, or - for standard input."`
	Conns    int           `default:"64" placeholder:"N" help:"Connections, each with one command in flight; by default ${default}."`
	Actors   int           `default:"1000" placeholder:"N" help:"Actors to spread the commands over, by default ${default}; 0 is a new one for each command."`
	Duration time.Duration `default:"5s" placeholder:"DURATION" help:"How long to measure; by default ${default}."`
	Warmup   time.Duration `default:"1s" placeholder:"DURATION" help:"Unmeasured time before that; by default ${default}."`
	remote
}

func (benchCmd) Help() string {
	return "With no arguments, it builds the behaviour that `new` makes, which needs Go, and measures it on a " +
		"temporary host under TMPDIR. With a type and a command, it measures --server, and leaves actors " +
		"there whose ids start with bench-. Every command carries an idempotency key."
}

func (benchCmd) examples() string {
	return `wasmactord bench
wasmactord bench counter add '{"by":1}' --server http://127.0.0.1:8080 --conns 256 --duration 10s`
}

func (c *benchCmd) Run(ctx context.Context, parsed *kong.Context) error {
	// WASMACTOR_SERVER alone must neither aim the load at a host nor be in the way.
	serverGiven := slices.ContainsFunc(parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == "server" })
	if c.Command == "" && (c.Type != "" || serverGiven) {
		return errors.New(`to measure a running host, name a type and a command, as in: wasmactord bench counter add '{"by":1}'`)
	}
	body, err := input.JSON(c.Body, os.Stdin)
	if err != nil {
		return err
	}
	plan := load.Plan{
		Type: c.Type, Command: c.Command, Body: body,
		Conns: c.Conns, Actors: c.Actors, Warmup: c.Warmup, Duration: c.Duration,
	}
	if err := plan.Check(); err != nil {
		return err
	}
	return untilSignal(ctx, func(ctx context.Context) error {
		var r load.Result
		if c.Command == "" {
			fmt.Fprintf(os.Stderr, "building a counter, and measuring it on a temporary host in %s\n", os.TempDir())
			r, err = load.RunOnOwnHost(ctx, plan)
		} else {
			r, err = load.Run(ctx, c.client, plan)
		}
		if ctx.Err() != nil {
			return errors.New("stopped before the end, so there is no result")
		}
		if err := c.report(r, err, func() error { return c.print(r) }); err != nil {
			return err
		}
		if r.Failed > 0 {
			return fmt.Errorf("%d commands failed, the first with: %w", r.Failed, r.FirstError)
		}
		return nil
	})
}

func (c *benchCmd) print(r load.Result) error {
	return term.Fields(os.Stdout,
		"commands", fmt.Sprintf("%d in %s over %d connections, %d failed", r.Commands, c.Duration, c.Conns, r.Failed),
		"rate", fmt.Sprintf("%.0f commands/s", r.Rate),
		"latency", fmt.Sprintf("p50 %.2f ms, p90 %.2f ms, p99 %.2f ms, max %.2f ms", r.P50, r.P90, r.P99, r.Max))
}
