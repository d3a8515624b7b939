// Package metrics holds the counters of one host, which start from zero with its process.
//
// Counting is a few atomic adds. Only a partition's owner counts its work, and turns only once
// they are durable, so neither a standby nor a replay adds anything, and hosts' figures can be summed.
// Names are those of deployed types and of routes, and never a caller's own.
package metrics

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// Other stands for every name that is not in the catalog. No type can be called so.
const Other = "(other)"

// Host is safe for concurrent use.
type Host struct {
	Started time.Time
	Types   Family[string, Type]
	Routes  Family[RouteName, Route]

	Commits     Histogram // From the append until it is durable, in nanoseconds.
	CommitSizes Histogram
	Terms       atomic.Uint64 // Begun as the owner of a partition.

	disk diskMeter
}

// New returns counters that are all zero.
func New() *Host {
	h := &Host{Started: time.Now(), Commits: newHistogram(Latencies), CommitSizes: newHistogram(Sizes)}
	h.Types.fresh = func() *Type { return &Type{Latency: newHistogram(Latencies), Lateness: newHistogram(Delays)} }
	h.Routes.fresh = func() *Route { return &Route{Latency: newHistogram(Latencies)} }
	return h
}

// Outcome is how a turn ended.
type Outcome uint8

// The outcomes.
const (
	Accepted Outcome = iota
	Rejected
	Stashed
	Failed
	Outcomes // Their number.
)

func (o Outcome) String() string { return [...]string{"accepted", "rejected", "stashed", "failed"}[o] }

// Type counts for one type of actor.
type Type struct {
	Turns    [Outcomes]atomic.Uint64
	Latency  Histogram // Of turns, from their start until they are durable.
	Lateness Histogram // Of timers, from their time until their first turn starts.

	DeadLetters, Fuel, OverQuota atomic.Uint64
	Activations, Passivations    atomic.Uint64
}

// RouteName is a method, and a path with its variables unfilled.
type RouteName struct{ Method, Pattern string }

// Route counts the requests of one route.
type Route struct {
	Statuses [600]atomic.Uint64
	Latency  Histogram
}

// Family makes each member on first use. Finding one takes no lock.
type Family[K comparable, V any] struct {
	fresh   func() *V
	adding  sync.Mutex
	members atomic.Pointer[map[K]*V] // Replaced, never changed.
}

// All returns the members so far, in a map that must not be changed.
func (f *Family[K, V]) All() map[K]*V {
	if members := f.members.Load(); members != nil {
		return *members
	}
	return nil
}

// Of returns a member. None is ever removed, so the keys must be few.
func (f *Family[K, V]) Of(key K) *V {
	if member := f.All()[key]; member != nil {
		return member
	}
	f.adding.Lock()
	defer f.adding.Unlock()
	members := map[K]*V{key: f.fresh()}
	maps.Copy(members, f.All()) // Keeps one that was added meanwhile.
	f.members.Store(&members)
	return members[key]
}
