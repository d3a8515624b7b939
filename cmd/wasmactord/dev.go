package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/devloop"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/sample"
	"github.com/wasmactor/wasmactor/host"
	"github.com/wasmactor/wasmactor/host/client"
)

type devCmd struct {
	Dirs []string `arg:"" optional:"" name:"dir" help:"Behaviour folders; by default the current one, if it is a behaviour."`
	Data string   `default:".wasmactor/data" placeholder:"DIR" help:"Where state is kept between runs; by default ${default}."`
	hosting
}

func (devCmd) Help() string {
	return "The host needs no token, so it listens on loopback only. It answers once every folder is built and " +
		"deployed. After that, a save that does not compile shows its errors and leaves the old code serving."
}

func (devCmd) examples() string {
	return `wasmactord dev
wasmactord dev examples/order-wasm examples/counter
wasmactord dev tally --listen 127.0.0.1:9000 --data /tmp/tally`
}

func (c *devCmd) Run(ctx context.Context) error {
	const exposed = "%s %q is not a loopback address and port, such as %s; " +
		"dev has no token, so use `wasmactord serve` to be reached from other machines"
	if !isLoopback(c.Listen) {
		return fmt.Errorf(exposed, "--listen", c.Listen, "127.0.0.1:8080")
	}
	if c.NATSListen != "" && !isLoopback(c.NATSListen) {
		return fmt.Errorf(exposed, "--nats-listen", c.NATSListen, "127.0.0.1:4222")
	}
	if len(c.Dirs) == 0 && languages.IsBehaviour(".") {
		c.Dirs = []string{"."}
	}
	cfg, err := c.config(c.Data)
	if err != nil {
		return err
	}
	ports, err := c.listen(cfg.Logger)
	if err != nil {
		return err
	}
	defer ports.close()

	return untilSignal(ctx, func(ctx context.Context) error {
		loop, err := devloop.Start(ctx, c.Dirs, []string{c.Data, c.Cache}, os.Stdout)
		if err != nil {
			return err
		}
		defer loop.Close()
		return withHost(ctx, cfg, func(h *host.Host) error {
			types, err := loop.Deploy(ctx, h)
			if err != nil {
				return err
			}
			url := ports.announce()

			var background sync.WaitGroup
			defer background.Wait()
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			background.Go(func() {
				if err := suggest(ctx, url, types); err != nil && ctx.Err() == nil {
					notice(slog.LevelWarn, "no example to show: "+err.Error())
				}
				loop.Follow(ctx, h)
			})
			return ports.serve(ctx, h, host.Access{LoopbackOnly: true})
		})
	})
}

// suggest prints something to paste for each type.
func suggest(ctx context.Context, url string, types []string) error {
	if len(types) == 0 {
		return say("No behaviour folder is watched. Make one with `wasmactord new DIR`, then run `wasmactord dev DIR`.")
	}
	api, err := client.New(url, "")
	if err != nil {
		return err
	}
	// This process holds the port, and its certificate may be for any name.
	api.HTTP.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	for _, name := range types {
		t, err := api.Type(ctx, name)
		if err != nil {
			return err
		}
		if line, ok := sample.Curl(url, t); ok {
			if err := say("try: %s", line); err != nil {
				return err
			}
		}
	}
	return nil
}
