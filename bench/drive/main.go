// Command drive is an HTTP/1.1 load driver, closed- or open-loop, for durable actor
// servers on loopback, under Linux. It checks every reply and prints one line of JSON.
//
// The exit status is 0 for a clean run, 1 if any error was counted, and 2 if
// the run could not be set up.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

type config struct {
	targets    []*target
	conns      int
	duration   time.Duration
	warmup     time.Duration
	settle     time.Duration
	grace      time.Duration
	rate       float64
	orders     int
	idempotent bool
	workload   string
	seed       uint64
	pids       []int
}

func main() {
	var rep report
	cfg, err := parseFlags(os.Args[1:])
	if err == nil {
		rep, err = run(cfg)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(rep)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "drive:", err)
		os.Exit(2)
	}
	if rep.Errors > 0 {
		os.Exit(1)
	}
}

func parseFlags(args []string) (config, error) {
	var cfg config
	var headers []string
	fs := flag.NewFlagSet("drive", flag.ExitOnError)
	urls := fs.String("url", "", "comma-separated URL `templates` with {type}, {id} and {command}; loopback only")
	fs.Func("header", "extra request header, as `'Name: value'` (repeatable)", func(h string) error {
		if strings.Index(h, ":") < 1 || strings.ContainsAny(h, "\r\n") {
			return errors.New("want 'Name: value'")
		}
		headers = append(headers, h)
		return nil
	})
	fs.IntVar(&cfg.conns, "conns", 64, "connections, each with at most one request in flight")
	fs.DurationVar(&cfg.duration, "duration", 8*time.Second, "measured time")
	fs.DurationVar(&cfg.warmup, "warmup", 2*time.Second, "unmeasured time before it; replies are still checked")
	fs.DurationVar(&cfg.settle, "settle", 0, "warm up for at most this much longer, while the rate still rises")
	fs.Float64Var(&cfg.rate, "rate", 0, "open loop: requests a second, evenly spaced, with 429s counted apart; 0 is closed loop")
	fs.IntVar(&cfg.orders, "orders", 333, "whole orders in each request of the batch workload")
	fs.DurationVar(&cfg.grace, "grace", 20*time.Second, "how long to wait for the last replies")
	fs.BoolVar(&cfg.idempotent, "idempotent", false, "send a unique Idempotency-Key with each request")
	fs.StringVar(&cfg.workload, "workload", "order", "order, hot, batch or slow")
	fs.Uint64Var(&cfg.seed, "seed", 1, "seed for order contents; ids are fresh on every run regardless")
	fs.Func("pids", "comma-separated server `pids` whose CPU and RSS to report, descendants included", func(s string) error {
		for field := range strings.SplitSeq(s, ",") {
			pid, err := strconv.Atoi(field)
			if err != nil {
				return err
			}
			cfg.pids = append(cfg.pids, pid)
		}
		return nil
	})
	if err := fs.Parse(args); err != nil {
		return cfg, err
	}

	switch {
	case fs.NArg() > 0:
		return cfg, fmt.Errorf("unexpected argument %q", fs.Arg(0))
	case *urls == "":
		return cfg, errors.New("-url is required")
	case !slices.Contains([]string{"order", "hot", "batch", "slow"}, cfg.workload):
		return cfg, errors.New("-workload must be order, hot, batch or slow")
	case cfg.conns < 1 || cfg.orders < 1 || cfg.duration <= 0 || cfg.grace <= 0:
		return cfg, errors.New("-conns, -orders, -duration and -grace must be positive")
	case cfg.warmup < 0 || cfg.settle < 0 || cfg.rate < 0:
		return cfg, errors.New("-warmup, -settle and -rate must not be negative")
	}
	for template := range strings.SplitSeq(*urls, ",") {
		t, err := parseTarget(template, headers)
		if err != nil {
			return cfg, err
		}
		cfg.targets = append(cfg.targets, t)
	}
	return cfg, nil
}
