package client

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync/atomic"
	"time"
)

// The pauses between rounds of the hosts double from one to the other.
const leastPause, mostPause = 50 * time.Millisecond, 2 * time.Second

// tries chooses the hosts of one call, and paces its repeats.
type tries struct {
	client              *Client
	shunned             []int // The hosts that last failed this call, oldest first. One is always left out.
	failures, untrusted int
	backoff, retryAfter time.Duration
}

func (c *Client) newTries() tries { return tries{client: c, backoff: leastPause} }

// next returns the client's host, or the first after it that is not shunned.
// So a call comes to every host in a round, wherever other calls move the client.
func (t *tries) next() (host int) {
	for host = int(t.client.current.Load()); slices.Contains(t.shunned, host); {
		host = (host + 1) % len(t.client.config.Servers)
	}
	return host
}

// failed moves the client on from a host, and says whether to try again, and when.
func (t *tries) failed(host int, p *Problem) (pause time.Duration, again bool) {
	if !p.mayPass() {
		return 0, false
	}
	hosts := len(t.client.config.Servers)
	t.client.current.CompareAndSwap(int64(host), int64((host+1)%hosts)) // Calls that fail together move it once.
	if t.shunned = append(t.shunned, host); len(t.shunned) == hosts {
		t.shunned = t.shunned[1:]
	}
	if t.untrusted++; p.Code != codeUntrusted {
		t.untrusted = 0
	}
	t.failures, t.retryAfter = t.failures+1, max(t.retryAfter, p.retryAfter)
	// Another host may be well, but a full mailbox or a spent quota is the same on all.
	if t.failures%hosts == 0 || p.Status == http.StatusTooManyRequests {
		pause = t.retryAfter + t.backoff/2 + rand.N(t.backoff/2)
		t.backoff, t.retryAfter = min(2*t.backoff, mostPause), 0
	}
	return pause, t.untrusted < hosts
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// persist calls try with one host after another until it is settled, or there is no time for another.
func (c *Client) persist(ctx context.Context, r request, try func(server string, limit time.Duration) *Problem) (last *Problem) {
	deadline, given := ctx.Deadline()
	if own := time.Now().Add(cmp.Or(r.timeout, c.config.Timeout) + r.wait); !given || r.timeout != 0 && own.Before(deadline) {
		deadline = own
	}
	for tries, patience := c.newTries(), c.config.TryTimeout; ; {
		host, start := tries.next(), time.Now()
		p := try(c.config.Servers[host], min(patience+r.wait, time.Until(deadline)))
		if p == nil {
			return nil
		}
		if last = p.after(last); errors.Is(ctx.Err(), context.Canceled) {
			break
		}
		if p.Status == 0 && time.Since(start) >= patience {
			patience *= 2 // It may be the request that is slow.
		}
		pause, again := tries.failed(host, p)
		// A try with no time to be answered would only put the outcome in doubt.
		if !again || time.Until(deadline) < pause+leastPause {
			break
		}
		if sleep(ctx, pause); ctx.Err() != nil {
			break
		}
	}
	last.cause = errors.Join(last.cause, ctx.Err())
	return last
}

// insist returns the body of a 2xx answer from any host.
func (c *Client) insist(ctx context.Context, r request) (body []byte, _ error) {
	p := c.persist(ctx, r, func(server string, limit time.Duration) (p *Problem) {
		body, p = c.try(ctx, server, r, limit)
		return p
	})
	if p != nil {
		p.IdempotencyKey = r.header.Get(keyHeader)
		return nil, p
	}
	return body, nil
}

// alive returns a host that has just answered, or the only one.
func (c *Client) alive(ctx context.Context) (found string, _ error) {
	if len(c.config.Servers) == 1 {
		return c.config.Servers[0], nil
	}
	r := request{method: http.MethodGet, path: "/healthz"}
	p := c.persist(ctx, r, func(server string, limit time.Duration) (p *Problem) {
		found = server
		_, p = c.try(ctx, server, r, limit)
		return p
	})
	if p != nil {
		return "", p
	}
	return found, nil
}

// try sends a request once.
func (c *Client) try(ctx context.Context, server string, r request, limit time.Duration) ([]byte, *Problem) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return nil, notSent(err)
	}
	if r.asks { // The host's own time-out names the message, so it should come first.
		r.query = url.Values{"timeout": {max(limit-min(limit/5, time.Second), time.Millisecond).Round(time.Millisecond).String()}}
	}
	var sought, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { sought.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	body, err := readAll(c.exchange(ctx, c.HTTP, server, r))
	if err != nil {
		// A transport that tells of no connections may have sent anything.
		return nil, problemOf(err, r.changes(), connected.Load() || !sought.Load())
	}
	return body, nil
}
