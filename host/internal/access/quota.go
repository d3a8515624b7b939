package access

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// Usage is what one holder's quotas count on this host.
type Usage struct {
	meter *meter
	open  atomic.Int64
}

// meter holds a rate, and lets a second's worth pass at once. A nil one has no limit.
type meter struct{ *rate.Limiter }

func newMeter(perSecond float64) *meter {
	if perSecond == 0 {
		return nil
	}
	return &meter{rate.NewLimiter(rate.Limit(perSecond), int(math.Ceil(perSecond)))}
}

// take lets n pass if one may. The rest is a debt, or a batch larger than the rate could never pass.
func (m *meter) take(n int) bool {
	if m == nil {
		return true
	}
	now := time.Now()
	if n == 0 {
		return m.TokensAt(now) >= 1
	} else if !m.AllowN(now, 1) {
		return false
	}
	for n--; n > 0; n -= m.Burst() {
		m.ReserveN(now, min(n, m.Burst()))
	}
	return true
}

func overQuota(what, name, quota string, limit any) *problem.Problem {
	return problem.New(problem.Overloaded, "quota_exceeded",
		"the %s %q is at its %s of %v on this host; nothing was accepted, so try again shortly, or have an admin raise it", what, name, quota, limit)
}

// Spend counts n requests against the token's rate. With none, it says whether one could pass.
func (c *Caller) Spend(n int) *problem.Problem {
	if !c.meter.take(n) {
		return overQuota("token", c.Name, "max_rate", c.MaxRate)
	}
	return nil
}

// Enter counts a request as under way, until [Caller.Leave], unless it is refused.
func (c *Caller) Enter() *problem.Problem {
	if c.MaxOpen > 0 && c.open.Add(1) > c.MaxOpen {
		c.open.Add(-1)
		return overQuota("token", c.Name, "max_open", c.MaxOpen)
	}
	return nil
}

// Leave ends what [Caller.Enter] began.
func (c *Caller) Leave() {
	if c.MaxOpen > 0 {
		c.open.Add(-1)
	}
}

// TypeRates holds types to their max_rate. The zero value is ready, and safe for concurrent use.
type TypeRates struct{ meters sync.Map }

// Spend counts one command. A rate of zero is no limit.
func (r *TypeRates) Spend(typ string, perSecond float64) *problem.Problem {
	if perSecond == 0 {
		return nil
	}
	m, known := r.meters.Load(typ)
	if !known {
		m, _ = r.meters.LoadOrStore(typ, newMeter(perSecond))
	} else if m.(*meter).Limit() != rate.Limit(perSecond) {
		r.meters.CompareAndDelete(typ, m)
		return r.Spend(typ, perSecond)
	}
	if !m.(*meter).take(1) {
		return overQuota("type", typ, "max_rate", perSecond)
	}
	return nil
}
