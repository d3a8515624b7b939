package main

import (
	"fmt"
	"strings"
	"syscall"
	"time"
)

// settleTime is how long a host is left alone before it counts as idle.
const settleTime = 15 * time.Second

func (s *server) timeRestart(signal syscall.Signal) time.Duration {
	s.stop(signal)
	began := time.Now()
	s.start()
	command, body := orderStep(0)
	s.must("POST", fmt.Sprintf("/v1/actors/order/%d/%s", began.UnixNano(), command), body)
	return time.Since(began)
}

func restart(s *server) {
	s.deploy("order")
	s.orders(time.Millisecond)
	time.Sleep(3 * time.Second)
	report("idle memory, orders deployed and used", megabytes(s.memory("VmRSS")), "under 100 MB")
	report("restart to first reply", millis(s.timeRestart(syscall.SIGTERM)), "under 1 s")
	s.orders(10 * time.Second)
	report("restart to first reply, killed after 10 s at full load", millis(s.timeRestart(syscall.SIGKILL)), "under 1 s")
	s.orders(10 * time.Second)
	time.Sleep(settleTime)
	report("idle memory, 15 s after full load", megabytes(s.memory("VmRSS")), "under 100 MB")
}

func largeState(s *server) {
	s.deploy("probe")
	s.batch(10_000, func(int) string {
		return `{"type":"probe","id":"large","command":"append","body":{"value":"` + strings.Repeat("x", 98) + `"}}`
	})
	var small, large []float64
	for round := range 5 {
		turns := func(id func(n int) string) float64 {
			return s.rate(1, time.Second, "POST", func(_, n int) (string, string) {
				return "/v1/actors/probe/" + id(n) + "/append", `{"value":1}`
			})
		}
		small = append(small, turns(func(n int) string { return fmt.Sprint(round, "-", n/100) }))
		large = append(large, turns(func(int) string { return "large" }))
	}
	report("a turn on a 1 MB state, over one on a small state", fmt.Sprintf("%.2f×", quantile(small, .5)/quantile(large, .5)), "at most 2×")
}

func batchOrders(s *server) {
	s.deploy("order")
	rate := s.batch(*million*3, func(i int) string {
		command, body := orderStep(i)
		return fmt.Sprintf(`{"type":"order","id":"%x","command":%q,"body":%s,"idempotency_key":"%d"}`, scatter(i/3), command, body, i)
	})
	report("keyed commands for a million orders through /v1/batch", perSecond(rate), "")
	report("  peak memory", megabytes(s.memory("VmHWM")), "")
	report("  reads of random orders, 64 connections", perSecond(s.rate(64, 5*time.Second, "GET", func(conn, n int) (string, string) {
		return fmt.Sprintf("/v1/actors/order/%x", scatter(int(scatter(n*64+conn)%uint64(*million)))), ""
	})), "")
}

// scatter makes ids as unordered as UUIDs, which is the hard case for the store.
func scatter(i int) uint64 { return uint64(i) * 0x9e3779b97f4a7c15 }

func longHistory(s *server) {
	s.deploy("counter")
	rate := s.batch(*million, func(int) string { return `{"type":"counter","id":"old","command":"add","body":{"by":1}}` })
	report("a million asks to one actor through /v1/batch", perSecond(rate), "")
	s.stop(syscall.SIGTERM)
	s.start()
	s.must("POST", "/v1/actors/counter/other/add", `{"by":1}`)
	began := time.Now()
	reply := s.must("POST", "/v1/actors/counter/old/add", `{"by":0}`)
	report("  its first reply after a restart, module loaded", millis(time.Since(began)), "")
	if want := fmt.Sprintf(`{"value":%d}`, *million); string(reply) != want {
		check(fmt.Errorf("the counter says %s, not %s", reply, want))
	}
}
