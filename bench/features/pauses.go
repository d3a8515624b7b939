package main

import (
	"cmp"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

// A fault returns from strike once the cluster has got over it. Where it takes a
// host away, heal brings that back.
type fault struct {
	name, target string
	strike       func(c cluster, victim *server)
	heal         func(victim *server)
}

// Splits come last, since they leave the cluster changed.
var faults = []fault{
	{"nothing", "", func(cluster, *server) {}, nil},
	{"kill -9 of an owner", "at most 2 s", replacing(func(s *server) { s.stop(syscall.SIGKILL) }), (*server).start},
	{"SIGSTOP of an owner", "at most 10 s", replacing(signalling(syscall.SIGSTOP)), signalling(syscall.SIGCONT)},
	{"a drain", "at most 1 s", replacing((*server).drain), (*server).resume},
	{"SIGTERM of an owner", "at most 1 s", replacing(func(s *server) { s.stop(syscall.SIGTERM) }), (*server).start},
	{"kill -9 and restart of every host", "", restartAll, nil},
	{"a split", "at most 1 s", splitLargest, nil},
}

func signalling(signal syscall.Signal) func(*server) {
	return func(s *server) { check(s.process.Process.Signal(signal)) }
}

func replacing(takeAway func(*server)) func(cluster, *server) {
	return func(c cluster, victim *server) {
		takeAway(victim)
		c.awaitReplacing(victim)
	}
}

func restartAll(c cluster, _ *server) {
	together(len(c), func(i int) error { c[i].stop(syscall.SIGKILL); return nil })
	together(len(c), func(i int) error { c[i].start(); return nil })
	c.settle()
}

func splitLargest(c cluster, via *server) {
	id := slices.MaxFunc(via.view().Partitions, func(a, b client.Partition) int { return cmp.Compare(a.Share, b.Share) }).ID
	via.must("POST", fmt.Sprintf("/v1/cluster/partitions/%d/split", id), "")
	via.awaitView("the halves", func(view client.Cluster) bool {
		return !slices.ContainsFunc(view.Partitions, func(p client.Partition) bool { return p.ID == id })
	})
	c.settle()
}

// aftermath is how long a fault is still watched once the cluster seems to be over it.
const aftermath = time.Second

func (c cluster) pauses() {
	for _, f := range faults {
		var struck, healed []float64
		for round := range *repeats {
			victim := c[round%len(c)]
			c.settle()
			// New callers, since the last fault drove the old ones off its victim.
			c.withCallers(func(cs *callers) {
				f.strike(c, victim)
				time.Sleep(aftermath)
				struck = append(struck, cs.pause())
				if f.heal != nil {
					f.heal(victim)
					c.settle()
					time.Sleep(aftermath)
					healed = append(healed, cs.pause())
				}
			})
		}
		report("  "+f.name, worstAndMedian(struck), f.target)
		if f.heal != nil {
			report("    when that host returns", worstAndMedian(healed), "")
		}
	}
}

func worstAndMedian(times []float64) string {
	return seconds(quantile(times, 1)) + ", " + seconds(quantile(times, .5))
}

func pausesWhenEmpty(c cluster) {
	fmt.Println("longest pause in an empty cluster (worst, median), after")
	c.pauses()
}

func pausesWithAMillion(c cluster) {
	command, body := orderStep(0)
	rate := c[0].batch(*million, func(i int) string {
		return fmt.Sprintf(`{"type":"order","id":"%x","command":%q,"body":%s,"idempotency_key":"%d"}`, scatter(i), command, body, i)
	})
	report("storing a million orders through one host's /v1/batch", perSecond(rate), "")
	c.recoveries()
	fmt.Println("longest pause with a million actors (worst, median), after")
	c.pauses()
	c[0].awaitView("the million to be counted", func(view client.Cluster) bool { return sum(view, actorsIn) >= float64(*million) })
}
