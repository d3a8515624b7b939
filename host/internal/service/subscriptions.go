package service

import (
	"cmp"
	"context"

	"github.com/wasmactor/wasmactor/host/internal/connect"
	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// The changes to a subscription. Rewind's JSON is the bare text of where to.
var (
	PutSubscription = setting("put-subscription", mesh.Resend, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		s, err := catalog.ReadDefinition(q.JSON)
		if err == nil && s.Pull == nil && s.Actor == nil {
			_, err = connect.Parse(s.Kind, s.Settings)
			err = cmp.Or(secret.CheckWhole(s.Settings), err)
		}
		if err != nil {
			return nil, err
		}
		return now.Subscribe(q.Name, s, q.now)
	})
	DeleteSubscription = setting("delete-subscription", mesh.Never, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		return catalog.Unsubscribe(q.Name), failure(now.Subscription(q.Name)).Err()
	})
	Rewind = setting("rewind", mesh.Never, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		return now.Rewind(q.Name, string(q.JSON), q.now)
	})
	PauseSubscription = setting("pause", mesh.Resend, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		return now.Pause(q.Name, true)
	})
	ResumeSubscription = setting("unpause", mesh.Resend, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		return now.Pause(q.Name, false)
	})
)

// Subscription is one as it is shown: with no secrets, and with how it stands.
type Subscription struct {
	Name string `json:"name"`
	catalog.Definition
	Sink   map[string]any `json:"sink"`
	Paused bool           `json:"paused"`
	By     string         `json:"paused_by,omitzero"`
	Status string         `json:"status"`
	Lag    uint64         `json:"lag"`
	Rough  bool           `json:"lag_is_upper_bound,omitzero"`
	Error  string         `json:"error,omitzero"`
}

var countLags = walk("lags", mesh.Freely, func(names []string, lags *[]partition.Lag) func(*partition.Partition) bool {
	*lags = make([]partition.Lag, len(names))
	done := 0
	return func(p *partition.Partition) bool {
		for done < len(names) && !p.CountLag(names[done], &(*lags)[done]) {
			if done++; (*lags)[done-1].Scanned {
				break
			}
		}
		return done < len(names)
	}
})

var lags = around(countLags, func(_ context.Context, s *engine.Session, names []string, run func() (share[[]partition.Lag], *problem.Problem)) (share[[]partition.Lag], *problem.Problem) {
	mine, p := run()
	for i := 0; p == nil && i < len(names); i++ {
		mine.Answer[i].Failure = cmp.Or(s.Trouble(names[i]), mine.Answer[i].Failure)
	}
	return mine, p
})

// Subscriptions describes some of a catalog's.
func (s Service) Subscriptions(ctx context.Context, now *catalog.Catalog, names ...string) ([]Subscription, *problem.Problem) {
	all := make([]Subscription, len(names))
	for i, name := range names {
		stored, missing := now.Subscription(name)
		if missing != nil {
			return nil, missing
		}
		all[i] = Subscription{Name: name, Definition: stored.Definition, Paused: stored.Paused, By: stored.PausedBy, Sink: map[string]any{stored.Kind: shownSink(stored)}}
	}
	p := everywhere(ctx, s, lags, names, func(lags []partition.Lag) {
		for i, lag := range lags {
			all[i].Lag, all[i].Error = all[i].Lag+lag.Entries, cmp.Or(all[i].Error, lag.Failure)
			all[i].Rough = all[i].Rough || lag.Rough
		}
	})
	for i := range all {
		switch shown := &all[i]; {
		case shown.Paused:
			shown.Status = "paused"
		case shown.Error != "":
			shown.Status = "failing"
		default:
			shown.Status = "running"
		}
	}
	return all, p
}

func shownSink(s *catalog.Subscription) any {
	if s.Pull != nil || s.Actor != nil {
		return s.Sink[s.Kind]
	}
	if config, err := connect.Parse(s.Kind, s.Settings); err == nil {
		return config.Shown()
	}
	return nil // Its status says why.
}
