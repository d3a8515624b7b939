package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	// jvmPeer is too slow to warm up for a fresh server at each number of connections.
	jvmPeer = "pekko"
	// halfConns is enough that a stall of 40 ms at 25,000 a second finds one free. Only those in need are used.
	halfConns  = 1024
	batchConns = 8
	hotConns   = 64
	slowConns  = 64
	// batchOrders, of three commands each, are in one request, and floodConns hold more such requests than the host admits.
	batchOrders, floodConns = 333, 128
	// settling is how long a host at twice its peak takes to notice, and to work its queue down to the limit.
	settling = 6 * time.Second
)

// A sitting is the runs that may be compared with each other.
type sitting struct {
	options
	wrappers []string // the commands that each server and its driver run under
	log      io.Writer
}

func sit(ctx context.Context, o options) ([]run, error) {
	log, err := os.Create(o.out)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s := sitting{options: o, wrappers: []string{"bench/isolated"}, log: log}
	if err := s.install(ctx); err != nil {
		return nil, err
	}
	// Peers alternate, so that a drift in the machine's speed touches them alike.
	var runs []run
	for round := range o.rounds {
		first := len(runs)
		for _, j := range o.jobs {
			made, err := s.measure(ctx, j, summarise(runs[first:]))
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", j.work, j.peer, err)
			}
			for _, r := range made {
				fmt.Fprintf(os.Stderr, "round %d/%d: %s on %s, %d connections, warmed for %.0f s: %.0f commands/s\n",
					round+1, o.rounds, j.work, j.peer, r.Conns, r.Warmup, r.Rate)
			}
			runs = append(runs, made...)
		}
	}
	return runs, nil
}

// install does all that needs the network, which the runs do not have.
func (s *sitting) install(ctx context.Context) error {
	var done []string
	for _, j := range s.jobs {
		if !slices.Contains(done, j.peer) {
			fmt.Fprintln(os.Stderr, "installing", j.peer)
			if err := script(ctx, startScript(j.peer), "--install").Run(); err != nil {
				return fmt.Errorf("install %s: %w; -peers can leave it out", j.peer, err)
			}
			done = append(done, j.peer)
		}
	}
	if s.syncDelay > 0 {
		cache, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		slowsync := filepath.Join(cache, "wasmactor-peers", "slowsync")
		if err := script(ctx, "go", "build", "-o", slowsync, "./bench/slowsync").Run(); err != nil {
			return fmt.Errorf("build slowsync: %w", err)
		}
		check := script(ctx, slowsync, "-delay", s.syncDelay.String(), "-check")
		check.Stdout = os.Stderr
		if err := check.Run(); err != nil {
			return fmt.Errorf("check slowsync: %w", err)
		}
		s.wrappers = append(s.wrappers, slowsync, "-delay", s.syncDelay.String())
	}
	return os.Setenv("INSTALLED", "1") // So that no run builds again.
}

// measure makes the job's runs for one round, given the results of that round so far.
func (s *sitting) measure(ctx context.Context, j job, round results) (runs []run, err error) {
	loads := s.loads(j, round)
	perServer := 1
	if j.peer == jvmPeer {
		perServer = len(loads)
		loads[0] = append(loads[0], "-warmup", s.jvmWarmup.String(), "-settle", s.jvmWarmup.String())
	}
	for shared := range slices.Chunk(loads, perServer) {
		made, err := s.onFreshServer(ctx, j, shared)
		if err != nil {
			return nil, err
		}
		runs = append(runs, made...)
	}
	return runs, nil
}

// loads returns the driver's flags for each of a job's runs.
func (s *sitting) loads(j job, round results) (loads [][]string) {
	add := func(conns int, flags ...string) {
		loads = append(loads, append([]string{
			"-conns", strconv.Itoa(conns), "-idempotent=" + strconv.FormatBool(s.keyed),
			"-warmup", s.warmup.String(), "-duration", s.duration.String(),
		}, flags...))
	}
	peak := func() float64 { return round.best(job{j.peer, peakOf[j.work]}).median(rate) }
	ofPeak := func(share float64) string { return fmt.Sprintf("-rate=%.1f", share*peak()) }
	switch j.work {
	case orders:
		for _, conns := range s.conns {
			add(conns)
		}
	case batches:
		add(batchConns, "-workload", "batch", "-orders", strconv.Itoa(batchOrders))
	case hot:
		add(hotConns, "-workload", "hot")
	case lone:
		add(1)
	case half:
		add(halfConns, ofPeak(.5))
	case overload:
		add(s.openConns, ofPeak(2), "-warmup", (2 * s.warmup).String()) // Its queues have to fill first.
	case slow:
		add(slowConns, "-workload", "slow")
	case slowOverload:
		add(min(s.openConns, int(settling.Seconds()*peak())), "-workload", "slow", ofPeak(2), "-warmup", (settling + s.warmup).String())
	case batchOverload:
		add(floodConns, "-workload", "batch", "-orders", strconv.Itoa(batchOrders), ofPeak(2.0/(3*batchOrders)), "-warmup", (2 * s.warmup).String())
	}
	return loads
}

// onFreshServer makes a run for each of loads, and logs their JSON lines.
func (s *sitting) onFreshServer(ctx context.Context, j job, loads [][]string) (runs []run, err error) {
	args := slices.Concat(s.wrappers, []string{"bench/measure", startScript(j.peer)})
	for _, flags := range loads {
		args = append(append(args, flags...), "then")
	}
	if s.syncDelay > 0 {
		// A lone client waits for little but its own sync, so it shows a peer that the delay misses.
		args = append(args, "-conns", "1", "-warmup", "0s", "-duration", "500ms", "then")
	}
	printed, err := script(ctx, args[0], args[1:len(args)-1]...).Output()
	if err != nil {
		return nil, err
	}
	delay := float64(s.syncDelay) / float64(time.Millisecond)
	for line := range bytes.Lines(printed) {
		line = fmt.Appendf(nil, `{"peer":%q,"work":%q,"sync_delay_ms":%g,%s`, j.peer, j.work, delay, line[1:])
		var r run
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("measure printed %q: %w", printed, err)
		}
		if r.Min < delay {
			return nil, fmt.Errorf("a command took %g ms, so it did not wait for a slowed sync", r.Min)
		}
		if len(runs) < len(loads) {
			runs = append(runs, r)
			if _, err := s.log.Write(line); err != nil {
				return nil, err
			}
		}
	}
	return runs, nil
}

func startScript(peer string) string { return filepath.Join("bench", "peers", peer, "start") }

func script(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stderr = os.Stderr
	// SIGTERM lets the script stop its servers and remove their data.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}
