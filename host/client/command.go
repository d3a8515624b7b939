package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"
)

// Command is one command for one actor.
type Command struct {
	To   Address
	Name string
	Body json.RawMessage // Empty means {}.
	// Key, if set, is an idempotency key: a repeat gets the first answer.
	Key string
}

// Hold says when a told command or a published message is to be delivered. The zero value is at once.
type Hold struct {
	Delay time.Duration
	At    time.Time
	// Prepare holds the command until [Client.Commit] or [Client.Cancel].
	Prepare bool
	// Check is who to ask about a prepared command still undecided after
	// CheckAfter: "endpoint:NAME" or "actor:TYPE/ID/COMMAND".
	Check      string
	CheckAfter time.Duration
}

// Ask waits for the actor's reply. A zero timeout is the host's default.
func (c *Client) Ask(ctx context.Context, cmd Command, timeout time.Duration) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, cmd.request(params("timeout", durationParam(timeout))))
}

// Tell returns the message's id once the command is durable.
func (c *Client) Tell(ctx context.Context, cmd Command, hold Hold) (string, error) {
	r := cmd.request(hold.query())
	r.header.Set("Prefer", "respond-async")
	return c.enqueue(ctx, r)
}

// enqueue sends a request whose answer is {"message_id"}.
func (c *Client) enqueue(ctx context.Context, r request) (string, error) {
	accepted, err := call[struct {
		MessageID string `json:"message_id"`
	}](ctx, c, r)
	return accepted.MessageID, err
}

func (h Hold) query() url.Values {
	query := params("delay", durationParam(h.Delay), "check", h.Check, "check_after", durationParam(h.CheckAfter))
	if !h.At.IsZero() {
		query.Set("at", h.At.Format(time.RFC3339Nano))
	}
	if h.Prepare {
		query.Set("prepare", "true")
	}
	return query
}

func (cmd Command) request(query url.Values) request {
	return keyedPost(cmd.To.path(cmd.Name), query, cmd.Key, cmd.Body)
}

func keyedPost(path string, query url.Values, idempotencyKey string, body []byte) request {
	header := http.Header{"Content-Type": {"application/json"}}
	if idempotencyKey != "" {
		header.Set("Idempotency-Key", idempotencyKey)
	}
	return request{method: http.MethodPost, path: path, query: query, header: header, body: body}
}

func durationParam(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}
