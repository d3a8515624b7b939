package httpapi

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
)

// maxWait ends a long poll, with no entries, before proxies give up on it.
const maxWait = 5 * time.Minute

func (c *call) pull() *problem.Problem {
	var wait time.Duration
	q := partition.Taking{Name: c.args[0]}
	text, _ := c.parameter("lease")
	unread := c.noBody("max, wait and lease go in the query string, as in ?max=100&wait=20s")
	var badMax, badLease *problem.Problem
	q.Max, badMax = c.limit("max")
	q.Lease, badLease = lease(text)
	if p := cmp.Or(unread, badMax, badLease, c.duration("wait", &wait, 0)); p != nil {
		return p
	}
	ctx, cancel := c.whileConnected()
	defer context.AfterFunc(c.streams.ctx, cancel)() // A shutdown need not wait for it.
	defer c.caller.AfterEnd(cancel)()
	leases, p := c.service.Pull(ctx, q, min(wait, maxWait))
	cancel()
	if p = cmp.Or(c.service.Holds(c.requests, c.caller), p); p != nil {
		return p
	}

	size := 0
	for _, l := range leases {
		size += l.Size + 64*len(l.Entries)
	}
	out, printer, receipt := append(make([]byte, 0, size+16), `{"items":[`...), new(feed.Printer), []byte(nil)
	for _, l := range leases {
		for i := range l.Entries {
			receipt = l.Receipt(i).Append(receipt[:0])
			out = append(printer.Append(out, &l.Entries[i], receipt), ',')
		}
	}
	return c.raw(problem.OK, append(out[:len(out)-min(len(leases), 1)], "]}"...))
}

// lease returns milliseconds, or zero for no text.
func lease(text string) (int64, *problem.Problem) {
	if text == "" {
		return 0, nil
	}
	d, err := catalog.ParseLease(text)
	if err != nil {
		return 0, badParameter("%v", err)
	}
	return d.Milliseconds(), nil
}

func settle(verdict partition.Verdict) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		body, p := c.body("this request", catalog.MaxBody)
		if p = cmp.Or(p, schema.NotUTF8(body)); p != nil {
			return p
		}
		var given struct {
			Receipts []feed.Receipt `json:"receipts"`
			Error    string         `json:"error"`
			Lease    string         `json:"lease"`
		}
		if err := json.Unmarshal(intake.Body(body), &given, json.RejectUnknownMembers(true)); err != nil || given.Receipts == nil {
			cause := `"receipts" is missing`
			if misfit, ok := errors.AsType[*json.SemanticError](err); ok && misfit.JSONPointer.Parent() == "/receipts" {
				cause = "number " + misfit.JSONPointer.LastToken() + " of the receipts, counted from 0, is not one"
			} else if err != nil {
				cause = schema.Cause(err)
			}
			return problem.New(problem.Invalid, "invalid_body", `%s; the body is {"receipts":[…]}, each as a pull gave it`, cause)
		}
		if i := slices.Index(given.Receipts, feed.Receipt{}); i >= 0 {
			return problem.New(problem.Invalid, "invalid_body", `number %d of the receipts, counted from 0, is null; send each item's "receipt", as a pull gave it`, i)
		}
		q := partition.Settling{Name: c.args[0], Verdict: verdict, Error: given.Error}
		if q.Lease, p = lease(given.Lease); p != nil {
			return p
		}
		late, p := c.service.Settle(c.requests, q, given.Receipts)
		if p == nil && late > 0 && verdict == partition.Extend {
			p = problem.New(problem.Conflict, "lease_ended", "%d of the %d receipts are no longer leased, so their entries may be with another consumer", late, len(given.Receipts))
		}
		return c.done(p)
	}
}
