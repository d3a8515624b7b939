package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

func talk(s *server) {
	s.deploy("probe")
	const pairs, hops = 64, 10_001
	var asks, messages []float64
	for round := range 7 {
		asks = append(asks, s.rate(pairs, 3*time.Second, "POST", func(conn, _ int) (string, string) {
			return fmt.Sprintf("/v1/actors/probe/a%d/relay", conn), `{"to":"","hops":0}`
		}))
		began := time.Now()
		// Each pair passes one message back and forth. A batch starts them in one commit.
		s.batch(pairs, func(i int) string {
			return fmt.Sprintf(`{"type":"probe","id":"a%d-%d","command":"relay","body":{"to":"b%[1]d-%[2]d","hops":%d}}`, round, i, hops)
		})
		s.awaitRelays(round, pairs)
		messages = append(messages, pairs*hops/time.Since(began).Seconds())
	}
	report("HTTP asks, 64 connections", perSecond(quantile(asks, .5)), "")
	report("the same command from actor to actor, 64 in flight", perSecond(quantile(messages, .5)), "")
	report("  over HTTP asks", fmt.Sprintf("%.1f×", quantile(messages, .5)/quantile(asks, .5)), "at least 3×")
}

// awaitRelays reads all the mailboxes in one list, which is one instant: a relay is always in one of them.
func (s *server) awaitRelays(round, pairs int) {
	await(fmt.Sprintf("the %d relays of round %d", pairs, round), func() bool {
		var page struct{ Items []struct{ Depth int } }
		time.Sleep(20 * time.Millisecond)
		s.get("/v1/actors/probe?limit=1", &page) // They store nothing, so only those with mail are listed.
		return len(page.Items) == 0
	})
}

func timers(s *server) {
	s.deploy("probe")
	remind := func(id string, after int) string {
		return fmt.Sprintf(`{"type":"probe","id":%q,"command":"remind","body":{"name":"n","after_ms":%d,"value":1}}`, id, after)
	}
	s.batch(1000, func(i int) string { return remind(fmt.Sprint("warm", i), 0) })
	time.Sleep(settleTime)
	before := s.memory("VmRSS")
	rate := s.batch(*million, func(i int) string { return remind(fmt.Sprintf("%x", scatter(i)), 3_600_000+i) })
	report("setting a million timers, one for each actor", perSecond(rate), "")
	time.Sleep(settleTime)
	report("  memory that they add, 15 s later", megabytes(s.memory("VmRSS")-before), "under 50 MB")

	// An ask that is stashed until the timer's event shows when that is durable.
	const callers, each = 20, 100
	late := make([]float64, callers*each)
	together(callers, func(caller int) error {
		for n := caller * each; n < (caller+1)*each; n++ {
			path := fmt.Sprintf("/v1/actors/probe/due%d/", n)
			var timers struct{ Items []struct{ Due time.Time } }
			_, errSet := s.do("POST", path+"remind", fmt.Sprintf(`{"name":"n","after_ms":%d,"value":1}`, 150+scatter(n)%100))
			list, errList := s.do("GET", path+"timers", "")
			_, errWait := s.do("POST", path+"stash_until", `{"count":1,"value":2}`)
			if err := errors.Join(errSet, errList, errWait, json.Unmarshal(list, &timers)); err != nil || len(timers.Items) != 1 {
				return errors.Join(err, fmt.Errorf("the timers of %s were %s", path, list))
			}
			late[n] = time.Since(timers.Items[0].Due).Seconds() * 1000
		}
		return nil
	})
	report("  from due until a caller hears: least, median, p99",
		fmt.Sprintf("%.1f, %.1f, %.1f ms", quantile(late, 0), quantile(late, .5), quantile(late, .99)), "p99 under 10 ms")
}

// stuck alternates between two hosts, since a host's rate drifts as its data grows.
func stuck(s *server) {
	free := &server{built: s.built, data: s.data + "-free"}
	free.with(func(free *server) {
		s.deploy("order", "probe")
		free.deploy("order", "probe")
		rate := s.batch(*million, func(i int) string {
			if i%3000 == 0 { // Whichever batch comes first starts with a failure.
				return `{"type":"probe","id":"stuck","command":"crash","tell":true}`
			}
			return `{"type":"probe","id":"stuck","command":"append","body":{"value":1},"tell":true}`
		})
		var mailbox struct{ Depth int }
		if s.get("/v1/actors/probe/stuck/mailbox", &mailbox); mailbox.Depth != *million {
			check(fmt.Errorf("%d messages wait, not %d", mailbox.Depth, *million))
		}
		report("accepting a million tells for a stuck actor", perSecond(rate), "")
		var with, without []float64
		for range 7 {
			time.Sleep(time.Second)
			without = append(without, free.orders(2*time.Second))
			time.Sleep(time.Second)
			with = append(with, s.orders(2*time.Second))
		}
		report("  orders beside it are slower by", fmt.Sprintf("%.0f%%", 100-100*quantile(with, .5)/quantile(without, .5)), "under 10%")
	})
}

// neighbours times one caller's asks beside actors that never rest.
func neighbours(s *server) {
	s.deploy("probe")
	s.must("PATCH", "/v1/types/probe", `{"on_failure":"resume"}`)
	asks := func(beside string) {
		var waits []float64
		for began := time.Now(); time.Since(began) < 3*time.Second; time.Sleep(2 * time.Millisecond) {
			asked := time.Now()
			s.must("POST", "/v1/actors/probe/quiet/append", `{"value":1}`)
			waits = append(waits, time.Since(asked).Seconds()*1000)
		}
		report("a lone caller's ask, median and p99, "+beside, fmt.Sprintf("%.1f, %.1f ms", quantile(waits, .5), quantile(waits, .99)), "")
	}
	asks("on an idle host")
	s.batch(10, func(i int) string { return fmt.Sprintf(`{"type":"probe","id":"s%d","command":"spin","tell":true}`, i) })
	asks("beside 10 endless loops")
	await("the loops to fail", func() bool {
		var dead struct{ Items []struct{} }
		s.get("/v1/dead-letters", &dead)
		return len(dead.Items) == 10
	})
	s.batch(200, func(i int) string {
		return fmt.Sprintf(`{"type":"probe","id":"a%d","command":"relay","body":{"to":"b%[1]d","hops":1e9}}`, i)
	})
	asks("beside 200 endless chains")
}
