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

// Hold says when a told command is to be handled. The zero value is at once.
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
	query := params("delay", durationParam(hold.Delay), "check", hold.Check, "check_after", durationParam(hold.CheckAfter))
	if !hold.At.IsZero() {
		query.Set("at", hold.At.Format(time.RFC3339Nano))
	}
	if hold.Prepare {
		query.Set("prepare", "true")
	}
	r := cmd.request(query)
	r.header.Set("Prefer", "respond-async")
	accepted, err := call[struct {
		MessageID string `json:"message_id"`
	}](ctx, c, r)
	return accepted.MessageID, err
}

func (cmd Command) request(query url.Values) request {
	header := http.Header{"Content-Type": {"application/json"}}
	if cmd.Key != "" {
		header.Set("Idempotency-Key", cmd.Key)
	}
	return request{method: http.MethodPost, path: cmd.To.path(cmd.Name), query: query, header: header, body: cmd.Body}
}

func durationParam(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}
