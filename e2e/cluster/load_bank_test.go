package cluster

import (
	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

const transferring = "transferring"

// transfer asks for enough that some are rejected, and a stale balance would overdraw.
func (c *client) transfer() {
	t := history.Transfer{From: c.r.IntN(accounts), To: c.r.IntN(accounts), Amount: 1 + c.r.Int64N(opening/2)}
	o := c.insist(c.keyed(ask(c.path(account, t.From, "/transfer"), ToJSON(Object{"to": c.id(t.To), "amount": t.Amount}))))
	if c.expect(o, 200, 422); o.Status == 200 {
		c.record(func() {
			c.transfers = append(c.transfers, t)
			c.succeeded(activity{transferring, o.via}, o.call)
		})
	}
}

// verifyBank waits, since deposits may still be on their way.
func (l *load) verifyBank() {
	t, live := l.c.t, l.c.live()
	t.Helper()
	l.c.eventually("the balances to be right", func() error {
		var balances []int64
		for i := range accounts {
			balances = append(balances, StateOf[struct{ Balance int64 }](l.actor(live[i%len(live)], account, i)).Balance)
		}
		return history.CheckBank(opening, l.transfers, balances)
	})
	t.Logf("checked the balances after %d transfers", len(l.transfers))
}
