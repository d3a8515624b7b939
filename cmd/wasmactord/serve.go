package main

import (
	"context"
	"fmt"
	"os"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/token"
	"github.com/wasmactor/wasmactor/host"
)

type serveCmd struct {
	Data string `required:"" placeholder:"DIR" help:"Where the host keeps everything; made if missing."`
	hosting
}

func (serveCmd) Help() string {
	return "Requests need the admin token: WASMACTOR_ADMIN_TOKEN if that is set, else the one that the host " +
		"makes and keeps in DIR/admin.token. SIGTERM or SIGINT drains the host, which then exits with status 0."
}

func (serveCmd) examples() string {
	return `wasmactord serve --data ./data
WASMACTOR_TOKEN=$(cat data/admin.token) wasmactord types`
}

func (c *serveCmd) Run(ctx context.Context) error {
	// Not a flag, since other users can read a process's arguments.
	admin, err := token.FromEnv("WASMACTOR_ADMIN_TOKEN")
	if err != nil {
		return err
	}
	ln, err := c.listen()
	if err != nil {
		return err
	}
	defer ln.Close()

	return untilSignal(ctx, func(ctx context.Context) error {
		return c.withHost(ctx, c.Data, func(h *host.Host) error {
			if admin == "" {
				path := token.Path(c.Data)
				if admin, err = token.LoadOrCreate(path); err != nil {
					return err
				}
				fmt.Fprintln(os.Stderr, "the admin token is in", path)
			}
			announce(ln)
			return h.Serve(ctx, ln, host.Access{Token: admin})
		})
	})
}
