package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
)

// Compacted is what a compaction covered.
type Compacted struct {
	Hosts      []string `json:"hosts"`
	Partitions int      `json:"partitions"`
}

// Compact returns once all that was erased or has expired is gone from every host's disk.
// It tells progress what it is doing, several times a second, and has no time limit but the context's.
func (c *Client) Compact(ctx context.Context, progress func(doing string)) (done Compacted, _ error) {
	r := request{method: http.MethodPost, path: apiPath("compact"), header: http.Header{"Accept": {"application/x-ndjson"}}}
	err := c.lines(ctx, r, func(line json.RawMessage) error {
		var step struct{ Progress string }
		if err := json.Unmarshal(line, &step); err != nil || step.Progress == "" {
			return json.Unmarshal(line, &done)
		}
		progress(step.Progress)
		return nil
	})
	if err == nil && done.Hosts == nil {
		err = errors.New("the host ended the compaction before it was done; try again")
	}
	return done, err
}
