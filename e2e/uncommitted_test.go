package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// These ways out take no place in a commit, as an answer does, so each has a guard of its own.
func TestNoFeedOrCallShowsATurnBeforeItsFsyncReturns(t *testing.T) {
	Parallel(t)
	const delay = 500 * time.Millisecond
	pushed, pulled, watched, fetched := make(chan time.Time, 1), make(chan time.Time, 1), make(chan time.Time, 1), make(chan time.Time, 1)
	receiver := func(first chan time.Time) string {
		s := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			select {
			case first <- time.Now():
			default:
			}
		}))
		t.Cleanup(s.Close)
		return s.URL
	}
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	a, ofProbes := k.Fresh(), Object{"type": k.Name}
	h.Do(t, "PUT", "/v1/endpoints/bank", ToJSON(Object{"url": receiver(fetched)})).Is(200)
	h.Do(t, "PUT", "/v1/subscriptions/pushed", ToJSON(Object{"source": ofProbes, "sink": Object{"webhook": Object{"url": receiver(pushed)}}})).Is(201)
	h.Do(t, "PUT", "/v1/subscriptions/pulled", ToJSON(Object{"source": ofProbes, "sink": Object{"pull": Object{}}})).Is(201)
	startTraced(t, h, "P0/msgs/*.blk", fmt.Sprint("delay_exit=", delay.Microseconds()))
	quiet(a)

	waited := func(what string, since time.Time, seen chan time.Time) {
		select {
		case at := <-seen:
			if took := at.Sub(since); took < delay {
				t.Errorf("%s left after %s, and its fsync takes %s", what, took, delay)
			}
		case <-time.After(Patience):
			t.Errorf("%s never came", what)
		}
	}
	start := time.Now()
	appended := a.AskLater("append", Value(1))
	// A reader that is woken only after a commit would hide the fault, so these come while it is under way.
	time.Sleep(delay / 5)
	go func() {
		if r := h.Try("POST", "/v1/subscriptions/pulled/pull?wait=30s", ""); strings.Contains(r.Body, "appended") {
			pulled <- time.Now()
		}
	}()
	go func() {
		if watchFor(t, h, a.Path("/watch"), "appended") {
			watched <- time.Now()
		}
	}()
	waited("a webhook", start, pushed)
	waited("a pulled entry", start, pulled)
	waited("a watch's event", start, watched)
	appended().Is(200)

	quiet(a)
	start = time.Now()
	a.Ask("fetch", `{"endpoint":"bank","method":"POST","path":""}`).Is(200)
	waited("a fetch", start, fetched)
}

// watchFor reports whether a stream of events came to have the word.
func watchFor(t *testing.T, h *Host, path, word string) bool {
	req, err := http.NewRequestWithContext(t.Context(), "GET", *h.URL.Load()+path+"?access_token="+h.Token, nil)
	if err != nil {
		return false
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer res.Body.Close()
	for lines := bufio.NewScanner(res.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), word) {
			return true
		}
	}
	return false
}
