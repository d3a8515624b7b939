package main

import (
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"
)

type report struct {
	Workload     string   `json:"workload"`
	Conns        int      `json:"conns"`
	Idempotent   bool     `json:"idempotent"`
	Warmup       float64  `json:"warmup_s"`
	CommandsPerS float64  `json:"commands_per_s"`
	Min          float64  `json:"min_ms"`
	P50          float64  `json:"p50_ms"`
	P99          float64  `json:"p99_ms"`
	Max          float64  `json:"max_ms"`
	Errors       int64    `json:"errors"`
	CPU          *float64 `json:"cpu_us_per_command"` // null without -pids
	RSS          *float64 `json:"rss_mb"`             // null without -pids
	DriverCPU    float64  `json:"driver_cpu_us_per_command"`
	Acknowledged int      `json:"acknowledged"` // whole run, warm-up included
	Open         *open    `json:"open,omitempty"`
}

// open is what only an open loop has. Its rates are of requests, and a batch is refused if any of its lines is.
type open struct {
	Commands   int     `json:"commands_per_request"`
	Offered    float64 `json:"offered_per_s"`
	Sent       float64 `json:"sent_per_s"`
	Starved    bool    `json:"out_of_conns"`
	LateP99    float64 `json:"sent_late_p99_ms"`
	Refused    float64 `json:"refused_per_s"`
	RefusedP50 float64 `json:"refused_p50_ms"`
	RefusedP99 float64 `json:"refused_p99_ms"`
}

// plan gives each connection its workload.
func plan(cfg config) (conns []*conn, counters []*hotLoad) {
	runID := strings.ToLower(rand.Text()[:12])
	for i := range cfg.conns {
		name := runID + "-" + strconv.Itoa(i) + "-"
		var k keys
		if cfg.idempotent {
			k.prefix = "k-" + name
		}
		c := &conn{tag: i, socket: noSocket, target: cfg.targets[i%len(cfg.targets)]}
		switch cfg.workload {
		case "hot":
			counters = append(counters, &hotLoad{id: []byte(runID), keys: k})
			c.load = counters[i]
		case "batch":
			c.load = &batchLoad{orders: newOrderLoad(name, k, cfg.seed, uint64(i)), lines: cfg.commandsPerRequest()}
		case "slow":
			c.load = &slowLoad{id: []byte(name), keys: k}
		default:
			c.load = newOrderLoad(name, k, cfg.seed, uint64(i))
		}
		conns = append(conns, c)
	}
	return conns, counters
}

func (cfg config) commandsPerRequest() int {
	if cfg.workload == "batch" {
		return cfg.orders * len(orderSteps)
	}
	return 1
}

func run(cfg config) (report, error) {
	rep := report{Workload: cfg.workload, Conns: cfg.conns, Idempotent: cfg.idempotent}
	if _, err := readUsage(cfg.pids); err != nil {
		return rep, err
	}
	conns, counters := plan(cfg)
	l, err := newLoop(conns, cfg.rate)
	if err != nil {
		return rep, err
	}
	defer l.close()
	if err := l.connect(cfg.grace); err != nil {
		return rep, err
	}
	if err := l.warm(cfg.warmup, cfg.settle); err != nil {
		return rep, err
	}
	rep.Warmup = round(l.now().Seconds(), 1)

	var (
		watching sync.WaitGroup
		server   usage
		unseen   error
	)
	until, driverCPU := time.Now().Add(cfg.duration), ownCPU()
	watching.Go(func() { server, unseen = watchUsage(cfg.pids, until) })
	measured, err := l.run(cfg.duration)
	driverCPU = ownCPU() - driverCPU
	err = errors.Join(err, l.finish(cfg.grace))
	if watching.Wait(); err != nil {
		return rep, err
	}

	if err := errors.Join(unseen, checkCounter(counters)); err != nil {
		l.count(err)
	}
	if measured.good.count == 0 {
		l.count(errors.New("no command completed in the measured window"))
	} else {
		rep.fill(cfg, measured, server, driverCPU)
	}
	rep.Acknowledged, rep.Errors = l.acknowledged*cfg.commandsPerRequest(), l.errors
	return rep, nil
}

func (rep *report) fill(cfg config, t *tally, server usage, driverCPU time.Duration) {
	perSecond := func(n int) float64 { return round(float64(n)/cfg.duration.Seconds(), 1) }
	commands := t.good.count * cfg.commandsPerRequest()
	rep.CommandsPerS = perSecond(commands)
	rep.Min, rep.P50, rep.P99, rep.Max = t.good.millis(0), t.good.millis(.5), t.good.millis(.99), t.good.millis(1)
	rep.DriverCPU = round(float64(driverCPU.Microseconds())/float64(commands), 1)
	if len(cfg.pids) > 0 {
		rep.CPU = new(round(float64(server.cpu.Microseconds())/float64(commands), 1))
		rep.RSS = new(round(float64(server.rss)/(1<<20), 1))
	}
	if cfg.rate > 0 {
		rep.Open = &open{
			Commands: cfg.commandsPerRequest(), Offered: cfg.rate, Sent: perSecond(t.late.count), Starved: t.starved, LateP99: t.late.millis(.99),
			Refused: perSecond(t.refused.count), RefusedP50: t.refused.millis(.5), RefusedP99: t.refused.millis(.99),
		}
	}
}
