package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
)

// drive runs the driver briefly against two servers that share a handler.
func drive(t *testing.T, h http.HandlerFunc, args ...string) report {
	t.Helper()
	const path = "/{type}/{id}/{command}"
	mux := http.NewServeMux()
	mux.Handle("POST "+path, h)
	a, b := httptest.NewServer(mux), httptest.NewServer(mux)
	defer a.Close()
	defer b.Close()
	cfg, err := parseFlags(append(args, "-url", a.URL+path+","+b.URL+path,
		"-conns", "4", "-warmup", "20ms", "-duration", "200ms", "-grace", "1s"))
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
