package client

import (
	"context"
	"net/http"
)

// Compacted is what a compaction covered.
type Compacted struct {
	Hosts      []string `json:"hosts"`
	Partitions int      `json:"partitions"`
}

// Compaction is the state of the one that a host directs.
type Compaction struct {
	Running bool   `json:"running"`
	Doing   string `json:"doing,omitempty"`
}

// Compact returns once all that was erased or has expired is gone from every host's disk.
func (c *Client) Compact(ctx context.Context) (Compacted, error) {
	return call[Compacted](ctx, c, request{method: http.MethodPost, path: apiPath("compact")})
}

// Compaction tells how a [Client.Compact] through the same host is going.
func (c *Client) Compaction(ctx context.Context) (Compaction, error) {
	return get[Compaction](ctx, c, apiPath("compact"), nil)
}
