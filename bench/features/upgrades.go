package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// variant returns the order's module with other bytes, by a custom section.
func (s *server) variant(n int) string {
	wasm, err := os.ReadFile(filepath.Join(s.built, "order.wasm"))
	check(err)
	return fmt.Sprintf("%s\x00\x08\x07build%02d", wasm, n)
}

func (s *server) storeOrders(n int) {
	s.batch(3*n, func(i int) string {
		command, body := orderStep(i)
		return fmt.Sprintf(`{"type":"order","id":"%x","command":%q,"body":%s}`, scatter(i/3), command, body)
	})
}

// longestWait keeps a few callers busy with orders while work runs.
func (s *server) longestWait(work func()) time.Duration {
	var done atomic.Bool
	var longest [4]time.Duration
	run := time.Now().UnixNano()
	together(len(longest)+1, func(conn int) error {
		if conn == len(longest) {
			defer done.Store(true)
			time.Sleep(200 * time.Millisecond)
			work()
			time.Sleep(200 * time.Millisecond)
		}
		for n := 0; conn < len(longest) && !done.Load(); n++ {
			command, body := orderStep(n)
			began := time.Now()
			s.must("POST", fmt.Sprintf("/v1/actors/order/%d-%d-%d/%s", run, conn, n/3, command), body)
			longest[conn] = max(longest[conn], time.Since(began))
		}
		return nil
	})
	return max(longest[0], longest[1], longest[2], longest[3])
}

func upgrades(s *server) {
	s.deploy("order")
	s.storeOrders(*million / 3)
	time.Sleep(settleTime / 3)
	var deploys, rollbacks, none []float64
	for n := range 5 {
		none = append(none, s.longestWait(func() { time.Sleep(time.Second) }).Seconds()*1000)
		deploys = append(deploys, s.longestWait(func() { s.must("POST", "/v1/types", s.variant(n)) }).Seconds()*1000)
		rollbacks = append(rollbacks, s.longestWait(func() { s.must("POST", "/v1/types/order/rollback", "") }).Seconds()*1000)
	}
	for what, waits := range map[string][]float64{"a deploy": deploys, "a rollback": rollbacks, "neither": none} {
		report("longest wait of 4 callers during "+what+": median, worst of 5", fmt.Sprintf("%.0f, %.0f ms", quantile(waits, .5), quantile(waits, 1)), "under 50 ms")
	}

	rehearse := func() (events float64) {
		answer := s.must("POST", "/v1/types/order/rehearse", s.variant(0))
		_, count, _ := bytes.Cut(answer, []byte(`"different":0,"failed":0,"events":`))
		_, err := fmt.Sscanf(string(count), "%f", &events)
		check(err)
		return events
	}
	began := time.Now()
	report("events that a rehearsal folds, three for each order", perSecond(rehearse()/time.Since(began).Seconds()), "100,000/s")
	alone := drive(5*time.Second, s).Rate
	var beside float64
	together(2, func(side int) error {
		if side == 0 {
			rehearse()
		} else {
			beside = drive(5*time.Second, s).Rate
		}
		return nil
	})
	report("  keyed orders beside one, over those before it", fmt.Sprintf("%.2f×", beside/alone), "at least 0.5×")
}
