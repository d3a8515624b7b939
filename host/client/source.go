package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
)

// Source turns records from outside into commands.
type Source struct {
	Name          string          `json:"name"`
	Kafka         json.RawMessage `json:"kafka,omitempty"` // Its settings, but no secrets.
	Type          string          `json:"type"`
	Command       string          `json:"command,omitempty"`
	CommandHeader string          `json:"command_header,omitempty"`
	Status        string          `json:"status"`
	PausedBy      string          `json:"paused_by,omitempty"` // "restore", until it is first resumed.
	Error         string          `json:"error,omitempty"`
	Lag           *int64          `json:"lag,omitempty"`    // Records not yet taken; nil if that is not known.
	Missed        int64           `json:"missed,omitempty"` // Records that Kafka deleted before they were taken.
}

// SetSource adds a source or replaces it, and says how it is doing. The definition is marshalled to an object with "kafka", "type" and so on.
func (c *Client) SetSource(ctx context.Context, name string, definition any) (Source, error) {
	return put[Source](ctx, c, apiPath("sources", name), definition)
}

// Sources yields the sources.
func (c *Client) Sources(ctx context.Context) iter.Seq2[Source, error] {
	return list[Source](ctx, c, apiPath("sources"), nil)
}

// Source describes one source.
func (c *Client) Source(ctx context.Context, name string) (Source, error) {
	return get[Source](ctx, c, apiPath("sources", name), nil)
}

// PauseSource makes every host leave the source's consumer group.
func (c *Client) PauseSource(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, apiPath("sources", name, "pause"))
}

// ResumeSource lets a source go on from its group's offsets.
func (c *Client) ResumeSource(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, apiPath("sources", name, "resume"))
}

// DeleteSource stops a source and forgets it.
func (c *Client) DeleteSource(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, apiPath("sources", name))
}
