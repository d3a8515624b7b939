package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
)

type compactCmd struct{ remote }

func (compactCmd) examples() string { return `wasmactord compact` }

func (c *compactCmd) Run(ctx context.Context) error {
	shown := ""
	done, err := c.client.Compact(ctx, func(doing string) {
		if doing != shown {
			shown = doing
			fmt.Fprintln(os.Stderr, term.Line("compacting: "+doing))
		}
	})
	return c.report(done, err, func() error {
		return say("compacted: all that was erased or had expired is gone from the disks of %s", strings.Join(done.Hosts, ", "))
	})
}
