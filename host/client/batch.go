package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"
)

// A batch goes in parts that a host takes in at once.
const partLines, partBytes = 1000, 4 << 20

// Line is one command of a batch. Delay and At are for a tell.
type Line struct {
	Command
	Tell  bool
	Delay time.Duration
	At    time.Time

	invalid error
}

// Result is what became of a [Line]: an ask's reply, a tell's message id, or a problem.
type Result struct {
	Reply     json.RawMessage
	MessageID string
	Problem   *Problem
}

// pending is a line that is not settled.
type pending struct {
	text   []byte
	key    string
	result *Result
}

// Batch sends commands in few requests, each actor's in order, and returns a result for each. It is not a transaction.
// Lines get keys, and only those that are not settled are sent again. The time-out is for each 1,000 lines; if some
// are unsettled after it, the rest are "not_sent", so that none overtakes another.
func (c *Client) Batch(ctx context.Context, lines []Line) []Result {
	results := make([]Result, len(lines))
	var part []pending
	var size int
	var stopped *Problem
	for i, line := range lines {
		line.Key = cmp.Or(line.Key, rand.Text())
		text, err := line.encode()
		if stopped != nil {
			err = fmt.Errorf("the batch stopped at an earlier line: %w", stopped)
		}
		if err != nil {
			results[i].Problem = notSent(err)
			results[i].Problem.IdempotencyKey = line.Key
		} else {
			part, size = append(part, pending{text, line.Key, &results[i]}), size+len(text)
		}
		if len(part) == partLines || size >= partBytes || i == len(lines)-1 && len(part) > 0 {
			stopped = c.sendPart(ctx, part)
			part, size = nil, 0
		}
	}
	return results
}

func (l Line) encode() ([]byte, error) {
	if l.invalid != nil {
		return nil, l.invalid
	} else if !utf8.ValidString(l.To.ID) || !utf8.ValidString(l.Key) { // JSON would replace the bytes, and so name another.
		return nil, errors.New("the id or the key is not UTF-8")
	}
	if len(l.Body) == 0 {
		l.Body = nil
	}
	return encode(struct {
		Address
		Command string          `json:"command"`
		Body    json.RawMessage `json:"body,omitzero"`
		Key     string          `json:"idempotency_key"`
		Tell    bool            `json:"tell,omitzero"`
		Delay   string          `json:"delay,omitzero"`
		At      time.Time       `json:"at,omitzero"`
	}{l.To, l.Name, l.Body, l.Key, l.Tell, durationParam(l.Delay), l.At})
}

// sendPart returns a problem if it leaves a line unsettled.
func (c *Client) sendPart(ctx context.Context, part []pending) *Problem {
	r := request{method: http.MethodPost, path: apiPath("batch"), header: http.Header{"Content-Type": {"application/x-ndjson"}}, asks: true}
	try := func(server string, limit time.Duration) (unsettled *Problem) {
		r.body = nil
		for _, line := range part {
			r.body = append(append(r.body, line.text...), '\n')
		}
		body, refusal := c.try(ctx, server, r, limit)
		var results []Result
		if refusal == nil {
			results, refusal = parseResults(body, len(part))
		}
		var left []pending
		for i, line := range part {
			result := Result{Problem: refusal}
			if refusal == nil {
				result = results[i]
			}
			if p := result.Problem; p != nil {
				result.Problem = p.after(line.result.Problem)
				if result.Problem.IdempotencyKey = line.key; refusal != nil || p.mayPass() {
					left, unsettled = append(left, line), cmp.Or(unsettled, p)
				}
			}
			*line.result = result
		}
		part = left
		return unsettled
	}
	if !c.retries {
		return try(c.config.Servers[0], cmp.Or(c.HTTP.Timeout, defaultTimeout))
	}
	return c.persist(ctx, r, try)
}

func parseResults(body []byte, lines int) ([]Result, *Problem) {
	results, answers := make([]Result, lines), json.NewDecoder(bytes.NewReader(body))
	for i := range results {
		var answer struct {
			Status int
			Body   json.RawMessage
		}
		if answers.Decode(&answer) != nil || answer.Status == 0 {
			p := unexpected(http.StatusOK, "%.200q, which is not the %d answers of a batch", body, lines)
			p.OutcomeUnknown = true
			return nil, p
		}
		switch answer.Status {
		case http.StatusOK:
			results[i].Reply = answer.Body
		case http.StatusAccepted:
			var accepted receipt
			_ = json.Unmarshal(answer.Body, &accepted) // The status has said that it is durable.
			results[i].MessageID = accepted.MessageID
		default:
			p := parseProblem(answer.Status, answer.Body)
			if p.OutcomeUnknown = p.Status == http.StatusGatewayTimeout; !p.OutcomeUnknown {
				p.retryAfter = time.Second // A line has no headers; this is what a host puts in them.
			}
			results[i].Problem = p
		}
	}
	return results, nil
}
