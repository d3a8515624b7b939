// Command drive is a closed-loop HTTP/1.1 load driver for durable actor
// servers on loopback. It checks every reply and prints one line of JSON.
//
// The exit status is 0 for a clean run, 1 if any error was counted, and 2 if
// the run could not be set up.
package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type config struct {
	targets    []*target
	conns      int
	duration   time.Duration
	warmup     time.Duration
	grace      time.Duration
	idempotent bool
	workload   string
	seed       uint64
	pids       []int
}

type report struct {
	Workload     string   `json:"workload"`
	Conns        int      `json:"conns"`
	Idempotent   bool     `json:"idempotent"`
	CommandsPerS float64  `json:"commands_per_s"`
	P50          float64  `json:"p50_ms"`
	P99          float64  `json:"p99_ms"`
	Max          float64  `json:"max_ms"`
	Errors       int64    `json:"errors"`
	CPU          *float64 `json:"cpu_us_per_command"` // null without -pids
	RSS          *float64 `json:"rss_mb"`             // null without -pids
	DriverCPU    float64  `json:"driver_cpu_us_per_command"`
	Acknowledged int      `json:"acknowledged"` // whole run, warm-up included
}

func main() {
	// One thread is enough, and leaves the other cores to the server.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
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
	fs.IntVar(&cfg.conns, "conns", 64, "connections, each with one request in flight")
	fs.DurationVar(&cfg.duration, "duration", 8*time.Second, "measured time")
	fs.DurationVar(&cfg.warmup, "warmup", 2*time.Second, "unmeasured time before it; replies are still checked")
	fs.DurationVar(&cfg.grace, "grace", 20*time.Second, "how long to wait for the last replies")
	fs.BoolVar(&cfg.idempotent, "idempotent", false, "send a unique Idempotency-Key with each request")
	fs.StringVar(&cfg.workload, "workload", "order", "order or hot")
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
	case cfg.workload != "order" && cfg.workload != "hot":
		return cfg, errors.New("-workload must be order or hot")
	case cfg.conns < 1 || cfg.duration <= 0 || cfg.grace <= 0 || cfg.warmup < 0:
		return cfg, errors.New("-conns, -duration and -grace must be positive, and -warmup not negative")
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

// errorLog counts errors and prints the first few.
type errorLog struct{ count atomic.Int64 }

func (l *errorLog) add(err error) {
	if l.count.Add(1) <= 5 {
		fmt.Fprintln(os.Stderr, "drive:", err)
	}
}

// A worker plays one workload over one connection.
type worker struct {
	client       *client
	load         workload
	latencies    []time.Duration // of good replies inside the measured window
	acknowledged int
}

func (w *worker) loop(from, until time.Time, errs *errorLog) {
	for sent := time.Now(); sent.Before(until); {
		reply, err := w.client.post(w.load.next())
		now := time.Now()
		if err == nil {
			err = w.load.check(reply)
		}
		if err != nil {
			errs.add(err)
			w.load.abandon()
			time.Sleep(10 * time.Millisecond) // do not spin on a dead server
			sent = time.Now()
			continue
		}
		w.acknowledged++
		if !now.Before(from) && now.Before(until) {
			w.latencies = append(w.latencies, now.Sub(sent))
		}
		sent = now
	}
}

func run(cfg config) (report, error) {
	rep := report{Workload: cfg.workload, Conns: cfg.conns, Idempotent: cfg.idempotent}
	if _, err := readUsage(cfg.pids); err != nil {
		return rep, err
	}
	runID := strings.ToLower(rand.Text()[:12])
	from := time.Now().Add(cfg.warmup)
	until := from.Add(cfg.duration)

	var (
		errs     errorLog
		wg       sync.WaitGroup
		workers  []*worker
		counters []*hotLoad
	)
	for i := range cfg.conns {
		name := runID + "-" + strconv.Itoa(i) + "-"
		w := &worker{client: &client{target: cfg.targets[i%len(cfg.targets)], deadline: until.Add(cfg.grace)}}
		if cfg.idempotent {
			w.client.keyPrefix = "k-" + name
		}
		if cfg.workload == "hot" {
			h := &hotLoad{id: []byte(runID)}
			counters = append(counters, h)
			w.load = h
		} else {
			w.load = newOrderLoad(name, cfg.seed, uint64(i))
		}
		workers = append(workers, w)
		wg.Go(func() {
			defer w.client.close()
			w.loop(from, until, &errs)
		})
	}

	time.Sleep(time.Until(from))
	driverCPU := ownCPU()
	server, err := watchUsage(cfg.pids, until)
	driverCPU = ownCPU() - driverCPU
	if err != nil {
		errs.add(err)
	}
	wg.Wait()

	var latencies []time.Duration
	for _, w := range workers {
		latencies = append(latencies, w.latencies...)
		rep.Acknowledged += w.acknowledged
	}
	if err := checkCounter(counters); err != nil {
		errs.add(err)
	}
	if n := float64(len(latencies)); n == 0 {
		errs.add(errors.New("no command completed in the measured window"))
	} else {
		slices.Sort(latencies)
		rep.CommandsPerS = round(n/cfg.duration.Seconds(), 1)
		rep.P50 = quantileMillis(latencies, 0.50)
		rep.P99 = quantileMillis(latencies, 0.99)
		rep.Max = quantileMillis(latencies, 1)
		rep.DriverCPU = round(float64(driverCPU.Microseconds())/n, 1)
		if len(cfg.pids) > 0 {
			rep.CPU = new(round(float64(server.cpu.Microseconds())/n, 1))
			rep.RSS = new(round(float64(server.rss)/(1<<20), 1))
		}
	}
	rep.Errors = errs.count.Load()
	return rep, nil
}

// quantileMillis returns the nearest-rank quantile of sorted, in milliseconds.
func quantileMillis(sorted []time.Duration, q float64) float64 {
	rank := int(math.Ceil(q * float64(len(sorted))))
	return round(sorted[rank-1].Seconds()*1000, 3)
}

func round(x float64, digits int) float64 {
	scale := math.Pow10(digits)
	return math.Round(x*scale) / scale
}
