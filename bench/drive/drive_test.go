package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// drive runs the driver briefly against two servers that share a handler.
func drive(t *testing.T, h http.HandlerFunc, args ...string) report {
	t.Helper()
	const path = "/v1/actors/{type}/{id}/{command}"
	mux := http.NewServeMux()
	mux.Handle("POST "+path, h)
	mux.Handle("POST /v1/batch", h)
	a, b := httptest.NewServer(mux), httptest.NewServer(mux)
	defer a.Close()
	defer b.Close()
	cfg, err := parseFlags(append([]string{"-url", a.URL + path + "," + b.URL + path,
		"-conns", "4", "-warmup", "20ms", "-duration", "300ms"}, args...))
	if err != nil {
		t.Fatal(err)
	}
	rep, err := run(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestOrder(t *testing.T) {
	var keys, totals, hosts sync.Map
	rep := drive(t, func(w http.ResponseWriter, r *http.Request) {
		var cmd struct {
			Items []struct {
				Qty   int
				Price int `json:"price_cents"`
			}
			Amount int `json:"amount_cents"`
		}
		if err := json.NewDecoder(r.Body).Decode(&cmd); err != nil {
			t.Error(err)
		}
		if _, seen := keys.LoadOrStore(r.Header.Get("Idempotency-Key"), true); seen || r.Header.Get("X-Test") != "1" {
			t.Errorf("bad headers: %v", r.Header)
		}
		hosts.Store(r.Host, true)
		switch id := r.PathValue("id"); r.PathValue("command") {
		case "create":
			total := 0
			for _, item := range cmd.Items {
				total += item.Qty * item.Price
			}
			if _, seen := totals.LoadOrStore(id, total); seen {
				t.Errorf("id %s reused", id)
			}
			fmt.Fprint(w, `{"status":"created"}`)
		case "pay":
			if total, _ := totals.Load(id); total != cmd.Amount {
				t.Errorf("paid %d of %v", cmd.Amount, total)
			}
			fmt.Fprint(w, `{"status":`)
			w.(http.Flusher).Flush() // forces chunked encoding
			fmt.Fprint(w, `"paid"}`)
		case "ship":
			w.Header().Set("Connection", "close")
			fmt.Fprint(w, `{"status":"shipped"}`)
		}
	}, "-idempotent", "-header", "X-Test: 1")
	used := 0
	for range hosts.Range {
		used++
	}
	if rep.Errors != 0 || rep.CommandsPerS == 0 || used != 2 {
		t.Errorf("%d hosts used, report %+v", used, rep)
	}
}

func TestBadRepliesAreCounted(t *testing.T) {
	for name, h := range map[string]http.HandlerFunc{
		"content": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status":"created"}`) },
		"status": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"status":"created"}`, http.StatusServiceUnavailable)
		},
		"hang-up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		if rep := drive(t, h); rep.Errors == 0 || name != "content" && rep.Acknowledged > 0 {
			t.Errorf("%s: report %+v", name, rep)
		}
	}
}

func TestHot(t *testing.T) {
	// From the tenth add on, replies are off by skew: a lost or doubled update.
	for _, skew := range []int64{0, -1, 1} {
		var count atomic.Int64
		rep := drive(t, func(w http.ResponseWriter, _ *http.Request) {
			n := count.Add(1)
			if n >= 10 {
				n += skew
			}
			fmt.Fprintf(w, `{"value":%d}`, n)
		}, "-workload", "hot")
		if (rep.Errors == 0) != (skew == 0) {
			t.Errorf("skew %d: report %+v", skew, rep)
		}
	}
}

func TestEveryLineOfABatchIsChecked(t *testing.T) {
	const orders = 2000 // Too many for one send or one receive.
	for name, spoil := range map[string]func([]byte) []byte{
		"":        func(b []byte) []byte { return b },
		"missing": func(b []byte) []byte { return b[:bytes.LastIndex(b, []byte(`{"status":200`))] },
		"refused": func(b []byte) []byte { return bytes.Replace(b, []byte("200"), []byte("429"), 1) },
	} {
		rep := drive(t, func(w http.ResponseWriter, r *http.Request) {
			var answers []byte
			for lines := json.NewDecoder(r.Body); ; {
				var line struct {
					Command string
					Key     string `json:"idempotency_key"`
				}
				if err := lines.Decode(&line); errors.Is(err, io.EOF) {
					break
				} else if err != nil || line.Key == "" {
					t.Errorf("line %+v: %v", line, err)
					return
				}
				status := map[string]string{"create": "created", "pay": "paid", "ship": "shipped"}[line.Command]
				answers = fmt.Appendf(answers, `{"status":200,"body":{"status":%q}}`+"\n", status)
			}
			_, _ = w.Write(spoil(answers))
		}, "-workload", "batch", "-idempotent", "-conns", "1", "-warmup", "0s", "-orders", fmt.Sprint(orders))
		if (rep.Acknowledged > 0) != (name == "") || rep.Acknowledged%(3*orders) != 0 {
			t.Errorf("%q: report %+v", name, rep)
		}
	}
}

func TestAnOpenLoopCountsTheWaitForAConnection(t *testing.T) {
	const service = 20 * time.Millisecond
	var count atomic.Int64
	rep := drive(t, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(service)
		fmt.Fprintf(w, `{"value":%d}`, count.Add(1))
	}, "-workload", "hot", "-conns", "1", "-rate", "1000", "-warmup", "300ms")
	// By the end of the warm-up the driver is 15 requests in at most, and so 285 ms behind.
	if rep.Errors != 0 || rep.Min < 250 || !rep.Open.Starved || rep.Open.Sent > 60 {
		t.Errorf("report %+v, %+v", rep, rep.Open)
	}
}

func TestRefusalsAreErrorsOnlyInAClosedLoop(t *testing.T) {
	for _, rate := range []string{"0", "500"} {
		var requests, count atomic.Int64
		rep := drive(t, func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1)%2 == 0 {
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			fmt.Fprintf(w, `{"value":%d}`, count.Add(1))
		}, "-workload", "hot", "-rate", rate)
		if rate == "0" && rep.Errors == 0 || rate != "0" && (rep.Errors > 0 || rep.Open.Refused == 0) {
			t.Errorf("rate %s: report %+v, %+v", rate, rep, rep.Open)
		}
	}
}

func TestARefusedCommandThatRanIsAnError(t *testing.T) {
	for _, runs := range []bool{false, true} {
		var requests, count atomic.Int64
		rep := drive(t, func(w http.ResponseWriter, _ *http.Request) {
			refused := requests.Add(1) == 2
			if !refused || runs {
				count.Add(1)
			}
			if refused {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			fmt.Fprintf(w, `{"value":%d}`, count.Load())
		}, "-workload", "slow", "-conns", "1", "-rate", "500", "-warmup", "0s")
		if (rep.Errors > 0) != runs {
			t.Errorf("it runs: %t; report %+v", runs, rep)
		}
	}
}

func TestEveryPrefixOfAReplyIsIncomplete(t *testing.T) {
	for _, whole := range []string{
		"HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhello",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3;x\r\nllo\r\n0\r\nA: b\r\n\r\n",
	} {
		var p parser
		for n := range len(whole) {
			if _, err := p.parse([]byte(whole[:n])); !errors.Is(err, errIncomplete) {
				t.Errorf("%q: %v", whole[:n], err)
			}
		}
		if r, err := p.parse([]byte(whole)); err != nil || string(r.body) != "hello" {
			t.Errorf("%q: %+v, %v", whole, r, err)
		}
	}
}

func TestQuantilesAreRightToHalfAPercent(t *testing.T) {
	var h histogram
	for ms := range 1000 {
		h.add(time.Duration(ms+1) * time.Millisecond)
	}
	for q, want := range map[float64]float64{0: 1, .5: 500, .99: 990, 1: 1000} {
		if got := h.millis(q); got > want || got < want*.995 {
			t.Errorf("quantile %g is %g, not %g", q, got, want)
		}
	}
}

// Parsing opens no connection and resolves no name.
func TestOnlyLoopbackParses(t *testing.T) {
	for host, want := range map[string]bool{
		"127.0.0.1:80": true, "localhost:80": true, "[::1]:80": true,
		"192.0.2.1:80": false, "host.invalid:80": false, "127.0.0.1.invalid:80": false, ":80": false,
	} {
		if _, err := parseTarget("http://"+host+"/{type}/{id}/{command}", nil); (err == nil) != want {
			t.Errorf("%s: error %v", host, err)
		}
	}
}
