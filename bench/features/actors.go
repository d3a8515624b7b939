package main

import (
	"fmt"
	"time"
)

func talk(s *server) {
	s.deploy("probe")
	const pairs, hops = 64, 10_001
	var asks, messages []float64
	for round := range 3 {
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

	const sample, lead, spacing = 2000, 5000, 5
	s.batch(sample, func(i int) string { return remind(fmt.Sprint("due", i), lead+i*spacing) })
	var page struct {
		Items []struct{ Due, Time time.Time }
	}
	due := make([]time.Time, sample)
	for i := range due {
		s.get(fmt.Sprintf("/v1/actors/probe/due%d/timers", i), &page)
		due[i] = page.Items[0].Due
	}
	time.Sleep(time.Until(due[sample-1]) + time.Second)
	late := make([]float64, sample)
	for i := range late {
		s.get(fmt.Sprintf("/v1/actors/probe/due%d/events", i), &page)
		late[i] = page.Items[0].Time.Sub(due[i]).Seconds() * 1000
	}
	report("  from due to its event's time: least, median, p99",
		fmt.Sprintf("%.0f, %.0f, %.0f ms", quantile(late, 0), quantile(late, .5), quantile(late, .99)), "p99 under 10 ms")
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
