package client

import (
	"context"
	"iter"
	"net/http"
)

// Filter picks dead letters. An empty field matches all.
type Filter struct {
	Type, ID, Command, Code string
}

func (f Filter) pairs() []string {
	return []string{"type", f.Type, "id", f.ID, "command", f.Command, "code", f.Code}
}

// DeadLetters yields the dead letters that match.
func (c *Client) DeadLetters(ctx context.Context, f Filter) iter.Seq2[Message, error] {
	return list[Message](ctx, c, apiPath("dead-letters"), params(f.pairs()...))
}

// Redrive queues one dead letter again.
func (c *Client) Redrive(ctx context.Context, id string) error {
	return c.do(ctx, http.MethodPost, apiPath("dead-letters", id, "redrive"))
}

// Drop discards one dead letter.
func (c *Client) Drop(ctx context.Context, id string) error {
	return c.do(ctx, http.MethodDelete, apiPath("dead-letters", id))
}

// RedriveAll queues the dead letters that match again, and counts them.
func (c *Client) RedriveAll(ctx context.Context, f Filter) (int, error) {
	return c.inBulk(ctx, "redrive", f)
}

// DropAll discards the dead letters that match, and counts them.
func (c *Client) DropAll(ctx context.Context, f Filter) (int, error) {
	return c.inBulk(ctx, "drop", f)
}

func (c *Client) inBulk(ctx context.Context, action string, f Filter) (int, error) {
	return c.count(ctx, request{method: http.MethodPost, path: apiPath("dead-letters", action), query: params(f.pairs()...)})
}
