package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// callerCount is enough that every partition has callers, through each host.
	callerCount = 96
	// callerRest follows each answer, good or bad. It bounds both the load and the error of a pause.
	callerRest = 25 * time.Millisecond
	// callerPatience is the silence after which a caller tries the next host.
	callerPatience = time.Second
)

// callers each add to a counter of their own, and repeat a command under its key
// until it succeeds. A lost or doubled command shows in the count.
type callers struct {
	cluster cluster

	mu      sync.Mutex
	longest time.Duration
	served  [callerCount]time.Time // when each caller first sent its last command that succeeded
	ended   error
}

var errStopped = errors.New("the callers were stopped")

// withCallers spreads new callers over the hosts, and keeps them going during use.
func (c cluster) withCallers(use func(*callers)) {
	cs := &callers{cluster: c}
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cs.end(errStopped)
	for i := range callerCount {
		wg.Go(func() { cs.end(cs.call(i)) })
	}
	cs.pause() // Their first commands may load a module.
	use(cs)
}

func (cs *callers) end(why error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.ended == nil {
		cs.ended = why
	}
}

func (cs *callers) err() error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.ended
}

func (cs *callers) call(caller int) error {
	path := "/v1/actors/counter/" + rand.Text() + "/add"
	host := cs.cluster[caller%len(cs.cluster)]
	for count, began := 1, time.Now(); cs.err() == nil; {
		status, body, err := host.send(request{"POST", path, fmt.Sprint(count), `{"by":1}`}, callerPatience)
		switch {
		case err != nil:
			host = cs.cluster.other(host)
		case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout:
		case status != http.StatusOK || string(body) != fmt.Sprintf(`{"value":%d}`, count):
			return fmt.Errorf("add number %d to %s got %d %s from %s", count, path, status, body, host.name)
		default:
			cs.succeeded(caller, began)
			count, began = count+1, time.Now().Add(callerRest)
		}
		time.Sleep(callerRest)
	}
	return nil
}

func (cs *callers) succeeded(caller int, began time.Time) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.longest, cs.served[caller] = max(cs.longest, time.Since(began)), began
}

// pause waits until every caller has had a new command answered. It returns the
// seconds that the slowest command took since the last pause, retries included.
func (cs *callers) pause() float64 {
	now := time.Now()
	var longest time.Duration
	await("every caller to be answered", func() bool {
		check(cs.err())
		cs.mu.Lock()
		defer cs.mu.Unlock()
		if slices.ContainsFunc(cs.served[:], now.After) {
			return false
		}
		longest, cs.longest = cs.longest, 0
		return true
	})
	return longest.Seconds()
}
