package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
)

// Feed is a type's events or else a topic's messages.
type Feed struct {
	Type  string `json:"type,omitempty"`
	Topic string `json:"topic,omitempty"`
}

// String returns "type NAME" or "topic NAME".
func (f Feed) String() string {
	if f.Topic != "" {
		return "topic " + f.Topic
	}
	return "type " + f.Type
}

// Subscription is a cursor in a feed, and where its entries go.
type Subscription struct {
	Name       string                     `json:"name"`
	Source     Feed                       `json:"source"`
	From       string                     `json:"from"`
	Filter     json.RawMessage            `json:"filter,omitempty"`
	RetryAfter []string                   `json:"retry_after"`
	Sink       map[string]json.RawMessage `json:"sink"` // One kind, with its settings but no secrets.
	Paused     bool                       `json:"paused"`
	PausedBy   string                     `json:"paused_by,omitempty"` // "restore", until it is first resumed.
	Lag        int64                      `json:"lag"`                 // Entries not yet delivered.
	Status     string                     `json:"status"`
	Error      string                     `json:"error,omitempty"`
}

// Subscribe makes a subscription, or changes one and keeps its cursor. The
// definition is marshalled to an object with "source", "sink" and so on.
func (c *Client) Subscribe(ctx context.Context, name string, definition any) (Subscription, error) {
	return put[Subscription](ctx, c, apiPath("subscriptions", name), definition)
}

// Subscriptions yields the subscriptions.
func (c *Client) Subscriptions(ctx context.Context) iter.Seq2[Subscription, error] {
	return list[Subscription](ctx, c, apiPath("subscriptions"), nil)
}

// Subscription describes one subscription.
func (c *Client) Subscription(ctx context.Context, name string) (Subscription, error) {
	return get[Subscription](ctx, c, apiPath("subscriptions", name), nil)
}

// PauseSubscription stops deliveries.
func (c *Client) PauseSubscription(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, apiPath("subscriptions", name, "pause"))
}

// ResumeSubscription lets deliveries go on.
func (c *Client) ResumeSubscription(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, apiPath("subscriptions", name, "resume"))
}

// Rewind moves a subscription's cursor to "start", "now" or an RFC 3339 time.
func (c *Client) Rewind(ctx context.Context, name, to string) error {
	return c.submit(ctx, http.MethodPost, apiPath("subscriptions", name, "rewind"), map[string]string{"to": to})
}

// DeleteSubscription forgets a subscription and its cursor.
func (c *Client) DeleteSubscription(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, apiPath("subscriptions", name))
}
